#include "metrics/fidelity.h"

#include "core/memory.h"
#include "graph/basis.h"

#include <math.h>

ggsd_status fidelity_check(const ggsd_spectra *spectra, const ggsd_graph_set *graphs) {
    if (spectra->graphs != graphs->count)
        return FAIL(GGSD_ERROR_ARGUMENT, "there are %zu spectra for %zu generated graphs",
                    spectra->graphs, graphs->count);
    for (size_t i = 0; i < graphs->count; i++) {
        const size_t nodes = ggsd_spectra_node_count(spectra, i);
        const size_t edges = ggsd_spectra_edge_count(spectra, i);
        if (nodes != graphs->graphs[i]->nodes || edges != graphs->graphs[i]->edges)
            return FAIL(GGSD_ERROR_ARGUMENT,
                        "spectrum %zu belongs to a graph of %zu nodes and %zu edges, but the "
                        "generated graph has %zu and %zu",
                        i + 1, nodes, edges, graphs->graphs[i]->nodes, graphs->graphs[i]->edges);
    }
    return GGSD_OK;
}

ggsd_status fidelity_orthogonality(const ggsd_spectra *spectra, double *mean) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < spectra->graphs; i++) {
        const size_t nodes = ggsd_spectra_node_count(spectra, i), k = spectra->k;
        if (nodes < 2)
            continue;
        float *numbers = NEW(float, (nodes + 1) * k);
        if (!numbers)
            return FAIL_MEMORY();
        const spectrum one = {.nodes = (int)nodes, .values = numbers, .vectors = numbers + k};
        spectra_get(spectra, i, one);
        sum += basis_orthogonality(one, k);
        count++;
        free(numbers);
    }
    *mean = count > 0 ? sum / count : NAN;
    return GGSD_OK;
}

double fidelity_dirichlet(const ggsd_spectra *spectra, const ggsd_graph_set *graphs,
                          size_t column) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < graphs->count; i++) {
        const ggsd_graph *graph = graphs->graphs[i];
        if (column + 1 >= graph->nodes)
            continue;
        const double *vector = ggsd_spectra_vectors(spectra, i) + column;
        for (size_t node = 0; node < graph->nodes; node++)
            for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
                const double step =
                    vector[node * spectra->k] - vector[graph->neighbours[at] * spectra->k];
                sum += step * step / 2; /* each edge is met from both ends */
            }
        count++;
    }
    return count > 0 ? sum / count : NAN;
}
