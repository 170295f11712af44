/* The ids that a file gives its nodes, as small keys. Most ids are small numbers, which are their
 * own keys and need no hashing. */
#ifndef GGSD_IO_FORMATS_IDS_H
#define GGSD_IO_FORMATS_IDS_H

#include "core/dictionary.h"
#include "io/formats/text.h"

typedef struct {
    uint32_t direct; /* the keys from here on stand for `others` */
    dictionary others;
    uint32_t *places; /* by key: scratch for one graph at a time, and zeros in between */
    size_t place_count;
    const char **names;
    size_t name_capacity;
    text_buffer digits;
} id_table;

/* For a file of this size. */
id_table ids_start(size_t bytes);
void ids_free(id_table *ids);

static inline ggsd_status ids_key(id_table *ids, span id, uint32_t *key) {
    uint64_t number = 0;
    if (span_to_whole(id, &number) && number < ids->direct &&
        (*id.at != '0' || span_length(id) == 1)) {
        *key = (uint32_t)number;
        return GGSD_OK;
    }
    TRY(dictionary_add(&ids->others, id.at, span_length(id), key));
    *key += ids->direct;
    return GGSD_OK;
}

/* Makes `places` long enough for every key so far. */
ggsd_status ids_prepare_places(id_table *ids);

/* The ids with these keys. They last until the next call. */
ggsd_status ids_names(id_table *ids, const uint32_t *keys, size_t count, const char *const **names);

/* Whether names say no more than the nodes' order does: 0, 1, 2, or g7n0, g7n1, g7n2. */
bool ids_only_count(const char *const *names, size_t count);

/* Whether names are fit to be ids: there are some, and none is empty or repeated. */
ggsd_status ids_check_distinct(const char *const *names, size_t count, bool *distinct);

#endif
