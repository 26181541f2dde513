#include "datasets/markov/scope.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "datasets/markov/evaluate.h"

// NOLINTBEGIN(misc-no-recursion): markov_evaluate limits the depth.

enum { MAX_LISTED = 40 };

struct markov_symbol {
    markov_declaration declaration;
    bool is_untyped; // It takes the type of its value.
    int variable;
    enum { UNSEEN, IN_PROGRESS, EVALUATED } state;
    const markov_view *view; // Under which it was evaluated.
    markov_term term;
};

static void close_scope(void *data, size_t bytes) {
    markov_scope *scope = data;
    tb_map_release(&scope->places);
    free(scope->symbols);
    free(scope->variables);
    free(scope->faults);
    free(scope);
}

markov_scope *markov_scope_open(tb_pool *pool, bool types_only) {
    markov_scope *scope = tb_resize(NULL, 1, sizeof *scope);
    *scope = (markov_scope){.pool = pool, .forest = dd_open(pool, 0), .types_only = types_only};
    tb_pool_adopt(pool, scope, 0, close_scope);
    return scope;
}

static bool is_label(const markov_symbol *symbol) {
    return symbol->declaration.role == MARKOV_NAMED_LABEL;
}

// Labels have names of their own. `key` becomes the name's key, or a free one.
static markov_symbol *find(const markov_scope *scope, const char *name, bool label, uint64_t *key) {
    *key = label;
    for (const char *c = name; *c; c++)
        *key = tb_scramble(*key) + (unsigned char)*c;
    for (int64_t place; (place = tb_map_get(&scope->places, *key)) >= 0; ++*key) {
        markov_symbol *symbol = &scope->symbols[place];
        if (is_label(symbol) == label && strcmp(symbol->declaration.name, name) == 0)
            return symbol;
    }
    return NULL;
}

static markov_symbol *named(const markov_scope *scope, const char *name, bool label) {
    return find(scope, name, label, &(uint64_t){0});
}

static tb_status add(markov_scope *scope, markov_symbol symbol) {
    const markov_declaration *d = &symbol.declaration;
    uint64_t key = 0;
    if (find(scope, d->name, is_label(&symbol), &key))
        return MARKOV_FAIL(d->place, "the %s '%s' is already taken",
                           is_label(&symbol) ? "label" : "name", d->name);
    scope->symbols = tb_grow(scope->symbols, scope->symbol_count, sizeof symbol);
    scope->symbols[scope->symbol_count] = symbol;
    tb_map_intern(&scope->places, key, scope->symbol_count++);
    return TB_OK;
}

tb_status markov_declare(markov_scope *scope, const markov_declaration *list) {
    for (; list; list = list->next)
        if (list->role != MARKOV_VARIABLE)
            TB_TRY(add(scope, (markov_symbol){.declaration = *list}));
    return TB_OK;
}

tb_status markov_give_constants(markov_scope *scope, const markov_declaration *given) {
    for (; given; given = given->next) {
        markov_symbol *symbol = named(scope, given->name, false);
        if (symbol && symbol->declaration.value)
            return MARKOV_FAIL(given->place, "%s already has a value", given->name);
        if (symbol)
            symbol->declaration.value = given->value;
        else
            TB_TRY(add(scope, (markov_symbol){.declaration = *given, .is_untyped = true}));
    }
    return TB_OK;
}

bool markov_is_used(const markov_scope *scope, const char *name) {
    const markov_symbol *symbol = named(scope, name, false);
    return symbol && (!symbol->is_untyped || symbol->state != UNSEEN);
}

static tb_status refuse_valueless(markov_place place, const char *names) {
    const bool several = strchr(names, ',');
    return MARKOV_FAIL(place, "the constant%s %s ha%s no value; give %s with --const, as in %.*s=2",
                       several ? "s" : "", names, several ? "ve" : "s", several ? "them" : "one",
                       (int)strcspn(names, ","), names);
}

tb_status markov_require_values(const markov_scope *scope, const markov_declaration *list) {
    char *names = NULL;
    markov_place first = {0};
    for (int count = 0; list && count < MAX_LISTED; list = list->next)
        if (list->role == MARKOV_CONSTANT && !named(scope, list->name, false)->declaration.value) {
            first = first.source ? first : list->place;
            tb_list_add(&names, list->name);
            count++;
        }
    const tb_status status = first.source ? refuse_valueless(first, names) : TB_OK;
    free(names);
    return status;
}

tb_status markov_add_variable(markov_scope *scope, markov_place place, markov_variable v) {
    if (v.low > v.high || v.high - v.low >= MARKOV_MAX_VALUES)
        return MARKOV_FAIL(place, "the range [%" PRId64 "..%" PRId64 "] of %s %s", v.low, v.high,
                           v.name, v.low > v.high ? "is empty" : "has over 2^24 values, the limit");
    if (scope->variable_count == MARKOV_MAX_NAMES)
        return MARKOV_FAIL(place, "there are over %d variables, the limit", MARKOV_MAX_NAMES);
    for (v.first_bit = scope->forest->bits; (v.high - v.low) >> v.bits;)
        v.bits++;
    if ((scope->forest->bits += v.bits) > MARKOV_MAX_BITS)
        return MARKOV_FAIL(place, "with %s, a state takes over %d bits, the limit", v.name,
                           MARKOV_MAX_BITS);
    const markov_declaration d = {.role = MARKOV_VARIABLE, .place = place, .name = v.name};
    TB_TRY(add(scope, (markov_symbol){.declaration = d, .variable = scope->variable_count}));
    scope->variables = tb_grow(scope->variables, scope->variable_count, sizeof v);
    scope->variables[scope->variable_count++] = v;
    return TB_OK;
}

tb_status markov_add_label(markov_scope *scope, markov_place place, const char *name, dd set) {
    const markov_symbol label = {
        {.role = MARKOV_NAMED_LABEL, .place = place, .name = name},
        .state = EVALUATED,
        .term = {dd_keep(scope->forest, set), MARKOV_BOOL, .varies = true}};
    markov_symbol *earlier = named(scope, name, true);
    if (earlier && earlier->declaration.value)
        return MARKOV_FAIL(earlier->declaration.place, "the label \"%s\" is already taken", name);
    if (earlier)
        *earlier = label;
    return earlier ? TB_OK : add(scope, label);
}

bool markov_has_label(const markov_scope *scope, const char *name) {
    return named(scope, name, true);
}

const markov_variable *markov_find_variable(const markov_scope *scope, const char *name) {
    const markov_symbol *symbol = named(scope, name, false);
    return symbol && symbol->declaration.role == MARKOV_VARIABLE
               ? &scope->variables[symbol->variable]
               : NULL;
}

const char *markov_rename(const markov_view *view, const char *name) {
    if (!view)
        return name;
    name = markov_rename(view->original, name);
    for (const markov_renaming *r = view->renamings; r; r = r->next)
        if (strcmp(r->from, name) == 0)
            return r->to;
    return name;
}

dd markov_with_code(dd_forest *forest, const markov_variable *v, int64_t code, bool or_less) {
    dd set = DD_ONE;
    for (int k = 0; k < v->bits; k++) {
        const uint32_t variable = 2 * (uint32_t)(v->first_bit + v->bits - 1 - k);
        set = code >> k & 1 ? dd_branch(forest, variable, or_less ? DD_ONE : DD_ZERO, set)
                            : dd_branch(forest, variable, set, DD_ZERO);
    }
    return set;
}

// Codes beyond the range, which no state has, repeat the highest value.
static dd values_of(dd_forest *forest, const markov_variable *v, int bit, int64_t least) {
    if (bit == v->bits || least >= v->high)
        return dd_constant(forest, (double)(least < v->high ? least : v->high));
    const dd low = values_of(forest, v, bit + 1, least);
    const dd high = values_of(forest, v, bit + 1, least + (INT64_C(1) << (v->bits - 1 - bit)));
    return dd_branch(forest, 2 * (uint32_t)(v->first_bit + bit), low, high);
}

static tb_status work_out(markov_scope *scope, const markov_view *view, const markov_symbol *symbol,
                          markov_term *term) {
    const markov_declaration *d = &symbol->declaration;
    if (d->role == MARKOV_VARIABLE) {
        const markov_variable *v = &scope->variables[symbol->variable];
        *term = (markov_term){values_of(scope->forest, v, scope->types_only ? v->bits : 0, v->low),
                              v->type, true, symbol->variable + 1, DD_ZERO};
        return TB_OK;
    }
    if (!d->value)
        return refuse_valueless(d->place, d->name);
    TB_TRY(markov_evaluate(scope, view, d->value, term));
    if (d->role == MARKOV_FORMULA || symbol->is_untyped)
        return TB_OK;
    const tb_words what = tb_show("the value of %s", d->name);
    if (d->role == MARKOV_CONSTANT && term->varies)
        return MARKOV_FAIL(d->value->place, "%s depends on a variable", what.text);
    TB_TRY(markov_convert(d->value, is_label(symbol) ? MARKOV_BOOL : d->type, what.text, term));
    if (term->type == MARKOV_INT)
        TB_TRY(markov_refuse_undefined(scope, term->undefined, DD_ONE));
    const double value = term->type == MARKOV_INT ? dd_value(scope->forest, term->value) : 0;
    return value == floor(value)
               ? TB_OK
               : MARKOV_FAIL(d->value->place, "%s must be an int, but is %g", what.text, value);
}

static tb_status refuse_unknown(const markov_scope *scope, const markov_expression *e,
                                const char *name) {
    const bool label = e->form == MARKOV_LABEL;
    char *names = NULL;
    for (int64_t i = 0; i < scope->symbol_count && i < 2000; i++)
        if (is_label(&scope->symbols[i]) == label)
            tb_list_add(&names, scope->symbols[i].declaration.name);
    markov_set_reason(e->place, "there is no %s '%s'%s",
                      label ? "label" : "variable, constant or formula", name,
                      tb_suggest(names, name).text);
    free(names);
    return TB_BAD_INPUT;
}

// A formula is expanded before names are changed, so its body is seen through the same view.
tb_status markov_look_up(markov_scope *scope, const markov_view *view, const markov_expression *e,
                         markov_term *term) {
    const bool label = e->form == MARKOV_LABEL;
    if (label && !scope->allows_labels)
        return MARKOV_FAIL(e->place, "labels may be used only in properties");
    markov_symbol *symbol = named(scope, e->name, label);
    if (!symbol || symbol->declaration.role != MARKOV_FORMULA) {
        const char *name = markov_rename(view, e->name);
        if (!(symbol = named(scope, name, label)))
            return refuse_unknown(scope, e, name);
        view = NULL;
    }
    if (symbol->state == IN_PROGRESS)
        return MARKOV_FAIL(e->place, "%s is defined in terms of itself", e->name);
    if (symbol->state == UNSEEN || symbol->view != view) {
        symbol->state = IN_PROGRESS;
        TB_TRY(work_out(scope, view, symbol, &symbol->term));
        dd_keep(scope->forest, symbol->term.value);
        dd_keep(scope->forest, symbol->term.undefined);
        symbol->state = EVALUATED;
        symbol->view = view;
    }
    *term = symbol->term;
    return TB_OK;
}

// NOLINTEND(misc-no-recursion)

char *markov_show_state(const markov_scope *scope, dd set) {
    tb_string text = {0};
    tb_append(&text, "(");
    for (int i = 0; i < scope->variable_count; i++) {
        const markov_variable *v = &scope->variables[i];
        int64_t code = 0;
        for (int bit = v->first_bit; bit < v->first_bit + v->bits; bit++) {
            const bool high = dd_given(scope->forest, set, 2 * (uint32_t)bit, 0) == DD_ZERO;
            set = dd_given(scope->forest, set, 2 * (uint32_t)bit, high);
            code = 2 * code + high;
        }
        const tb_words value = v->type == MARKOV_BOOL ? tb_show(code ? "true" : "false")
                                                      : tb_show("%" PRId64, v->low + code);
        tb_append(&text, v->name);
        tb_append(&text,
                  tb_show("=%s%s", value.text, i + 1 < scope->variable_count ? ", " : "").text);
    }
    tb_append(&text, ")");
    return text.text;
}
