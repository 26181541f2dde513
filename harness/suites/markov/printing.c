#include "harness/suites/markov/printing.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/value.h"
#include "core/markov/numbering.h"

enum { MAX_LISTED_STATES = 1000 };

// The columns of the array "variables". The array "variable_names" has a zero after each name.
enum { TYPE, LOW, FIRST_BIT, BITS, VARIABLE_NUMBERS };

static tb_status store_variables(const markov_scope *scope, tb_arrays *problem) {
    int64_t(*table)[VARIABLE_NUMBERS] = NULL, bytes = 0;
    char *names = NULL;
    for (int i = 0; i < scope->variable_count; i++)
        bytes += (int64_t)strlen(scope->variables[i].name) + 1;
    TB_TRY(
        tb_arrays_add(problem, (tb_array){"variable_names", TB_UINT8, .shape = {bytes}}, &names));
    TB_TRY(tb_arrays_add(
        problem,
        (tb_array){"variables", TB_INT64, .shape = {scope->variable_count, VARIABLE_NUMBERS}},
        &table));
    for (int i = 0; i < scope->variable_count; i++) {
        const markov_variable *v = &scope->variables[i];
        memcpy(table[i], (int64_t[]){v->type, v->low, v->first_bit, v->bits}, sizeof table[i]);
        names = stpcpy(names, v->name) + 1;
    }
    return TB_OK;
}

static tb_status load_variables(const tb_arrays *problem, tb_pool *pool, markov_scope *scope) {
    const tb_array *variables = tb_arrays_find(problem, "variables");
    const int64_t *v = variables->data;
    const char *name = tb_arrays_data(problem, "variable_names");
    scope->variable_count = (int)variables->shape[0];
    TB_TRY(tb_pool_take(pool, scope->variable_count, sizeof *scope->variables, &scope->variables));
    for (int i = 0; i < scope->variable_count; i++, v += VARIABLE_NUMBERS, name += strlen(name) + 1)
        scope->variables[i] =
            (markov_variable){name, (markov_type)v[TYPE], v[LOW], .first_bit = (int)v[FIRST_BIT],
                              .bits = (int)v[BITS]};
    return TB_OK;
}

tb_status markov_store_printing(const markov_parts *parts, tb_arrays *problem) {
    const markov_problem *p = &parts->problem;
    int64_t count = (int64_t)dd_count_states(p->chain.forest, p->printed);
    if (count == 0)
        return TB_OK;
    TB_TRY(tb_arrays_add_copy(problem, (tb_array){"printed_count", TB_INT64, .data = &count}));
    return store_variables(parts->scope, problem);
}

int64_t markov_printed_count(const tb_arrays *problem) {
    const tb_array *count = tb_arrays_find(problem, "printed_count");
    return count ? *(const int64_t *)count->data : 0;
}

static tb_value value_within(const markov_problem *p, const double *interval) {
    const bool is_truth = p->query.relation != MARKOV_UNBOUNDED;
    if (interval[0] == interval[1])
        return is_truth ? tb_boolean_value(interval[0] != 0) : tb_real_value(interval[0]);
    return is_truth || isinf(interval[1] - interval[0])
               ? tb_text_value("undecided")
               : tb_real_value(interval[0] / 2 + interval[1] / 2);
}

static tb_status describe(const tb_trial *trial, tb_pool *pool) {
    const int64_t count = markov_printed_count(trial->problem);
    const double *intervals = tb_arrays_data(trial->output, "printed");
    markov_problem p;
    double *is_listed = NULL;
    TB_TRY(markov_problem_load(trial->problem, pool, &p));
    markov_scope scope = {.forest = p.chain.forest};
    TB_TRY(load_variables(trial->problem, pool, &scope));
    TB_TRY(tb_pool_take(pool, count, sizeof *is_listed, &is_listed));
    int64_t shown = 0;
    for (int64_t i = 0; i < count; i++)
        if (p.prints_zeros || intervals[2 * i] != 0 || intervals[2 * i + 1] != 0)
            is_listed[i] = ++shown <= MAX_LISTED_STATES;
    tb_values *printed = tb_new_values();
    dd left = markov_subset(scope.forest, p.printed, is_listed);
    for (int64_t i = 0; i < count; i++)
        if (is_listed[i] != 0) {
            char *state = markov_show_state(&scope, left);
            tb_put(printed, state, value_within(&p, intervals + 2 * i));
            free(state);
            left = dd_unless(scope.forest, left, dd_first(scope.forest, left));
        }
    tb_put(trial->answer, "printed", tb_named_value(printed));
    tb_set_integer(trial->answer, "printed_states", shown);
    return dd_status(scope.forest);
}

tb_status markov_describe_printed(const tb_trial *trial) {
    tb_pool pool = {0};
    const tb_status status = markov_printed_count(trial->problem) ? describe(trial, &pool) : TB_OK;
    tb_pool_release(&pool);
    return status;
}
