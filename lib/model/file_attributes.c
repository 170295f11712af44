/* The entries that only a model of attributed graphs has. */
#include "chemistry/atom.h"
#include "model/file.h"
#include "predictor/rules.h"

#include <string.h>

static ggsd_status read_names(archive a, const char *entry, dictionary *words) {
    const char **names = NULL;
    size_t count = 0;
    ggsd_status status = store_get_strings(a.file, entry, &names, &count);
    for (size_t i = 0; status == GGSD_OK && i < MIN(count, CODEBOOK_MOST_NAMES); i++)
        status = dictionary_add(words, names[i], strlen(names[i]), &(uint32_t){0});
    free((void *)names);
    return status == GGSD_OK && words->count != count
               ? archive_refuse(a, "", entry, "are too many, or repeat")
               : status;
}

static ggsd_status archive_scales(archive a, codebook *book, name_kind kind) {
    enum { COLUMNS = sizeof(scale) / sizeof(double) };
    const size_t count = book->names[kind].count;
    if (a.reading && !(book->scales[kind] = NEW(scale, count)))
        return FAIL_MEMORY();
    TRY(archive_entry(a, "scales/", name_kinds[kind], STORE_F64, (store_shape){2, {count, COLUMNS}},
                      book->scales[kind], COLUMNS));
    for (const scale *s = book->scales[kind]; s < book->scales[kind] + count; s++)
        for (int knot = 0; knot < SCALE_KNOTS; knot++)
            if (!isfinite(s->knots[knot]) || s->knots[knot] < s->knots[MAX(knot, 1) - 1])
                return archive_refuse(a, "scales/", name_kinds[kind],
                                      "are not finite and ascending");
    return GGSD_OK;
}

static bool is_possible(const ggsd_model *model, const float *profile) {
    const float nodes = profile[PROFILE_NODES], code = profile[PROFILE_CLASS];
    const size_t classes = model->codebook.names[CLASSES].count;
    return nodes >= 0 && nodes <= (float)model->denoiser.sizes.largest &&
           (classes ? code >= 0 && code < (float)classes : code == PROFILE_MISSING);
}

static ggsd_status archive_profiles(archive a, ggsd_model *model) {
    profile_table *table = &model->profiles;
    const size_t columns = profile_columns(&model->codebook);
    if (a.reading) {
        store_shape shape = {0};
        TRY(store_shape_of(a.file, "profiles", &shape));
        table->count = MAX(MIN(shape.size[0], MOST_PROFILES), 1);
        if (!(table->rows = NEW(float, table->count *columns)))
            return FAIL_MEMORY();
    }
    TRY(archive_floats(a, "", "profiles", (store_shape){2, {table->count, columns}}, table->rows,
                       columns));
    for (size_t p = 0; p < table->count; p++)
        if (!is_possible(model, table->rows + p * columns))
            return archive_refuse(a, "", "profiles", "have a size or a class that is out of range");
    return GGSD_OK;
}

static bool names_molecules(const codebook *book) {
    const dictionary *atoms = &book->names[NODE_LABELS], *bonds = &book->names[EDGE_LABELS];
    bool known = atoms->count;
    for (size_t i = 0; i < atoms->count; i++)
        known &= atom_from_label(atoms->names[i], &(atom){0});
    for (size_t i = 0; i < bonds->count; i++)
        known &= bond_order(bonds->names[i]) != 0;
    return known;
}

ggsd_status archive_attributes(archive a, ggsd_model *model) {
    codebook *book = &model->codebook;
    for (name_kind kind = 0; kind < NAME_KINDS; kind++) {
        dictionary *words = &book->names[kind];
        if (a.reading && store_has(a.file, name_kinds[kind]))
            TRY(read_names(a, name_kinds[kind], words));
        if (!a.reading && words->count)
            TRY(store_put_strings(a.file, name_kinds[kind], words->names, words->count));
        if (words->count && (kind == FEATURES || kind == PROPERTIES))
            TRY(archive_scales(a, book, kind));
    }
    if (model->rules & RULE_VALENCES && !names_molecules(book))
        return archive_refuse(a, "", "rules", "include valences, but its labels are no molecule's");
    return codebook_shape(book).condition ? archive_profiles(a, model) : GGSD_OK;
}
