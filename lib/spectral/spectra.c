#include "spectral/spectra.h"

#include "core/memory.h"
#include "core/pool.h"
#include "spectral/spectral.h"

ggsd_status spectra_new(ggsd_spectrum_end end, size_t k, size_t graphs, size_t nodes,
                        ggsd_spectra **spectra) {
    ggsd_spectra *table = *spectra = NEW(ggsd_spectra, 1);
    if (!table)
        return FAIL_MEMORY();
    *table = (ggsd_spectra){.end = end,
                            .graphs = graphs,
                            .k = k,
                            .node_offsets = NEW(uint64_t, graphs + 1),
                            .edge_counts = NEW(uint64_t, graphs),
                            .values = memory_new(graphs, k * sizeof(double)),
                            .vectors = memory_new(nodes, k * sizeof(double))};
    return table->node_offsets && table->edge_counts && table->values && table->vectors
               ? GGSD_OK
               : FAIL_MEMORY();
}

void ggsd_spectra_free(ggsd_spectra *spectra) {
    if (!spectra)
        return;
    free(spectra->node_offsets);
    free(spectra->edge_counts);
    free(spectra->values);
    free(spectra->vectors);
    free(spectra);
}

static double *values_of(const ggsd_spectra *spectra, size_t index) {
    return spectra->values + index * spectra->k;
}

static double *vectors_of(const ggsd_spectra *spectra, size_t index) {
    return spectra->vectors + spectra->node_offsets[index] * spectra->k;
}

void spectra_put(ggsd_spectra *spectra, size_t index, spectrum source) {
    const size_t k = spectra->k, nodes = ggsd_spectra_node_count(spectra, index);
    double *values = values_of(spectra, index), *vectors = vectors_of(spectra, index);
    for (size_t c = 0; c < spectrum_pairs(source, k); c++) {
        values[c] = source.values[c];
        for (size_t node = 0; node < nodes; node++)
            vectors[node * k + c] = source.vectors[node * k + c] / sqrt((double)nodes);
    }
}

void spectra_get(const ggsd_spectra *spectra, size_t index, spectrum out) {
    spectral_narrow(ggsd_spectra_node_count(spectra, index), spectra->k, values_of(spectra, index),
                    vectors_of(spectra, index), out);
}

typedef struct {
    const ggsd_graph_set *set;
    ggsd_spectra *table;
} encoding;

static ggsd_status encode_graph(void *context, size_t index, size_t thread) {
    (void)thread;
    const encoding *job = context;
    return ggsd_graph_spectrum(job->set->graphs[index], job->table->end, job->table->k,
                               values_of(job->table, index), vectors_of(job->table, index));
}

static ggsd_status new_table_for(const ggsd_graph_set *set, ggsd_spectrum_end end, size_t k,
                                 ggsd_spectra **table) {
    size_t nodes = 0;
    for (size_t i = 0; i < set->count; i++)
        nodes += set->graphs[i]->nodes;
    TRY(spectra_new(end, k, set->count, nodes, table));
    for (size_t i = 0; i < set->count; i++) {
        (*table)->node_offsets[i + 1] = (*table)->node_offsets[i] + set->graphs[i]->nodes;
        (*table)->edge_counts[i] = set->graphs[i]->edges;
    }
    return GGSD_OK;
}

ggsd_status ggsd_spectra_encode(const ggsd_graph_set *set, ggsd_spectrum_end end, size_t k,
                                uint32_t threads, ggsd_spectra **spectra) {
    REQUIRE(spectra);
    *spectra = NULL;
    REQUIRE(set);
    TRY(graph_set_check_spectral(set, "input"));
    k = spectral_resolve_k(k, set);
    TRY(spectral_check(end, k));
    for (size_t i = 0; i < set->count; i++)
        TRY(spectral_check_size(set->graphs[i]->nodes, k));
    thread_pool *pool = NULL;
    size_t usable = 0;
    TRY(pool_resolve_threads(threads, &usable));
    TRY(pool_new((uint32_t)MIN(usable, set->count), &pool)); /* an idle thread would spin */
    encoding job = {.set = set};
    ggsd_status status = new_table_for(set, end, k, &job.table);
    if (status == GGSD_OK)
        status = pool_run(pool, set->count, encode_graph, &job);
    pool_free(pool);
    if (status == GGSD_OK)
        *spectra = job.table;
    else
        ggsd_spectra_free(job.table);
    return status;
}

size_t ggsd_spectra_count(const ggsd_spectra *spectra) { return spectra ? spectra->graphs : 0; }

size_t ggsd_spectra_k(const ggsd_spectra *spectra) { return spectra ? spectra->k : 0; }

ggsd_spectrum_end ggsd_spectra_end(const ggsd_spectra *spectra) {
    return spectra ? spectra->end : GGSD_SPECTRUM_SMALLEST;
}

static bool has(const ggsd_spectra *spectra, size_t index) {
    return spectra && index < spectra->graphs;
}

size_t ggsd_spectra_node_count(const ggsd_spectra *spectra, size_t index) {
    return has(spectra, index) ? spectra->node_offsets[index + 1] - spectra->node_offsets[index]
                               : 0;
}

size_t ggsd_spectra_edge_count(const ggsd_spectra *spectra, size_t index) {
    return has(spectra, index) ? spectra->edge_counts[index] : 0;
}

const double *ggsd_spectra_values(const ggsd_spectra *spectra, size_t index) {
    return has(spectra, index) ? values_of(spectra, index) : NULL;
}

const double *ggsd_spectra_vectors(const ggsd_spectra *spectra, size_t index) {
    return has(spectra, index) ? vectors_of(spectra, index) : NULL;
}
