#include "model/corpus.h"

#include "core/memory.h"
#include "core/sort.h"
#include "graph/bridges.h"
#include "model/model.h"
#include "spectral/spectral.h"

enum { FEWEST_TO_SPLIT = 10, HELD_OUT_ONE_IN = 10, MOST_HELD_OUT = 1000 };

enum {
    FEWEST_IN_STRATUM = 4,
    COMMON_STRATA = 8,
    GATHERED_SPECTRA = 1024,
    GATHERED_NUMBERS = 1 << 20
};

/* More variants than make up either of these would add little. */
enum { ENOUGH_SPECTRA = 1 << 17, ENOUGH_NUMBERS = 1 << 26 };

/* The spread of the logarithms of the random edge weights. A graph's first variant has none. */
#define MOST_JITTER 0.35

/* As spectral_cost counts: a second's work, and a twentieth of one. */
#define ENCODING_SECOND 4e9
#define ENCODING_SLICE 2e8

static double encoding_cost(const corpus *c, size_t graph) {
    return spectral_cost(c->graphs[graph], c->form.k);
}

spectrum_form form_of(const ggsd_model *model) {
    const bool paper = model->denoiser.paper, low = model->spectrum_end == GGSD_SPECTRUM_SMALLEST;
    const bool large = !paper && has_large_graphs(model->denoiser.sizes);
    return (spectrum_form){model->spectrum_end, model->denoiser.k, paper, large && low,
                           large ? model->predictor.edges_per_node : 0};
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
    random_stream fixed = random_start(0, RANDOM_SPECTRUM, 0);
    ggsd_graph *bridged = NULL;
    ggsd_status status =
        form.bridged ? graph_bridge_components(graph, random ? random : &fixed, &bridged) : GGSD_OK;
    if (status == GGSD_OK)
        status = spectral_encode(bridged ? bridged : graph, form.end, k, random, jitter, values,
                                 values + k);
    ggsd_graph_free(bridged);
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

static bool holds(const corpus *c, size_t graph) { return graph % c->parts == c->part; }

typedef struct {
    size_t graphs, nodes, ends;
} holding;

static holding count_held(const corpus *c) {
    holding held = {0};
    for (size_t g = c->part; g < c->count; g += c->parts) {
        held.graphs++;
        held.nodes += MAX(c->graphs[g]->nodes, 1);
        held.ends += c->book->names[EDGE_LABELS].count ? 2 * c->graphs[g]->edges : 0;
    }
    return held;
}

static ggsd_status encode_attributes(corpus *c, holding held) {
    const attribute_shape shape = codebook_shape(c->book);
    c->edge_labels = NEW(uint8_t *, c->count);
    c->codes = NEW(uint8_t, held.ends);
    c->traits = memory_new(held.nodes, shape.traits * sizeof(float));
    c->conditions = memory_new(c->variants * c->count, shape.condition * sizeof(float));
    if (!c->edge_labels || !c->codes || !c->traits || !c->conditions)
        return FAIL_MEMORY();
    float *traits = c->traits;
    uint8_t *codes = c->codes;
    for (size_t g = c->part; g < c->count; g += c->parts) {
        TRY(codebook_encode(c->book, c->graphs[g], traits, codes));
        codebook_encode_roles(c->book, c->graphs[g], traits);
        for (size_t s = g; s < c->variants * c->count; s += c->count)
            c->spectra[s].traits = traits;
        traits += MAX(c->graphs[g]->nodes, 1) * shape.traits;
        if (shape.edge_labels) {
            c->edge_labels[g] = codes;
            codes += 2 * c->graphs[g]->edges;
        }
    }
    return encode_conditions(c, c->book, (size_t)shape.condition);
}

ggsd_status corpus_allocate(corpus *c) {
    const holding held = count_held(c);
    c->spectra = NEW(spectrum, c->variants * c->count);
    c->numbers = memory_new(c->variants * (held.nodes + held.graphs), c->form.k * sizeof(float));
    if (!c->spectra || !c->numbers)
        return FAIL_MEMORY();
    float *next = c->numbers;
    for (size_t s = 0; s < c->variants * c->count; s++)
        if (holds(c, s % c->count))
            c->spectra[s] = spectrum_carve(&next, c->graphs[s % c->count]->nodes, c->form.k);
    return encode_attributes(c, held);
}

double corpus_variant_bytes(const corpus *c) {
    const attribute_shape shape = codebook_shape(c->book);
    const holding held = count_held(c);
    const size_t floats = (held.nodes + held.graphs) * c->form.k + c->count * shape.condition;
    const size_t once = held.nodes * shape.traits * sizeof(float) + held.ends;
    return (double)(floats * sizeof(float) + c->count * sizeof(spectrum)) +
           (double)once / (double)MAX(c->variants, 1);
}

size_t corpus_affordable_variants(const corpus *c, size_t most, double seconds, double bytes) {
    if (c->form.canonical)
        return 1;
    double cost = 0;
    for (size_t g = 0; g < c->count; g++)
        cost += encoding_cost(c, g);
    const size_t enough =
        MIN(MIN(ENOUGH_SPECTRA / MAX(c->count, 1), ENOUGH_NUMBERS / (c->nodes * c->form.k)), most);
    const double affordable = fmin(fmax(seconds * ENCODING_SECOND, ENCODING_SLICE) / cost,
                                   1 + bytes / corpus_variant_bytes(c));
    return (size_t)fmax(fmin(affordable, (double)enough), 1);
}

static ggsd_status corpus_init(corpus *c, const ggsd_graph *const *graphs, size_t count,
                               const codebook *book, spectrum_form form, uint64_t key) {
    *c = (corpus){.graphs = NEW(const ggsd_graph *, count),
                  .book = book,
                  .form = form,
                  .count = count,
                  .variants = c->variants,
                  .sizes.equal = true,
                  .parts = 1,
                  .strata = 1,
                  .key = key};
    if (!c->graphs)
        return FAIL_MEMORY();
    double squares = 0;
    for (size_t g = 0; g < count; g++) {
        const size_t nodes = MAX(graphs[g]->nodes, 1);
        c->graphs[g] = graphs[g];
        c->nodes += nodes;
        c->sizes.equal &= graphs[g]->nodes == graphs[0]->nodes;
        c->sizes.largest = MAX(c->sizes.largest, nodes);
        squares += (double)nodes * (double)nodes;
    }
    c->sizes.mean = (double)c->nodes / (double)count;
    c->sizes.typical = squares / (double)c->nodes;
    return GGSD_OK;
}

ggsd_status corpus_split(const ggsd_graph_set *graphs, const ggsd_graph_set *validation,
                         const ggsd_model *model, corpus *train, corpus *held_out) {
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
    ggsd_status status = corpus_init(train, order + spared, count - spared, &model->codebook,
                                     form_of(model), random_bits64(&random));
    if (status == GGSD_OK)
        status = corpus_init(held_out, checked, checked_count, &model->codebook, form_of(model),
                             random_bits64(&random));
    free((void *)order);
    return status;
}

/* Then every stratum has the same mix of sizes, and so every rank the same work. */
static ggsd_status sort_by_size(corpus *c) {
    double *keys = NEW(double, c->count);
    const ggsd_graph **sorted = NEW(const ggsd_graph *, c->count);
    const bool ready = keys && sorted;
    if (ready) {
        for (size_t g = 0; g < c->count; g++)
            keys[g] = (double)(c->graphs[g]->nodes * c->count + g);
        sort_doubles(keys, c->count);
        for (size_t g = 0; g < c->count; g++)
            sorted[g] = c->graphs[(size_t)keys[g] % c->count];
        for (size_t g = 0; g < c->count; g++)
            c->graphs[g] = sorted[g];
    }
    free(keys);
    free((void *)sorted);
    return ready ? GGSD_OK : FAIL_MEMORY();
}

void corpus_share(corpus *c, const team *crew) {
    if (c->count >= FEWEST_IN_STRATUM * crew->ranks) {
        c->part = crew->rank;
        c->parts = crew->ranks;
    }
}

ggsd_status corpus_stratify(corpus *c, size_t batch) {
    c->strata = c->parts;
    while (batch && c->strata < COMMON_STRATA && batch % (2 * c->strata) == 0 &&
           c->count >= 2 * c->strata * FEWEST_IN_STRATUM)
        c->strata *= 2;
    return c->strata > 1 ? sort_by_size(c) : GGSD_OK;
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
    if (!holds(c, index % c->count))
        return GGSD_OK;
    random_stream random = random_start(c->key, RANDOM_SPECTRUM, index);
    const double jitter = index < c->count ? 0 : MOST_JITTER * sqrt(random_uniform(&random));
    const ggsd_graph *graph = c->graphs[index % c->count];
    if (c->form.edges_per_node > 0)
        c->spectra[index].texture = texture_of(graph, c->form.edges_per_node);
    return encode_for_networks(graph, c->form, &random, jitter, c->spectra[index]);
}

ggsd_status corpus_encode_some(corpus *c, thread_pool *pool, size_t *done) {
    encoding job = {c, *done};
    double cost = 0;
    for (size_t held = 0;
         *done < c->count * c->variants && (cost < ENCODING_SLICE || held < pool_threads(pool));
         ++*done)
        if (holds(c, *done % c->count)) {
            cost += encoding_cost(c, *done % c->count);
            held++;
        }
    return pool_run(pool, *done - job.first, encode_one, &job);
}

static example example_of(const corpus *c, size_t chosen, uint64_t key, float weight) {
    return (example){.graph = c->graphs[chosen % c->count],
                     .spectrum = c->spectra[chosen],
                     .key = key,
                     .weight = weight,
                     .edge_labels = c->edge_labels[chosen % c->count]};
}

example corpus_example(const corpus *c, uint64_t key, uint64_t index, bool in_turn) {
    random_stream random = random_start(key, RANDOM_TRAINING, index);
    if (in_turn)
        return example_of(c, index % (c->count * c->variants), random_bits64(&random), 1.0F);
    const size_t stratum = index % c->strata, graphs = (c->count - stratum - 1) / c->strata + 1;
    const size_t chosen = random_below(&random, graphs * c->variants);
    /* The graphs of a larger stratum come up less often, and count for more. */
    return example_of(c, chosen / graphs * c->count + chosen % graphs * c->strata + stratum,
                      random_bits64(&random), (float)(graphs * c->strata) / (float)c->count);
}

example corpus_largest_example(const corpus *c) {
    size_t largest = c->part;
    for (size_t g = c->part; g < c->count; g += c->parts)
        largest = c->graphs[g]->nodes > c->graphs[largest]->nodes ? g : largest;
    return example_of(c, largest, c->key, 1.0F);
}

ggsd_status corpus_gather(const corpus *c, team *crew, corpus *common) {
    const ggsd_graph *graphs[GATHERED_SPECTRA];
    const size_t k = c->form.k;
    size_t count = 0, floats = 0;
    for (; count < GATHERED_SPECTRA && floats < GATHERED_NUMBERS; count++) {
        graphs[count] = corpus_example(c, c->key, count, false).graph;
        floats += spectrum_floats(graphs[count]->nodes, k);
    }
    common->variants = 1;
    TRY(corpus_init(common, graphs, count, c->book, c->form, ~c->key));
    TRY(corpus_allocate(common));
    for (size_t s = crew->rank; s < count; s += crew->ranks)
        copy_floats(common->spectra[s].values, corpus_example(c, c->key, s, false).spectrum.values,
                    spectrum_floats(graphs[s]->nodes, k));
    return team_sum(crew, NULL, common->numbers, floats);
}
