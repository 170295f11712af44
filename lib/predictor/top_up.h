/* The predictor leaves some nodes short of the degrees that were drawn for them: it sees only near
 * pairs, and has few steps. This joins such nodes to one another. */
#ifndef GGSD_PREDICTOR_TOP_UP_H
#define GGSD_PREDICTOR_TOP_UP_H

#include "graph/spectrum.h"
#include "predictor/draft.h"

/* Takes the likeliest candidate pairs first, and then the nearest other ones, until the candidates
 * hold only `recall` of the edges, as they did in training. It stops at the edges that the degrees
 * add up to. `degrees` is used up. */
ggsd_status top_up_degrees(spectrum layout, size_t k, float recall, int32_t *degrees, draft *d);

#endif
