/* A libFuzzer target for every reader. The first byte picks the format. What is read must survive
 * being written as GraphML and read again. tests/fuzz/run builds and runs it. */
#include <ggsd.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t count_items(const ggsd_graph_set *set) {
    size_t items = ggsd_graph_set_count(set);
    for (size_t i = 0; i < ggsd_graph_set_count(set); i++)
        items += ggsd_graph_node_count(ggsd_graph_set_get(set, i)) +
                 ggsd_graph_edge_count(ggsd_graph_set_get(set, i));
    return items;
}

static void check_round_trip(const ggsd_graph_set *set) {
    const ggsd_file_options options = {sizeof options, .format = "graphml"};
    ggsd_graph_set *again = NULL;
    char *bytes = NULL;
    size_t size = 0;
    if (count_items(set) > 1000 || ggsd_graph_set_print(set, &options, &bytes, &size) != GGSD_OK)
        return;
    if (ggsd_graph_set_parse(bytes, size, &options, &again) != GGSD_OK ||
        count_items(again) != count_items(set))
        abort();
    ggsd_graph_set_free(again);
    ggsd_bytes_free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const FORMATS[] = {NULL, "s6", "csv", "graphml", "gml", "mtx", "zip", "smi"};
    if (!size)
        return 0;
    const ggsd_file_options options = {
        sizeof options, .format = FORMATS[data[0] % (sizeof FORMATS / sizeof *FORMATS)]};
    ggsd_graph_set *set = NULL;
    const ggsd_status status = ggsd_graph_set_parse(data + 1, size - 1, &options, &set);
    if (status == GGSD_OK)
        check_round_trip(set);
    else if (status != GGSD_ERROR_FORMAT && status != GGSD_ERROR_LIMIT)
        abort();
    ggsd_graph_set_free(set);
    return 0;
}
