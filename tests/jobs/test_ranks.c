/* Threads stand for the ranks. */
#include "../model/testing.h"
#include "model/corpus.h"

#include <pthread.h>
#include <unistd.h>

enum { MOST_RANKS = 4 };

typedef struct job job;

typedef struct {
    job *job;
    const ggsd_graph_set *graphs;
    ggsd_train_options options;
    uint64_t stop_at, late_reports;
    float *values;
    size_t count;
    ggsd_status status;
    char message[MESSAGE_BYTES];
    ggsd_model *model;
} member;

struct job {
    uint32_t ranks;
    pthread_barrier_t barrier;
    member members[MOST_RANKS];
};

static int all_reduce(float *values, size_t count, void *user) {
    member *own = user, *all = own->job->members;
    const uint32_t ranks = own->job->ranks;
    own->values = values;
    own->count = count;
    pthread_barrier_wait(&own->job->barrier);
    for (uint32_t r = 1; own == all && r < ranks; r++) {
        assert_int_equal(all[r].count, count);
        for (size_t i = 0; i < count; i++)
            values[i] += all[r].values[i];
    }
    for (uint32_t r = 1; own == all && r < ranks; r++)
        copy_floats(all[r].values, values, count);
    pthread_barrier_wait(&own->job->barrier);
    return 0;
}

static int stop_in_time(const ggsd_progress *progress, void *user) {
    return progress->step >= ((member *)user)->stop_at;
}

/* All of one size, each with other chords. */
static ggsd_graph_set *rings(size_t count) {
    enum { NODES = 12 };
    ggsd_graph_set *set = new_set();
    random_stream random = random_start(0, RANDOM_DATASET, 0);
    while (set->count < count) {
        edge_list edges = {0};
        for (size_t node = 0; node < NODES; node++) {
            join(&edges, node, (node + 1) % NODES);
            join(&edges, node, random_below(&random, NODES));
        }
        add_graph(set, NODES, &edges);
    }
    return set;
}

static ggsd_train_options small(uint64_t steps) {
    ggsd_train_options options = training_for(steps);
    options.threads = options.depth = options.predictor_depth = 1;
    options.width = 16;
    options.batch = 8;
    return options;
}

static void plan(job *j, uint32_t ranks, const ggsd_graph_set *graphs, ggsd_train_options options) {
    *j = (job){.ranks = ranks};
    options.all_reduce = all_reduce;
    options.progress = stop_in_time;
    options.ranks = ranks;
    for (options.rank = 0; options.rank < ranks; options.rank++) {
        options.user = &j->members[options.rank];
        j->members[options.rank] =
            (member){.job = j, .graphs = graphs, .options = options, .stop_at = UINT64_MAX};
    }
}

static void *take_part(void *context) {
    member *own = context;
    own->status = ggsd_model_train(own->graphs, &own->options, &own->model);
    (void)snprintf(own->message, sizeof own->message, "%s", ggsd_last_error());
    return NULL;
}

/* All ranks must end alike. Gives the first one's model. */
static ggsd_model *run(job *j, ggsd_status expected) {
    pthread_t threads[MOST_RANKS];
    pthread_barrier_init(&j->barrier, NULL, j->ranks);
    for (uint32_t r = 0; r < j->ranks; r++)
        assert_int_equal(pthread_create(&threads[r], NULL, take_part, &j->members[r]), 0);
    for (uint32_t r = 0; r < j->ranks; r++)
        pthread_join(threads[r], NULL);
    pthread_barrier_destroy(&j->barrier);
    for (uint32_t r = 0; r < j->ranks; r++)
        assert_int_equal(j->members[r].status, expected);
    for (uint32_t r = 1; r < j->ranks && expected == GGSD_OK; r++) {
        assert_true(same_weights(j->members[0].model, j->members[r].model));
        assert_true(j->members[r].model->seconds == j->members[0].model->seconds);
        assert_int_equal(j->members[r].model->tuning_samples, j->members[0].model->tuning_samples);
        ggsd_model_free(j->members[r].model);
    }
    return j->members[0].model;
}

static void ranks_learn_as_one_process_with_their_whole_batch(void **state) {
    (void)state;
    for (size_t count = 3; count <= 40; count += 37) {
        ggsd_graph_set *graphs = rings(count);
        ggsd_train_options options = small(10);
        options.device = "cpu:portable"; /* which does not round its products */
        ggsd_model *alone = trained(graphs, options);
        for (uint32_t ranks = 2; ranks <= MOST_RANKS; ranks *= 2) {
            job j;
            plan(&j, ranks, graphs, options);
            ggsd_model *together = run(&j, GGSD_OK);
            for (network_id n = 0; n < NETWORKS; n++) {
                const trained_network *a = &alone->networks[n], *b = &together->networks[n];
                assert_int_equal(a->total_examples, b->total_examples);
                expect_near(b->operations, a->operations, 0);
                expect_near(b->loss, a->loss, 1e-5 * a->loss);
            }
            ggsd_model_free(together);
        }
        ggsd_model_free(alone);
        ggsd_graph_set_free(graphs);
    }
}

static void any_rank_stops_all_and_they_resume_exactly(void **state) {
    (void)state;
    ggsd_graph_set *graphs = generated("community", 20, 0);
    for (uint32_t preset = 0; preset <= GGSD_PRESET_PAPER; preset++) {
        ggsd_train_options options = small(12);
        options.preset = preset;
        options.batch = 6;
        job j;
        plan(&j, 3, graphs, options);
        ggsd_model *unbroken = run(&j, GGSD_OK);

        options.checkpoint = "run.h5";
        plan(&j, 3, graphs, options);
        j.members[1].options.checkpoint = "other.h5";
        j.members[2].stop_at = 5;
        ggsd_model *stopped = run(&j, GGSD_OK);
        assert_int_equal(
            stopped->networks[DENOISER].total_steps + stopped->networks[PREDICTOR].total_steps, 5);
        assert_int_not_equal(access("other.h5", F_OK), 0);

        options.resume = 1;
        options.batch = 0;
        plan(&j, 3, graphs, options);
        ggsd_model *resumed = run(&j, GGSD_OK);
        assert_true(same_weights(resumed, unbroken));
        ggsd_model_free(unbroken);
        ggsd_model_free(stopped);
        ggsd_model_free(resumed);
    }
    ggsd_graph_set_free(graphs);
}

static void a_gradient_comes_back_from_the_host_unchanged(void **state) {
    (void)state;
    ggsd_graph_set *graphs = rings(3);
    ggsd_train_options options = small(4);
    options.threads = 3;
    job j;
    plan(&j, 1, graphs, options);
    ggsd_model *direct = trained(graphs, options), *by_host = run(&j, GGSD_OK);
    assert_true(same_weights(direct, by_host));
    ggsd_model_free(direct);
    ggsd_model_free(by_host);
    ggsd_graph_set_free(graphs);
}

static int stop_in_tuning(const ggsd_progress *progress, void *user) {
    member *own = user;
    own->late_reports += progress->done >= 1;
    return own->late_reports > 2; /* those of the last step and of the end of training */
}

static void all_get_the_tuning_and_a_stop_in_it_can_be_resumed(void **state) {
    (void)state;
    ggsd_graph_set *graphs = new_set();
    random_stream random = random_start(0, RANDOM_DATASET, 0);
    while (graphs->count < 20)
        add_random_graph(graphs, &random, 4, 0.5);
    ggsd_train_options options = small(450);
    options.batch = 256;
    options.checkpoint = "run.h5";
    job j;
    plan(&j, 2, graphs, options);
    j.members[0].options.progress = stop_in_tuning;
    ggsd_model *stopped = run(&j, GGSD_OK);
    assert_true(stopped->tuning_samples == 0 && j.members[0].late_reports == 3);

    options.resume = 1;
    plan(&j, 2, graphs, options);
    ggsd_model *resumed = run(&j, GGSD_OK);
    assert_true(resumed->tuning_samples > 0);
    assert_int_equal(resumed->networks[DENOISER].total_steps,
                     stopped->networks[DENOISER].total_steps);
    ggsd_model_free(stopped);
    ggsd_model_free(resumed);
    ggsd_graph_set_free(graphs);
}

static void ranks_share_one_clock(void **state) {
    (void)state;
    ggsd_graph_set *graphs = awkward_graphs();
    ggsd_train_options options = small(0);
    options.seconds = 0.3;
    job j;
    plan(&j, 2, graphs, options);
    ggsd_model_free(run(&j, GGSD_OK));
    ggsd_graph_set_free(graphs);
}

static void expect_refusal(job *j, ggsd_status status, const char *first, const char *second) {
    run(j, status);
    assert_non_null(strstr(j->members[0].message, first));
    assert_non_null(strstr(j->members[1].message, second));
}

static void one_ranks_failure_ends_all(void **state) {
    (void)state;
    ggsd_graph_set *graphs = generated("community", 9, 0), *others = generated("community", 9, 1);
    job j;
    plan(&j, 2, graphs, small(4));
    j.members[1].graphs = others;
    expect_refusal(&j, GGSD_ERROR_ARGUMENT, "same graphs", "same graphs");
    plan(&j, 2, graphs, small(4));
    j.members[1].options.steps++;
    expect_refusal(&j, GGSD_ERROR_ARGUMENT, "same options", "same options");
    plan(&j, 2, graphs, small(4));
    j.members[1].options.rank = 0;
    expect_refusal(&j, GGSD_ERROR_ARGUMENT, "rank", "rank");
    plan(&j, 2, graphs, small(4));
    j.members[1].options.device = "abacus";
    expect_refusal(&j, GGSD_ERROR_ARGUMENT, "another rank", "abacus");
    plan(&j, 2, graphs, small(4));
    j.members[1].stop_at = 0;
    expect_refusal(&j, GGSD_CANCELLED, "another rank", "first step");
    plan(&j, 3, graphs, small(4));
    expect_refusal(&j, GGSD_ERROR_ARGUMENT, "among 3 ranks", "among 3 ranks");
    plan(&j, 2, graphs, small(4));
    j.members[0].options.checkpoint = "no/such/folder.h5";
    j.members[0].options.checkpoint_seconds = 1e-9;
    expect_refusal(&j, GGSD_ERROR_IO, "no/such", "another rank");

    ggsd_train_options options = small(4);
    ggsd_model *none = NULL;
    options.ranks = 2;
    expect_failure(ggsd_model_train(graphs, &options, &none), GGSD_ERROR_ARGUMENT, "all-reduce");
    options.rank = 2;
    expect_failure(ggsd_model_train(graphs, &options, &none), GGSD_ERROR_ARGUMENT, "no rank 2");
    ggsd_graph_set_free(graphs);
    ggsd_graph_set_free(others);
}

static void a_rank_holds_only_its_share(void **state) {
    (void)state;
    ggsd_graph_set *graphs = rings(40);
    ggsd_model *model = trained(graphs, small(1));
    corpus train = {.variants = 2}, held_out = {0};
    expect_ok(corpus_split(graphs, graphs, model, &train, &held_out));
    corpus_share(&train, &(team){.rank = 1, .ranks = 4});
    expect_ok(corpus_stratify(&train, 0));
    expect_ok(corpus_allocate(&train));
    size_t held = 0;
    for (size_t s = 0; s < train.count * train.variants; s++)
        held += train.spectra[s].vectors != NULL;
    assert_int_equal(held, 20);
    for (size_t e = 0; e < 100; e++)
        assert_int_equal(corpus_example(&train, 0, e, false).spectrum.vectors != NULL, e % 4 == 1);
    corpus_clear(&train);
    corpus_clear(&held_out);
    ggsd_model_free(model);
    ggsd_graph_set_free(graphs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_learn_as_one_process_with_their_whole_batch),
        SCRATCH_TEST(any_rank_stops_all_and_they_resume_exactly),
        cmocka_unit_test(a_gradient_comes_back_from_the_host_unchanged),
        SCRATCH_TEST(all_get_the_tuning_and_a_stop_in_it_can_be_resumed),
        cmocka_unit_test(ranks_share_one_clock),
        SCRATCH_TEST(one_ranks_failure_ends_all),
        cmocka_unit_test(a_rank_holds_only_its_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
