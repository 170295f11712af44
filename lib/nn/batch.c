#include "nn/batch.h"

#include "core/memory.h"

#include <string.h>

size_t nn_batch_element_bytes(int array) {
    const bool wide = array == NN_ARRAY_KEY || array == NN_ARRAY_ENDS || array == NN_ARRAY_LINKS ||
                      array == NN_ARRAY_PATHS;
    return wide ? sizeof(nn_link) : sizeof(int32_t);
}

static ggsd_status resize(nn_batch_builder *builder, int index, size_t count) {
    nn_array *array = &builder->arrays[index];
    if (count > INT32_MAX)
        return FAIL(GGSD_ERROR_LIMIT, "a batch of graphs is too large");
    TRY(memory_reserve(&array->data, &array->capacity, count, nn_batch_element_bytes(index)));
    array->count = count;
    return GGSD_OK;
}

void nn_batch_restart(nn_batch_builder *builder) {
    memset(builder->rows, 0, sizeof builder->rows);
    builder->most_nodes = 0;
    for (int a = 0; a < NN_ARRAYS; a++)
        builder->arrays[a].count = 0;
}

void nn_batch_clear(nn_batch_builder *builder) {
    for (int a = 0; a < NN_ARRAYS; a++)
        free(builder->arrays[a].data);
    free(builder->marks.data);
    *builder = (nn_batch_builder){0};
}

static ggsd_status add_rows(nn_batch_builder *builder, nn_domain domain, size_t count) {
    const int graph = builder->rows[NN_GRAPHS], start = builder->rows[domain];
    TRY(resize(builder, NN_ARRAY_FIRST + domain, (size_t)graph + 2));
    TRY(resize(builder, NN_ARRAY_OWNER + domain, (size_t)start + count));
    int32_t *first = builder->arrays[NN_ARRAY_FIRST + domain].data;
    int32_t *owner = builder->arrays[NN_ARRAY_OWNER + domain].data;
    first[graph] = start;
    first[graph + 1] = builder->rows[domain] = start + (int)count;
    for (int row = start; row < first[graph + 1]; row++)
        owner[row] = graph;
    return GGSD_OK;
}

static ggsd_status add_links(nn_batch_builder *builder, int first_node, int first_pair,
                             nn_pair_list pairs) {
    const int last_node = builder->rows[NN_NODES];
    TRY(resize(builder, NN_ARRAY_ENDS, (size_t)first_pair + pairs.count));
    TRY(resize(builder, NN_ARRAY_FIRST_LINK, (size_t)last_node + 1));
    TRY(resize(builder, NN_ARRAY_LINKS, 2 * ((size_t)first_pair + pairs.count)));
    nn_link *ends = (nn_link *)builder->arrays[NN_ARRAY_ENDS].data + first_pair;
    nn_link *links = builder->arrays[NN_ARRAY_LINKS].data;
    int32_t *first = builder->arrays[NN_ARRAY_FIRST_LINK].data;

    /* A counting sort that fills each list from its end, leaving `first` at its start. */
    memset(first + first_node, 0, (size_t)(last_node + 1 - first_node) * sizeof *first);
    for (size_t p = 0; p < pairs.count; p++) {
        ends[p] = (nn_link){first_node + pairs.ends[p].a, first_node + pairs.ends[p].b};
        first[ends[p].a]++;
        first[ends[p].b]++;
    }
    for (int node = first_node, total = 2 * first_pair; node <= last_node; node++)
        first[node] = total += first[node];
    for (int p = (int)pairs.count; p-- > 0;) {
        links[--first[ends[p].a]] = (nn_link){ends[p].b, first_pair + p};
        links[--first[ends[p].b]] = (nn_link){ends[p].a, first_pair + p};
    }
    return GGSD_OK;
}

/* A mark is a node's pair with the current node and that pair's nearness, which is negative if
 * there is no such pair. */
static void set_marks(nn_link *marks, const nn_batch *batch, int node, const uint8_t *near,
                      int first_pair) {
    for (int l = batch->first_link[node]; l < batch->first_link[node + 1]; l++) {
        const nn_link link = batch->links[l];
        marks[link.a] = (nn_link){link.b, near ? near[link.b - first_pair] : -1};
    }
}

static ggsd_status add_paths(nn_batch_builder *builder, int first_node, int first_pair,
                             nn_pair_list pairs) {
    const int last_node = builder->rows[NN_NODES], last_pair = builder->rows[NN_PAIRS];
    TRY(resize(builder, NN_ARRAY_FIRST_PATH, (size_t)last_pair + 1));
    TRY(memory_reserve(&builder->marks.data, &builder->marks.capacity, (size_t)last_node,
                       sizeof(nn_link)));
    const nn_batch batch = nn_batch_view(builder, NULL);
    int32_t *first = builder->arrays[NN_ARRAY_FIRST_PATH].data;
    nn_link *marks = builder->marks.data;
    for (int node = first_node; node < last_node; node++)
        marks[node] = (nn_link){0, -1};

    size_t count = builder->arrays[NN_ARRAY_PATHS].count;
    for (int node = first_node, p = first_pair; node < last_node; node++) {
        set_marks(marks, &batch, node, pairs.near, first_pair);
        for (; p < last_pair && batch.ends[p].a == node; p++) {
            const int32_t *range = batch.first_link + batch.ends[p].b;
            TRY(resize(builder, NN_ARRAY_PATHS, count + (size_t)(range[1] - range[0])));
            nn_link *paths = builder->arrays[NN_ARRAY_PATHS].data;
            const int needed = 2 - pairs.near[p - first_pair];
            first[p] = (int32_t)count;
            for (int l = range[0], end = range[1]; l < end; l++) {
                const nn_link link = batch.links[l], mark = marks[link.a];
                paths[count] = (nn_link){mark.a, link.b};
                count += mark.b + pairs.near[link.b - first_pair] >= needed;
            }
        }
        set_marks(marks, &batch, node, NULL, first_pair);
    }
    first[last_pair] = (int32_t)count;
    return resize(builder, NN_ARRAY_PATHS, count);
}

ggsd_status nn_batch_add(nn_batch_builder *builder, int nodes, uint64_t key, nn_pair_list pairs) {
    const int graph = builder->rows[NN_GRAPHS];
    const int first_node = builder->rows[NN_NODES], first_pair = builder->rows[NN_PAIRS];
    TRY(resize(builder, NN_ARRAY_KEY, (size_t)graph + 1));
    ((uint64_t *)builder->arrays[NN_ARRAY_KEY].data)[graph] = key;
    builder->most_nodes = MAX(builder->most_nodes, nodes);
    TRY(add_rows(builder, NN_NODES, (size_t)nodes));
    TRY(add_rows(builder, NN_PAIRS, pairs.count));
    TRY(add_rows(builder, NN_TOKENS, (size_t)builder->extras.tokens));
    TRY(add_rows(builder, NN_CELLS, builder->extras.cells ? (size_t)nodes * nodes : 0));
    TRY(add_rows(builder, NN_GRAPHS, 1));
    TRY(add_links(builder, first_node, first_pair, pairs));
    return add_paths(builder, first_node, first_pair, pairs);
}

int nn_batch_newest_rows(const nn_batch_builder *builder, nn_domain domain) {
    const int32_t *first = builder->arrays[NN_ARRAY_FIRST + domain].data;
    return builder->rows[domain] - first[builder->rows[NN_GRAPHS] - 1];
}

nn_batch nn_batch_view(const nn_batch_builder *builder, void *const *addresses) {
    const void *at[NN_ARRAYS];
    for (int a = 0; a < NN_ARRAYS; a++)
        at[a] = addresses ? addresses[a] : builder->arrays[a].data;
    nn_batch batch = {.most_nodes = builder->most_nodes,
                      .tokens = builder->extras.tokens,
                      .key = at[NN_ARRAY_KEY],
                      .ends = at[NN_ARRAY_ENDS],
                      .first_link = at[NN_ARRAY_FIRST_LINK],
                      .links = at[NN_ARRAY_LINKS],
                      .first_path = at[NN_ARRAY_FIRST_PATH],
                      .paths = at[NN_ARRAY_PATHS]};
    for (int d = 0; d < NN_DOMAINS; d++) {
        batch.rows[d] = builder->rows[d];
        batch.first[d] = at[NN_ARRAY_FIRST + d];
        batch.owner[d] = at[NN_ARRAY_OWNER + d];
    }
    return batch;
}
