/* One target for each parser. A target aborts if the library gives a wrong answer. */
#ifndef GGSD_TESTS_FUZZ_TARGETS_H
#define GGSD_TESTS_FUZZ_TARGETS_H

#include "../store/insist.h"
#include "io/formats/text.h"

/* Gives whether the library took the input. */
typedef bool (*fuzz_fn)(span input);

bool fuzz_graph6(span input);
bool fuzz_edges(span input);
bool fuzz_gml(span input);
bool fuzz_graphml(span input);
bool fuzz_matrix_market(span input);
bool fuzz_molecules(span input);
bool fuzz_bundles(span input);
bool fuzz_model_file(span input);
bool fuzz_data_files(span input);

/* Aborts if there is none of that name. */
fuzz_fn fuzz_target_named(const char *name);

/* Parses a graph file, and checks that what it gives survives being written and read again. */
bool fuzz_graph_file(span bytes, const ggsd_file_options *options);

/* Any refusal must blame the file. */
static inline bool fuzz_accepted(ggsd_status status) {
    INSIST(status == GGSD_OK || status == GGSD_ERROR_FORMAT || status == GGSD_ERROR_LIMIT);
    return status == GGSD_OK;
}

/* 0 once the input has run out. */
static inline unsigned take_byte(span *input) {
    return input->at < input->end ? (unsigned char)*input->at++ : 0;
}

#endif
