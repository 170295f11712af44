#include "io/spectra.h"

#include "io/store.h"
#include "spectral/spectra.h"

#include <math.h>

static ggsd_status read_index(store *file, const char *path, size_t nodes, ggsd_spectra *table) {
    const size_t graphs = table->graphs;
    uint64_t *offsets = table->node_offsets;
    TRY(store_get(file, NODE_OFFSETS, STORE_U64, (store_shape){1, {graphs + 1}}, offsets, 0));
    TRY(store_get(file, EDGE_COUNTS, STORE_U64, (store_shape){1, {graphs}}, table->edge_counts, 0));
    bool agree = offsets[0] == 0 && offsets[graphs] == nodes;
    for (size_t i = 0; agree && i < graphs; i++) {
        const uint64_t n = offsets[i + 1] - offsets[i];
        agree = n <= GGSD_MAX_SPECTRAL_NODES && table->edge_counts[i] <= n * (n - 1) / 2;
    }
    if (!agree)
        return FAIL(GGSD_ERROR_FORMAT, "%s: %s, %s and %s disagree", path, NODE_OFFSETS,
                    EDGE_COUNTS, VECTORS);
    return GGSD_OK;
}

/* The bound is far past any real spectrum, and keeps all that is computed from one finite. */
static ggsd_status read_numbers(store *file, const char *path, const char *name, store_shape shape,
                                double *numbers) {
    TRY(store_get(file, name, STORE_F64, shape, numbers, shape.size[1]));
    for (size_t i = 0; i < shape.size[0] * shape.size[1]; i++)
        if (!(fabs(numbers[i]) < 1e30))
            return FAIL(GGSD_ERROR_FORMAT, "%s: %s holds the number %g", path, name, numbers[i]);
    return GGSD_OK;
}

static ggsd_status read_table(store *file, const char *path, ggsd_spectra **table) {
    uint32_t end = 0;
    TRY(store_get(file, END, STORE_U32, (store_shape){0}, &end, 0));
    if (end > GGSD_SPECTRUM_LARGEST)
        return FAIL(GGSD_ERROR_FORMAT, "%s: %s is neither 0 nor 1", path, END);
    store_shape values, vectors;
    TRY(store_shape_of(file, VALUES, &values));
    TRY(store_shape_of(file, VECTORS, &vectors));
    const size_t k = values.rank == 2 ? values.size[1] : 0;
    if (!k || k > SPECTRA_MAX_K || vectors.rank != 2 || vectors.size[1] != k)
        return FAIL(GGSD_ERROR_FORMAT, "%s: the shapes of %s and %s disagree", path, VALUES,
                    VECTORS);
    TRY(spectra_new(end, k, values.size[0], vectors.size[0], table));
    TRY(read_index(file, path, vectors.size[0], *table));
    TRY(read_numbers(file, path, VALUES, values, (*table)->values));
    return read_numbers(file, path, VECTORS, vectors, (*table)->vectors);
}

ggsd_status ggsd_spectra_read(const char *path, ggsd_spectra **spectra) {
    REQUIRE(spectra);
    *spectra = NULL;
    REQUIRE(path);
    store *file = NULL;
    TRY(store_read(path, GGSD_FILE_SPECTRA, SPECTRA_VERSION, &file));
    ggsd_spectra *table = NULL;
    const ggsd_status status = read_table(file, path, &table);
    store_free(file);
    if (status == GGSD_OK)
        *spectra = table;
    else
        ggsd_spectra_free(table);
    return status;
}
