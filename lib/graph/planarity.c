/* Keeps the Edge Addition Planarity Suite's many macros out of the other files. */
#include "graph/planarity.h"

#include <planarity/graph.h>

static int embed(graphP copy, const ggsd_graph *graph) {
    if (gp_InitGraph(copy, (int)graph->nodes) != OK)
        return NOTOK;
    const int first = gp_GetFirstVertex(copy);
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const uint32_t other = graph->neighbours[at];
            if (other < node && gp_AddEdge(copy, first + (int)node, 0, first + (int)other, 0) != OK)
                return NOTOK;
        }
    return gp_Embed(copy, EMBEDFLAGS_PLANAR);
}

ggsd_status planarity_test(const ggsd_graph *graph, bool *planar) {
    *planar = graph->nodes < 5;
    /* Euler's bound also keeps the edges within the room that gp_InitGraph makes. */
    if (*planar || graph->edges > 3 * graph->nodes - 6)
        return GGSD_OK;
    graphP copy = gp_New();
    if (!copy)
        return FAIL_MEMORY();
    const int outcome = embed(copy, graph);
    gp_Free(&copy);
    *planar = outcome == OK;
    return outcome == NOTOK ? FAIL_MEMORY() : GGSD_OK;
}
