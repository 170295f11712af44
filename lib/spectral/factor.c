#include "spectral/factor.h"

#include "core/clones.h"
#include "core/memory.h"

#include <string.h>

#define NONE UINT32_MAX

enum {
    /* Edges drawn for each neighbour while the graph is thin. With one, it can only get thinner. */
    RICH_DRAWS = 2,
    SPARE_LINKS = 4,
    MOST_TO_INSERT = 48
};

/* A negative weight ties a node to the negative of its neighbour. */
typedef struct {
    uint32_t node;
    float weight;
} link;

typedef struct {
    size_t first; /* its links, in the arena; some may repeat or lead to a gone node */
    uint32_t count, capacity;
    uint32_t degree;        /* the queue that it is in */
    uint32_t before, after; /* in that queue */
    double excess;
} vertex;

typedef struct {
    size_t n;
    vertex *vertices;
    link *arena;
    size_t used, capacity;
    size_t live, thin; /* links to nodes that remain, and up to how many the graph counts as thin */
    uint32_t *queues;  /* the first node of each degree */
    size_t least;      /* no lower queue has any */
    uint32_t *slot;    /* where a node stands in the list being tidied */
    bool *gone;
    link *star;      /* of the node being eliminated, lightest first */
    double *heavier; /* the sum of the magnitudes in the star from each place on */
    random_stream random;
} elimination;

static void enqueue(elimination *e, uint32_t node, size_t degree) {
    vertex *v = &e->vertices[node];
    v->degree = (uint32_t)MIN(degree, e->n - 1);
    v->before = NONE;
    v->after = e->queues[v->degree];
    if (v->after != NONE)
        e->vertices[v->after].before = node;
    e->queues[v->degree] = node;
    e->least = MIN(e->least, v->degree);
}

static void dequeue(elimination *e, uint32_t node) {
    const vertex *v = &e->vertices[node];
    *(v->before == NONE ? &e->queues[v->degree] : &e->vertices[v->before].after) = v->after;
    if (v->after != NONE)
        e->vertices[v->after].before = v->before;
}

/* Drops the links to gone nodes, and adds up those that repeat. */
static void tidy(elimination *e, vertex *v) {
    link *links = e->arena + v->first;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < v->count; i++) {
        const link next = links[i];
        if (e->gone[next.node])
            continue;
        const uint32_t at = e->slot[next.node];
        if (at < kept && links[at].node == next.node) {
            if (links[at].weight * next.weight < 0)
                v->excess += 2 * fminf(fabsf(links[at].weight), fabsf(next.weight));
            links[at].weight += next.weight;
        } else {
            e->slot[next.node] = kept;
            links[kept++] = next;
        }
    }
    e->live -= v->count - kept;
    v->count = kept;
}

static ggsd_status make_room(elimination *e, vertex *v) {
    tidy(e, v);
    if (v->count + v->count / 4 < v->capacity)
        return GGSD_OK;
    const size_t capacity = 2 * (size_t)v->capacity;
    TRY(RESERVE(e->arena, e->capacity, e->used + capacity));
    memcpy(e->arena + e->used, e->arena + v->first, v->count * sizeof(link));
    v->first = e->used;
    v->capacity = (uint32_t)capacity;
    e->used += capacity;
    return GGSD_OK;
}

static inline ggsd_status add_link(elimination *e, uint32_t from, uint32_t to, float weight) {
    vertex *v = &e->vertices[from];
    if (v->count == v->capacity)
        TRY(make_room(e, v));
    e->arena[v->first + v->count++] = (link){to, weight};
    e->live++;
    return GGSD_OK;
}

static inline ggsd_status join(elimination *e, link first, link second, double magnitude) {
    const float weight = copysignf((float)magnitude, first.weight * second.weight);
    TRY(add_link(e, first.node, second.node, weight));
    return add_link(e, second.node, first.node, weight);
}

static int by_magnitude(const void *first, const void *second) {
    const link *a = first, *b = second;
    if (fabsf(a->weight) != fabsf(b->weight))
        return fabsf(a->weight) < fabsf(b->weight) ? -1 : 1;
    return a->node < b->node ? -1 : 1;
}

static void sort_star(link *star, size_t degree) {
    if (degree > MOST_TO_INSERT) {
        qsort(star, degree, sizeof *star, by_magnitude);
        return;
    }
    for (size_t i = 1; i < degree; i++) {
        const link next = star[i];
        size_t at = i;
        for (; at && fabsf(star[at - 1].weight) > fabsf(next.weight); at--)
            star[at] = star[at - 1];
        star[at] = next;
    }
}

/* The last place from `low` on where `heavier` is at least `mass`. */
static size_t place_of(const double *heavier, size_t low, size_t end, double mass) {
    for (size_t span = end - low; span > 1; span -= span / 2)
        low += heavier[low + span / 2] >= mass ? span / 2 : 0;
    return low;
}

/* Joins each neighbour to all the heavier ones, or to an evenly spread draw of them by weight. */
static ggsd_status join_star(elimination *e, size_t degree, double pivot) {
    const size_t draws = e->live <= e->thin ? RICH_DRAWS : 1;
    for (size_t i = 0; i + 1 < degree; i++) {
        const double share = fabsf(e->star[i].weight) / pivot;
        if (degree - i - 1 <= draws) {
            for (size_t j = i + 1; j < degree; j++)
                TRY(join(e, e->star[i], e->star[j], share * fabsf(e->star[j].weight)));
            continue;
        }
        const double stratum = e->heavier[i + 1] / (double)draws;
        const double offset = bits_to_uniform(random_bits(&e->random));
        for (size_t draw = 0; draw < draws; draw++) {
            const size_t j = place_of(e->heavier, i + 1, degree, ((double)draw + offset) * stratum);
            TRY(join(e, e->star[i], e->star[j], share * stratum));
        }
    }
    return GGSD_OK;
}

static ggsd_status eliminate(elimination *e, uint32_t node, factor *result, factor_step *step) {
    vertex *v = &e->vertices[node];
    dequeue(e, node);
    tidy(e, v);
    e->gone[node] = true;
    const size_t degree = v->count;
    e->live -= degree;
    memcpy(e->star, e->arena + v->first, degree * sizeof(link));
    sort_star(e->star, degree);
    e->heavier[degree] = 0;
    for (size_t i = degree; i--;)
        e->heavier[i] = e->heavier[i + 1] + fabsf(e->star[i].weight);
    const double pivot = e->heavier[0] + v->excess, inverse = pivot > 0 ? 1 / pivot : 0;
    *step = (factor_step){node, (uint32_t)degree, inverse};
    TRY(RESERVE(result->entries, result->capacity, result->count + degree));
    if (pivot > 0)
        TRY(join_star(e, degree, pivot));
    for (size_t i = 0; i < degree; i++) {
        const link to = e->star[i];
        vertex *other = &e->vertices[to.node];
        result->entries[result->count++] = (factor_entry){to.node, (float)(to.weight * inverse)};
        other->excess += fabsf(to.weight) * inverse * v->excess;
        /* A hub's long list is tidied only when it is full. */
        if (other->count <= MOST_TO_INSERT)
            tidy(e, other);
        dequeue(e, to.node);
        enqueue(e, to.node, other->count);
    }
    return GGSD_OK;
}

static ggsd_status eliminate_all(elimination *e, const laplacian *matrix, factor *result) {
    const size_t n = e->n;
    e->live = matrix->start[n];
    e->thin = e->live + e->live / 2;
    TRY(RESERVE(e->arena, e->capacity, 2 * e->live + n * SPARE_LINKS));
    memset(e->queues, 0xFF, n * sizeof *e->queues);
    for (uint32_t node = 0; node < n; node++) {
        const uint32_t first = matrix->start[node], degree = matrix->start[node + 1] - first;
        e->vertices[node] = (vertex){.first = e->used,
                                     .count = degree,
                                     .capacity = 2 * degree + SPARE_LINKS,
                                     .excess = matrix->excess[node]};
        for (size_t i = 0; i < degree; i++)
            e->arena[e->used + i] =
                (link){matrix->columns[first + i], (float)matrix->weights[first + i]};
        e->used += e->vertices[node].capacity;
        enqueue(e, node, degree);
    }
    for (size_t step = 0; step < n; step++) {
        while (e->queues[e->least] == NONE)
            e->least++;
        TRY(eliminate(e, e->queues[e->least], result, &result->steps[step]));
    }
    return GGSD_OK;
}

ggsd_status factor_init(factor *result, const laplacian *matrix) {
    const size_t n = matrix->n;
    *result = (factor){.n = n, .steps = NEW(factor_step, n)};
    elimination e = {.n = n,
                     .vertices = NEW(vertex, n),
                     .queues = NEW(uint32_t, n),
                     .slot = NEW(uint32_t, n),
                     .gone = NEW(bool, n),
                     .star = NEW(link, n),
                     .heavier = NEW(double, n),
                     .random = random_start(0, RANDOM_SPECTRUM, 1)};
    const ggsd_status status =
        result->steps && e.vertices && e.queues && e.slot && e.gone && e.star && e.heavier
            ? eliminate_all(&e, matrix, result)
            : FAIL_MEMORY();
    free(e.vertices);
    free(e.arena);
    free(e.queues);
    free(e.slot);
    free(e.gone);
    free(e.star);
    free(e.heavier);
    return status;
}

void factor_clear(factor *result) {
    free(result->steps);
    free(result->entries);
}

CLONED void factor_solve(const factor *inverse, lanes *panel) {
    const factor_entry *entry = inverse->entries;
    const factor_step *first = inverse->steps, *end = first + inverse->n;
    for (const factor_step *step = first; step < end; step++) {
        const half_lanes load[2] = {panel[step->row].half[0], panel[step->row].half[1]};
        for (const factor_entry *last = entry + step->entries; entry < last; entry++)
            FOR_HALVES(h) { panel[entry->row].half[h] += (double)entry->share * load[h]; }
    }
    for (const factor_step *step = end; step-- > first;) {
        half_lanes sum[2];
        FOR_HALVES(h) { sum[h] = step->inverse_pivot * panel[step->row].half[h]; }
        entry -= step->entries;
        for (size_t i = 0; i < step->entries; i++)
            FOR_HALVES(h) { sum[h] += (double)entry[i].share * panel[entry[i].row].half[h]; }
        FOR_HALVES(h) { panel[step->row].half[h] = sum[h]; }
    }
}
