/* Which eigenpairs suit a set of graphs, from the spectra of a few of them. */
#ifndef GGSD_MODEL_SURVEY_H
#define GGSD_MODEL_SURVEY_H

#include "graph/graph.h"

typedef struct {
    ggsd_spectrum_end end;
    uint32_t k;
    bool clumped; /* most graphs fall into clear communities */
} eigenpair_choice;

/* `end` may be GGSD_SPECTRUM_AUTO. It takes a quarter of a second at most for each end. */
ggsd_status survey_eigenpairs(const ggsd_graph_set *graphs, ggsd_spectrum_end end,
                              eigenpair_choice *choice);

#endif
