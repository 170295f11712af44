/* Strings numbered from 0 in the order of their first appearance. */
#ifndef GGSD_CORE_DICTIONARY_H
#define GGSD_CORE_DICTIONARY_H

#include "core/status.h"

#define DICTIONARY_ABSENT UINT32_MAX

/* Start from zeros. */
typedef struct {
    const char **names; /* by code; each is a terminated copy that never moves */
    size_t count;
    size_t capacity, slot_count;
    struct dictionary_slot *slots;
    struct dictionary_page *page;
} dictionary;

/* Gives the code of these `length` bytes, which is the old `count` if they are new. */
ggsd_status dictionary_add(dictionary *words, const char *text, size_t length, uint32_t *code);

/* Their code, or DICTIONARY_ABSENT. */
uint32_t dictionary_find(const dictionary *words, const char *text, size_t length);

/* Renumbers the names in strcmp order, and the `count` old `codes` with them. */
ggsd_status dictionary_sort(dictionary *words, uint32_t *codes, size_t count);

/* Leaves it empty, and fit for use. */
void dictionary_free(dictionary *words);

#endif
