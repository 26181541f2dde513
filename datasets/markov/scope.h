// The names of a model and its properties, and expressions as decision diagrams.
#pragma once

#include "core/base/map.h"
#include "datasets/markov/syntax.h"

// A variable's values take a leaf each, and operations recurse on a state's bits.
enum { MARKOV_MAX_VALUES = 1 << 24, MARKOV_MAX_BITS = 4096 };

// Of modules, variables, actions, and one copy's renamings, which are all searched in turn.
enum { MARKOV_MAX_NAMES = 4096 };

// How far from 1 a DTMC's probabilities may add up: enough for thirds written as 0.333333.
#define MARKOV_SUM_TOLERANCE 1e-5

enum { MARKOV_GLOBAL = -1 };

// How a copied module sees names: renamed first as its original does, and then by its own list.
typedef struct markov_view {
    const struct markov_view *original;
    const markov_renaming *renamings;
} markov_view;

// It is stored as value - low, high bit first.
typedef struct {
    const char *name;
    markov_type type;
    int64_t low, high;
    int first_bit, bits;
    int module;
    const markov_declaration *declaration; // NULL for an explicit chain's.
    const markov_view *view;
} markov_variable;

typedef struct {
    dd value;
    markov_type type;
    bool varies;  // With the state, by the look of its text.
    int variable; // From 1, if the term is nothing but that variable.
    dd undefined; // 0 where it has a value, and elsewhere the number of the fault, from 1.
} markov_term;

// An operation that has no value in some states.
typedef struct {
    markov_place place;
    const char *text;
} markov_fault;

typedef struct markov_symbol markov_symbol;

typedef struct {
    tb_pool *pool;
    dd_forest *forest;
    bool types_only;    // Every variable stands for its least value, so that nothing grows.
    bool allows_labels; // As properties do.
    tb_map places;
    markov_symbol *symbols;
    markov_variable *variables;
    markov_fault *faults;
    int64_t symbol_count, fault_count;
    int variable_count, depth;
} markov_scope;

// The scope and its forest last as long as the pool.
markov_scope *markov_scope_open(tb_pool *pool, bool types_only);

// Adds the constants, formulas and labels of a list.
tb_status markov_declare(markov_scope *scope, const markov_declaration *list);

// Gives values to constants. A name that nothing has declared becomes a constant.
tb_status markov_give_constants(markov_scope *scope, const markov_declaration *given);

// Whether any expression so far has used the constant.
bool markov_is_used(const markov_scope *scope, const char *name);

// Refuses a list of which any constants have no value, and names them.
tb_status markov_require_values(const markov_scope *scope, const markov_declaration *list);

// Its bits follow those of the variables before it.
tb_status markov_add_variable(markov_scope *scope, markov_place place, markov_variable variable);

// Adds a label for a set, or replaces one that was added this way.
tb_status markov_add_label(markov_scope *scope, markov_place place, const char *name, dd set);

bool markov_has_label(const markov_scope *scope, const char *name);

// NULL if there is none.
const markov_variable *markov_find_variable(const markov_scope *scope, const char *name);

// The set where a variable's code is `code`, or with `or_less` is at most that.
dd markov_with_code(dd_forest *forest, const markov_variable *v, int64_t code, bool or_less);

const char *markov_rename(const markov_view *view, const char *name);

// What a name or a label stands for.
tb_status markov_look_up(markov_scope *scope, const markov_view *view, const markov_expression *e,
                         markov_term *term);

// Such as "(x=1, busy=true)", for the first state of a set. The caller frees it.
char *markov_show_state(const markov_scope *scope, dd set);
