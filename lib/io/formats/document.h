/* Graphs with named attributes of any kind, as GraphML and GML have them. Which attributes become
 * labels and features is decided at the end, so that all the files of a folder agree on it. */
#ifndef GGSD_IO_FORMATS_DOCUMENT_H
#define GGSD_IO_FORMATS_DOCUMENT_H

#include "io/formats/ids.h"
#include "io/formats/lists.h"
#include "io/formats/reader.h"

enum { DOCUMENT_MAX_ATTRIBUTES = 1 << 16, DOCUMENT_MAX_DEPTH = 256 };

#define FAIL_MANY_ATTRIBUTES()                                                                     \
    FAIL(GGSD_ERROR_LIMIT, "a file may have at most %d attributes", DOCUMENT_MAX_ATTRIBUTES)

typedef enum { ON_NODE, ON_EDGE, ON_GRAPH, DOMAINS } attribute_domain;

/* A graph's label is its class, and its numbers are its properties. */
typedef enum { ROLE_NONE, ROLE_LABEL, ROLE_NUMBER, ROLE_NAME } attribute_role;

#define DOCUMENT_ABSENT DICTIONARY_ABSENT

typedef struct {
    const char *name;
    attribute_domain domain;
    attribute_role stated; /* by the marks that our own writers leave */
    attribute_role chosen;
    bool textual;      /* some value is a string, even if it looks like a number */
    bool is_weight;    /* and so counted, and not kept */
    index_list values; /* codes in the document's `values`, by item; it may end early */
} attribute;

/* Nodes and edges are numbered through the whole document. */
typedef struct document {
    graph_reader *reader;
    id_table ids;
    index_list node_keys;
    edge_list edges;       /* the ends are keys until the graph ends, and then its nodes */
    index_list offsets[2]; /* in the file, of this graph's nodes and edges, for messages */
    index_list starts[2];  /* each graph's first node and edge, and then their totals */
    attribute *attributes;
    size_t attribute_capacity;
    dictionary attribute_names, values;
    text_buffer scratch;
} document;

/* The reader's document, which is made to suit `text` if there is none. */
ggsd_status document_of(graph_reader *reader, span text, document **result);

/* Makes graphs of the reader's document, if it has one, and then frees it. */
ggsd_status document_finish(graph_reader *reader);
void document_free(document *whole);

/* The number of nodes or edges so far, or of graphs that have ended: the next one's index. */
size_t document_count(const document *whole, attribute_domain domain);

/* Edges may come before their nodes. `offset` is the place in the file. */
ggsd_status document_add_node(document *whole, span id, size_t offset);
ggsd_status document_add_edge(document *whole, span source, span target, size_t offset);

/* Ends the graph of the nodes and edges since the last. `text` is the file. */
ggsd_status document_end_graph(document *whole, span text);

/* Finds or adds an attribute. */
ggsd_status document_attribute(document *whole, attribute_domain domain, attribute_role stated,
                               span name, uint32_t *index);

ggsd_status document_set(document *whole, uint32_t index, size_t item, span value, bool textual);

static inline uint32_t attribute_value(const attribute *column, size_t item) {
    return item < column->values.count ? column->values.items[item] : DOCUMENT_ABSENT;
}

/* The items of a graph are those from document_start(graph) up to document_start(graph + 1). */
static inline size_t document_start(const document *whole, attribute_domain domain, size_t graph) {
    return domain == ON_GRAPH ? graph : whole->starts[domain].items[graph];
}

/* "node", "edge" or "graph". */
const char *domain_name(attribute_domain domain);

/* Notes an attribute that the graphs will lack. */
ggsd_status document_leave_out(const document *whole, attribute_domain domain, span name);

/* Sets each attribute's `chosen`, and tells the reader. */
ggsd_status document_choose(document *whole);

#endif
