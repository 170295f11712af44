#include "targets.h"

#include "core/memory.h"

fuzz_fn fuzz_target_named(const char *name) {
    static const struct {
        const char *name;
        fuzz_fn run;
    } TARGETS[] = {{"graph6", fuzz_graph6},
                   {"edges", fuzz_edges},
                   {"gml", fuzz_gml},
                   {"graphml", fuzz_graphml},
                   {"matrix_market", fuzz_matrix_market},
                   {"molecules", fuzz_molecules},
                   {"bundles", fuzz_bundles},
                   {"model_file", fuzz_model_file},
                   {"data_files", fuzz_data_files}};
    fuzz_fn found = NULL;
    for (size_t i = 0; name && i < COUNT_OF(TARGETS); i++)
        if (!strcmp(name, TARGETS[i].name))
            found = TARGETS[i].run;
    INSIST(found);
    return found;
}
