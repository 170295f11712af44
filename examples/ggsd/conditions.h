/* The arguments of `sample` that say what the graphs must be like. */
#ifndef CONDITIONS_H
#define CONDITIONS_H

#include <ggsd.h>
#include <stdbool.h>

typedef struct {
    const char *like, *eigenvectors, *eigenvalue_list, *keep, *scaffold, *class_name, *properties;
    bool eigenvalues;
} condition_arguments;

enum { LONGEST_LIST = 1024 };

/* What the options point to. */
typedef struct {
    ggsd_graph_set *like, *keep;
    uint32_t eigenvectors[LONGEST_LIST];
    double eigenvalues[LONGEST_LIST], property_values[LONGEST_LIST];
    const char *property_names[LONGEST_LIST];
    char *property_text;
} conditions;

/* Reports any failure. `held` starts zeroed, and is cleared afterwards whatever the result. */
ggsd_status conditions_read(const condition_arguments *given, conditions *held,
                            ggsd_sample_options *options);
void conditions_clear(conditions *held);

#endif
