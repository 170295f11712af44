/* Times a sampler through the C API: its start, its first draw, and a second draw.
 *
 *     bench_sampling MODEL DEVICE COUNT [THREADS [NODES]] */
#include <ggsd.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void must(ggsd_status status) {
    if (status != GGSD_OK) {
        (void)fprintf(stderr, "%s\n", ggsd_last_error());
        exit(EXIT_FAILURE);
    }
}

static uint32_t number(int argc, char **argv, int index) {
    return index < argc ? (uint32_t)strtoul(argv[index], NULL, 10) : 0;
}

int main(int argc, char **argv) {
    const uint32_t count = number(argc, argv, 3);
    if (!count) {
        (void)fputs("usage: bench_sampling MODEL DEVICE COUNT [THREADS [NODES]]\n", stderr);
        return EXIT_FAILURE;
    }
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.device = argv[2];
    options.threads = number(argc, argv, 4);
    options.nodes = number(argc, argv, 5);
    options.unconstrained = 1;
    ggsd_model *model = NULL;
    ggsd_sampler *sampler = NULL;
    ggsd_graph_set *set = NULL;

    double times[4] = {now()};
    must(ggsd_model_load(argv[1], &model));
    must(ggsd_sampler_new(model, &options, &sampler));
    must(ggsd_graph_set_new(&set));
    times[1] = now();
    for (int draw = 2; draw < 4; draw++) {
        must(ggsd_sampler_draw(sampler, count, set));
        times[draw] = now();
    }
    printf("start %.3f s; first %u graphs %.3f s; next %.3f s, or %.4f ms a graph\n",
           times[1] - times[0], count, times[2] - times[1], times[3] - times[2],
           1e3 * (times[3] - times[2]) / count);
    ggsd_graph_set_free(set);
    ggsd_sampler_free(sampler);
    ggsd_model_free(model);
    return EXIT_SUCCESS;
}
