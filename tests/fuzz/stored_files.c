/* The targets for our checks on HDF5 files. An input is a list of edits to a released file. The
 * result is well-formed and sealed, so it gets past the checksum and past HDF5 itself. */
#include "../store/entries.h"
#include "core/memory.h"
#include "model/file.h"
#include "targets.h"

#include <float.h>
#include <sys/mman.h>
#include <unistd.h>

/* Bits of the first byte. */
enum { OTHER_FILE = 1, REFIT = 2, BY_THRESHOLD = 4, FROM_DONOR = 8, KEEPING = 16 };

/* More would only slow the search. */
enum { MOST_CELLS = 1 << 17, MOST_NODES = 48 };

/* ---- Edits ----------------------------------------------------------------------------------- */

typedef enum { SET, SET_ODD, FILL, FILL_ODD, ADD, ROWS, COLUMNS, RANK, TYPE, REMOVE, EDITS } edit;

static double odd_number(unsigned choice) {
    static const double NUMBERS[] = {NAN,    INFINITY, DBL_MAX, FLT_MAX, 1e19,   1e9,    0x1p63,
                                     0x1p34, 0x1p32,   0x1p31,  0x1p24,  0x1p20, 100000, 8192,
                                     1000,   512,      256,     1,       0.5,    0.01,   1e-40};
    return (choice & 1 ? -1 : 1) * NUMBERS[choice / 2 % COUNT_OF(NUMBERS)];
}

static void set_cell(stored_entry *entry, size_t at, edit kind, unsigned value) {
    static const char *const WORDS[] = {"",   "C",    "O",      "N+",     "He",     "Fe+2", "H",
                                        "%s", "\xFF", "single", "double", "triple", "größe"};
    entry_cell *cell = &entry->cells[at];
    const bool odd = kind == SET_ODD || kind == FILL_ODD;
    if (entry->is_text && odd)
        (void)snprintf(cell->text, sizeof cell->text, "%s", WORDS[value % COUNT_OF(WORDS)]);
    else if (entry->is_text)
        (void)snprintf(cell->text, sizeof cell->text, "%u", (unsigned)at + value);
    else if (kind == ADD)
        cell->number += (double)value - 128;
    else
        cell->number = odd ? odd_number(value) : value;
}

/* Four bytes: the entry, the kind of edit, a place in the entry, and a value. */
static void apply_edit(entry_list *list, span *input) {
    stored_entry *entry = &list->at[take_byte(input) % list->count];
    const edit kind = take_byte(input) % EDITS;
    const unsigned place = take_byte(input), value = take_byte(input);
    const size_t count = entry_cell_count(entry);
    store_shape shape = entry->shape;
    if (kind == FILL || kind == FILL_ODD) {
        for (size_t at = 0; at < count; at++)
            set_cell(entry, at, kind, value);
    } else if (kind <= ADD && count) {
        set_cell(entry, place % count, kind, value);
    } else if (kind == ROWS || kind == COLUMNS) {
        shape.size[kind == COLUMNS] = value + place % 4;
        entry_reshape(entry, shape);
    } else if (kind == RANK) {
        shape.rank = (int)(value % 3);
        entry_reshape(entry, shape);
    } else if (kind == TYPE) {
        entry->type = value % (STORE_U64 + 1);
    } else if (kind == REMOVE) {
        entry->removed = true;
    }
}

/* `released` keeps the file for the next input. */
static entry_list edited(entry_list *released, const char *path, span edits) {
    if (!released->count) {
        *released = entries_read(path);
        if (released->kind == GGSD_FILE_MODEL)
            entry_named(released, "texture_rows"); /* so that edits reach it too */
    }
    entry_list list = entries_copy(released);
    while (span_length(edits))
        apply_edit(&list, &edits);
    return list;
}

/* A path, good until the next call, to a file in memory. */
static const char *path_to(const entry_list *list) {
    static int descriptor;
    static char path[32];
    descriptor = descriptor ? descriptor : memfd_create("fuzzed", MFD_CLOEXEC);
    const text_buffer sealed = entries_seal(list);
    INSIST(ftruncate(descriptor, (off_t)sealed.size) == 0 &&
           pwrite(descriptor, sealed.bytes, sealed.size, 0) == (ssize_t)sealed.size);
    free(sealed.bytes);
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}

/* ---- Models ---------------------------------------------------------------------------------- */

static void refit_weights(entry_list *list, const ggsd_model *model, network_id network) {
    const nn_layout *layout = model_layout(model, network);
    for (const nn_layer *layer = layout->layers; layer < layout->layers + layout->layer_count;
         layer++) {
        char name[ENTRY_NAME_BYTES];
        (void)snprintf(name, sizeof name, "%s/weights/%s", network_names[network], layer->name);
        entry_reshape(entry_named(list, name),
                      (store_shape){2, {(size_t)layer->inputs + 1, (size_t)layer->outputs}});
    }
}

/* Chance would never give all the other entries the shapes that changed settings call for. */
static void refit(entry_list *list) {
    archive a = {.path = path_to(list), .reading = true};
    ggsd_model *model = NEW(ggsd_model, 1);
    size_t parameters = 0;
    INSIST(model && store_read(a.path, list->kind, list->version, &a.file) == GGSD_OK);
    if (fuzz_accepted(archive_settings(a, model)) &&
        model_count_parameters(model, &parameters) == GGSD_OK && parameters <= MOST_CELLS &&
        model->denoiser.sizes.largest <= MOST_CELLS && model_build(model) == GGSD_OK) {
        const store_shape each_value = {1, {model->denoiser.k}};
        entry_reshape(entry_named(list, "denoiser/eigenvalue_mean"), each_value);
        entry_reshape(entry_named(list, "denoiser/eigenvalue_spread"), each_value);
        entry_reshape(
            entry_named(list, "texture_rows"),
            (store_shape){2, {model->textures.count, sizeof(texture_row) / sizeof(float)}});
        for (network_id n = 0; n < NETWORKS; n++)
            refit_weights(list, model, n);
        stored_entry *sizes = entry_named(list, "size_counts");
        entry_reshape(sizes, (store_shape){1, {model->denoiser.sizes.largest + 1}});
        double graphs = 0;
        for (size_t i = 0; i < entry_cell_count(sizes); i++)
            graphs += sizes->cells[i].number;
        entry_named(list, "graphs")->cells->number = graphs;
    }
    store_free(a.file);
    ggsd_model_free(model);
}

static void sample(const ggsd_model *model, unsigned choice) {
    ggsd_graph_set *path = NULL, *drawn = NULL;
    INSIST(ggsd_graph_set_parse("Ch", 2, NULL, &path) == GGSD_OK);
    INSIST(ggsd_graph_set_new(&drawn) == GGSD_OK);
    const ggsd_sample_options options = {
        sizeof options,
        .device = "cpu",
        .threads = 1,
        .nodes = model->denoiser.sizes.largest > MOST_NODES ? MOST_NODES : 0,
        .denoiser_steps = 2,
        .predictor_steps = 1,
        .candidates = MIN(model->candidates, 2),
        .decoding = choice & BY_THRESHOLD ? GGSD_DECODE_THRESHOLD : 0,
        .like = choice & FROM_DONOR ? path : NULL,
        .like_eigenvalues = choice & FROM_DONOR,
        .keep = choice & KEEPING ? path : NULL};
    ggsd_sampler *sampler = NULL;
    ggsd_status status = ggsd_sampler_new(model, &options, &sampler);
    INSIST(status == GGSD_OK || (status == GGSD_ERROR_ARGUMENT && (options.like || options.keep)));
    if (status == GGSD_OK) {
        status = ggsd_sampler_draw(sampler, 2, drawn);
        INSIST(status == GGSD_OK ? drawn->count == 2 : status == GGSD_ERROR_NUMERIC);
    }
    ggsd_sampler_free(sampler);
    ggsd_graph_set_free(drawn);
    ggsd_graph_set_free(path);
}

bool fuzz_model_file(span input) {
    static entry_list released[2];
    const unsigned choice = take_byte(&input);
    entry_list list =
        edited(&released[choice & OTHER_FILE],
               choice & OTHER_FILE ? RELEASED "/1/paper-model.h5" : RELEASED "/1/model.h5", input);
    if (choice & REFIT)
        refit(&list);
    ggsd_model *model = NULL;
    const bool accepted = fuzz_accepted(ggsd_model_load(path_to(&list), &model));
    entries_clear(&list);
    if (accepted)
        sample(model, choice);
    ggsd_model_free(model);
    return accepted;
}

/* ---- Graphs and spectra ---------------------------------------------------------------------- */

static bool read_graphs(const entry_list *list) {
    const text_buffer sealed = entries_seal(list);
    const bool accepted = fuzz_graph_file(text_span(&sealed), NULL);
    free(sealed.bytes);
    return accepted;
}

static bool read_spectra(const entry_list *list) {
    ggsd_spectra *spectra = NULL;
    const bool accepted = fuzz_accepted(ggsd_spectra_read(path_to(list), &spectra));
    for (size_t g = 0, k = ggsd_spectra_k(spectra); g < ggsd_spectra_count(spectra); g++) {
        for (size_t i = 0; i < k; i++)
            INSIST(isfinite(ggsd_spectra_values(spectra, g)[i]));
        for (size_t i = 0; i < k * ggsd_spectra_node_count(spectra, g); i++)
            INSIST(isfinite(ggsd_spectra_vectors(spectra, g)[i]));
    }
    ggsd_spectra_free(spectra);
    return accepted;
}

bool fuzz_data_files(span input) {
    static entry_list released[2];
    const bool spectra = take_byte(&input) & OTHER_FILE;
    entry_list list = edited(&released[spectra],
                             spectra ? RELEASED "/1/spectra.h5" : RELEASED "/1/graphs.h5", input);
    const bool accepted = spectra ? read_spectra(&list) : read_graphs(&list);
    entries_clear(&list);
    return accepted;
}
