/* What makes two graphs the same one: their structure and the names of their labels. */
#ifndef GGSD_METRICS_IDENTITY_H
#define GGSD_METRICS_IDENTITY_H

#include "graph/graph.h"

enum { BY_NODE_LABELS = 1, BY_EDGE_LABELS = 2, BY_ALL_LABELS = 3 };

typedef struct {
    ggsd_graph *form;
    uint32_t *colours;     /* of the form's nodes, or NULL */
    ggsd_labels labels[2]; /* the names behind the colours; a molecule's colours need none */
} identity;

/* `respected` has BY_ bits. The graph must outlive the identity. Clear it even after a failure. */
ggsd_status identity_init(identity *made, const ggsd_graph *graph, unsigned respected);
void identity_clear(identity *old);

/* A total order, in which only the identities of isomorphic graphs are equal. */
int identity_compare(const identity *first, const identity *second);

#endif
