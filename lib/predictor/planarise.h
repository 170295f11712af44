/* Dropping drawn edges until a graph is planar. */
#ifndef GGSD_PREDICTOR_PLANARISE_H
#define GGSD_PREDICTOR_PLANARISE_H

#include "predictor/draft.h"

/* Adds to the planar graph `known` each of `pairs` in turn that keeps it planar, and takes back the
 * rest. A few bad ones cost a few tests of the whole graph each. */
ggsd_status planarise_exactly(size_t nodes, edge_list *known, draft_pair **pairs, size_t count);

/* Takes back drawn pairs, the later ones first, in O(nodes log nodes). It loses the fewest edges if
 * nodes with near numbers lie near each other. Pairs that must stay do, and only those can leave
 * the graph not planar. */
ggsd_status planarise_by_halves(size_t nodes, draft *d);

#endif
