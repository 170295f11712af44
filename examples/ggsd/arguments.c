/* Not getopt_long: it accepts abbreviations, so each new option could break somebody's script. */
#include "command.h"
#include "output.h"
#include "values.h"

#include <inttypes.h>
#include <string.h>

#define MISUSE(...) COMPLAIN(GGSD_ERROR_ARGUMENT, __VA_ARGS__)

enum { MOST_ARGUMENTS = 64 };

static bool is_option(const char *word) { return word[0] == '-' && word[1]; }

/* `value` is set if the word carries it, as "--seed=1" and "-n5" do. */
static bool spells(const char *word, const char *name, const char **value) {
    if (!name || strncmp(word, name, strlen(name)) != 0)
        return false;
    const char *rest = word + strlen(name);
    if (*rest && *rest != '=' && name[1] == '-')
        return false;
    *value = *rest ? rest + (*rest == '=') : NULL;
    return true;
}

static const argument *find_option(const argument *entry, const char *word, const char **value) {
    for (; entry->name; entry++)
        if (spells(word, entry->name, value) || spells(word, entry->alias, value))
            return entry;
    return NULL;
}

static ggsd_status refuse_option(const argument *entry, const char *word) {
    suggestion meant = {0};
    suggestion_consider(&meant, word, "--help");
    for (; entry->name; entry++)
        if (is_option(entry->name))
            suggestion_consider(&meant, word, entry->name);
    return meant.name ? MISUSE("unknown option '%s': did you mean %s?", word, meant.name)
                      : MISUSE("unknown option '%s'", word);
}

static const argument *next_positional(const argument *entries, const bool *given) {
    for (size_t i = 0; entries[i].name; i++)
        if (!is_option(entries[i].name) && !given[i])
            return &entries[i];
    return NULL;
}

static bool parse_count(const char *text, uint32_t *count) {
    uint64_t number = 0;
    const bool whole = parse_whole_number(text, &number);
    *count = (uint32_t)number;
    return whole && number >= 1 && number <= UINT32_MAX;
}

static ggsd_status assign(const argument *entry, const char *value) {
    const char *name = short_name(entry);
    if (entry->flag) {
        *entry->flag = true;
        return value ? MISUSE("%s takes no value", name) : GGSD_OK;
    }
    if (!value || !value[0])
        return MISUSE("%s needs a value", name);
    if (entry->text)
        *entry->text = value;
    if (entry->seconds && ggsd_duration_parse(value, entry->seconds) != GGSD_OK)
        return MISUSE("%s: %s", name, ggsd_last_error());
    if (entry->whole && !parse_whole_number(value, entry->whole))
        return MISUSE("%s takes a whole number from 0 to %" PRIu64 ", not '%s'", name, UINT64_MAX,
                      value);
    if (entry->count && !parse_count(value, entry->count))
        return MISUSE("%s takes a whole number from 1 to %" PRIu32 ", not '%s'", name, UINT32_MAX,
                      value);
    if (entry->k && strcmp(value, "full") == 0)
        *entry->k = GGSD_FULL_SPECTRUM;
    else if (entry->k && !parse_count(value, entry->k))
        return MISUSE("%s takes a positive whole number or full, not '%s'", name, value);
    if (entry->choice && !parse_choice(value, entry->placeholder, entry->choice))
        return MISUSE("%s takes %s, not '%s'", name, entry->placeholder, value);
    return GGSD_OK;
}

ggsd_status arguments_parse(const command *chosen, char **words) {
    const argument *entries = chosen->arguments;
    bool given[MOST_ARGUMENTS] = {false}, options_ended = false;
    while (*words) {
        const char *word = *words++, *value = word;
        const bool option = !options_ended && is_option(word);
        if (option && strcmp(word, "--") == 0) {
            options_ended = true;
            continue;
        }
        const argument *entry =
            option ? find_option(entries, word, &value) : next_positional(entries, given);
        if (!entry)
            return option ? refuse_option(entries, word) : MISUSE("unexpected argument '%s'", word);
        /* A forgotten value must not swallow the next option. */
        if (!value && !entry->flag && *words && strncmp(*words, "--", 2) != 0)
            value = *words++;
        const ggsd_status status = assign(entry, value);
        if (status != GGSD_OK)
            return status;
        given[entry - entries] = true;
    }
    for (size_t i = 0; entries[i].name; i++)
        if (entries[i].required && !given[i])
            return MISUSE("%s needs %s%s%s", chosen->name, short_name(&entries[i]),
                          entries[i].placeholder ? " " : "",
                          entries[i].placeholder ? entries[i].placeholder : "");
    return GGSD_OK;
}

bool arguments_ask_for_help(char **words) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            return true;
    return false;
}
