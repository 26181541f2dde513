#include "datasets/markov/evaluate.h"

#include <math.h>
#include <stdlib.h>

#include "core/markov/operations.h"

static const char *const type_names[] = {"a bool", "an int", "a double"};

typedef enum { BOOLS, INTS, NUMBERS, ALIKE } operand_types;

// A result type beside the three: an int if all operands are, and otherwise a double.
enum { WIDEST = MARKOV_DOUBLE + 1 };

// A lone operand is joined by `filler`. `swaps` then exchanges the two.
typedef struct {
    const char *name;
    int count;
    operand_types operands;
    int result;
    dd_operator op;
    bool swaps;
    double filler;
    const char *fault; // What it means if it gives no number.
} operation;

#define NO_POWER "this power is a root of a negative number, or an infinite int"
#define NO_ROUNDING "this rounds an infinity, as a division by zero gives, to an int"

static const operation operations[] = {
    {"&", 2, BOOLS, MARKOV_BOOL, .op = DD_AND},
    {"|", 2, BOOLS, MARKOV_BOOL, .op = DD_OR},
    {"=>", 2, BOOLS, MARKOV_BOOL, .op = DD_AT_MOST},
    {"<=>", 2, BOOLS, MARKOV_BOOL, .op = DD_EQUAL},
    {"!", 1, BOOLS, MARKOV_BOOL, .op = DD_EQUAL},
    {"=", 2, ALIKE, MARKOV_BOOL, .op = DD_EQUAL},
    {"!=", 2, ALIKE, MARKOV_BOOL, .op = DD_UNEQUAL},
    {"<", 2, NUMBERS, MARKOV_BOOL, .op = DD_LESS},
    {"<=", 2, NUMBERS, MARKOV_BOOL, .op = DD_AT_MOST},
    {">", 2, NUMBERS, MARKOV_BOOL, .op = DD_LESS, .swaps = true},
    {">=", 2, NUMBERS, MARKOV_BOOL, .op = DD_AT_MOST, .swaps = true},
    {"+", 2, NUMBERS, WIDEST, .op = DD_PLUS, .fault = "this sum of infinities is undefined"},
    {"-", 2, NUMBERS, WIDEST, .op = DD_MINUS,
     .fault = "this difference of infinities is undefined"},
    {"-", 1, NUMBERS, WIDEST, .op = DD_MINUS, .swaps = true},
    {"*", 2, NUMBERS, WIDEST, .op = DD_TIMES,
     .fault = "this product overflows, or is zero times infinity"},
    {"/", 2, NUMBERS, MARKOV_DOUBLE, .op = DD_DIVIDE,
     .fault = "this divides zero by zero, or infinity by infinity"},
    {"^", 2, NUMBERS, WIDEST, .op = DD_POWER, .fault = NO_POWER},
    {"pow", 2, NUMBERS, WIDEST, .op = DD_POWER, .fault = NO_POWER},
    {"min", 2, NUMBERS, WIDEST, .op = DD_MINIMUM},
    {"max", 2, NUMBERS, WIDEST, .op = DD_MAXIMUM},
    {"log", 2, NUMBERS, MARKOV_DOUBLE, .op = DD_LOGARITHM,
     .fault = "this logarithm is of a negative number, or its base is 1, zero or negative"},
    {"mod", 2, INTS, MARKOV_INT, .op = DD_MODULO,
     .fault = "this mod is by zero, or has an operand that is no exact int"},
    {"floor", 1, NUMBERS, MARKOV_INT, .op = DD_FLOOR, .fault = NO_ROUNDING},
    {"round", 1, NUMBERS, MARKOV_INT, .op = DD_FLOOR, .filler = 0.5, .fault = NO_ROUNDING},
    {"ceil", 1, NUMBERS, MARKOV_INT, .op = DD_CEILING, .fault = NO_ROUNDING},
    {"?", 3, ALIKE, WIDEST, .op = DD_AND},
};

tb_status markov_convert(const markov_expression *e, markov_type type, const char *what,
                         markov_term *term) {
    if (term->type != type && !(term->type == MARKOV_INT && type == MARKOV_DOUBLE))
        return MARKOV_FAIL(
            e->place, "%s must be %s, but is %s%s", what,
            type == MARKOV_DOUBLE ? "a number" : type_names[type], type_names[term->type],
            type == MARKOV_INT && term->type == MARKOV_DOUBLE && e->form != MARKOV_LITERAL
                ? " (as every quotient is; floor, ceil and round give ints)"
                : "");
    term->type = type;
    return TB_OK;
}

// The condition of a choice stands apart from its two values.
static tb_status check_operands(const operation *o, const markov_expression *e,
                                const markov_term *terms, markov_term *result) {
    const int first = e->count == 3;
    const bool bools =
        o->operands == BOOLS || (o->operands == ALIKE && terms[first].type == MARKOV_BOOL);
    const markov_type numbers = o->operands == INTS ? MARKOV_INT : MARKOV_DOUBLE;
    const markov_type wanted = bools ? MARKOV_BOOL : numbers;
    *result = (markov_term){.type = MARKOV_BOOL};
    for (int i = 0; i < e->count; i++) {
        markov_term term = terms[i];
        TB_TRY(markov_convert(e->operands[i], i < first ? MARKOV_BOOL : wanted,
                              tb_show("this operand of '%s'", o->name).text, &term));
        result->type = terms[i].type > result->type ? terms[i].type : result->type;
        result->varies |= term.varies;
    }
    result->type = o->result == WIDEST ? result->type : (markov_type)o->result;
    return TB_OK;
}

static dd up_to(dd_forest *forest, const markov_variable *v, double whole) {
    if (whole >= (double)v->high)
        return DD_ONE;
    return whole < (double)v->low ? DD_ZERO
                                  : markov_with_code(forest, v, (int64_t)whole - v->low, true);
}

// A variable against a number takes a step for each bit, where dd_apply would take one for each
// value, and a model may have a command for each value too. DD_NONE for any other operation.
static dd compare_directly(const markov_scope *scope, dd_operator op, markov_term a,
                           markov_term b) {
    dd_forest *f = scope->forest;
    const int variable = a.variable ? a.variable : b.variable;
    const dd other = a.variable ? b.value : a.value;
    if (scope->types_only || !variable || !dd_is_leaf(f, other) ||
        !(fabs(dd_value(f, other)) < 0x1p53) || op < DD_EQUAL || op > DD_AT_MOST)
        return DD_NONE;
    const dd at_most = up_to(f, &scope->variables[variable - 1], floor(dd_value(f, other))),
             below = up_to(f, &scope->variables[variable - 1], ceil(dd_value(f, other)) - 1);
    if (op == DD_EQUAL || op == DD_UNEQUAL)
        return dd_apply(f, op == DD_EQUAL ? DD_UNEQUAL : DD_EQUAL, at_most, below);
    if (a.variable)
        return op == DD_LESS ? below : at_most;
    return dd_unless(f, DD_ONE, op == DD_LESS ? at_most : below);
}

static dd apply(const markov_scope *scope, dd_operator op, markov_term a, markov_term b) {
    const dd set = compare_directly(scope, op, a, b);
    return set != DD_NONE ? set : dd_apply(scope->forest, op, a.value, b.value);
}

static const operation *find_operation(const char *name, int count) {
    for (const operation *o = operations; o < operations + TB_COUNT(operations); o++)
        if (o->count == count && strcmp(o->name, name) == 0)
            return o;
    return NULL;
}

tb_status markov_find_meaning(const markov_expression *e, const markov_type *operands,
                              markov_meaning *meaning) {
    const operation *o = find_operation(e->name, e->count);
    markov_term terms[3] = {0}, result;
    for (int i = 0; i < e->count; i++)
        terms[i].type = operands[i];
    TB_TRY(check_operands(o, e, terms, &result));
    *meaning = (markov_meaning){o->op, o->swaps, o->filler, result.type};
    return TB_OK;
}

static dd either_fault(dd_forest *f, dd first, dd second) {
    return dd_choose(f, first, first, second);
}

// The set where a bool is defined, and is `truth`.
static dd surely(dd_forest *f, markov_term term, bool truth) {
    return dd_unless(f, truth ? term.value : dd_unless(f, DD_ONE, term.value), term.undefined);
}

// An operand does not count where a choice passes it over, or the other one settles &, | or =>.
static dd inherited_faults(dd_forest *f, const operation *o, const markov_term *terms) {
    const markov_term a = terms[0], b = terms[1];
    if (o->count == 3)
        return either_fault(f, a.undefined, dd_choose(f, a.value, b.undefined, terms[2].undefined));
    const dd faults = either_fault(f, a.undefined, b.undefined);
    if (faults == DD_ZERO || o->operands != BOOLS || o->op == DD_EQUAL)
        return faults;
    return dd_unless(f, faults,
                     dd_or(f, surely(f, a, o->op == DD_OR), surely(f, b, o->op != DD_AND)));
}

// A double may be infinite, as in PRISM, but an int may not. Sums of ints are always finite.
static dd own_fault(markov_scope *scope, const operation *o, markov_place place,
                    markov_term result) {
    dd_forest *f = scope->forest;
    const bool is_int = result.type == MARKOV_INT;
    if (!o->fault || (is_int && (o->op == DD_PLUS || o->op == DD_MINUS)))
        return DD_ZERO;
    const dd value = is_int ? dd_apply(f, DD_MINUS, result.value, result.value) : result.value;
    const dd where = dd_apply(f, DD_UNEQUAL, value, value);
    if (where == DD_ZERO)
        return DD_ZERO;
    scope->faults = tb_grow(scope->faults, scope->fault_count, sizeof *scope->faults);
    scope->faults[scope->fault_count++] = (markov_fault){place, o->fault};
    return dd_and(f, where, dd_constant(f, (double)scope->fault_count));
}

// A copy may rename a function, unless what it renames is a variable or constant of the same name.
static tb_status combine(markov_scope *scope, const markov_view *view, const markov_expression *e,
                         const markov_term *terms, markov_term *result) {
    dd_forest *f = scope->forest;
    const char *name = markov_is_used(scope, e->name) ? e->name : markov_rename(view, e->name);
    const operation *o = find_operation(name, e->count);
    if (!o)
        return MARKOV_FAIL(e->place, "a copy renames %s to %s, which is no function of %s", e->name,
                           name, e->count == 1 ? "one argument" : "two arguments");
    TB_TRY(check_operands(o, e, terms, result));
    const markov_term a = terms[0], b = e->count > 1
                                            ? terms[1]
                                            : (markov_term){.value = dd_constant(f, o->filler)};
    result->value = e->count == 3 ? dd_choose(f, a.value, b.value, terms[2].value)
                                  : apply(scope, o->op, o->swaps ? b : a, o->swaps ? a : b);
    result->undefined =
        either_fault(f, inherited_faults(f, o, terms), own_fault(scope, o, e->place, *result));
    return TB_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited here.
tb_status markov_evaluate(markov_scope *scope, const markov_view *view, const markov_expression *e,
                          markov_term *term) {
    markov_term terms[3] = {0};
    if (++scope->depth > 2 * MARKOV_MAX_DEPTH)
        return MARKOV_FAIL(e->place, "formulas and constants are nested too deeply here");
    for (int i = 0; i < e->count; i++)
        TB_TRY(markov_evaluate(scope, view, e->operands[i], &terms[i]));
    if (e->form == MARKOV_LITERAL)
        *term = (markov_term){dd_constant(scope->forest, e->value), e->type, .varies = false};
    else
        TB_TRY(e->form == MARKOV_OPERATION ? combine(scope, view, e, terms, term)
                                           : markov_look_up(scope, view, e, term));
    scope->depth--;
    return TB_OK;
}

tb_status markov_evaluate_as(markov_scope *scope, const markov_view *view,
                             const markov_expression *e, markov_type type, const char *what,
                             markov_term *term) {
    TB_TRY(markov_evaluate(scope, view, e, term));
    return markov_convert(e, type, what, term);
}

tb_status markov_evaluate_number(markov_scope *scope, const markov_view *view,
                                 const markov_expression *e, markov_type type, const char *what,
                                 double *number) {
    markov_term term;
    TB_TRY(markov_evaluate_as(scope, view, e, type, what, &term));
    if (term.varies)
        return MARKOV_FAIL(e->place, "%s depends on a variable", what);
    TB_TRY(markov_refuse_undefined(scope, term.undefined, DD_ONE));
    *number = dd_value(scope->forest, term.value);
    if (type == MARKOV_INT ? !(fabs(*number) <= 0x1p53 && *number == floor(*number))
                           : !isfinite(*number))
        return MARKOV_FAIL(e->place, "%s is %g", what, *number);
    return TB_OK;
}

tb_status markov_refuse_undefined(markov_scope *scope, dd undefined, dd states) {
    dd_forest *f = scope->forest;
    const dd where = dd_and(f, dd_support(f, undefined), states);
    TB_TRY(dd_status(f));
    if (where == DD_ZERO)
        return TB_OK;
    double number[2];
    dd_range(f, undefined, dd_first(f, where), number);
    const markov_fault *fault = &scope->faults[(int64_t)number[0] - 1];
    if (where == DD_ONE)
        return MARKOV_FAIL(fault->place, "%s", fault->text);
    char *state = markov_show_state(scope, where);
    markov_set_reason(fault->place, "%s, in the state %s", fault->text, state);
    free(state);
    return TB_BAD_INPUT;
}

dd markov_improper(dd_forest *forest, dd vector) {
    const dd finite = dd_apply(forest, DD_LESS, vector, dd_constant(forest, INFINITY));
    return dd_unless(forest, DD_ONE,
                     dd_and(forest, finite, dd_apply(forest, DD_AT_MOST, DD_ZERO, vector)));
}

tb_status markov_refuse_states(markov_scope *scope, markov_place place, dd where,
                               const char *before, dd value, const char *after) {
    TB_TRY(dd_status(scope->forest));
    if (where == DD_ZERO)
        return TB_OK;
    double range[2];
    dd_range(scope->forest, value, dd_first(scope->forest, where), range);
    char *state = markov_show_state(scope, where);
    markov_set_reason(place, "%s%.12g%s, in the state %s", before, range[0], after, state);
    free(state);
    return TB_BAD_INPUT;
}
