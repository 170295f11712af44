#include "reference.h"
#include "testing.h"

enum { MOST_NODES = 256 };

typedef struct {
    int nodes;
    bool edge[MOST_NODES][MOST_NODES];
} matrix;

static int degree(const matrix *m, int i) {
    int count = 0;
    for (int j = 0; j < m->nodes; j++)
        count += m->edge[i][j];
    return count;
}

/* Marks the component of `start`, and returns its size. */
static int flood(const matrix *m, int start, bool *seen) {
    int queue[MOST_NODES] = {start}, size = 1;
    seen[start] = true;
    for (int next = 0; next < size; next++)
        for (int j = 0; j < m->nodes; j++)
            if (m->edge[queue[next]][j] && !seen[j]) {
                seen[j] = true;
                queue[size++] = j;
            }
    return size;
}

static int component_size(const matrix *m, int i) { return flood(m, i, (bool[MOST_NODES]){0}); }

static void describe_pair(matrix *m, int i, int j, float *out) {
    const bool edge = m->edge[i][j];
    m->edge[i][j] = m->edge[j][i] = false;
    int two = 0, three = 0;
    for (int a = 0; a < m->nodes; a++) {
        two += m->edge[i][a] && m->edge[a][j];
        for (int b = 0; m->edge[i][a] && b < m->nodes; b++)
            three += m->edge[a][b] && m->edge[b][j];
    }
    bool seen[MOST_NODES] = {0};
    const int near_side = flood(m, i, seen);
    const int far_side = seen[j] ? 0 : component_size(m, j);
    const double a = sqrt(degree(m, i)), b = sqrt(degree(m, j));
    const double features[] = {3 * edge,
                               sqrt(two),
                               sqrt(three) / 2,
                               a + b - 4,
                               2 * fabs(a - b),
                               2 * (edge && !seen[j]),
                               2 * (!edge && !seen[j]),
                               3 * sqrt((double)MIN(near_side, far_side) / m->nodes),
                               MIN(two, 4) - 1};
    for (size_t f = 0; f < COUNT_OF(features); f++)
        out[f] = (float)features[f];
    m->edge[i][j] = m->edge[j][i] = edge;
}

void reference_shape(const nn_call *call, const nn_batch *batch, int graph) {
    const int first = batch->first[NN_NODES][graph];
    const int32_t *pairs = batch->first[NN_PAIRS] + graph;
    matrix m = {.nodes = batch->first[NN_NODES][graph + 1] - first};
    int edges = 0, components = 0;
    for (int p = pairs[0]; p < pairs[1]; p++) {
        const int i = batch->ends[p].a - first, j = batch->ends[p].b - first;
        edges += m.edge[i][j] = m.edge[j][i] = *row_of(&call->in[0], p) == 1;
    }
    for (int p = pairs[0]; p < pairs[1]; p++)
        describe_pair(&m, batch->ends[p].a - first, batch->ends[p].b - first,
                      row_of(&call->out[0], p));
    bool seen[MOST_NODES] = {0};
    for (int i = 0; i < m.nodes; i++) {
        float *out = row_of(&call->out[1], first + i);
        out[0] = (float)(sqrt(degree(&m, i)) - 2);
        out[1] = (float)(2 * sqrt(1 - (double)component_size(&m, i) / m.nodes));
        components += !seen[i] && flood(&m, i, seen);
    }
    float *out = row_of(&call->out[2], graph);
    out[0] = (float)log(components);
    out[1] = (float)(log(1 + edges - m.nodes + components) / 2);
    out[2] = (float)log(1 + (double)edges / m.nodes);
}
