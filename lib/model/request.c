#include "model/request.h"

#include "core/memory.h"
#include "graph/graph.h"
#include "model/corpus.h"
#include "predictor/ppgn.h"
#include "predictor/rules.h"

#define REFUSE(...) FAIL(GGSD_ERROR_ARGUMENT, __VA_ARGS__)

static ggsd_status check_combination(const ggsd_sample_options *o) {
    const bool from_donor = o->like_eigenvalues || o->like_eigenvector_count;
    if (from_donor && !o->like)
        return REFUSE(
            "a donor's eigenvalues or eigenvectors were asked for, but there is no donor");
    if (o->like && !from_donor)
        return REFUSE("say what to take from the donor: its eigenvalues, eigenvectors, or both");
    if ((o->like_eigenvector_count && !o->like_eigenvectors) ||
        (o->eigenvalue_count && !o->eigenvalues))
        return REFUSE("a list of eigenvalues or eigenvectors has a count but is NULL");
    if (o->eigenvalues && o->like_eigenvalues)
        return REFUSE("eigenvalues can come from a list or from a donor, not both");
    if (o->keep && o->like_eigenvector_count)
        return REFUSE("a kept subgraph and a donor's eigenvectors can't both decide the nodes");
    if (o->decoding > GGSD_DECODE_NOISE)
        return REFUSE("%u is not a way of decoding", o->decoding);
    if (o->decoding == GGSD_DECODE_THRESHOLD && o->keep)
        return REFUSE("keeping a subgraph needs the predictor, so it can't decode by threshold");
    if (o->decoding == GGSD_DECODE_NOISE && (o->like || o->eigenvalues))
        return REFUSE("decoding from noise draws no spectrum that could be conditioned");
    if (o->nodes > GGSD_MAX_SPECTRAL_NODES)
        return FAIL(GGSD_ERROR_LIMIT, "%u nodes were asked for; the most is %u", o->nodes,
                    GGSD_MAX_SPECTRAL_NODES);
    return GGSD_OK;
}

/* Every sample must have `nodes` nodes, for the sake of `what`. */
static ggsd_status need_nodes(sample_request *request, size_t nodes, const char *what) {
    request->fewest_nodes = MAX(request->fewest_nodes, nodes);
    if (request->nodes && request->nodes < nodes)
        return REFUSE("too few nodes: %s at least %zu, not %u", what, nodes, request->nodes);
    for (size_t d = 0; !request->nodes && d < request->donor_count; d++)
        if (request->donor_nodes[d] < nodes)
            return REFUSE("too few nodes: %s at least %zu, and donor %zu has %u", what, nodes,
                          d + 1, request->donor_nodes[d]);
    if (!request->nodes && !request->donor_count &&
        !model_graphs_with_at_least(request->model, nodes))
        return REFUSE("too few nodes: %s at least %zu, and the largest training graph has %u; give "
                      "a node count",
                      what, nodes, request->model->denoiser.sizes.largest);
    return GGSD_OK;
}

/* No Laplacian eigenvalue is above the node count. */
static size_t nodes_for_values(const float *values, size_t count) {
    float largest = 0;
    for (size_t c = 0; c < count; c++)
        largest = fmaxf(largest, values[c]);
    return (size_t)fmaxf(ceilf(largest - 1e-3F), (float)count + 1);
}

static ggsd_status take_list(sample_request *request, const double *values, size_t count) {
    const uint32_t k = request->model->denoiser.k;
    const bool descending = request->model->spectrum_end == GGSD_SPECTRUM_LARGEST;
    const bool whole_spectrum = count < k && count + 1 == request->nodes;
    if (count != k && !whole_spectrum)
        return REFUSE("the model takes %u eigenvalues, leaving out the first 0, but %zu were given",
                      k, count);
    for (size_t c = 0; c < count; c++) {
        if (!(values[c] >= 0 && values[c] <= GGSD_MAX_SPECTRAL_NODES))
            return REFUSE("eigenvalue %zu is %s", c + 1,
                          values[c] < 0 ? "negative"
                                        : "not a number that a graph's Laplacian can have");
        if (c && (descending ? values[c] > values[c - 1] : values[c] < values[c - 1]))
            return REFUSE("the eigenvalues are not sorted from the %s: number %zu is %s number %zu",
                          descending ? "largest" : "smallest", c + 1,
                          descending ? "above" : "below", c);
        request->values[c] = (float)values[c];
    }
    request->listed_values = true;
    return need_nodes(request, nodes_for_values(request->values, count), "these eigenvalues need");
}

static ggsd_status choose_vectors(sample_request *request, const ggsd_sample_options *options) {
    const uint32_t k = request->model->denoiser.k;
    for (size_t i = 0; i < options->like_eigenvector_count; i++) {
        const uint32_t column = options->like_eigenvectors[i];
        if (column >= k)
            return REFUSE("eigenvector %zu was asked for, but the model has only %u",
                          (size_t)column + 1, k);
        request->given_vectors[column] = request->donor_vectors = true;
        TRY(need_nodes(request, (size_t)column + 2, "these eigenvectors need"));
    }
    return GGSD_OK;
}

/* Only when a node count is given can a donor fail to fit. */
static ggsd_status check_donor(sample_request *request, size_t donor) {
    const size_t nodes = request->donor_nodes[donor], k = request->model->denoiser.k;
    if (!request->nodes || request->nodes == nodes)
        return GGSD_OK;
    if (request->donor_vectors)
        return REFUSE("donor %zu's eigenvectors have %zu nodes, but %u were asked for", donor + 1,
                      nodes, request->nodes);
    if (nodes <= k)
        return REFUSE(
            "donor %zu has too few nodes, %zu, for the %zu eigenvalues that the model takes",
            donor + 1, nodes, k);
    return need_nodes(request, nodes_for_values(request->donors[donor].values, k),
                      "the donor's eigenvalues need");
}

static ggsd_status take_donors(sample_request *request, const ggsd_sample_options *options) {
    const ggsd_graph_set *donors = options->like;
    const size_t k = request->model->denoiser.k;
    TRY(graph_set_check_spectral(donors, "donor"));
    size_t floats = 0;
    for (size_t d = 0; d < donors->count; d++)
        floats += spectrum_floats(donors->graphs[d]->nodes, k);
    request->donors = NEW(spectrum, donors->count);
    request->donor_nodes = NEW(uint32_t, donors->count);
    request->numbers = NEW(float, floats);
    if (!request->donors || !request->donor_nodes || !request->numbers)
        return FAIL_MEMORY();
    request->donor_count = donors->count;
    request->donor_values = options->like_eigenvalues;
    float *next = request->numbers;
    for (size_t d = 0; d < donors->count; d++) {
        request->donor_nodes[d] = (uint32_t)donors->graphs[d]->nodes;
        request->donors[d] = spectrum_carve(&next, donors->graphs[d]->nodes, k);
    }
    TRY(choose_vectors(request, options));
    for (size_t d = 0; d < donors->count; d++) {
        TRY(encode_for_networks(donors->graphs[d], form_of(request->model), NULL, 0,
                                request->donors[d]));
        TRY(check_donor(request, d));
    }
    return GGSD_OK;
}

static ggsd_status take_subgraph(sample_request *request, const ggsd_graph *graph,
                                 kept_graph *kept) {
    const codebook *book = &request->model->codebook;
    TRY(need_nodes(request, graph->nodes, "the kept subgraph needs"));
    /* More nodes can connect it, and give it the labels of a molecule. */
    const bool bonded =
        graph->attributes->node_labels.codes && (graph->neighbour_labels || !graph->edges);
    const uint32_t lasting = request->rules & ~(RULE_CONNECTED | (bonded ? 0U : RULE_VALENCES));
    const size_t floats = graph->nodes * codebook_shape(book).traits;
    TRY(graph_copy(graph, &kept->graph));
    kept->traits = NEW(float, floats);
    kept->edge_labels = graph->neighbour_labels ? NEW(uint8_t, 2 * graph->edges) : NULL;
    if (!kept->traits || (graph->neighbour_labels && !kept->edge_labels))
        return FAIL_MEMORY();
    for (size_t i = 0; i < floats; i++)
        kept->traits[i] = NAN;
    TRY(codebook_encode(book, graph, kept->traits, kept->edge_labels));
    uint32_t met = lasting;
    TRY(rules_narrow(graph, &met));
    return met == lasting ? GGSD_OK
                          : REFUSE("a kept subgraph breaks the model's rule '%s'; sample "
                                   "unconstrained to allow that",
                                   rule_name(lasting & ~met));
}

static ggsd_status take_subgraphs(sample_request *request, const ggsd_graph_set *keep) {
    TRY(graph_set_check_spectral(keep, "kept"));
    if (!(request->kept = NEW(kept_graph, keep->count)))
        return FAIL_MEMORY();
    request->kept_count = keep->count;
    for (size_t g = 0; g < keep->count; g++)
        TRY(take_subgraph(request, keep->graphs[g], &request->kept[g]));
    return GGSD_OK;
}

static ggsd_status check_properties(const codebook *book, ggsd_numbers asked) {
    if (asked.count && (!asked.names || !asked.values))
        return REFUSE("the properties have a count but are NULL");
    for (size_t p = 0; p < asked.count; p++) {
        uint32_t code = 0;
        TRY(codebook_find(book, PROPERTIES, asked.names[p] ? asked.names[p] : "", &code));
        const double *knots = book->scales[PROPERTIES][code].knots;
        if (!(asked.values[p] >= knots[0] && asked.values[p] <= knots[SCALE_KNOTS - 1]))
            return REFUSE("'%s' is from %g to %g in the training data, so the model can't give %g",
                          asked.names[p], knots[0], knots[SCALE_KNOTS - 1], asked.values[p]);
    }
    return GGSD_OK;
}

static ggsd_status take_profiles(sample_request *request, const ggsd_sample_options *options) {
    const ggsd_model *model = request->model;
    TRY(check_properties(&model->codebook, options->properties));
    TRY(profile_encode(&model->codebook, request->nodes, options->class_name, options->properties,
                       request->wanted));
    if (!model->profiles.count)
        return GGSD_OK;
    if (!(request->profiles = NEW(profile_match, model->profiles.count)))
        return FAIL_MEMORY();
    const size_t fewest = request->nodes || request->donor_count ? 0 : request->fewest_nodes;
    request->profile_count = profiles_match(&model->profiles, &model->codebook, request->wanted,
                                            fewest, request->profiles);
    return request->profile_count
               ? GGSD_OK
               : REFUSE(
                     "no training graph of the kind asked for is known to have %zu nodes or more%s",
                     fewest, fewest ? "; give a node count" : "");
}

/* The second smallest eigenvalue is 0 only in a disconnected graph. */
static ggsd_status check_connectable(const sample_request *request) {
    bool split = request->listed_values && request->values[0] == 0;
    for (size_t d = 0; request->donor_values && d < request->donor_count; d++)
        split |= request->donor_nodes[d] > 1 && request->donors[d].values[0] == 0;
    return split && request->rules & RULE_CONNECTED
               ? REFUSE("an eigenvalue of 0 breaks the model's rule 'connected'; sample "
                        "unconstrained to allow that")
               : GGSD_OK;
}

static ggsd_status check_dense_sizes(const ggsd_sample_options *options) {
    if (options->nodes)
        return ppgn_check_size(options->nodes, "the samples would have");
    for (size_t d = 0; options->like && d < options->like->count; d++)
        TRY(ppgn_check_size(options->like->graphs[d]->nodes, "a donor has"));
    return GGSD_OK;
}

ggsd_status request_init(sample_request *request, const ggsd_model *model,
                         const ggsd_sample_options *options) {
    *request = (sample_request){.model = model,
                                .seed = options->seed,
                                .nodes = options->nodes,
                                .rules = options->unconstrained ? 0 : model->rules};
    TRY(check_combination(options));
    if (model->predictor.paper && options->decoding != GGSD_DECODE_THRESHOLD)
        TRY(check_dense_sizes(options));
    if (options->like)
        TRY(take_donors(request, options));
    if (options->eigenvalues)
        TRY(take_list(request, options->eigenvalues, options->eigenvalue_count));
    if (options->keep)
        TRY(take_subgraphs(request, options->keep));
    TRY(check_connectable(request));
    return take_profiles(request, options);
}

void request_clear(sample_request *request) {
    free(request->donors);
    free(request->donor_nodes);
    free(request->numbers);
    for (size_t g = 0; g < request->kept_count; g++) {
        ggsd_graph_free(request->kept[g].graph);
        free(request->kept[g].edge_labels);
        free(request->kept[g].traits);
    }
    free(request->kept);
    free(request->profiles);
    *request = (sample_request){0};
}
