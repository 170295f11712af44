#include "chemistry/molecule.h"
#include "core/memory.h"
#include "core/options.h"
#include "metrics/classifier.h"
#include "metrics/distances.h"
#include "metrics/fidelity.h"
#include "metrics/mmd.h"
#include "metrics/novelty.h"
#include "metrics/validity.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Three counts of graphs; a figure and a floor for each statistic and distance; ratio, classifier,
 * four shares and orthogonality. The Dirichlet energies come on top. */
enum { MOST_FIXED_FIGURES = 3 + 2 * (STATISTICS + DISTANCES) + 7, NAME_BYTES = 32 };

/* A floor this low says nothing, so the ratio leaves its statistic out. */
static const double LEAST_FLOOR = 1e-5;

static const struct {
    const char *name, *floor_name;
    double sigma;
    bool in_ratio;
} statistics[STATISTICS] = {
    [DEGREE] = {"degree", "degree_floor", 1, true},
    [CLUSTERING] = {"clustering", "clustering_floor", 0.1, true},
    [SPECTRUM] = {"spectrum", "spectrum_floor", 1, true},
    [ORBIT] = {"orbit", "orbit_floor", 30, true},
    [WAVELET] = {"wavelet", "wavelet_floor", 1, false},
};

static const ggsd_score_options default_options = {.struct_size = sizeof default_options};

typedef struct {
    char name[NAME_BYTES];
    double value;
} figure;

struct ggsd_scores {
    const char *protocol;
    size_t count;
    figure figures[];
};

typedef struct {
    const ggsd_graph_set *generated, *reference;
    ggsd_score_options options;
    validity_test test;
    thread_pool *pool;
    set_descriptors of_generated, of_reference, of_train;
    mmd_reference *references[STATISTICS];
    ggsd_scores *scores;
} scorer;

static void add_figure(scorer *job, const char *name, double value) {
    figure *next = &job->scores->figures[job->scores->count++];
    (void)snprintf(next->name, sizeof next->name, "%s", name);
    next->value = value;
}

static ggsd_status add_mmds(scorer *job) {
    for (int kind = 0; kind < STATISTICS; kind++) {
        double mmd = 0;
        TRY(mmd_reference_new(job->pool, job->of_reference.of[kind], statistics[kind].sigma,
                              &job->references[kind]));
        TRY(mmd_measure(job->references[kind], job->of_generated.of[kind], &mmd));
        add_figure(job, statistics[kind].name, mmd);
    }
    return GGSD_OK;
}

/* The estimate's bias depends on the set sizes, so the ratio scores runs of the reference's size.
 */
static ggsd_status mean_mmd_of_runs(const scorer *job, int kind, double *mean) {
    *mean = ggsd_scores_get(job->scores, statistics[kind].name);
    const size_t size = job->reference->count;
    if (job->generated->count <= size)
        return GGSD_OK;
    const size_t runs = job->generated->count / size;
    *mean = 0;
    for (size_t run = 0; run < runs; run++) {
        const descriptor_list list = {job->of_generated.of[kind].rows + run * size, size};
        double mmd = 0;
        TRY(mmd_measure(job->references[kind], list, &mmd));
        *mean += mmd / (double)runs;
    }
    return GGSD_OK;
}

static ggsd_status add_floors_and_ratio(scorer *job) {
    TRY(descriptors_compute(job->pool, job->options.train, &job->of_train));
    double sum = 0;
    int terms = 0;
    for (int kind = 0; kind < STATISTICS; kind++) {
        double floor_mmd = 0, mmd = 0;
        TRY(mmd_measure(job->references[kind], job->of_train.of[kind], &floor_mmd));
        add_figure(job, statistics[kind].floor_name, floor_mmd);
        if (statistics[kind].in_ratio && floor_mmd > LEAST_FLOOR) {
            TRY(mean_mmd_of_runs(job, kind, &mmd));
            sum += mmd / floor_mmd;
            terms++;
        }
    }
    if (terms)
        add_figure(job, "ratio", sum / terms);
    return GGSD_OK;
}

static ggsd_status add_distances(scorer *job) {
    const ggsd_graph_set *sets[] = {job->generated, job->options.train};
    for (int kind = 0; kind < DISTANCES; kind++)
        for (size_t side = 0; side < COUNT_OF(sets) && sets[side]; side++) {
            double distance = NAN;
            TRY(distance_measure(kind, sets[side], job->reference, &distance));
            if (isnan(distance))
                break;
            char name[NAME_BYTES];
            (void)snprintf(name, sizeof name, "%s%s", distance_name(kind), side ? "_floor" : "");
            add_figure(job, name, distance);
        }
    return GGSD_OK;
}

static void add_share(scorer *job, const char *name, const bool *flags) {
    size_t count = 0;
    for (size_t i = 0; i < job->generated->count; i++)
        count += flags[i];
    add_figure(job, name, (double)count / (double)job->generated->count);
}

static ggsd_status add_shares(scorer *job, bool *unique, bool *novel, bool *valid) {
    TRY(novelty_mark(job->pool, job->generated, job->options.train, unique, novel));
    add_share(job, "unique", unique);
    if (job->options.train)
        add_share(job, "novel", novel);
    if (!job->test)
        return GGSD_OK;
    TRY(validity_mark(job->pool, job->test, job->generated, valid));
    add_share(job, "valid", valid);
    if (job->options.train) {
        for (size_t i = 0; i < job->generated->count; i++)
            valid[i] = valid[i] && unique[i] && novel[i];
        add_share(job, "vun", valid);
    }
    return GGSD_OK;
}

static ggsd_status add_fidelity(scorer *job) {
    const ggsd_spectra *spectra = job->options.spectra;
    double orthogonality = 0;
    TRY(fidelity_orthogonality(spectra, &orthogonality));
    if (!isnan(orthogonality))
        add_figure(job, "orthogonality", orthogonality);
    for (size_t column = 0; column < spectra->k; column++) {
        const double energy = fidelity_dirichlet(spectra, job->generated, column);
        char name[NAME_BYTES];
        (void)snprintf(name, sizeof name, "dirichlet_%zu", column + 1);
        if (!isnan(energy))
            add_figure(job, name, energy);
    }
    return GGSD_OK;
}

static const char *name_protocol(const scorer *job) {
    static const struct {
        const char *name;
        size_t graphs, reference_graphs;
        bool needs_floors;
    } protocols[] = {
        {"paper", 200, 200, false}, /* Planar and SBM */
        {"paper", 500, 100, false}, /* Community */
        {"paper", 184, 184, false}, /* Proteins */
        {"field", 200, 40, true},
    };
    for (size_t i = 0; i < COUNT_OF(protocols); i++)
        if (protocols[i].graphs == job->generated->count &&
            protocols[i].reference_graphs == job->reference->count &&
            (job->options.train || !protocols[i].needs_floors))
            return protocols[i].name;
    return "custom";
}

static void add_estimated_count(scorer *job) {
    const ggsd_graph_set *sets[] = {job->generated, job->reference, job->options.train};
    size_t count = 0;
    for (size_t side = 0; side < COUNT_OF(sets) && sets[side]; side++)
        for (size_t i = 0; i < sets[side]->count; i++)
            count += descriptors_are_estimated(sets[side]->graphs[i]);
    if (count)
        add_figure(job, "estimated_graphs", (double)count);
}

static ggsd_status add_figures(scorer *job) {
    const size_t count = job->generated->count;
    job->scores->protocol = name_protocol(job);
    add_figure(job, "graphs", (double)count);
    add_figure(job, "reference_graphs", (double)job->reference->count);
    add_estimated_count(job);
    TRY(pool_new(job->options.threads, &job->pool));
    TRY(descriptors_compute(job->pool, job->generated, &job->of_generated));
    TRY(descriptors_compute(job->pool, job->reference, &job->of_reference));
    TRY(add_mmds(job));
    if (job->options.train)
        TRY(add_floors_and_ratio(job));
    if (job->options.classifier) {
        double score = 0;
        TRY(classifier_score(job->pool, &job->of_generated, &job->of_reference, &score));
        add_figure(job, "classifier", score);
    }
    TRY(add_distances(job));
    bool *flags = NEW(bool, 3 * count);
    if (!flags)
        return FAIL_MEMORY();
    const ggsd_status status = add_shares(job, flags, flags + count, flags + 2 * count);
    free(flags);
    return status == GGSD_OK && job->options.spectra ? add_fidelity(job) : status;
}

/* A share of 0 would hide that these are the wrong kind of graphs. */
static ggsd_status check_some_molecule(const ggsd_graph_set *set) {
    bool all_empty = true;
    for (size_t i = 0; i < set->count; i++)
        if (set->graphs[i]->nodes) {
            if (molecule_check_labels(set->graphs[i]) == GGSD_OK)
                return GGSD_OK;
            all_empty = false;
        }
    return all_empty ? GGSD_OK
                     : FAIL(GGSD_ERROR_ARGUMENT,
                            "no generated graph is a molecule: the last is not, as %s",
                            ggsd_last_error());
}

static ggsd_status check_request(scorer *job) {
    TRY(graph_set_check_spectral(job->generated, "generated"));
    TRY(graph_set_check_spectral(job->reference, "reference"));
    if (job->options.train)
        TRY(graph_set_check_spectral(job->options.train, "training"));
    if (job->options.spectra)
        TRY(fidelity_check(job->options.spectra, job->generated));
    if (job->options.valid)
        TRY(validity_find(job->options.valid, &job->test));
    if (job->test == molecule_test_valid)
        TRY(check_some_molecule(job->generated));
    if (job->options.classifier &&
        MIN(job->generated->count, job->reference->count) < CLASSIFIER_LEAST_GRAPHS)
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "the classifier score needs %d graphs in each set; they have %zu and %zu",
                    CLASSIFIER_LEAST_GRAPHS, job->generated->count, job->reference->count);
    return GGSD_OK;
}

void ggsd_score_options_init(ggsd_score_options *options, size_t struct_size) {
    options_init(options, struct_size, &default_options);
}

ggsd_status ggsd_scores_new(const ggsd_graph_set *generated, const ggsd_graph_set *reference,
                            const ggsd_score_options *options, ggsd_scores **scores) {
    REQUIRE(scores);
    *scores = NULL;
    REQUIRE(generated);
    REQUIRE(reference);
    scorer job = {.generated = generated, .reference = reference, .options = default_options};
    TRY(options_read(&job.options, options));
    TRY(check_request(&job));
    const size_t most_figures = MOST_FIXED_FIGURES + ggsd_spectra_k(job.options.spectra);
    job.scores = memory_new(1, sizeof(ggsd_scores) + most_figures * sizeof(figure));
    const ggsd_status status = job.scores ? add_figures(&job) : FAIL_MEMORY();
    for (int kind = 0; kind < STATISTICS; kind++)
        mmd_reference_free(job.references[kind]);
    descriptors_clear(&job.of_generated);
    descriptors_clear(&job.of_reference);
    descriptors_clear(&job.of_train);
    pool_free(job.pool);
    if (status == GGSD_OK)
        *scores = job.scores;
    else
        ggsd_scores_free(job.scores);
    return status;
}

void ggsd_scores_free(ggsd_scores *scores) { free(scores); }

const char *ggsd_scores_protocol(const ggsd_scores *scores) {
    return scores ? scores->protocol : NULL;
}

const char *ggsd_scores_name(const ggsd_scores *scores, size_t index) {
    return scores && index < scores->count ? scores->figures[index].name : NULL;
}

double ggsd_scores_get(const ggsd_scores *scores, const char *name) {
    for (size_t i = 0; scores && name && i < scores->count; i++)
        if (strcmp(scores->figures[i].name, name) == 0)
            return scores->figures[i].value;
    return NAN;
}
