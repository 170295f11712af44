/* An entry's size must be known before it is written, so its rows wait in scratch until the end. */
#include "core/memory.h"
#include "io/output.h"
#include "io/spectra.h"
#include "io/store_stream.h"
#include "spectral/spectra.h"

struct ggsd_spectra_writer {
    bool open; /* neither finished nor failed */
    uint32_t end;
    size_t k, graphs, nodes; /* k is 0 before the first spectra */
    scratch_file node_offsets, edge_counts, values, vectors;
    new_file file;
    char path[];
};

static scratch_home home_of(const ggsd_spectra_writer *writer) {
    return (scratch_home){writer->file.place.directory, writer->path};
}

/* Puts the file in its place if `status` is GGSD_OK, and otherwise drops it. */
static ggsd_status close_file(ggsd_spectra_writer *writer, ggsd_status status) {
    writer->open = false;
    scratch_clear(&writer->node_offsets);
    scratch_clear(&writer->edge_counts);
    scratch_clear(&writer->values);
    scratch_clear(&writer->vectors);
    return file_end(&writer->file, status);
}

static ggsd_status open_file(ggsd_spectra_writer *writer) {
    static const uint64_t FIRST_OFFSET = 0;
    TRY(ggsd_file_check_output(writer->path, GGSD_FILE_SPECTRA));
    TRY(file_begin(writer->path, &writer->file));
    writer->open = true;
    writer->node_offsets = writer->edge_counts = writer->values = writer->vectors =
        scratch_in(home_of(writer));
    return scratch_append(&writer->node_offsets, &FIRST_OFFSET, sizeof FIRST_OFFSET);
}

ggsd_status ggsd_spectra_writer_new(const char *path, ggsd_spectra_writer **writer) {
    REQUIRE(writer);
    *writer = NULL;
    REQUIRE(path);
    ggsd_spectra_writer *made = memory_new(1, sizeof *made + strlen(path) + 1);
    if (!made)
        return FAIL_MEMORY();
    memcpy(made->path, path, strlen(path) + 1);
    const ggsd_status status = open_file(made);
    if (status == GGSD_OK)
        *writer = made;
    else
        ggsd_spectra_writer_free(made);
    return status;
}

void ggsd_spectra_writer_free(ggsd_spectra_writer *writer) {
    if (writer && writer->open)
        (void)close_file(writer, GGSD_CANCELLED);
    free(writer);
}

static ggsd_status add_offsets(ggsd_spectra_writer *writer, const ggsd_spectra *table) {
    uint64_t block[512];
    for (size_t first = 0; first < table->graphs; first += COUNT_OF(block)) {
        const size_t count = MIN(table->graphs - first, COUNT_OF(block));
        for (size_t i = 0; i < count; i++)
            block[i] = writer->nodes + table->node_offsets[first + i + 1];
        TRY(scratch_append(&writer->node_offsets, block, count * sizeof *block));
    }
    return GGSD_OK;
}

static ggsd_status add_table(ggsd_spectra_writer *writer, const ggsd_spectra *table) {
    const size_t graphs = table->graphs, nodes = table->node_offsets[graphs], k = table->k;
    if (writer->k && (writer->k != k || writer->end != table->end))
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "%s: the spectra of one file have the same k, and are from the same end",
                    writer->path);
    TRY(add_offsets(writer, table));
    writer->k = k;
    writer->end = table->end;
    writer->graphs += graphs;
    writer->nodes += nodes;
    TRY(scratch_append(&writer->edge_counts, table->edge_counts, graphs * sizeof(uint64_t)));
    TRY(scratch_append(&writer->values, table->values, graphs * k * sizeof(double)));
    return scratch_append(&writer->vectors, table->vectors, nodes * k * sizeof(double));
}

ggsd_status ggsd_spectra_writer_add(ggsd_spectra_writer *writer, const ggsd_spectra *spectra) {
    REQUIRE(writer);
    REQUIRE(spectra);
    if (!writer->open)
        return FAIL_CLOSED();
    const ggsd_status status = add_table(writer, spectra);
    return status == GGSD_OK ? GGSD_OK : close_file(writer, status);
}

/* Each gives back its disk space as soon as it can. */
static ggsd_status move_entry(store_stream *file, const char *name, store_type type,
                              store_shape shape, scratch_file *rows) {
    const ggsd_status status = stream_copy(file, name, type, shape, rows);
    scratch_clear(rows);
    return status;
}

static ggsd_status put_entries(ggsd_spectra_writer *writer, store_stream *file) {
    const size_t graphs = writer->graphs, k = writer->k;
    if (!k)
        return FAIL(GGSD_ERROR_ARGUMENT, "%s: there are no spectra to write", writer->path);
    TRY(store_put(file->store, END, STORE_U32, (store_shape){0}, &writer->end, 0));
    TRY(move_entry(file, NODE_OFFSETS, STORE_U64, (store_shape){1, {graphs + 1}},
                   &writer->node_offsets));
    TRY(move_entry(file, EDGE_COUNTS, STORE_U64, (store_shape){1, {graphs}}, &writer->edge_counts));
    TRY(move_entry(file, VALUES, STORE_F64, (store_shape){2, {graphs, k}}, &writer->values));
    return move_entry(file, VECTORS, STORE_F64, (store_shape){2, {writer->nodes, k}},
                      &writer->vectors);
}

ggsd_status ggsd_spectra_writer_finish(ggsd_spectra_writer *writer) {
    REQUIRE(writer);
    if (!writer->open)
        return FAIL_CLOSED();
    sink out = {.home = home_of(writer), .descriptor = writer->file.descriptor};
    store_stream file;
    ggsd_status status = stream_open(&file, GGSD_FILE_SPECTRA, SPECTRA_VERSION, &out);
    if (status == GGSD_OK)
        status = stream_close(&file, put_entries(writer, &file));
    return close_file(writer, sink_end(&out, status));
}

ggsd_status ggsd_spectra_write(const ggsd_spectra *spectra, const char *path) {
    REQUIRE(spectra);
    REQUIRE(path);
    ggsd_spectra_writer *writer = NULL;
    TRY(ggsd_spectra_writer_new(path, &writer));
    ggsd_status status = ggsd_spectra_writer_add(writer, spectra);
    if (status == GGSD_OK)
        status = ggsd_spectra_writer_finish(writer);
    ggsd_spectra_writer_free(writer);
    return status;
}
