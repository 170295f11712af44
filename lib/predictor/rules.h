/* What can be true of every graph in a set, and so is asked of every sample. */
#ifndef GGSD_PREDICTOR_RULES_H
#define GGSD_PREDICTOR_RULES_H

#include "graph/graph.h"

/* A set of rules has a bit for each. Model files rely on these numbers. */
enum {
    RULE_CONNECTED = 1,
    RULE_PLANAR = 2,
    RULE_ACYCLIC = 4,
    RULE_BIPARTITE = 8,
    RULE_VALENCES = 16, /* a molecule, with no more bonds at an atom than it can have */
    RULES = 5,
    ALL_RULES = (1 << RULES) - 1
};

/* The name of the lowest rule in a set that is not empty. */
const char *rule_name(uint32_t rules);

/* Takes the rules that `graph` breaks out of `rules`. */
ggsd_status rules_narrow(const ggsd_graph *graph, uint32_t *rules);

/* Components as edges join them, with the two sides that each would have if it were bipartite. */
typedef struct {
    uint32_t parent;
    bool across; /* on the other side than its parent */
} forest_node;

/* Every node on its own. NULL if memory is short. */
forest_node *forest_new(size_t nodes);
uint32_t forest_root(forest_node *forest, uint32_t node);

/* Joins two components and gives 0, or else gives the rules that an edge inside one would break. */
uint32_t forest_join(forest_node *forest, uint32_t a, uint32_t b);

#endif
