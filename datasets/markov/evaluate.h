// Expressions as decision diagrams over the row variables, with their types checked.
#pragma once

#include "datasets/markov/scope.h"

tb_status markov_evaluate(markov_scope *scope, const markov_view *view, const markov_expression *e,
                          markov_term *term);

// What an operation does to two operands. A lone one is joined by `filler`, and `swaps` then
// exchanges the two. A choice has only a type.
typedef struct {
    dd_operator op;
    bool swaps;
    double filler;
    markov_type type;
} markov_meaning;

tb_status markov_find_meaning(const markov_expression *e, const markov_type *operands,
                              markov_meaning *meaning);

// Only an int converts, to a double. `what` names the expression in a message.
tb_status markov_convert(const markov_expression *e, markov_type type, const char *what,
                         markov_term *term);

tb_status markov_evaluate_as(markov_scope *scope, const markov_view *view,
                             const markov_expression *e, markov_type type, const char *what,
                             markov_term *term);

// The same for an expression that must be a finite constant.
tb_status markov_evaluate_number(markov_scope *scope, const markov_view *view,
                                 const markov_expression *e, markov_type type, const char *what,
                                 double *number);

// Fails if a term is undefined in any of the states, and names the operation and such a state.
tb_status markov_refuse_undefined(markov_scope *scope, dd undefined, dd states);

// The set where a vector is negative, infinite or NaN.
dd markov_improper(dd_forest *forest, dd vector);

// If `where` is not empty, fails with "<before><the value><after>, in the state (...)".
tb_status markov_refuse_states(markov_scope *scope, markov_place place, dd where,
                               const char *before, dd value, const char *after);
