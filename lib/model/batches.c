#include "model/batches.h"

#include "core/memory.h"

enum { LARGEST_BATCH = 256 };

ggsd_status round_init(batch_round *r, size_t steps, size_t lanes, size_t examples, bool squared) {
    *r = (batch_round){.steps = steps,
                       .lanes = lanes,
                       .squared = squared,
                       .drawn = NEW(example, examples),
                       .examples = NEW(example, examples),
                       .loads = NEW(lane_load, steps * lanes),
                       .places = NEW(size_t, examples),
                       .heap = NEW(size_t, steps * lanes)};
    return r->drawn && r->examples && r->loads && r->places && r->heap ? GGSD_OK : FAIL_MEMORY();
}

void round_clear(batch_round *r) {
    free(r->drawn);
    free(r->examples);
    free(r->loads);
    free(r->places);
    free(r->heap);
    *r = (batch_round){0};
}

static int larger_first(const void *first, const void *second) {
    const example *a = first, *b = second;
    if (a->spectrum.nodes != b->spectrum.nodes)
        return b->spectrum.nodes - a->spectrum.nodes;
    return (a->key > b->key) - (a->key < b->key);
}

static int heavier_first(const void *first, const void *second) {
    const lane_load *a = first, *b = second;
    if (a->work != b->work)
        return a->work < b->work ? 1 : -1;
    return (a->first > b->first) - (a->first < b->first);
}

static bool lighter(const batch_round *r, size_t a, size_t b) {
    return r->loads[a].work < r->loads[b].work || (r->loads[a].work == r->loads[b].work && a < b);
}

/* Gives an example to the lightest load, which the heap keeps on top. */
static size_t place(batch_round *r, uint64_t nodes) {
    const size_t count = r->steps * r->lanes, chosen = r->heap[0];
    r->loads[chosen].work += r->squared ? nodes * nodes : nodes;
    r->loads[chosen].count++;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && lighter(r, r->heap[child + 1], r->heap[child]);
        if (lighter(r, chosen, r->heap[child]))
            break;
        r->heap[at] = r->heap[child];
    }
    r->heap[at] = chosen;
    return chosen;
}

static void shuffle_steps(batch_round *r, uint64_t key) {
    random_stream random = random_start(key, RANDOM_SPLIT, 0);
    for (size_t step = 1; step < r->steps; step++) {
        lane_load *own = r->loads + step * r->lanes;
        lane_load *other = r->loads + random_below(&random, step + 1) * r->lanes;
        for (size_t lane = 0; lane < r->lanes; lane++) {
            const lane_load load = own[lane];
            own[lane] = other[lane];
            other[lane] = load;
        }
    }
}

void round_pack(batch_round *r, size_t count, uint64_t key) {
    const size_t loads = r->steps * r->lanes;
    for (size_t l = 0; l < loads; l++) {
        r->loads[l] = (lane_load){0};
        r->heap[l] = l;
    }
    qsort(r->drawn, count, sizeof(example), larger_first);
    for (size_t e = 0; e < count; e++)
        r->places[e] = place(r, (uint64_t)r->drawn[e].spectrum.nodes);
    for (size_t l = 0, end = 0; l < loads; l++) {
        end += r->loads[l].count;
        r->loads[l].first = end;
    }
    for (size_t e = count; e-- > 0;)
        r->examples[--r->loads[r->places[e]].first] = r->drawn[e];
    qsort(r->loads, loads, sizeof(lane_load), heavier_first);
    shuffle_steps(r, key);
}

size_t batch_size(const corpus_sizes *sizes, size_t nodes, size_t lanes) {
    const size_t wanted = MIN(MAX(nodes / (size_t)sizes->mean, 2), LARGEST_BATCH);
    if (sizes->equal)
        return (wanted + lanes - 1) / lanes * lanes;
    const double even = round((double)lanes * sizes->typical / sizes->mean);
    return MAX(wanted, MIN((size_t)even, MAX(LARGEST_BATCH, lanes)));
}
