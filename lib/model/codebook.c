#include "model/codebook.h"

#include <stdio.h>
#include <string.h>

const char *const name_kinds[NAME_KINDS] = {"node_labels", "edge_labels", "classes", "features",
                                            "properties"};

/* A label is one column out of DIGITS that is HOT, and beyond DIGITS labels, one more out of as
 * many as it takes. So a node's traits stay far narrower than the denoiser. */
enum { DIGITS = 16 };
#define HOT 2.0F

static size_t label_columns(const codebook *book, name_kind kind) {
    const size_t count = book->names[kind].count;
    return count > DIGITS ? DIGITS + (count + DIGITS - 1) / DIGITS : count;
}

static void encode_label(size_t columns, uint32_t code, float *row) {
    for (size_t c = 0; c < columns; c++)
        row[c] = c == code % DIGITS || c == DIGITS + code / DIGITS ? HOT : 0.0F;
}

attribute_shape codebook_shape(const codebook *book) {
    return (attribute_shape){
        .traits = (int)(label_columns(book, NODE_LABELS) + book->names[FEATURES].count +
                        role_columns(book->degree_ranges)),
        .condition = (int)(label_columns(book, CLASSES) + 2 * book->names[PROPERTIES].count),
        .edge_labels = (int)book->names[EDGE_LABELS].count};
}

void codebook_clear(codebook *book) {
    for (name_kind kind = 0; kind < NAME_KINDS; kind++) {
        dictionary_free(&book->names[kind]);
        free(book->scales[kind]);
    }
    *book = (codebook){0};
}

ggsd_status codebook_find(const codebook *book, name_kind kind, const char *name, uint32_t *code) {
    static const char *const nouns[NAME_KINDS] = {"node label", "edge label", "class",
                                                  "node feature", "property"};
    const dictionary *words = &book->names[kind];
    *code = dictionary_find(words, name, strlen(name));
    if (*code != DICTIONARY_ABSENT)
        return GGSD_OK;
    char known[MESSAGE_BYTES / 2] = "none";
    for (size_t i = 0, used = 0; i < words->count && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s'%s'", i ? ", " : "",
                                 words->names[i]);
    return FAIL(GGSD_ERROR_ARGUMENT, "the model has no %s '%.200s'; it has %s", nouns[kind], name,
                known);
}

static ggsd_status find_all(const codebook *book, name_kind kind, const char *const *names,
                            size_t count, uint32_t *codes) {
    /* The names are distinct, so one is unknown before `codes` is full. */
    for (size_t i = 0; i < count; i++) {
        uint32_t code = 0;
        TRY(codebook_find(book, kind, names[i], &code));
        codes[i] = code;
    }
    return GGSD_OK;
}

ggsd_status codebook_encode(const codebook *book, const ggsd_graph *graph, float *traits,
                            uint8_t *edge_labels) {
    const size_t width = (size_t)codebook_shape(book).traits,
                 labels = label_columns(book, NODE_LABELS);
    const ggsd_labels nodes = graph->attributes->node_labels,
                      edges = graph->attributes->edge_labels;
    const ggsd_numbers features = graph->attributes->node_features;
    uint32_t codes[CODEBOOK_MOST_NAMES] = {0};
    TRY(find_all(book, NODE_LABELS, nodes.names, nodes.name_count, codes));
    for (size_t node = 0; nodes.codes && node < graph->nodes; node++)
        encode_label(labels, codes[nodes.codes[node]], traits + node * width);
    TRY(find_all(book, FEATURES, features.names, features.count, codes));
    for (size_t node = 0; node < graph->nodes; node++)
        for (size_t f = 0; f < features.count; f++)
            traits[node * width + labels + codes[f]] = scale_encode(
                &book->scales[FEATURES][codes[f]], features.values[node * features.count + f]);
    TRY(find_all(book, EDGE_LABELS, edges.names, edges.name_count, codes));
    for (size_t at = 0; edges.codes && at < 2 * graph->edges; at++)
        edge_labels[at] = (uint8_t)codes[graph->neighbour_labels[at]];
    return GGSD_OK;
}

void codebook_encode_roles(const codebook *book, const ggsd_graph *graph, float *traits) {
    const size_t width = (size_t)codebook_shape(book).traits,
                 own = role_columns(book->degree_ranges);
    for (size_t node = 0; own && node < graph->nodes; node++)
        role_encode(book->degree_ranges, graph, node, traits + (node + 1) * width - own);
}

void codebook_encode_class(const codebook *book, uint32_t code, float *condition) {
    encode_label(label_columns(book, CLASSES), code, condition);
}

void codebook_encode_property(const codebook *book, uint32_t code, float normal, float *condition) {
    float *pair = condition + label_columns(book, CLASSES) + 2 * (size_t)code;
    pair[0] = 1.0F;
    pair[1] = normal;
}

void codebook_settle(const codebook *book, spectrum drawn, uint32_t *node_labels) {
    const size_t width = (size_t)codebook_shape(book).traits,
                 columns = label_columns(book, NODE_LABELS),
                 roles = role_columns(book->degree_ranges);
    for (size_t node = 0; roles && node < (size_t)drawn.nodes; node++)
        role_settle(book->degree_ranges, drawn.traits + (node + 1) * width - roles);
    for (size_t node = 0; columns && node < (size_t)drawn.nodes; node++) {
        float *row = drawn.traits + node * width, best = -INFINITY;
        node_labels[node] = 0;
        for (uint32_t code = 0; code < book->names[NODE_LABELS].count; code++) {
            const float score =
                row[code % DIGITS] + (columns > DIGITS ? row[DIGITS + code / DIGITS] : 0.0F);
            node_labels[node] = score > best ? code : node_labels[node];
            best = fmaxf(best, score);
        }
        encode_label(columns, node_labels[node], row);
    }
}

static void decode_features(const codebook *book, coded_nodes coded, double *values) {
    const dictionary *names = &book->names[FEATURES];
    const size_t labels = label_columns(book, NODE_LABELS), count = names->count;
    const size_t width = (size_t)codebook_shape(book).traits;
    for (size_t node = 0; node < coded.nodes; node++)
        for (size_t f = 0; f < count; f++)
            values[node * count + f] =
                scale_decode(&book->scales[FEATURES][f], coded.traits[node * width + labels + f]);
    const ggsd_numbers kept =
        coded.kept ? coded.kept->attributes->node_features : (ggsd_numbers){0};
    for (size_t f = 0; f < kept.count; f++) {
        const size_t code = dictionary_find(names, kept.names[f], strlen(kept.names[f]));
        for (size_t node = 0; node < coded.kept->nodes; node++)
            values[node * count + code] = kept.values[node * kept.count + f];
    }
}

ggsd_status codebook_decode(const codebook *book, coded_nodes coded, const draft *edges,
                            ggsd_graph **graph) {
    const dictionary *features = &book->names[FEATURES], *classes = &book->names[CLASSES];
    uint32_t *ends = NEW(uint32_t, 3 * edges->count);
    double *values = NEW(double, coded.nodes * features->count);
    ggsd_status status = ends && values ? GGSD_OK : FAIL_MEMORY();
    if (status == GGSD_OK) {
        uint32_t *labels = ends + 2 * edges->count;
        size_t count = 0;
        for (size_t p = 0; p < edges->count; p++) {
            ends[2 * count] = edges->pairs[p].a;
            ends[2 * count + 1] = edges->pairs[p].b;
            labels[count] = edges->pairs[p].label;
            count += edges->pairs[p].drawn;
        }
        decode_features(book, coded, values);
        ggsd_attributes attributes = GRAPH_NO_ATTRIBUTES;
        attributes.node_labels = codebook_labels(book, NODE_LABELS, coded.node_labels);
        attributes.edge_labels = codebook_labels(book, EDGE_LABELS, labels);
        attributes.node_features = (ggsd_numbers){values, features->names, features->count};
        attributes.class_name = classes->count ? classes->names[coded.class_code] : NULL;
        status = ggsd_graph_new_attributed(coded.nodes, ends, count, &attributes, graph);
    }
    free(ends);
    free(values);
    return status;
}
