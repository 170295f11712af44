/* Which attributes are labels, numbers and names: those that the caller asked for, or else those
 * that our writers marked, or else those whose names and values suggest it. */
#include "io/formats/document.h"

#include <math.h>
#include <stdio.h>

/* Each list is in order of preference. */
static const char *const LABEL_NAMES[DOMAINS] = {
    "nodelabel,label,class,category,type,nodetype,kind,element,atom,atomtype,symbol,group,"
    "community,club,block,cluster,gt,value",
    "edgelabel," EDGE_LABEL_NAMES,
    "class,classname,graphlabel,category,label",
};

static const char NAME_NAMES[] = "label,name";

/* How programs draw a graph or keep track of it. */
static const char BOOKKEEPING[] =
    "id,nodeid,graphid,index,key,name,label,title,comment,description,url,creator,version,suid,"
    "selected,"
    "sharedname,hierarchic,isplanar,pos,position,size,width,height,radius,color,colour,fill,"
    "fillcolor,shape,style,opacity,fontsize";

/* These count only together: a lone x or b is data. */
static const char *const DRAWING_SETS[][3] = {{"x", "y", "x,y,z"}, {"r", "g", "r,g,b"}};

typedef struct {
    size_t present, distinct;
    bool numeric, whole;
    bool repeats; /* within a graph, or among the graphs for their own attributes */
} profile;

typedef struct {
    document *whole;
    profile *profiles;
    const char *drawing[COUNT_OF(DRAWING_SETS)];
    text_buffer notice;
} chooser;

/* `last_seen` has, for each value, one more than the `position` at which it last was. */
static profile profile_of(const document *whole, const attribute *column, uint64_t *last_seen,
                          uint64_t position) {
    profile found = {.numeric = true, .whole = true};
    for (size_t item = 0, graph = 0; item < column->values.count; item++) {
        const uint32_t code = column->values.items[item];
        if (code == DOCUMENT_ABSENT)
            continue;
        while (column->domain != ON_GRAPH &&
               item >= document_start(whole, column->domain, graph + 1))
            graph++;
        found.present++;
        found.repeats |= last_seen[code] > position + document_start(whole, column->domain, graph);
        if (last_seen[code] <= position) {
            double value = 0;
            found.distinct++;
            found.numeric &= span_to_number(span_of(whole->values.names[code]), &value);
            found.whole &= value == floor(value);
        }
        last_seen[code] = position + item + 1;
    }
    return found;
}

static bool is_named(const attribute *column, const char *names) {
    return span_is_one_of(span_of(column->name), names);
}

static size_t attribute_count(const chooser *state) { return state->whole->attribute_names.count; }

/* The first in the domain with this name. One that matches to the letter comes before others. */
static attribute *find(const chooser *state, attribute_domain domain, span name) {
    attribute *found = NULL;
    for (size_t i = attribute_count(state); i--;) {
        attribute *column = &state->whole->attributes[i];
        if (column->domain != domain || !state->profiles[i].present)
            continue;
        if (span_equals(span_of(column->name), name))
            return column;
        if (span_same_name(span_of(column->name), name))
            found = column;
    }
    return found;
}

static const profile *profile_for(const chooser *state, const attribute *column) {
    return &state->profiles[column - state->whole->attributes];
}

static bool is_free(const attribute *column) { return !column->stated && !column->chosen; }

static bool is_bookkeeping(const chooser *state, const attribute *column) {
    span name = span_of(column->name);
    while (span_length(name) > 1 && is_digit(name.end[-1])) /* pos_2 is a part of pos */
        name.end--;
    for (size_t i = 0; i < COUNT_OF(DRAWING_SETS); i++)
        if (column->domain == ON_NODE && state->drawing[i] && is_named(column, state->drawing[i]))
            return true;
    return *name.at == '_' || span_is_one_of(name, BOOKKEEPING);
}

static bool names_each_item(const chooser *state, const attribute *column) {
    const profile *values = profile_for(state, column);
    return too_varied_for_labels(values->distinct, values->present) ||
           (!values->repeats && column->domain != ON_EDGE && is_named(column, NAME_NAMES));
}

static bool is_categorical(const chooser *state, const attribute *column) {
    const profile *values = profile_for(state, column);
    return is_free(column) && 2 * values->present >= document_count(state->whole, column->domain) &&
           !names_each_item(state, column) &&
           (column->textual || values->whole || column->domain == ON_EDGE);
}

static attribute *guess_label(const chooser *state, attribute_domain domain) {
    for (span names = span_of(LABEL_NAMES[domain]); span_length(names);) {
        attribute *column = find(state, domain, span_take_until(&names, ','));
        if (column && is_categorical(state, column))
            return column;
    }
    attribute *only = NULL;
    for (size_t i = 0; i < attribute_count(state) && domain == ON_NODE; i++) {
        attribute *column = &state->whole->attributes[i];
        if (column->domain != domain || !column->textual || !state->profiles[i].repeats ||
            state->profiles[i].distinct < 2 || is_bookkeeping(state, column) ||
            !is_categorical(state, column))
            continue;
        if (only)
            return NULL;
        only = column;
    }
    return only;
}

static bool suggests(const chooser *state, const attribute *column, attribute_role role,
                     const attribute *label) {
    const profile *values = profile_for(state, column);
    const bool complete = values->present == document_count(state->whole, column->domain);
    if (role == ROLE_LABEL)
        return column == label;
    if (role == ROLE_NAME)
        return complete && is_named(column, NAME_NAMES) && names_each_item(state, column);
    return (complete || column->domain == ON_GRAPH) && values->numeric && !column->textual &&
           !is_bookkeeping(state, column);
}

typedef struct {
    attribute_domain domain;
    attribute_role role;
    uint32_t content;
    const char *title, *asked;
} purpose;

static void guess(chooser *state, purpose aim) {
    const attribute *label = aim.role == ROLE_LABEL ? guess_label(state, aim.domain) : NULL;
    size_t taken = 0;
    for (size_t i = 0; i < attribute_count(state) && !(taken && aim.role != ROLE_NUMBER); i++) {
        attribute *column = &state->whole->attributes[i];
        if (column->domain != aim.domain || !is_free(column) || !state->profiles[i].present ||
            !suggests(state, column, aim.role, label))
            continue;
        column->chosen = aim.role;
        taken++;
        if (aim.role == ROLE_NAME || state->whole->reader->options->drop & aim.content)
            continue;
        if (taken == 1)
            text_add_format(&state->notice, "%s%s from", state->notice.size ? "; " : "took ",
                            aim.title);
        if (taken <= READER_MOST_LISTED)
            text_add_format(&state->notice, "%s '%.*s'", taken > 1 ? "," : "",
                            SPAN_SHOWN(span_of(column->name)));
        else if (taken == READER_MOST_LISTED + 1)
            text_add(&state->notice, " and more");
    }
}

static bool take_stated(chooser *state, purpose aim) {
    bool found = false;
    for (size_t i = 0; i < attribute_count(state); i++) {
        attribute *column = &state->whole->attributes[i];
        if (column->domain == aim.domain && column->stated == aim.role && !column->chosen &&
            !(found && aim.role != ROLE_NUMBER)) {
            column->chosen = aim.role;
            found = true;
        }
    }
    return found;
}

static ggsd_status refuse_missing(const chooser *state, purpose aim, span name) {
    set_last_error("no %s has an attribute '%.*s' for the %s", domain_name(aim.domain),
                   SPAN_SHOWN(name), aim.title);
    for (size_t i = 0, listed = 0; i < attribute_count(state) && listed < READER_MOST_LISTED; i++)
        if (state->whole->attributes[i].domain == aim.domain && state->profiles[i].present)
            set_last_error("%s%s '%.*s'", ggsd_last_error(), listed++ ? "," : ": they have",
                           SPAN_SHOWN(span_of(state->whole->attributes[i].name)));
    return GGSD_ERROR_FORMAT;
}

/* A marked label may stand in, so that one request fits a data set and the samples made from it. */
static ggsd_status take_asked(chooser *state, purpose aim) {
    for (span names = span_of(aim.asked); span_length(names);) {
        const span name = span_take_until(&names, aim.role == ROLE_NUMBER ? ',' : '\0');
        attribute *column = find(state, aim.domain, span_trim(name));
        if (column)
            column->chosen = aim.role;
        else if (aim.role == ROLE_NUMBER || !take_stated(state, aim))
            return refuse_missing(state, aim, name);
    }
    return GGSD_OK;
}

static ggsd_status choose(chooser *state) {
    graph_reader *reader = state->whole->reader;
    const ggsd_file_options *options = reader->options;
    const purpose aims[] = {
        {ON_NODE, ROLE_NAME, GGSD_CONTENT_NODE_NAMES, "node names", NULL},
        {ON_NODE, ROLE_LABEL, GGSD_CONTENT_NODE_LABELS, "node labels", options->node_labels},
        {ON_NODE, ROLE_NUMBER, GGSD_CONTENT_NODE_FEATURES, "features", options->node_features},
        {ON_EDGE, ROLE_LABEL, GGSD_CONTENT_EDGE_LABELS, "edge labels", options->edge_labels},
        {ON_GRAPH, ROLE_LABEL, GGSD_CONTENT_CLASSES, "classes", options->classes},
        {ON_GRAPH, ROLE_NUMBER, GGSD_CONTENT_PROPERTIES, "properties", options->properties},
    };
    for (size_t i = 0; i < COUNT_OF(DRAWING_SETS); i++)
        if (find(state, ON_NODE, span_of(DRAWING_SETS[i][0])) &&
            find(state, ON_NODE, span_of(DRAWING_SETS[i][1])))
            state->drawing[i] = DRAWING_SETS[i][2];
    for (size_t i = 0; i < COUNT_OF(aims); i++)
        if (aims[i].asked)
            TRY(take_asked(state, aims[i]));
    for (size_t i = 0; i < COUNT_OF(aims); i++)
        if (!aims[i].asked && !take_stated(state, aims[i]))
            guess(state, aims[i]);
    TRY(state->notice.status);
    if (state->notice.size)
        reader_notice(reader, "%.*s", (int)state->notice.size, state->notice.bytes);
    for (size_t i = 0; i < attribute_count(state); i++) {
        const attribute *column = &state->whole->attributes[i];
        if (!column->chosen && state->profiles[i].present)
            TRY(document_leave_out(state->whole, column->domain, span_of(column->name)));
    }
    return GGSD_OK;
}

ggsd_status document_leave_out(const document *whole, attribute_domain domain, span name) {
    char what[32];
    (void)snprintf(what, sizeof what, "%s attribute", domain_name(domain));
    return reader_leave_out(whole->reader, what, name);
}

ggsd_status document_choose(document *whole) {
    chooser state = {.whole = whole, .profiles = NEW(profile, whole->attribute_names.count)};
    uint64_t *last_seen = NEW(uint64_t, whole->values.count), position = 0;
    ggsd_status status = state.profiles && last_seen ? GGSD_OK : FAIL_MEMORY();
    for (size_t i = 0; i < whole->attribute_names.count && status == GGSD_OK; i++) {
        state.profiles[i] = profile_of(whole, &whole->attributes[i], last_seen, position);
        position += whole->attributes[i].values.count;
    }
    if (status == GGSD_OK)
        status = choose(&state);
    free(last_seen);
    free(state.profiles);
    free(state.notice.bytes);
    return status;
}
