#include "io/formats/document.h"

/* What an id that is not a small number costs in memory, in nodes. */
enum { ITEMS_PER_ID = 16 };

const char *domain_name(attribute_domain domain) {
    return (const char *[]){"node", "edge", "graph"}[domain];
}

ggsd_status document_of(graph_reader *reader, span text, document **result) {
    if (!reader->document) {
        document *whole = reader->document = NEW(document, 1);
        if (!whole)
            return FAIL_MEMORY();
        *whole = (document){.reader = reader, .ids = ids_start(span_length(text))};
        TRY(index_list_add(&whole->starts[ON_NODE], 0));
        TRY(index_list_add(&whole->starts[ON_EDGE], 0));
    }
    *result = reader->document;
    return GGSD_OK;
}

void document_free(document *whole) {
    if (!whole)
        return;
    for (size_t i = 0; i < whole->attribute_names.count; i++)
        free(whole->attributes[i].values.items);
    for (attribute_domain domain = ON_NODE; domain <= ON_EDGE; domain++) {
        free(whole->offsets[domain].items);
        free(whole->starts[domain].items);
    }
    ids_free(&whole->ids);
    dictionary_free(&whole->attribute_names);
    dictionary_free(&whole->values);
    free(whole->node_keys.items);
    free(whole->edges.ends);
    free(whole->attributes);
    free(whole->scratch.bytes);
    free(whole);
}

size_t document_count(const document *whole, attribute_domain domain) {
    if (domain == ON_GRAPH)
        return whole->starts[ON_NODE].count - 1;
    return domain == ON_NODE ? whole->node_keys.count : whole->edges.count;
}

ggsd_status document_add_node(document *whole, span id, size_t offset) {
    uint32_t key = 0;
    const size_t known = whole->ids.others.count;
    TRY(ids_key(&whole->ids, id, &key));
    TRY(reader_spend(whole->reader, ITEMS_PER_ID * (whole->ids.others.count - known)));
    TRY(index_list_add(&whole->offsets[ON_NODE], (uint32_t)offset));
    return index_list_add(&whole->node_keys, key);
}

ggsd_status document_add_edge(document *whole, span source, span target, size_t offset) {
    uint32_t first = 0, second = 0;
    TRY(ids_key(&whole->ids, source, &first));
    TRY(ids_key(&whole->ids, target, &second));
    TRY(index_list_add(&whole->offsets[ON_EDGE], (uint32_t)offset));
    return edge_list_add(&whole->edges, first, second);
}

static ggsd_status refuse_id(document *whole, span text, uint32_t offset, uint32_t key,
                             const char *complaint) {
    const char *const *names = NULL;
    TRY(ids_names(&whole->ids, &key, 1, &names));
    return FAIL(GGSD_ERROR_FORMAT, "line %zu: %s '%.*s'", span_line_of(text, text.at + offset),
                complaint, SPAN_SHOWN(span_of(names[0])));
}

ggsd_status document_end_graph(document *whole, span text) {
    const size_t graph = document_count(whole, ON_GRAPH);
    const size_t first_node = document_start(whole, ON_NODE, graph),
                 first_edge = document_start(whole, ON_EDGE, graph);
    const size_t nodes = whole->node_keys.count - first_node;
    TRY(reader_admit(whole->reader, nodes));
    TRY(ids_prepare_places(&whole->ids));
    uint32_t *places = whole->ids.places;
    for (uint32_t node = 0; node < nodes; node++) {
        const uint32_t key = whole->node_keys.items[first_node + node];
        if (places[key])
            return refuse_id(whole, text, whole->offsets[ON_NODE].items[node], key,
                             "a second node has the id");
        places[key] = node + 1;
    }
    for (size_t i = 2 * first_edge; i < 2 * whole->edges.count; i++) {
        uint32_t *end = &whole->edges.ends[i];
        if (!places[*end])
            return refuse_id(whole, text, whole->offsets[ON_EDGE].items[i / 2 - first_edge], *end,
                             "the graph has no node for this edge's end");
        *end = places[*end] - 1;
    }
    for (size_t node = 0; node < nodes; node++)
        places[whole->node_keys.items[first_node + node]] = 0;
    whole->offsets[ON_NODE].count = whole->offsets[ON_EDGE].count = 0;
    TRY(index_list_add(&whole->starts[ON_EDGE], (uint32_t)whole->edges.count));
    return index_list_add(&whole->starts[ON_NODE], (uint32_t)whole->node_keys.count);
}

ggsd_status document_attribute(document *whole, attribute_domain domain, attribute_role stated,
                               span name, uint32_t *index) {
    dictionary *names = &whole->attribute_names;
    const size_t known = names->count;
    text_buffer *key = &whole->scratch;
    key->size = 0;
    text_add_char(key, (char)('a' + stated * DOMAINS + domain));
    text_add_span(key, name);
    TRY(key->status);
    TRY(RESERVE(whole->attributes, whole->attribute_capacity, known + 1));
    TRY(dictionary_add(names, key->bytes, key->size, index));
    if (*index < known)
        return GGSD_OK;
    const char *asked = whole->reader->options->edge_labels;
    whole->attributes[known] = (attribute){
        .name = names->names[known] + 1,
        .domain = domain,
        .stated = stated,
        .is_weight = domain == ON_EDGE && !stated && span_is_one_of(name, WEIGHT_NAMES) &&
                     !(asked && span_is_one_of(name, asked)),
    };
    return known == DOCUMENT_MAX_ATTRIBUTES ? FAIL_MANY_ATTRIBUTES() : GGSD_OK;
}

ggsd_status document_set(document *whole, uint32_t index, size_t item, span value, bool textual) {
    attribute *column = &whole->attributes[index];
    index_list *values = &column->values;
    double weight = 0;
    if (column->is_weight && span_to_number(value, &weight)) {
        whole->reader->weighted += weight != 1;
        return GGSD_OK;
    }
    if (!column->stated && !span_length(value))
        return GGSD_OK;
    if (item >= values->count)
        TRY(reader_spend(whole->reader, item + 1 - values->count));
    while (values->count <= item)
        TRY(index_list_add(values, DOCUMENT_ABSENT));
    column->textual |= textual;
    return dictionary_add(&whole->values, value.at, span_length(value), &values->items[item]);
}
