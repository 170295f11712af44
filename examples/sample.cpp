// Loads a model and prints three new graphs, each as its node count and its edges.
//     c++ sample.cpp $(pkg-config --cflags --libs ggsd) && ./a.out model.h5
#include <ggsd.h>

#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

void check(ggsd_status status) {
    if (status != GGSD_OK)
        throw std::runtime_error(ggsd_last_error());
}

// Calls a function whose last argument receives a handle, and takes ownership of that.
template <class Handle, class Make, class... Arguments>
auto own(void (*release)(Handle *), Make make, Arguments... arguments) {
    Handle *handle = nullptr;
    check(make(arguments..., &handle));
    return std::unique_ptr<Handle, void (*)(Handle *)>(handle, release);
}

void print(const ggsd_graph *graph) {
    std::vector<uint32_t> ends(2 * ggsd_graph_edge_count(graph));
    check(ggsd_graph_edges(graph, ends.data(), ends.size() / 2));
    std::cout << ggsd_graph_node_count(graph) << " nodes:";
    for (size_t i = 0; i < ends.size(); i += 2)
        std::cout << ' ' << ends[i] << '-' << ends[i + 1];
    std::cout << '\n';
}

} // namespace

int main(int argc, char **argv) try {
    if (argc != 2)
        throw std::invalid_argument("usage: sample MODEL.h5");
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.seed = 7;

    const auto model = own(ggsd_model_free, ggsd_model_load, argv[1]);
    const auto sampler = own(ggsd_sampler_free, ggsd_sampler_new, model.get(), &options);
    const auto graphs = own(ggsd_graph_set_free, ggsd_graph_set_new);
    check(ggsd_sampler_draw(sampler.get(), 3, graphs.get()));
    for (size_t i = 0; i < ggsd_graph_set_count(graphs.get()); i++)
        print(ggsd_graph_set_get(graphs.get(), i));
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
