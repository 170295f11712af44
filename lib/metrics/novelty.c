#include "metrics/novelty.h"

#include "core/memory.h"
#include "metrics/canonical.h"

typedef struct {
    const ggsd_graph *graph;
    ggsd_graph *form;
    size_t index; /* the training graphs come first */
} entry;

static ggsd_status find_form(void *context, size_t index, size_t thread) {
    (void)thread;
    entry *entries = context;
    return canonical_form(entries[index].graph, &entries[index].form);
}

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    const int by_form = graph_compare(a->form, b->form);
    return by_form ? by_form : (a->index > b->index) - (a->index < b->index);
}

static void mark_sorted(const entry *entries, size_t count, size_t trained, bool *unique,
                        bool *novel) {
    for (size_t i = 0, first_alike = 0; i < count; i++) {
        if (graph_compare(entries[first_alike].form, entries[i].form) != 0)
            first_alike = i;
        if (entries[i].index < trained)
            continue;
        unique[entries[i].index - trained] = i == first_alike || entries[i - 1].index < trained;
        novel[entries[i].index - trained] = entries[first_alike].index >= trained;
    }
}

ggsd_status novelty_mark(thread_pool *pool, const ggsd_graph_set *generated,
                         const ggsd_graph_set *train, bool *unique, bool *novel) {
    const size_t trained = train ? train->count : 0, count = trained + generated->count;
    entry *entries = NEW(entry, count);
    if (!entries)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++)
        entries[i] =
            (entry){i < trained ? train->graphs[i] : generated->graphs[i - trained], NULL, i};
    const ggsd_status status = pool_run(pool, count, find_form, entries);
    if (status == GGSD_OK) {
        qsort(entries, count, sizeof *entries, compare_entries);
        mark_sorted(entries, count, trained, unique, novel);
    }
    for (size_t i = 0; i < count; i++)
        ggsd_graph_free(entries[i].form);
    free(entries);
    return status;
}
