/* From a document's chosen attributes to graphs. */
#include "io/formats/document.h"

/* One graph's attributes of one domain. The arrays are reused from graph to graph. */
typedef struct {
    index_list codes;
    const char **number_names;
    double *numbers;
    size_t name_capacity, number_capacity;
} domain_space;

typedef struct {
    document *whole;
    index_list chosen; /* attributes */
    uint32_t empty;    /* the code of "" */
    size_t graph;
    domain_space spaces[DOMAINS];
    const char **names;
    size_t name_capacity;
} builder;

static size_t first_item(const builder *state, attribute_domain domain) {
    return document_start(state->whole, domain, state->graph);
}

static size_t item_count(const builder *state, attribute_domain domain) {
    return document_start(state->whole, domain, state->graph + 1) - first_item(state, domain);
}

/* The next attribute after `*cursor` with this role that some item of this graph has, or NULL. */
static const attribute *next_chosen(const builder *state, attribute_domain domain,
                                    attribute_role role, size_t *cursor) {
    const size_t first = first_item(state, domain), last = first + item_count(state, domain);
    while (*cursor < state->chosen.count) {
        const attribute *column = &state->whole->attributes[state->chosen.items[(*cursor)++]];
        if (column->domain != domain || column->chosen != role)
            continue;
        for (size_t item = first; item < MIN(last, column->values.count); item++)
            if (column->values.items[item] != DOCUMENT_ABSENT)
                return column;
    }
    return NULL;
}

/* An item that lacks the attribute gets the empty text. */
static ggsd_status gather_texts(builder *state, attribute_domain domain, attribute_role role,
                                ggsd_labels *labels) {
    const attribute *column = next_chosen(state, domain, role, &(size_t){0});
    index_list *codes = &state->spaces[domain].codes;
    codes->count = 0;
    for (size_t i = 0; column && i < item_count(state, domain); i++) {
        const uint32_t code = attribute_value(column, first_item(state, domain) + i);
        TRY(index_list_add(codes, code == DOCUMENT_ABSENT ? state->empty : code));
    }
    const dictionary *values = &state->whole->values;
    *labels = column ? (ggsd_labels){codes->items, values->names, values->count} : (ggsd_labels){0};
    return GGSD_OK;
}

static ggsd_status read_number(const builder *state, const attribute *column, size_t item,
                               double *number) {
    const uint32_t code = attribute_value(column, first_item(state, column->domain) + item);
    const span text = span_of(code == DOCUMENT_ABSENT ? "" : state->whole->values.names[code]);
    if (span_to_number(text, number))
        return GGSD_OK;
    set_last_error("has '%.*s' for '%s', where a number belongs", SPAN_SHOWN(text), column->name);
    return column->domain == ON_GRAPH
               ? FAIL(GGSD_ERROR_FORMAT, "graph %zu %s", state->graph + 1, ggsd_last_error())
               : FAIL(GGSD_ERROR_FORMAT, "node %zu of graph %zu %s", item + 1, state->graph + 1,
                      ggsd_last_error());
}

static ggsd_status gather_numbers(builder *state, attribute_domain domain, ggsd_numbers *numbers) {
    domain_space *space = &state->spaces[domain];
    const size_t rows = item_count(state, domain);
    const attribute *column = NULL;
    size_t count = 0;
    for (size_t cursor = 0; (column = next_chosen(state, domain, ROLE_NUMBER, &cursor)); count++) {
        TRY(RESERVE(space->number_names, space->name_capacity, count + 1));
        TRY(reader_spend(state->whole->reader, rows));
        space->number_names[count] = column->name;
    }
    TRY(RESERVE(space->numbers, space->number_capacity, rows * count));
    for (size_t cursor = 0, i = 0; (column = next_chosen(state, domain, ROLE_NUMBER, &cursor)); i++)
        for (size_t row = 0; row < rows; row++)
            TRY(read_number(state, column, row, &space->numbers[row * count + i]));
    *numbers = (ggsd_numbers){space->numbers, space->number_names, count};
    return GGSD_OK;
}

static ggsd_status gather_names(builder *state, const char *const **names) {
    document *whole = state->whole;
    const size_t nodes = item_count(state, ON_NODE);
    ggsd_labels given;
    TRY(gather_texts(state, ON_NODE, ROLE_NAME, &given));
    if (given.codes) {
        TRY(RESERVE(state->names, state->name_capacity, nodes));
        for (size_t node = 0; node < nodes; node++)
            state->names[node] = given.names[given.codes[node]];
        *names = state->names;
    } else if (nodes) {
        TRY(ids_names(&whole->ids, whole->node_keys.items + first_item(state, ON_NODE), nodes,
                      names));
    }
    if (*names && ids_only_count(*names, nodes))
        *names = NULL;
    return GGSD_OK;
}

static ggsd_status add_graph(builder *state) {
    const document *whole = state->whole;
    ggsd_attributes all = GRAPH_NO_ATTRIBUTES;
    ggsd_labels category;
    TRY(reader_spend(whole->reader, state->chosen.count));
    TRY(gather_names(state, &all.node_names));
    TRY(gather_texts(state, ON_NODE, ROLE_LABEL, &all.node_labels));
    TRY(gather_texts(state, ON_EDGE, ROLE_LABEL, &all.edge_labels));
    TRY(gather_texts(state, ON_GRAPH, ROLE_LABEL, &category));
    TRY(gather_numbers(state, ON_NODE, &all.node_features));
    TRY(gather_numbers(state, ON_GRAPH, &all.properties));
    all.class_name = label_of(category, 0);
    const size_t edges = item_count(state, ON_EDGE);
    return reader_add(whole->reader, item_count(state, ON_NODE),
                      edges ? whole->edges.ends + 2 * first_item(state, ON_EDGE) : NULL, edges,
                      &all);
}

static ggsd_status add_graphs(builder *state) {
    document *whole = state->whole;
    TRY(document_choose(whole));
    TRY(dictionary_add(&whole->values, "", 0, &state->empty));
    for (uint32_t i = 0; i < whole->attribute_names.count; i++)
        if (whole->attributes[i].chosen)
            TRY(index_list_add(&state->chosen, i));
    for (; state->graph < document_count(whole, ON_GRAPH); state->graph++)
        TRY(add_graph(state));
    return GGSD_OK;
}

ggsd_status document_finish(graph_reader *reader) {
    builder state = {.whole = reader->document};
    const ggsd_status status = state.whole ? add_graphs(&state) : GGSD_OK;
    for (size_t i = 0; i < DOMAINS; i++) {
        free(state.spaces[i].codes.items);
        free((void *)state.spaces[i].number_names);
        free(state.spaces[i].numbers);
    }
    free(state.chosen.items);
    free((void *)state.names);
    document_free(reader->document);
    reader->document = NULL;
    /* The file's own text is all that can be wrong with the attributes. */
    return status == GGSD_ERROR_ARGUMENT ? GGSD_ERROR_FORMAT : status;
}
