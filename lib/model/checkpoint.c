/* A checkpoint is a model file with the optimisers' state added under "checkpoint". */
#include "core/memory.h"
#include "core/random.h"
#include "graph/graph.h"
#include "model/file.h"
#include "model/trainer.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    uint64_t fingerprint, steps, variants, held_out_variants;
    double seconds;
    uint32_t batch;
} run_record;

#define COUNT(name, record, member)                                                                \
    { name, STORE_U64, offsetof(record, member), 0, (double)UINT64_MAX }

static const stored_field run_fields[] = {
    COUNT("fingerprint", run_record, fingerprint),
    COUNT("budget_steps", run_record, steps),
    {"budget_seconds", STORE_F64, offsetof(run_record, seconds), 0, 1e12},
    {"batch", STORE_U32, offsetof(run_record, batch), 0, TRAINING_MOST_BATCH},
    {"variants", STORE_U64, offsetof(run_record, variants), 1, TRAINING_VARIANTS},
    {"held_out_variants", STORE_U64, offsetof(run_record, held_out_variants), 1, TRAINING_VARIANTS},
};

static const stored_field history_fields[] = {
    COUNT("work", learner_history, work),
    COUNT("restarted", learner_history, restarted),
    {"roll_backs", STORE_U32, offsetof(learner_history, roll_backs), 0, UINT32_MAX},
    {"fruitless_roll_backs", STORE_U32, offsetof(learner_history, fruitless_roll_backs), 0,
     UINT32_MAX},
    {"rate_share", STORE_F32, offsetof(learner_history, rate_share), 0, 1},
};

static uint64_t fingerprint_names(uint64_t hash, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = XXH64(names[i], strlen(names[i]), hash);
    return hash;
}

static uint64_t fingerprint_labels(uint64_t hash, ggsd_labels labels, size_t rows) {
    hash = XXH64(labels.codes, labels.codes ? rows * sizeof *labels.codes : 0, hash);
    return fingerprint_names(hash, labels.names, labels.name_count);
}

static uint64_t fingerprint_numbers(uint64_t hash, ggsd_numbers numbers, size_t rows) {
    hash = XXH64(numbers.values, rows * numbers.count * sizeof *numbers.values, hash);
    return fingerprint_names(hash, numbers.names, numbers.count);
}

static uint64_t fingerprint_set(uint64_t hash, const ggsd_graph_set *set) {
    for (size_t g = 0; set && g < set->count; g++) {
        const ggsd_graph *graph = set->graphs[g];
        const ggsd_attributes *has = graph->attributes;
        hash = random_key(hash, graph->nodes, graph->edges);
        hash = fingerprint_labels(hash, has->node_labels, graph->nodes);
        hash = fingerprint_labels(hash, has->edge_labels, graph->edges);
        hash = fingerprint_numbers(hash, has->node_features, graph->nodes);
        hash = fingerprint_numbers(hash, has->properties, 1);
        hash = fingerprint_names(hash, &has->class_name, has->class_name != NULL);
        for (size_t node = 0; node < graph->nodes; node++)
            for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
                hash = graph->neighbours[at] > node ? random_key(hash, node, graph->neighbours[at])
                                                    : hash;
    }
    return hash;
}

uint64_t fingerprint_graphs(const ggsd_graph_set *graphs, const ggsd_graph_set *validation) {
    return fingerprint_set(fingerprint_set(graphs->count, graphs), validation);
}

static ggsd_status archive_run(archive a, run_record *run) {
    return archive_fields(a, "checkpoint/", run_fields, COUNT_OF(run_fields), run);
}

static ggsd_status archive_learner(archive a, trainer *t, network_id network) {
    static const char *const part_names[NN_STATE_PARTS] = {"values", "average", "first_moment",
                                                           "second_moment"};
    learner *l = &t->learners[network];
    nn_optimiser *optimiser = &l->optimiser;
    const store_shape shape = {1, {optimiser->weights.layout->floats}};
    char prefix[32];
    (void)snprintf(prefix, sizeof prefix, "checkpoint/%s/", network_names[network]);
    TRY(archive_fields(a, prefix, history_fields, COUNT_OF(history_fields), &l->history));
    TRY(archive_floats(a, prefix, "lowest_loss", (store_shape){1, {CHECK_PARTS}},
                       l->history.lowest.parts, 0));
    TRY(archive_floats(a, prefix, "good_values", shape, l->good_weights, 0));
    float *host = NEW(float, shape.size[0]);
    ggsd_status status = host ? GGSD_OK : FAIL_MEMORY();
    for (nn_part part = 0; part < NN_STATE_PARTS && status == GGSD_OK; part++) {
        if (!a.reading)
            status = nn_optimiser_read(optimiser, part, host);
        if (status == GGSD_OK)
            status = archive_floats(a, prefix, part_names[part], shape, host, 0);
        if (status == GGSD_OK && a.reading)
            status = nn_optimiser_write(optimiser, part, host);
    }
    free(host);
    return status;
}

static ggsd_status put_checkpoint(archive a, trainer *t) {
    run_record run = {.fingerprint = t->fingerprint,
                      .steps = t->options.steps,
                      .variants = t->train.variants,
                      .held_out_variants = t->held_out.variants,
                      .seconds = t->options.seconds,
                      .batch = t->options.batch};
    for (network_id n = 0; n < NETWORKS; n++) {
        TRY(learner_publish_unvalidated(&t->learners[n]));
        TRY(archive_learner(a, t, n));
    }
    TRY(archive_run(a, &run));
    TRY(archive_model(a, t->model));
    return store_write(a.file, a.path);
}

ggsd_status checkpoint_write(trainer *t) {
    archive a = {.path = t->options.checkpoint};
    TRY(store_new(GGSD_FILE_MODEL, MODEL_FORMAT_VERSION, &a.file));
    const ggsd_status status = put_checkpoint(a, t);
    store_free(a.file);
    return status;
}

static archive resumed_archive(const trainer *t) {
    return (archive){t->resumed, t->options.checkpoint, .reading = true};
}

ggsd_status checkpoint_open(trainer *t) {
    const char *path = t->options.checkpoint;
    TRY(store_read(path, GGSD_FILE_MODEL, MODEL_FORMAT_VERSION, &t->resumed));
    if (!store_has(t->resumed, "checkpoint/fingerprint"))
        return FAIL(GGSD_ERROR_FORMAT, "%s is a finished model, not a checkpoint", path);
    run_record run = {0};
    TRY(archive_run(resumed_archive(t), &run));
    if (run.fingerprint != t->fingerprint)
        return FAIL(GGSD_ERROR_ARGUMENT, "%s was made from other training or validation graphs",
                    path);
    if (!t->options.steps && !t->options.seconds) {
        t->options.steps = run.steps;
        t->options.seconds = run.seconds;
    }
    if (!t->options.batch)
        t->options.batch = run.batch;
    t->train.variants = run.variants;
    t->held_out.variants = run.held_out_variants;
    TRY(archive_model(resumed_archive(t), t->model));
    return check_same_shape(&t->options, t->model, path);
}

ggsd_status checkpoint_restore(trainer *t) {
    for (network_id n = 0; n < NETWORKS; n++)
        TRY(archive_learner(resumed_archive(t), t, n));
    store_free(t->resumed);
    t->resumed = NULL;
    return GGSD_OK;
}
