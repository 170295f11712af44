/* The spectra of a set of graphs as one ragged table. See docs/hdf5-files.md. */
#include "core/memory.h"
#include "core/pool.h"
#include "io/store.h"
#include "spectral/spectral.h"

enum { SPECTRA_VERSION = 1 };

static const char VALUES[] = "eigenvalues", VECTORS[] = "eigenvectors",
                  NODE_OFFSETS[] = "node_offsets", EDGE_COUNTS[] = "edge_counts";

typedef struct {
    const ggsd_graph_set *set;
    size_t graphs, k;
    uint64_t *node_offsets; /* graphs + 1 */
    uint64_t *edge_counts;  /* graphs */
    double *values;         /* graphs x k */
    double *vectors;        /* all nodes x k */
} spectra;

static ggsd_status spectra_allocate_index(spectra *table) {
    table->node_offsets = NEW(uint64_t, table->graphs + 1);
    table->edge_counts = NEW(uint64_t, table->graphs);
    return table->node_offsets && table->edge_counts ? GGSD_OK : FAIL_MEMORY();
}

static void spectra_release(spectra *table) {
    free(table->node_offsets);
    free(table->edge_counts);
    free(table->values);
    free(table->vectors);
}

static ggsd_status encode_graph(void *context, size_t index, size_t thread) {
    (void)thread;
    const spectra *table = context;
    return ggsd_graph_spectrum(table->set->graphs[index], table->k,
                               table->values + index * table->k,
                               table->vectors + table->node_offsets[index] * table->k);
}

static ggsd_status encode_set(spectra *table, uint32_t threads) {
    TRY(spectra_allocate_index(table));
    for (size_t i = 0; i < table->graphs; i++) {
        table->node_offsets[i + 1] = table->node_offsets[i] + table->set->graphs[i]->nodes;
        table->edge_counts[i] = table->set->graphs[i]->edges;
    }
    table->values = memory_new(table->graphs, table->k * sizeof(double));
    table->vectors = memory_new(table->node_offsets[table->graphs], table->k * sizeof(double));
    if (!table->values || !table->vectors)
        return FAIL_MEMORY();
    thread_pool *pool = NULL;
    TRY(pool_new(threads, &pool));
    const ggsd_status status = pool_run(pool, table->graphs, encode_graph, table);
    pool_free(pool);
    return status;
}

static ggsd_status write_table(const spectra *table, store *file, const char *path) {
    const size_t graphs = table->graphs, nodes = table->node_offsets[graphs], k = table->k;
    TRY(store_put(file, NODE_OFFSETS, STORE_U64, (store_shape){1, {graphs + 1}},
                  table->node_offsets, 0));
    TRY(store_put(file, EDGE_COUNTS, STORE_U64, (store_shape){1, {graphs}}, table->edge_counts, 0));
    TRY(store_put(file, VALUES, STORE_F64, (store_shape){2, {graphs, k}}, table->values, k));
    TRY(store_put(file, VECTORS, STORE_F64, (store_shape){2, {nodes, k}}, table->vectors, k));
    return store_write(file, path);
}

ggsd_status ggsd_spectra_write(const ggsd_graph_set *set, size_t k, uint32_t threads,
                               const char *path) {
    REQUIRE(set);
    REQUIRE(path);
    TRY(spectral_check_k(k));
    TRY(graph_set_check_spectral(set, "input"));
    TRY(ggsd_file_check_output(path, GGSD_FILE_SPECTRA));
    spectra table = {.set = set, .graphs = set->count, .k = k};
    store *file = NULL;
    ggsd_status status = encode_set(&table, threads);
    if (status == GGSD_OK)
        status = store_new(GGSD_FILE_SPECTRA, SPECTRA_VERSION, &file);
    if (status == GGSD_OK)
        status = write_table(&table, file, path);
    store_free(file);
    spectra_release(&table);
    return status;
}

/* Reads all but the eigenpairs, and checks that their shapes agree with it. */
static ggsd_status read_index(store *file, const char *path, spectra *table) {
    store_shape values, vectors;
    TRY(store_shape_of(file, VALUES, &values));
    TRY(store_shape_of(file, VECTORS, &vectors));
    if (values.rank != 2 || vectors.rank != 2 || values.size[1] != vectors.size[1] ||
        !values.size[1])
        return FAIL(GGSD_ERROR_FORMAT, "%s: the shapes of %s and %s disagree", path, VALUES,
                    VECTORS);
    const size_t graphs = table->graphs = values.size[0];
    table->k = values.size[1];
    TRY(spectra_allocate_index(table));
    uint64_t *offsets = table->node_offsets;
    TRY(store_get(file, NODE_OFFSETS, STORE_U64, (store_shape){1, {graphs + 1}}, offsets, 0));
    TRY(store_get(file, EDGE_COUNTS, STORE_U64, (store_shape){1, {graphs}}, table->edge_counts, 0));
    bool agree = offsets[0] == 0 && offsets[graphs] == vectors.size[0];
    for (size_t i = 0; agree && i < graphs; i++) {
        const uint64_t n = offsets[i + 1] - offsets[i];
        agree = n <= GGSD_MAX_SPECTRAL_NODES && table->edge_counts[i] <= n * (n - 1) / 2;
    }
    if (!agree)
        return FAIL(GGSD_ERROR_FORMAT, "%s: %s, %s and %s disagree", path, NODE_OFFSETS,
                    EDGE_COUNTS, VECTORS);
    return GGSD_OK;
}

ggsd_status ggsd_spectra_count(const char *path, size_t *graphs, size_t *nodes, size_t *edges,
                               size_t *k) {
    REQUIRE(path);
    REQUIRE(graphs);
    REQUIRE(nodes);
    REQUIRE(edges);
    REQUIRE(k);
    store *file = NULL;
    TRY(store_read(path, GGSD_FILE_SPECTRA, SPECTRA_VERSION, &file));
    spectra table = {0};
    const ggsd_status status = read_index(file, path, &table);
    if (status == GGSD_OK) {
        *graphs = table.graphs;
        *nodes = table.node_offsets[table.graphs];
        *k = table.k;
        *edges = 0;
        for (size_t i = 0; i < table.graphs; i++)
            *edges += table.edge_counts[i];
    }
    store_free(file);
    spectra_release(&table);
    return status;
}
