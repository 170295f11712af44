/* Finding the names and scales of a codebook in the data. */
#include "model/codebook.h"

#include <string.h>

static const char *const PLURALS[NAME_KINDS] = {"node labels", "edge labels", "classes",
                                                "node features", "properties"};

/* The training graphs, and then the validation graphs. */
typedef struct {
    const ggsd_graph_set *graphs, *validation;
    size_t count;
} data;

static const ggsd_graph *graph_at(data all, size_t g) {
    return g < all.graphs->count ? all.graphs->graphs[g]
                                 : all.validation->graphs[g - all.graphs->count];
}

/* The names of one kind in a graph, and the rows that it has to give them to. */
typedef struct {
    const char *const *names;
    size_t count, rows;
    const double *values;
} name_list;

static name_list names_in(const ggsd_graph *graph, name_kind kind) {
    const ggsd_attributes *has = graph->attributes;
    const name_list lists[NAME_KINDS] = {
        {has->node_labels.names, has->node_labels.name_count, graph->nodes, NULL},
        {has->edge_labels.names, has->edge_labels.name_count, graph->edges, NULL},
        {&has->class_name, has->class_name != NULL, 1, NULL},
        {has->node_features.names, graph->nodes ? has->node_features.count : 0, graph->nodes,
         has->node_features.values},
        {has->properties.names, has->properties.count, 1, has->properties.values}};
    return lists[kind];
}

static ggsd_status gather_names(dictionary *words, data all, name_kind kind) {
    for (size_t g = 0; g < all.count; g++) {
        const name_list list = names_in(graph_at(all, g), kind);
        for (size_t i = 0; i < list.count; i++)
            TRY(dictionary_add(words, list.names[i], strlen(list.names[i]), &(uint32_t){0}));
        if (words->count > CODEBOOK_MOST_NAMES)
            return FAIL(
                GGSD_ERROR_LIMIT,
                "the graphs have more than %d distinct %s, which is the most that a model learns",
                CODEBOOK_MOST_NAMES, PLURALS[kind]);
    }
    for (size_t g = 0; g < all.count && kind != PROPERTIES; g++) {
        const name_list list = names_in(graph_at(all, g), kind);
        const bool training = g < all.graphs->count;
        if (list.rows && list.count < (kind == FEATURES ? words->count : MIN(words->count, 1)))
            return FAIL(GGSD_ERROR_ARGUMENT, "graph %zu of the %s set lacks %s that others have",
                        g + 1 - (training ? 0 : all.graphs->count),
                        training ? "training" : "validation", PLURALS[kind]);
    }
    return GGSD_OK;
}

/* Edges get the first label where nothing else decides. */
static ggsd_status put_commonest_first(dictionary *words, data all) {
    uint64_t counts[CODEBOOK_MOST_NAMES] = {0};
    uint32_t commonest = 0;
    for (size_t g = 0; g < all.count && words->count; g++) {
        const ggsd_graph *graph = graph_at(all, g);
        const ggsd_labels labels = graph->attributes->edge_labels;
        for (size_t e = 0; e < graph->edges; e++) {
            const char *name = labels.names[labels.codes[e]];
            const uint32_t code = dictionary_find(words, name, strlen(name));
            commonest = ++counts[code] > counts[commonest] ? code : commonest;
        }
    }
    dictionary old = *words;
    *words = (dictionary){0};
    ggsd_status status = GGSD_OK;
    for (size_t i = 0; status == GGSD_OK && i < old.count; i++) {
        const char *name = old.names[(commonest + i) % old.count];
        status = dictionary_add(words, name, strlen(name), &(uint32_t){0});
    }
    dictionary_free(&old);
    return status;
}

static size_t gather_column(data all, name_kind kind, const char *name, double *column) {
    size_t count = 0;
    for (size_t g = 0; g < all.count; g++) {
        const name_list list = names_in(graph_at(all, g), kind);
        for (size_t c = 0; c < list.count; c++)
            for (size_t row = strcmp(list.names[c], name) != 0 ? list.rows : 0; row < list.rows;
                 row++)
                column[count++] = list.values[row * list.count + c];
    }
    return count;
}

static ggsd_status fit_scales(codebook *book, data all, name_kind kind) {
    const dictionary *words = &book->names[kind];
    size_t rows = 0;
    for (size_t g = 0; g < all.count && words->count; g++)
        rows += names_in(graph_at(all, g), kind).rows;
    double *column = NEW(double, rows);
    book->scales[kind] = NEW(scale, words->count);
    const bool ready = column && book->scales[kind];
    for (size_t c = 0; ready && c < words->count; c++)
        scale_fit(&book->scales[kind][c], column,
                  gather_column(all, kind, words->names[c], column));
    free(column);
    return ready ? GGSD_OK : FAIL_MEMORY();
}

ggsd_status codebook_learn(codebook *book, const ggsd_graph_set *graphs,
                           const ggsd_graph_set *validation) {
    const data all = {graphs, validation, graphs->count + ggsd_graph_set_count(validation)};
    for (name_kind kind = 0; kind < NAME_KINDS; kind++)
        TRY(gather_names(&book->names[kind], all, kind));
    TRY(put_commonest_first(&book->names[EDGE_LABELS], all));
    TRY(fit_scales(book, all, FEATURES));
    return fit_scales(book, all, PROPERTIES);
}
