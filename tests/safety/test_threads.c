/* Threads that share a model get what one thread gets. ThreadSanitizer checks the rest. */
#include "testing.h"

#include <pthread.h>

enum { THREADS = 8, GRAPHS = 3, K = 2, NODES = 300 };

typedef struct {
    const ggsd_model *model;
    const ggsd_graph_set *reference, *large;
    uint32_t index;
    ggsd_status status;
    ggsd_graph_set *drawn;
    double mmd, values[K], vectors[NODES * K];
    char message[MESSAGE_BYTES];
} job;

static ggsd_status sample_score_and_encode(job *mine, const ggsd_model *model) {
    const ggsd_score_options options = {sizeof options, mine->reference, "planar", .threads = 2};
    ggsd_scores *scores = NULL;
    TRY(draw_from(model, mine->index, 1 + mine->index % 2, GRAPHS, &mine->drawn));
    TRY(ggsd_scores_new(mine->drawn, mine->reference, &options, &scores));
    mine->mmd = ggsd_scores_get(scores, "spectrum");
    ggsd_scores_free(scores);
    return ggsd_graph_spectrum(mine->large->graphs[0], mine->index % 2, K, mine->values,
                               mine->vectors);
}

/* Each thread's last failure is its own. */
static void *finish(job *mine, ggsd_status status) {
    mine->status = status;
    if (status == GGSD_OK)
        (void)ggsd_graph_spectrum(mine->large->graphs[0], 2 + mine->index, K, mine->values,
                                  mine->vectors);
    (void)snprintf(mine->message, sizeof mine->message, "%s", ggsd_last_error());
    return NULL;
}

static void *use_shared_model(void *argument) {
    job *mine = argument;
    return finish(mine, sample_score_and_encode(mine, mine->model));
}

/* Two threads replace each file while the other may be reading it. */
static void *save_load_and_use(void *argument) {
    job *mine = argument;
    char path[32];
    (void)snprintf(path, sizeof path, "%u.h5", mine->index / 2);
    ggsd_model *copy = NULL;
    ggsd_status status = ggsd_model_save(mine->model, path);
    if (status == GGSD_OK)
        status = ggsd_model_load(path, &copy);
    if (status == GGSD_OK)
        status = sample_score_and_encode(mine, copy);
    ggsd_model_free(copy);
    return finish(mine, status);
}

static void *train_and_use(void *argument) {
    job *mine = argument;
    const ggsd_train_options options = tiny_training();
    ggsd_model *own = NULL;
    ggsd_status status = ggsd_model_train(mine->reference, &options, &own);
    if (status == GGSD_OK)
        status = sample_score_and_encode(mine, own);
    ggsd_model_free(own);
    return finish(mine, status);
}

static void expect_same_results(const job *found, const job *expected) {
    if (found->status != GGSD_OK || expected->status != GGSD_OK)
        fail_msg("%s; alone: %s", found->message, expected->message);
    expect_same_graphs(found->drawn, expected->drawn);
    expect_near(found->mmd, expected->mmd, 0);
    assert_memory_equal(found->vectors, expected->vectors, sizeof found->vectors);
    assert_string_equal(found->message, expected->message);
}

static void compare_with_one_thread(void *(*work)(void *)) {
    ggsd_graph_set *reference = awkward_graphs(), *large = chorded_ring(NODES);
    ggsd_model *model = trained(reference, tiny_training());
    job alone[THREADS], together[THREADS];
    pthread_t threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        alone[i] = together[i] = (job){model, reference, large, .index = i};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &together[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (size_t i = 0; i < THREADS; i++) {
        use_shared_model(&alone[i]);
        expect_same_results(&together[i], &alone[i]);
        ggsd_graph_set_free(alone[i].drawn);
        ggsd_graph_set_free(together[i].drawn);
    }
    ggsd_model_free(model);
    ggsd_graph_set_free(reference);
    ggsd_graph_set_free(large);
}

static void samplers_share_a_model(void **state) {
    (void)state;
    compare_with_one_thread(use_shared_model);
}

static void models_are_saved_and_loaded_at_once(void **state) {
    (void)state;
    compare_with_one_thread(save_load_and_use);
}

static void models_are_trained_at_once(void **state) {
    (void)state;
    compare_with_one_thread(train_and_use);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samplers_share_a_model),
        SCRATCH_TEST(models_are_saved_and_loaded_at_once),
        cmocka_unit_test(models_are_trained_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
