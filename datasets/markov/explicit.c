#include "datasets/markov/explicit.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "core/markov/operations.h"
#include "datasets/markov/lines.h"

enum { MAX_VARIABLES = MARKOV_MAX_BITS, MAX_LABELS = 1024 };

struct markov_listing {
    markov_scope *scope;
    const tb_source *source;
    markov_transitions list;
    int width;       // The variables.
    int32_t *values; // [state][variable]
};

// Tries the letters from `ending` on, which lies within `path`, in every case, lower first.
static bool exists_in_some_case(const char *path, char *ending) {
    const size_t length = strlen(ending);
    for (unsigned capitals = 0; capitals < 1u << length; capitals++) {
        for (size_t i = 0; i < length; i++)
            ending[i] = (char)(capitals >> i & 1 ? toupper : tolower)((unsigned char)ending[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

char *markov_companion(const char *path, const char *extension) {
    const char *slash = strrchr(path, '/');
    size_t stem = strlen(path);
    stem -= stem > 3 && strcasecmp(path + stem - 3, ".gz") == 0 ? 3 : 0;
    const char *dot = memrchr(path, '.', stem);
    stem = dot && (!slash || dot > slash) ? (size_t)(dot - path) : stem;
    if (strncasecmp(path + stem, ".tra", 4) != 0 && strncasecmp(path + stem, ".mtx", 4) != 0)
        return NULL;
    for (int zipped = 0; zipped < 2; zipped++) {
        char *companion = tb_format("%.*s.%s%s", (int)stem, path, extension, zipped ? ".gz" : "");
        if (exists_in_some_case(companion, companion + stem + 1))
            return companion;
        free(companion);
    }
    return NULL;
}

tb_status markov_read_companion(const markov_listing *l, const char *extension,
                                tb_source **source) {
    char *path = markov_companion(l->source->path, extension);
    if (!path)
        return TB_OK;
    tb_pool_own(l->scope->pool, path);
    TB_TRY(tb_pool_take(l->scope->pool, 1, sizeof **source, source));
    return tb_source_read(path, l->scope->pool, *source);
}

static const char *take_text(const markov_listing *l, markov_cursor *c, const char *ends) {
    char *text = tb_format("%.*s", (int)strcspn(c->at, ends), c->at);
    tb_pool_own(l->scope->pool, text);
    c->at += strlen(text);
    return text;
}

static tb_status expect(markov_cursor *c, char wanted) {
    return markov_read_char(c, wanted) ? TB_OK
                                       : MARKOV_FAIL(markov_place_of(c), "expected '%c'", wanted);
}

static tb_status read_value(markov_cursor *c, markov_variable *v, bool is_first, int32_t *value) {
    markov_at_line_end(c);
    const bool is_true = strncasecmp(c->at, "true", 4) == 0;
    const markov_type type =
        is_true || strncasecmp(c->at, "false", 5) == 0 ? MARKOV_BOOL : MARKOV_INT;
    int64_t number = is_true;
    if (!is_first && type != v->type)
        return MARKOV_FAIL(markov_place_of(c), "%s is a bool in some states and not in others",
                           v->name);
    if (type == MARKOV_BOOL)
        c->at += is_true ? 4 : 5;
    else
        TB_TRY(markov_read_integer(c, "a variable's value", INT32_MIN, INT32_MAX, &number));
    v->type = type;
    if (type == MARKOV_INT && (is_first || number < v->low))
        v->low = number;
    v->high = is_first || number > v->high ? number : v->high;
    *value = (int32_t)number;
    return TB_OK;
}

static tb_status read_state(const markov_listing *l, markov_cursor *c, markov_variable *variables,
                            int64_t state) {
    if (!markov_find_line(c))
        return MARKOV_FAIL(markov_place_of(c),
                           "the file ends after %" PRId64 " of %" PRId64 " states", state,
                           l->list.states);
    TB_TRY(markov_read_integer(c, "the next state's number", state, state, &(int64_t){0}));
    TB_TRY(expect(c, ':'));
    for (int i = 0; i < l->width; i++) {
        TB_TRY(expect(c, i ? ',' : '('));
        TB_TRY(read_value(c, &variables[i], state == 0, &l->values[state * l->width + i]));
    }
    TB_TRY(expect(c, ')'));
    markov_skip_line(c);
    return TB_OK;
}

static tb_status read_states(markov_listing *l, const tb_source *source) {
    markov_cursor c = {source, source->text};
    markov_variable *variables = NULL;
    markov_find_line(&c);
    const markov_place place = markov_place_of(&c);
    TB_TRY(tb_pool_take(l->scope->pool, MAX_VARIABLES, sizeof *variables, &variables));
    TB_TRY(expect(&c, '('));
    do {
        markov_at_line_end(&c);
        variables[l->width++].name = take_text(l, &c, ",) \t\n");
    } while (l->width < MAX_VARIABLES && markov_read_char(&c, ','));
    TB_TRY(expect(&c, ')'));
    markov_skip_line(&c);
    if (l->list.states * l->width > (int64_t)source->size)
        return MARKOV_FAIL(place, "the file is too short for %" PRId64 " states", l->list.states);
    TB_TRY(tb_pool_take(l->scope->pool, l->list.states * l->width, sizeof *l->values, &l->values));
    for (int64_t state = 0; state < l->list.states; state++)
        TB_TRY(read_state(l, &c, variables, state));
    if (markov_find_line(&c))
        return MARKOV_FAIL(markov_place_of(&c), "the chain has only %" PRId64 " states",
                           l->list.states);
    for (int i = 0; i < l->width; i++)
        TB_TRY(markov_add_variable(l->scope, place, variables[i]));
    return TB_OK;
}

static tb_status number_states(markov_listing *l) {
    l->width = 1;
    TB_TRY(tb_pool_take(l->scope->pool, l->list.states, sizeof *l->values, &l->values));
    for (int32_t state = 0; state < l->list.states; state++)
        l->values[state] = state;
    return markov_add_variable(l->scope, (markov_place){l->source, l->source->text},
                               (markov_variable){"x", MARKOV_INT, .high = l->list.states - 1});
}

// Moves those whose row, or column, has a 0 in a bit of variable `v` to the front, and counts them.
static int64_t partition(const markov_listing *l, markov_transition *list, int64_t count, int v,
                         int bit, bool by_column) {
    const markov_variable *variable = &l->scope->variables[v];
    const int shift = variable->first_bit + variable->bits - 1 - bit;
    int64_t zeros = 0;
    for (int64_t i = 0; i < count; i++) {
        const markov_transition t = list[i];
        if ((l->values[(int64_t)(by_column ? t.to : t.from) * l->width + v] - variable->low) >>
                shift &
            1)
            continue;
        list[i] = list[zeros];
        list[zeros++] = t;
    }
    return zeros;
}

// The diagram of the weights over every `stride`th variable from `top` on: a matrix, or a vector.
// NOLINTNEXTLINE(misc-no-recursion): each call goes one variable down.
static dd diagram_of(const markov_listing *l, markov_transition *list, int64_t count, int v,
                     int top, int stride) {
    dd_forest *f = l->scope->forest;
    if (count == 0 || top == 2 * f->bits) {
        double sum = 0;
        for (int64_t i = 0; i < count; i++)
            sum += list[i].weight;
        return dd_constant(f, sum);
    }
    while (top / 2 >= l->scope->variables[v].first_bit + l->scope->variables[v].bits)
        v++;
    const int64_t zeros = partition(l, list, count, v, top / 2, top % 2);
    const dd low = diagram_of(l, list, zeros, v, top + stride, stride);
    const dd high = diagram_of(l, list + zeros, count - zeros, v, top + stride, stride);
    return dd_branch(f, (uint32_t)top, low, high);
}

dd markov_diagram_of(const markov_listing *l, markov_transition *list, int64_t count,
                     bool is_matrix) {
    return diagram_of(l, list, count, 0, 0, is_matrix ? 1 : 2);
}

static dd set_of(const markov_listing *l, markov_transition *members, int64_t count) {
    return dd_support(l->scope->forest, markov_diagram_of(l, members, count, false));
}

typedef struct {
    const char *name;
    markov_transition *members;
    int64_t count;
} label;

static tb_status read_label_names(const markov_listing *l, markov_cursor *c, label *labels) {
    for (markov_find_line(c); !markov_at_line_end(c);) {
        int64_t id = 0;
        TB_TRY(markov_read_integer(c, "a label's number", 0, MAX_LABELS - 1, &id));
        TB_TRY(expect(c, '='));
        TB_TRY(expect(c, '"'));
        labels[id].name = take_text(l, c, "\"\n");
        TB_TRY(expect(c, '"'));
    }
    return TB_OK;
}

static tb_status read_members(const markov_listing *l, markov_cursor *c, label *labels) {
    while (markov_find_line(c)) {
        int64_t state = 0, id = 0;
        TB_TRY(markov_read_integer(c, "a state's number", 0, l->list.states - 1, &state));
        TB_TRY(expect(c, ':'));
        while (!markov_at_line_end(c)) {
            const markov_place place = markov_place_of(c);
            TB_TRY(markov_read_integer(c, "a label's number", 0, MAX_LABELS - 1, &id));
            label *it = &labels[id];
            if (!it->name)
                return MARKOV_FAIL(place, "the first line names no label %" PRId64, id);
            it->members = tb_grow(it->members, it->count, sizeof *it->members);
            it->members[it->count++] = (markov_transition){(int32_t)state, .weight = 1};
        }
    }
    return TB_OK;
}

static tb_status read_labels(const markov_listing *l, const tb_source *source,
                             markov_chain *chain) {
    markov_cursor c = {source, source->text};
    label labels[MAX_LABELS] = {0};
    tb_status status = read_label_names(l, &c, labels);
    if (status == TB_OK)
        status = read_members(l, &c, labels);
    for (label *it = labels; it < labels + MAX_LABELS; it++) {
        if (status == TB_OK && it->name) {
            const dd set = set_of(l, it->members, it->count);
            chain->initial = strcmp(it->name, "init") == 0 && it->count ? set : chain->initial;
            chain->deadlocks = strcmp(it->name, "deadlock") == 0 ? set : chain->deadlocks;
            status =
                markov_add_label(l->scope, (markov_place){source, source->text}, it->name, set);
        }
        free(it->members);
    }
    return status;
}

static tb_status find_states(const markov_listing *l, const tb_source *valuations,
                             markov_chain *chain) {
    markov_transition *all = NULL;
    TB_TRY(tb_pool_take(l->scope->pool, l->list.states, sizeof *all, &all));
    for (int32_t state = 0; state < l->list.states; state++)
        all[state] = (markov_transition){state, .weight = 1};
    chain->initial = set_of(l, all, 1);
    chain->states = set_of(l, all, l->list.states);
    TB_TRY(dd_status(l->scope->forest));
    if (valuations && dd_count_states(l->scope->forest, chain->states) != (double)l->list.states)
        return TB_FAIL(TB_BAD_INPUT, "%s: two states have the same values", valuations->path);
    return TB_OK;
}

tb_status markov_build_explicit(const tb_source *source, markov_chain_type type,
                                markov_built *built, const char **format) {
    markov_listing *l = NULL;
    TB_TRY(tb_pool_take(built->scope->pool, 1, sizeof *l, &l));
    *l = (markov_listing){.scope = built->scope, .source = source};
    built->listing = l;
    markov_chain *chain = &built->chain;
    tb_source *valuations = NULL, *labels = NULL;
    TB_TRY(markov_read_transitions(source, type, l->scope->pool, &l->list));
    TB_TRY(markov_read_companion(l, "sta", &valuations));
    TB_TRY(markov_read_companion(l, "lab", &labels));
    TB_TRY(valuations ? read_states(l, valuations) : number_states(l));
    *format = l->list.format;
    *chain = (markov_chain){.continuous = l->list.continuous};
    TB_TRY(find_states(l, valuations, chain));
    if (labels)
        TB_TRY(read_labels(l, labels, chain));
    if (!l->scope->types_only)
        chain->matrix = markov_diagram_of(l, l->list.transitions, l->list.count, true);
    if (!chain->continuous)
        markov_normalise(built);
    return markov_complete_chain(built, (markov_place){source, source->text});
}
