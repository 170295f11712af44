/* What a path holds, or may be given to hold. */
#include "io/file.h"
#include "io/formats/formats.h"
#include "io/seal.h"

ggsd_status ggsd_file_identify(const char *path, ggsd_file_kind *kind) {
    REQUIRE(path);
    REQUIRE(kind);
    char start[SEAL_BYTES];
    size_t size = 0;
    TRY(file_peek(path, start, sizeof start, &size));
    if (seal_is_hdf5(path, start, size))
        return seal_read_kind(path, start, size, kind);
    *kind = GGSD_FILE_GRAPHS;
    return GGSD_OK;
}

ggsd_status ggsd_file_check_output(const char *path, ggsd_file_kind kind) {
    REQUIRE(path);
    if (kind != GGSD_FILE_GRAPHS && kind != GGSD_FILE_MODEL && kind != GGSD_FILE_SPECTRA)
        return FAIL(GGSD_ERROR_ARGUMENT, "%d is not a kind of file", (int)kind);
    if (kind == GGSD_FILE_GRAPHS)
        return ggsd_file_check_graph_output(path, NULL, 0);
    format_choice choice;
    if (format_choose(path, NULL, &choice) == GGSD_OK && choice.format &&
        !seal_is_hdf5(path, "", 0))
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "%s is named like a graph file, but a %s file is HDF5: use .h5", path,
                    seal_kind_name(kind));
    return seal_check_replace(path, kind);
}
