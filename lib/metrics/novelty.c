#include "metrics/novelty.h"

#include "core/memory.h"
#include "metrics/identity.h"

typedef struct {
    identity identity;
    size_t index; /* the training graphs come first */
} entry;

typedef struct {
    const ggsd_graph_set *generated, *train;
    size_t trained;
    unsigned respected;
    entry *entries;
} comparison;

static ggsd_status identify(void *context, size_t index, size_t thread) {
    (void)thread;
    const comparison *job = context;
    const ggsd_graph *graph = index < job->trained ? job->train->graphs[index]
                                                   : job->generated->graphs[index - job->trained];
    job->entries[index].index = index;
    return identity_init(&job->entries[index].identity, graph, job->respected);
}

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    const int by_identity = identity_compare(&a->identity, &b->identity);
    return by_identity ? by_identity : (a->index > b->index) - (a->index < b->index);
}

static void mark_sorted(const entry *entries, size_t count, size_t trained, bool *unique,
                        bool *novel) {
    for (size_t i = 0, first_alike = 0; i < count; i++) {
        if (identity_compare(&entries[first_alike].identity, &entries[i].identity) != 0)
            first_alike = i;
        if (entries[i].index < trained)
            continue;
        unique[entries[i].index - trained] = i == first_alike || entries[i - 1].index < trained;
        if (trained)
            novel[entries[i].index - trained] = entries[first_alike].index >= trained;
    }
}

static ggsd_status mark(thread_pool *pool, comparison job, bool *unique, bool *novel) {
    const size_t count = job.trained + job.generated->count;
    if (!(job.entries = NEW(entry, count)))
        return FAIL_MEMORY();
    const ggsd_status status = pool_run(pool, count, identify, &job);
    if (status == GGSD_OK) {
        qsort(job.entries, count, sizeof *job.entries, compare_entries);
        mark_sorted(job.entries, count, job.trained, unique, novel);
    }
    for (size_t i = 0; i < count; i++)
        identity_clear(&job.entries[i].identity);
    free(job.entries);
    return status;
}

/* A set with no edges does not lack edge labels. */
static unsigned labels_of(const ggsd_graph_set *set) {
    unsigned labelled = 0, present = 0;
    for (size_t i = 0; i < set->count; i++) {
        const ggsd_graph *graph = set->graphs[i];
        labelled |= (graph->attributes->node_labels.codes ? BY_NODE_LABELS : 0) |
                    (graph->attributes->edge_labels.codes ? BY_EDGE_LABELS : 0);
        present |= (graph->nodes ? BY_NODE_LABELS : 0) | (graph->edges ? BY_EDGE_LABELS : 0);
    }
    return labelled | (BY_ALL_LABELS & ~present);
}

ggsd_status novelty_mark(thread_pool *pool, const ggsd_graph_set *generated,
                         const ggsd_graph_set *train, bool *unique, bool *novel) {
    const unsigned own = labels_of(generated), shared = train ? own & labels_of(train) : own;
    TRY(mark(pool, (comparison){generated, train, train ? train->count : 0, shared, NULL}, unique,
             novel));
    /* Labels that the training set lacks still tell samples apart. */
    return shared == own ? GGSD_OK
                         : mark(pool, (comparison){generated, NULL, 0, own, NULL}, unique, novel);
}
