/* Builds a graph and prints its lowest Laplacian eigenvalues.
 *     cc spectrum.c $(pkg-config --cflags --libs ggsd) */
#include <ggsd.h>
#include <stdio.h>

enum { NODES = 6, EDGES = 6, K = 3 };

int main(void) {
    const uint32_t ring[2 * EDGES] = {0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 0};
    double values[K], vectors[NODES * K];
    ggsd_graph *graph = NULL;
    const int failed =
        ggsd_graph_new(NODES, ring, EDGES, &graph) != GGSD_OK ||
        ggsd_graph_spectrum(graph, GGSD_SPECTRUM_SMALLEST, K, values, vectors) != GGSD_OK;
    if (failed)
        fprintf(stderr, "%s\n", ggsd_last_error());
    else
        printf("%.3f %.3f %.3f\n", values[0], values[1], values[2]);
    ggsd_graph_free(graph);
    return failed;
}
