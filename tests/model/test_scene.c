/* Candidate pairs against a search of all pairs. */
#include "testing.h"

#include "core/random.h"
#include "predictor/scene.h"

enum { NEAR = 24 };

static float square_between(const scene *s, int a, int b) {
    float square = 0;
    for (int c = 0; c < s->k; c++) {
        const float gap = s->places[a * s->k + c] - s->places[b * s->k + c];
        square += gap * gap;
    }
    return square;
}

/* How many other nodes lie nearer to a than b does. */
static int rank_of(const scene *s, int a, int b) {
    const float own = square_between(s, a, b);
    int rank = 0;
    for (int other = 0; other < s->nodes; other++) {
        const float square = square_between(s, a, other);
        rank += other != a && (square < own || (square == own && other < b));
    }
    return rank;
}

static void check_scene(int nodes, uint32_t k, uint32_t neighbours, float blur) {
    const predictor_config config = {
        .k = k, .neighbours = neighbours, .blur = 1, .search_blur = 1, .edges_per_node = 2};
    float *numbers = NEW(float, spectrum_floats((size_t)nodes, k)), *next = numbers;
    assert_non_null(numbers);
    const scene_source source = {spectrum_carve(&next, (size_t)nodes, k), blur, 1, NULL};
    random_stream random = random_start((uint64_t)nodes, RANDOM_DATASET, k);
    for (size_t at = 0; at < (size_t)nodes * k; at++) /* on a grid, so that many coincide */
        source.spectrum.vectors[at] = roundf(2 * random_normal(&random));
    void *memory = memory_new(scene_bytes(&config, source), 1);
    assert_non_null(memory);
    const scene s = scene_build(&config, source, memory);
    size_t found = 0;
    for (int a = 0; a < nodes; a++)
        for (int b = a + 1; b < nodes; b++) {
            const int forth = rank_of(&s, a, b), back = rank_of(&s, b, a), rank = MIN(forth, back);
            if (rank >= (int)neighbours)
                continue;
            assert_true(found < s.pairs.count);
            assert_true(s.pairs.ends[found].a == a && s.pairs.ends[found].b == b);
            assert_int_equal(s.pairs.near[found++], rank < NEAR);
        }
    assert_int_equal(found, s.pairs.count);
    free(memory);
    free(numbers);
}

static void pairs_are_those_of_the_nearest_neighbours(void **state) {
    (void)state;
    const int sizes[] = {1, 2, 21, 65, 260};
    for (size_t n = 0; n < COUNT_OF(sizes); n++) {
        check_scene(sizes[n], 1, 5, 0);
        check_scene(sizes[n], 3, 20, 0.3F);
        check_scene(sizes[n], 2, 70, 0.3F);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(pairs_are_those_of_the_nearest_neighbours)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
