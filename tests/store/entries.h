/* An HDF5 file of ours as a list of entries, to change at will and seal again. */
#ifndef GGSD_TESTS_STORE_ENTRIES_H
#define GGSD_TESTS_STORE_ENTRIES_H

#include "io/formats/text.h"
#include "io/store.h"

enum { ENTRY_NAME_BYTES = 80, ENTRY_TEXT_BYTES = 16 };

/* Every element of every type has a cell. */
typedef union {
    double number;
    char text[ENTRY_TEXT_BYTES];
} entry_cell;

typedef struct {
    char name[ENTRY_NAME_BYTES];
    bool is_text, removed;
    store_type type;
    store_shape shape;
    entry_cell *cells;
} stored_entry;

typedef struct {
    ggsd_file_kind kind;
    uint32_t version;
    stored_entry *at;
    size_t count, capacity;
} entry_list;

/* These abort after a failure. */
entry_list entries_read(const char *path);
entry_list entries_copy(const entry_list *list);
void entries_clear(entry_list *list);

/* Adds it, as a float32 zero, if it is not there. That may move the others. */
stored_entry *entry_named(entry_list *list, const char *name);

size_t entry_cell_count(const stored_entry *entry);

/* The old rows and columns repeat to fill it. */
void entry_reshape(stored_entry *entry, store_shape shape);

/* A well-formed file with a right checksum. Free its bytes. */
text_buffer entries_seal(const entry_list *list);

#endif
