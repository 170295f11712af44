#include "model/corpus.h"

#include "core/memory.h"
#include "model/model.h"
#include "spectral/spectral.h"

enum { FEWEST_TO_SPLIT = 10, HELD_OUT_ONE_IN = 10, MOST_HELD_OUT = 1000 };

enum { TRAINING_VARIANTS = 64, HELD_OUT_VARIANTS = 8 };
/* More variants than make up either of these would add little. */
enum { ENOUGH_SPECTRA = 1 << 17, ENOUGH_NUMBERS = 1 << 26 };

/* The spread of the logarithms of the random edge weights. A graph's first variant has none. */
#define MOST_JITTER 0.35

/* Encoding costs about nodes^3; these are a second's work and a twentieth of one. */
#define ENCODING_SECOND 4e9
#define ENCODING_SLICE 2e8

static double encoding_cost(const ggsd_graph *graph) {
    const double size = (double)graph->nodes + 24;
    return size * size * size;
}

spectrum_form form_of(const ggsd_model *model) {
    return (spectrum_form){model->spectrum_end, model->denoiser.k, model->denoiser.paper};
}

static void choose_signs(spectrum s, size_t k) {
    const size_t entries = (size_t)s.nodes * k;
    for (size_t c = 0; c < k; c++) {
        float cubes = 0;
        for (size_t at = c; at < entries; at += k)
            cubes += s.vectors[at] * s.vectors[at] * s.vectors[at];
        for (size_t at = c; cubes < 0 && at < entries; at += k)
            s.vectors[at] = -s.vectors[at];
    }
}

ggsd_status encode_for_networks(const ggsd_graph *graph, spectrum_form form, random_stream *random,
                                double jitter, spectrum out) {
    const size_t k = form.k;
    double *values = NEW(double, (graph->nodes + 1) * k);
    if (!values)
        return FAIL_MEMORY();
    const ggsd_status status =
        spectral_encode(graph, form.end, k, random, jitter, values, values + k);
    spectral_narrow(graph->nodes, k, values, values + k, out);
    if (form.canonical)
        choose_signs(out, k);
    free(values);
    return status;
}

/* Any of the properties may be asked for, so a variant is told none, one, or about half of them. */
static void forget_properties(const codebook *book, random_stream *random, float *profile) {
    const size_t count = book->names[PROPERTIES].count;
    const double way = random_uniform(random);
    const size_t only = way < 0.3 ? count : random_below(random, MAX(count, 1));
    for (size_t p = 0; p < count; p++)
        if (way < 0.8 ? p != only : random_bits(random) % 2)
            profile[PROFILE_PROPERTIES + p] = PROFILE_MISSING;
}

static ggsd_status encode_conditions(corpus *c, const codebook *book, size_t columns) {
    float profile[PROFILE_PROPERTIES + CODEBOOK_MOST_NAMES];
    random_stream random = random_start(c->key, RANDOM_TRAINING, 0);
    for (size_t s = 0; columns && s < c->variants * c->count; s++) {
        const ggsd_attributes *has = c->graphs[s % c->count]->attributes;
        TRY(profile_encode(book, 0, has->class_name, has->properties, profile));
        forget_properties(book, &random, profile);
        c->spectra[s].condition = c->conditions + s * columns;
        profile_to_condition(book, profile, c->spectra[s].condition);
    }
    return GGSD_OK;
}

static ggsd_status encode_attributes(corpus *c, const codebook *book) {
    const attribute_shape shape = codebook_shape(book);
    size_t ends = 0;
    for (size_t g = 0; g < c->count && shape.edge_labels; g++)
        ends += 2 * c->graphs[g]->edges;
    c->edge_labels = NEW(uint8_t *, c->count);
    c->codes = NEW(uint8_t, ends);
    c->traits = memory_new(c->nodes, shape.traits * sizeof(float));
    c->conditions = memory_new(c->variants * c->count, shape.condition * sizeof(float));
    if (!c->edge_labels || !c->codes || !c->traits || !c->conditions)
        return FAIL_MEMORY();
    float *traits = c->traits;
    uint8_t *codes = c->codes;
    for (size_t g = 0; g < c->count; g++) {
        TRY(codebook_encode(book, c->graphs[g], traits, codes));
        for (size_t s = g; s < c->variants * c->count; s += c->count)
            c->spectra[s].traits = traits;
        traits += MAX(c->graphs[g]->nodes, 1) * shape.traits;
        if (shape.edge_labels) {
            c->edge_labels[g] = codes;
            codes += 2 * c->graphs[g]->edges;
        }
    }
    return encode_conditions(c, book, (size_t)shape.condition);
}

static ggsd_status corpus_init(corpus *c, const ggsd_graph *const *graphs, size_t count,
                               const ggsd_model *model, size_t most_variants, double seconds,
                               uint64_t key) {
    const spectrum_form form = form_of(model);
    *c = (corpus){
        .graphs = NEW(const ggsd_graph *, count), .form = form, .count = count, .key = key};
    if (!c->graphs)
        return FAIL_MEMORY();
    double cost = 0, squares = 0;
    c->sizes.equal = true;
    for (size_t g = 0; g < count; g++) {
        const size_t nodes = MAX(graphs[g]->nodes, 1);
        c->graphs[g] = graphs[g];
        c->nodes += nodes;
        c->sizes.equal &= graphs[g]->nodes == graphs[0]->nodes;
        squares += (double)nodes * (double)nodes;
        cost += encoding_cost(graphs[g]);
    }
    c->sizes.mean = (double)c->nodes / (double)count;
    c->sizes.typical = squares / (double)c->nodes;
    const size_t enough =
        MIN(MIN(ENOUGH_SPECTRA / count, ENOUGH_NUMBERS / (c->nodes * form.k)), most_variants);
    const double affordable = fmax(seconds, 1) * ENCODING_SECOND / cost;
    c->variants = form.canonical ? 1 : (size_t)fmax(fmin(affordable, (double)enough), 1);
    c->spectra = NEW(spectrum, c->variants * count);
    c->numbers = NEW(float, c->variants *(c->nodes + count) * form.k);
    if (!c->spectra || !c->numbers)
        return FAIL_MEMORY();
    float *next = c->numbers;
    for (size_t s = 0; s < c->variants * count; s++)
        c->spectra[s] = spectrum_carve(&next, graphs[s % count]->nodes, form.k);
    return encode_attributes(c, &model->codebook);
}

ggsd_status corpus_split(const ggsd_graph_set *graphs, const ggsd_graph_set *validation,
                         const ggsd_model *model, double seconds, corpus *train, corpus *held_out) {
    const size_t count = graphs->count;
    const ggsd_graph **order = NEW(const ggsd_graph *, count);
    if (!order)
        return FAIL_MEMORY();
    random_stream random = random_start(model->seed, RANDOM_SPLIT, 0);
    for (size_t g = 0; g < count; g++) {
        const size_t other = random_below(&random, g + 1);
        order[g] = order[other];
        order[other] = graphs->graphs[g];
    }
    const size_t spared =
        validation || count < FEWEST_TO_SPLIT ? 0 : MIN(count / HELD_OUT_ONE_IN, MOST_HELD_OUT);
    const ggsd_graph *const *checked =
        validation ? (const ggsd_graph *const *)validation->graphs : order;
    const size_t checked_count = validation ? validation->count : spared ? spared : count;
    ggsd_status status = corpus_init(train, order + spared, count - spared, model,
                                     TRAINING_VARIANTS, seconds, random_bits64(&random));
    if (status == GGSD_OK)
        status = corpus_init(held_out, checked, checked_count, model, HELD_OUT_VARIANTS,
                             seconds / HELD_OUT_ONE_IN, random_bits64(&random));
    free((void *)order);
    return status;
}

void corpus_clear(corpus *c) {
    free((void *)c->graphs);
    free(c->spectra);
    free(c->numbers);
    free((void *)c->edge_labels);
    free(c->codes);
    free(c->traits);
    free(c->conditions);
    *c = (corpus){0};
}

typedef struct {
    const corpus *corpus;
    size_t first;
} encoding;

static ggsd_status encode_one(void *context, size_t index, size_t thread) {
    (void)thread;
    const corpus *c = ((const encoding *)context)->corpus;
    index += ((const encoding *)context)->first;
    random_stream random = random_start(c->key, RANDOM_SPECTRUM, index);
    const double jitter = index < c->count ? 0 : MOST_JITTER * sqrt(random_uniform(&random));
    return encode_for_networks(c->graphs[index % c->count], c->form, &random, jitter,
                               c->spectra[index]);
}

ggsd_status corpus_encode_some(corpus *c, thread_pool *pool, size_t *done) {
    encoding job = {c, *done};
    for (double cost = 0; *done < c->count * c->variants &&
                          (cost < ENCODING_SLICE || *done - job.first < pool_threads(pool));)
        cost += encoding_cost(c->graphs[(*done)++ % c->count]);
    return pool_run(pool, *done - job.first, encode_one, &job);
}

example corpus_example(const corpus *c, uint64_t key, uint64_t index, bool in_turn) {
    random_stream random = random_start(key, RANDOM_TRAINING, index);
    const size_t spectra = c->count * c->variants;
    const size_t chosen = in_turn ? index % spectra : random_below(&random, spectra);
    return (example){.graph = c->graphs[chosen % c->count],
                     .spectrum = c->spectra[chosen],
                     .key = random_bits64(&random),
                     .weight = 1.0F,
                     .edge_labels = c->edge_labels[chosen % c->count]};
}
