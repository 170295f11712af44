/* A model's entries in a store. docs/model-file.md describes them. */
#ifndef GGSD_MODEL_FILE_H
#define GGSD_MODEL_FILE_H

#include "model/model.h"

/* An open store, and which way numbers go. One list of entries then serves both directions. */
typedef struct {
    store *file;
    const char *path;
    bool reading;
} archive;

/* Entries are named `prefix` + `name`. */
ggsd_status archive_entry(archive a, const char *prefix, const char *name, store_type type,
                          store_shape shape, void *data, size_t stride);
ggsd_status archive_refuse(archive a, const char *prefix, const char *name, const char *why);

/* Reading and writing both refuse values that are not finite or are out of range. */
ggsd_status archive_fields(archive a, const char *prefix, const stored_field *fields, size_t count,
                           void *record);
ggsd_status archive_floats(archive a, const char *prefix, const char *name, store_shape shape,
                           float *values, size_t stride);

/* The codebook and the profiles. */
ggsd_status archive_attributes(archive a, ggsd_model *model);

/* The fields and attributes, which decide the shapes of the other entries. */
ggsd_status archive_settings(archive a, ggsd_model *model);

/* Of the networks that its settings describe, without allocating them. */
ggsd_status model_count_parameters(ggsd_model *model, size_t *count);

/* When reading, `model` is zeroed memory, to be freed with ggsd_model_free whatever the result. */
ggsd_status archive_model(archive a, ggsd_model *model);

#endif
