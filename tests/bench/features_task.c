/* One task of features.py through the C API. Prints its wall-clock and CPU seconds.
 *
 *     bench_features_task TASK DEVICE AMOUNT INPUT OTHER OUTPUT */
#include <ggsd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *device;
    uint32_t amount;
    const char *input, *other, *output;
} request;

static void must(ggsd_status status) {
    if (status != GGSD_OK) {
        (void)fprintf(stderr, "%s\n", ggsd_last_error());
        exit(EXIT_FAILURE);
    }
}

static ggsd_graph_set *read_graphs(const char *path) {
    ggsd_graph_set *set = NULL;
    must(ggsd_graph_set_read(path, NULL, &set));
    return set;
}

static void start(request asked) { (void)asked; }

static void read_only(request asked) { ggsd_graph_set_free(read_graphs(asked.input)); }

static void encode(request asked) {
    ggsd_graph_set *set = read_graphs(asked.input);
    ggsd_spectra *spectra = NULL;
    must(ggsd_spectra_encode(set, GGSD_SPECTRUM_SMALLEST, asked.amount, 0, &spectra));
    must(ggsd_spectra_write(spectra, asked.output));
    ggsd_spectra_free(spectra);
    ggsd_graph_set_free(set);
}

static void train(request asked) {
    ggsd_train_options options;
    ggsd_train_options_init(&options, sizeof options);
    options.device = asked.device;
    options.steps = asked.amount;
    ggsd_graph_set *set = read_graphs(asked.input);
    ggsd_model *model = NULL;
    must(ggsd_model_train(set, &options, &model));
    must(ggsd_model_save(model, asked.output));
    ggsd_model_free(model);
    ggsd_graph_set_free(set);
}

static void write_samples(request asked, size_t count, uint32_t nodes, const ggsd_graph_set *like) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.device = asked.device;
    options.nodes = nodes;
    options.like = like;
    options.like_eigenvalues = like != NULL;
    ggsd_model *model = NULL;
    ggsd_sampler *sampler = NULL;
    ggsd_graph_set *set = NULL;
    must(ggsd_model_load(asked.input, &model));
    must(ggsd_sampler_new(model, &options, &sampler));
    must(ggsd_graph_set_new(&set));
    must(ggsd_sampler_draw(sampler, count, set));
    must(ggsd_graph_set_write(set, asked.output, NULL));
    ggsd_graph_set_free(set);
    ggsd_sampler_free(sampler);
    ggsd_model_free(model);
}

static void sample(request asked) { write_samples(asked, asked.amount, 0, NULL); }

static void sample_one(request asked) { write_samples(asked, 1, asked.amount, NULL); }

static void condition(request asked) {
    ggsd_graph_set *donors = read_graphs(asked.other);
    write_samples(asked, asked.amount, 0, donors);
    ggsd_graph_set_free(donors);
}

static void score(request asked) {
    ggsd_score_options options;
    ggsd_score_options_init(&options, sizeof options);
    options.valid = "planar";
    ggsd_graph_set *generated = read_graphs(asked.input), *reference = read_graphs(asked.other);
    ggsd_scores *scores = NULL;
    must(ggsd_scores_new(generated, reference, &options, &scores));
    ggsd_scores_free(scores);
    ggsd_graph_set_free(reference);
    ggsd_graph_set_free(generated);
}

static void draw(request asked) {
    ggsd_graph_set *set = read_graphs(asked.input);
    ggsd_picture *picture = NULL;
    must(ggsd_picture_draw(set, NULL, &picture));
    must(ggsd_picture_write(picture, asked.output));
    ggsd_picture_free(picture);
    ggsd_graph_set_free(set);
}

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(request asked);
    } tasks[] = {{"start", start},         {"read", read_only}, {"encode", encode},
                 {"train", train},         {"sample", sample},  {"sample_one", sample_one},
                 {"condition", condition}, {"score", score},    {"draw", draw}};
    for (size_t i = 0; argc == 7 && i < sizeof tasks / sizeof *tasks; i++)
        if (strcmp(argv[1], tasks[i].name) == 0) {
            const double wall = now(CLOCK_MONOTONIC), cpu = now(CLOCK_PROCESS_CPUTIME_ID);
            tasks[i].run((request){argv[2], (uint32_t)strtoul(argv[3], NULL, 10), argv[4], argv[5],
                                   argv[6]});
            printf("%f %f\n", now(CLOCK_MONOTONIC) - wall, now(CLOCK_PROCESS_CPUTIME_ID) - cpu);
            return EXIT_SUCCESS;
        }
    (void)fputs("usage: bench_features_task TASK DEVICE AMOUNT INPUT OTHER OUTPUT\n", stderr);
    return EXIT_FAILURE;
}
