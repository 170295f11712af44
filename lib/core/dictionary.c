#include "core/dictionary.h"

#include "core/memory.h"

#include <string.h>
#include <xxhash.h>

enum { FIRST_SLOTS = 16, FIRST_PAGE_BYTES = 128, MOST_NAMES = 1 << 30 };

/* Open addressing, at most half full. An empty slot is all zeros. */
typedef struct dictionary_slot {
    uint32_t hash, length, code_plus_one;
} slot;

typedef struct dictionary_page {
    struct dictionary_page *previous;
    size_t size, used;
    char text[];
} page;

/* The slot that holds this text, or the empty one that would. */
static slot *slot_for(const dictionary *words, const char *text, size_t length, uint32_t hash) {
    for (size_t at = hash;; at++) {
        slot *entry = &words->slots[at & (words->slot_count - 1)];
        if (!entry->code_plus_one ||
            (entry->hash == hash && entry->length == length &&
             memcmp(words->names[entry->code_plus_one - 1], text, length) == 0))
            return entry;
    }
}

static ggsd_status grow_slots(dictionary *words) {
    const size_t count = MAX(FIRST_SLOTS, 2 * words->slot_count);
    slot *slots = NEW(slot, count);
    if (!slots)
        return FAIL_MEMORY();
    for (size_t i = 0; i < words->slot_count; i++) {
        if (!words->slots[i].code_plus_one)
            continue;
        size_t at = words->slots[i].hash & (count - 1);
        while (slots[at].code_plus_one)
            at = (at + 1) & (count - 1);
        slots[at] = words->slots[i];
    }
    free(words->slots);
    words->slots = slots;
    words->slot_count = count;
    return GGSD_OK;
}

static const char *keep_text(dictionary *words, const char *text, size_t length) {
    page *last = words->page;
    if (!last || last->size - last->used <= length) {
        const size_t size = length + (last ? last->size + last->size / 2 : FIRST_PAGE_BYTES);
        if (!(last = memory_new(1, sizeof *last + size)))
            return NULL;
        last->previous = words->page;
        last->size = size;
        words->page = last;
    }
    const char *kept = memcpy(last->text + last->used, text, length);
    last->used += length + 1;
    return kept;
}

ggsd_status dictionary_add(dictionary *words, const char *text, size_t length, uint32_t *code) {
    if (2 * words->count >= words->slot_count)
        TRY(grow_slots(words));
    const uint32_t hash = (uint32_t)XXH3_64bits(text, length);
    slot *entry = slot_for(words, text, length, hash);
    if (!entry->code_plus_one) {
        if (words->count == MOST_NAMES || length > UINT32_MAX)
            return FAIL(GGSD_ERROR_LIMIT, "a name is over 4 GB, or there are over %d", MOST_NAMES);
        TRY(RESERVE(words->names, words->capacity, words->count + 1));
        if (!(words->names[words->count] = keep_text(words, text, length)))
            return FAIL_MEMORY();
        *entry = (slot){hash, (uint32_t)length, (uint32_t)++words->count};
    }
    *code = entry->code_plus_one - 1;
    return GGSD_OK;
}

uint32_t dictionary_find(const dictionary *words, const char *text, size_t length) {
    if (!words->count)
        return DICTIONARY_ABSENT;
    return slot_for(words, text, length, (uint32_t)XXH3_64bits(text, length))->code_plus_one - 1;
}

typedef struct {
    const char *name;
    uint32_t code;
} coded_name;

static int compare_names(const void *first, const void *second) {
    return strcmp(((const coded_name *)first)->name, ((const coded_name *)second)->name);
}

ggsd_status dictionary_sort(dictionary *words, uint32_t *codes, size_t count) {
    coded_name *sorted = memory_new(words->count, sizeof *sorted + sizeof(uint32_t));
    if (!sorted)
        return FAIL_MEMORY();
    uint32_t *renumbered = (uint32_t *)(sorted + words->count);
    for (uint32_t i = 0; i < words->count; i++)
        sorted[i] = (coded_name){words->names[i], i};
    qsort(sorted, words->count, sizeof *sorted, compare_names);
    for (uint32_t i = 0; i < words->count; i++) {
        words->names[i] = sorted[i].name;
        renumbered[sorted[i].code] = i;
    }
    for (slot *entry = words->slots; words->count && entry < words->slots + words->slot_count;
         entry++)
        if (entry->code_plus_one)
            entry->code_plus_one = renumbered[entry->code_plus_one - 1] + 1;
    for (size_t i = 0; i < count; i++)
        codes[i] = renumbered[codes[i]];
    free(sorted);
    return GGSD_OK;
}

void dictionary_free(dictionary *words) {
    while (words->page) {
        page *previous = words->page->previous;
        free(words->page);
        words->page = previous;
    }
    free((void *)words->names);
    free(words->slots);
    *words = (dictionary){0};
}
