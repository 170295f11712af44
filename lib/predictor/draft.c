#include "predictor/draft.h"

static int drawn_and_likely_first(const void *first, const void *second) {
    const draft_pair *p = first, *q = second;
    if (p->drawn != q->drawn)
        return q->drawn - p->drawn;
    if (p->score != q->score)
        return p->score > q->score ? -1 : 1;
    return p->a != q->a ? (p->a < q->a ? -1 : 1) : (p->b > q->b) - (p->b < q->b);
}

void draft_sort(draft_pair *pairs, size_t count) {
    if (count)
        qsort(pairs, count, sizeof *pairs, drawn_and_likely_first);
}
