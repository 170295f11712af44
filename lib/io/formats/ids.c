#include "io/formats/ids.h"

#include "core/memory.h"

id_table ids_start(size_t bytes) {
    return (id_table){.direct = (uint32_t)MIN(bytes, GGSD_MAX_NODES)};
}

void ids_free(id_table *ids) {
    dictionary_free(&ids->others);
    free(ids->places);
    free((void *)ids->names);
    free(ids->digits.bytes);
}

ggsd_status ids_prepare_places(id_table *ids) {
    if (ids->places && ids->direct + ids->others.count <= ids->place_count)
        return GGSD_OK;
    free(ids->places);
    ids->place_count = ids->direct + 2 * ids->others.count;
    ids->places = NEW(uint32_t, ids->place_count);
    return ids->places ? GGSD_OK : FAIL_MEMORY();
}

ggsd_status ids_names(id_table *ids, const uint32_t *keys, size_t count,
                      const char *const **names) {
    TRY(RESERVE(ids->names, ids->name_capacity, count));
    ids->digits.size = 0;
    text_reserve(&ids->digits, count * sizeof "16777216"); /* so that nothing moves */
    TRY(ids->digits.status);
    for (size_t i = 0; i < count; i++) {
        if (keys[i] >= ids->direct) {
            ids->names[i] = ids->others.names[keys[i] - ids->direct];
            continue;
        }
        ids->names[i] = ids->digits.bytes + ids->digits.size;
        text_add_whole(&ids->digits, keys[i]);
        text_add_char(&ids->digits, '\0');
    }
    *names = ids->names;
    return GGSD_OK;
}

bool ids_only_count(const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        span name = span_of(names[i]);
        uint64_t number = 0;
        if (span_skip(&name, "g") && !span_to_whole(span_take_until(&name, 'n'), &number))
            return false;
        if (!span_to_whole(name, &number) || number != i || (i ? *name.at == '0' : name.at[1]))
            return false;
    }
    return true;
}

ggsd_status ids_check_distinct(const char *const *names, size_t count, bool *distinct) {
    dictionary seen = {0};
    ggsd_status status = GGSD_OK;
    *distinct = names;
    for (uint32_t i = 0, code = 0; *distinct && i < count && status == GGSD_OK; i++) {
        status = dictionary_add(&seen, names[i], strlen(names[i]), &code);
        *distinct = code == i && *names[i];
    }
    dictionary_free(&seen);
    return status;
}
