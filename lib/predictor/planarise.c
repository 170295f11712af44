#include "predictor/planarise.h"

#include "graph/planarity.h"

/* A run of up to LEAF nodes is mended exactly. Joining two runs may take SEAM_TESTS, and the edges
 * that are still untested then are dropped. */
enum { LEAF = 128, SEAM_TESTS = 48 };

typedef struct {
    uint32_t first, end; /* its nodes */
    size_t tests_left;
    edge_list *known; /* numbered from `first` */
} piece;

static ggsd_status add_if_planar(piece *p, draft_pair **pairs, size_t count, bool *planar) {
    const size_t known = p->known->count;
    for (size_t i = 0; i < count; i++)
        TRY(edge_list_add(p->known, pairs[i]->a - p->first, pairs[i]->b - p->first));
    ggsd_graph *graph = NULL;
    TRY(ggsd_graph_new(p->end - p->first, p->known->ends, p->known->count, &graph));
    const ggsd_status status = planarity_test(graph, planar);
    ggsd_graph_free(graph);
    if (!*planar)
        p->known->count = known;
    return status;
}

/* If they are `doomed`, the pairs are known not to fit all together. */
static ggsd_status bisect(piece *p, draft_pair **pairs, size_t count, bool doomed) {
    bool planar = !count;
    if (count && p->tests_left) {
        p->tests_left--;
        if (!doomed)
            TRY(add_if_planar(p, pairs, count, &planar));
    }
    if (planar)
        return GGSD_OK;
    if (count == 1) {
        pairs[0]->drawn = false;
        return GGSD_OK;
    }
    const size_t known = p->known->count, half = count / 2;
    TRY(bisect(p, pairs, half, false));
    return bisect(p, pairs + half, count - half, p->known->count == known + half);
}

ggsd_status planarise_exactly(size_t nodes, edge_list *known, draft_pair **pairs, size_t count) {
    return bisect(&(piece){0, (uint32_t)nodes, SIZE_MAX, known}, pairs, count, false);
}

/* Moves the pairs within a run of nodes to the front, and keeps the order of both kinds. */
static size_t gather_within(draft_pair **pairs, size_t count, uint32_t first, uint32_t end,
                            draft_pair **spare) {
    size_t within = 0;
    for (size_t i = 0; i < count; i++)
        if (pairs[i]->a >= first && pairs[i]->b < end)
            pairs[within++] = pairs[i];
        else
            spare[i - within] = pairs[i];
    for (size_t i = within; i < count; i++)
        pairs[i] = spare[i - within];
    return within;
}

static ggsd_status mend(piece p, draft_pair **pairs, size_t count, draft_pair **spare) {
    const uint32_t bounds[] = {p.first, p.first + (p.end - p.first) / 2, p.end};
    size_t mended = 0;
    for (int half = 0; half < 2 && p.end - p.first > LEAF; half++) {
        const piece part = {bounds[half], bounds[half + 1], SIZE_MAX, p.known};
        const size_t within =
            gather_within(pairs + mended, count - mended, part.first, part.end, spare);
        TRY(mend(part, pairs + mended, within, spare));
        mended += within;
        p.tests_left = SEAM_TESTS;
    }
    p.known->count = 0;
    for (size_t i = 0; i < mended; i++)
        if (pairs[i]->drawn)
            TRY(edge_list_add(p.known, pairs[i]->a - p.first, pairs[i]->b - p.first));
    return bisect(&p, pairs + mended, count - mended, false);
}

ggsd_status planarise_by_halves(size_t nodes, draft *d) {
    draft_pair **pairs = NEW(draft_pair *, 2 * d->count);
    if (!pairs)
        return FAIL_MEMORY();
    size_t count = 0;
    for (size_t i = 0; i < d->count; i++)
        if (d->pairs[i].drawn)
            pairs[count++] = &d->pairs[i];
    edge_list known = {0};
    const ggsd_status status =
        mend((piece){0, (uint32_t)nodes, SIZE_MAX, &known}, pairs, count, pairs + count);
    for (size_t i = 0; i < count; i++)
        pairs[i]->drawn |= pairs[i]->score == INFINITY;
    free(known.ends);
    free((void *)pairs);
    return status;
}
