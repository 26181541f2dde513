#include "datasets/markov/actions.h"

#include <inttypes.h>

#include "core/markov/operations.h"
#include "datasets/markov/evaluate.h"

typedef struct {
    markov_scope *scope;
    dd_forest *forest;
    const markov_modules *modules;
    markov_actions *result;
    int action, module;
    const markov_view *view;
    dd *assigned;     // For each variable, what the update at hand does to it, or DD_NONE.
    bool *takes_part; // For each module, in the action at hand.
} translator;

static void note_latent_error(translator *t, markov_latent_error error) {
    markov_actions *a = t->result;
    if (error.where == DD_ZERO)
        return;
    error.action = t->action;
    dd_keep(t->forest, error.where);
    dd_keep(t->forest, error.value);
    a->errors = tb_grow(a->errors, a->error_count, sizeof error);
    a->errors[a->error_count++] = error;
}

// An expression that must be defined in the states `used`. A guard counts as true where it is not,
// so that its action is enabled there and the error shows.
static tb_status evaluate(translator *t, const markov_expression *e, markov_type type,
                          const char *what, dd used, dd *value) {
    markov_term term;
    TB_TRY(markov_evaluate_as(t->scope, t->view, e, type, what, &term));
    note_latent_error(t,
                      (markov_latent_error){
                          .where = dd_and(t->forest, used, dd_support(t->forest, term.undefined)),
                          .value = term.undefined,
                          .is_undefined = true});
    *value = type == MARKOV_BOOL
                 ? dd_or(t->forest, term.value, dd_support(t->forest, term.undefined))
                 : term.value;
    return TB_OK;
}

// v' = value, bit by bit: comparing the two whole would pair every value with every other.
static dd assignment(translator *t, const markov_assignment *a, const markov_variable *v, dd value,
                     dd active) {
    dd_forest *f = t->forest;
    const dd code = dd_apply(f, DD_MINUS, value, dd_constant(f, (double)v->low));
    const dd width = dd_constant(f, (double)(v->high - v->low));
    const dd clamped = dd_apply(f, DD_MAXIMUM, DD_ZERO, dd_apply(f, DD_MINIMUM, code, width));
    dd relation = dd_apply(f, DD_EQUAL, code, dd_apply(f, DD_FLOOR, clamped, DD_ZERO));
    note_latent_error(
        t, (markov_latent_error){a->place, 0, dd_unless(f, active, relation), value,
                                 tb_show("the update sets %.60s to ", v->name),
                                 .after = tb_show(", outside its range [%" PRId64 "..%" PRId64 "]",
                                                  v->low, v->high)});
    for (int k = 0; k < v->bits; k++) {
        const uint32_t column = 2 * (uint32_t)(v->first_bit + v->bits - 1 - k) + 1;
        const dd bit = dd_apply(f, DD_BIT, code, dd_constant(f, k));
        relation =
            dd_and(f, relation, dd_apply(f, DD_EQUAL, bit, dd_branch(f, column, DD_ZERO, DD_ONE)));
    }
    return relation;
}

static tb_status assign(translator *t, const markov_assignment *a, dd active) {
    const char *name = markov_rename(t->view, a->name);
    const markov_variable *v = markov_find_variable(t->scope, name);
    if (!v)
        return MARKOV_FAIL(a->place, "there is no variable '%s'", name);
    if (v->module == MARKOV_GLOBAL && t->action > 0)
        return MARKOV_FAIL(a->place, "only a command without an action may write the global %s",
                           name);
    if (v->module != MARKOV_GLOBAL && v->module != t->module)
        return MARKOV_FAIL(a->place, "the module %s may not write %s, which belongs to %s",
                           t->modules->modules[t->module].own->name, name,
                           t->modules->modules[v->module].own->name);
    dd value = DD_ZERO, *relation = &t->assigned[v - t->scope->variables];
    if (*relation != DD_NONE)
        return MARKOV_FAIL(a->place, "the update sets %s twice", name);
    TB_TRY(
        evaluate(t, a->value, v->type, tb_show("the new value of %s", name).text, active, &value));
    *relation = t->scope->types_only ? DD_ONE : assignment(t, a, v, value, active);
    return TB_OK;
}

// The module's other variables stay as they are, and without an action everyone's do.
static tb_status translate_update(translator *t, const markov_update *update, dd active,
                                  dd *relation) {
    const markov_scope *scope = t->scope;
    for (int i = 0; i < scope->variable_count; i++)
        t->assigned[i] = DD_NONE;
    for (const markov_assignment *a = update->assignments; a; a = a->next)
        TB_TRY(assign(t, a, active));
    *relation = DD_ONE;
    for (int i = scope->variable_count - 1; i >= 0 && !scope->types_only; i--) {
        const markov_variable *v = &scope->variables[i];
        if (t->assigned[i] == DD_NONE && (t->action == 0 || v->module == t->module))
            *relation = dd_and(t->forest, dd_identity(t->forest, v->first_bit, v->bits), *relation);
    }
    dd changes = active;
    for (int i = scope->variable_count - 1; i >= 0; i--)
        if (t->assigned[i] != DD_NONE)
            changes = dd_and(t->forest, t->assigned[i], changes);
    *relation = dd_and(t->forest, changes, *relation);
    return TB_OK;
}

static void note_wrong_sum(translator *t, const markov_command *command, dd guard, dd sum) {
    dd_forest *f = t->forest;
    const dd low = dd_apply(f, DD_LESS, sum, dd_constant(f, 1 - MARKOV_SUM_TOLERANCE));
    const dd high = dd_apply(f, DD_LESS, dd_constant(f, 1 + MARKOV_SUM_TOLERANCE), sum);
    note_latent_error(t, (markov_latent_error){command->place,
                                               0,
                                               dd_and(f, guard, dd_or(f, low, high)),
                                               sum,
                                               {"the command's probabilities add up to "},
                                               .after = {" and not to 1"}});
}

// Adds the command to a module's matrix, and its guard to the set where that is enabled.
static tb_status translate_command(translator *t, const markov_command *command, dd *matrix,
                                   dd *enabled) {
    dd_forest *f = t->forest;
    const bool continuous = t->modules->model->continuous;
    dd guard = DD_ZERO, sum = DD_ZERO;
    TB_TRY(evaluate(t, command->guard, MARKOV_BOOL, "a guard", DD_ONE, &guard));
    for (const markov_update *update = command->updates; update; update = update->next) {
        dd weight = DD_ZERO, relation = DD_ZERO;
        TB_TRY(evaluate(t, update->weight, MARKOV_DOUBLE, continuous ? "a rate" : "a probability",
                        guard, &weight));
        weight = dd_and(f, guard, weight);
        const dd improper = markov_improper(f, weight);
        note_latent_error(
            t, (markov_latent_error){update->weight->place, 0, improper, weight,
                                     tb_show("the %s is ", continuous ? "rate" : "probability"),
                                     .after = {", but must be finite and not negative"}});
        weight = dd_unless(f, weight, improper);
        TB_TRY(translate_update(t, update, dd_support(f, weight), &relation));
        *matrix = dd_apply(f, DD_PLUS, *matrix, dd_and(f, relation, weight));
        sum = dd_apply(f, DD_PLUS, sum, weight);
    }
    if (!continuous)
        note_wrong_sum(t, command, guard, sum);
    *enabled = dd_or(f, *enabled, guard);
    return dd_status(f);
}

// Modules interleave without an action, and with one they must all move.
static tb_status translate_module(translator *t, dd *matrix, dd *enabled) {
    dd_forest *f = t->forest;
    const markov_instance *module = &t->modules->modules[t->module];
    dd own = DD_ZERO, own_enabled = DD_ZERO;
    t->view = module->view;
    t->takes_part[t->module] = false;
    for (const markov_command *c = module->text->commands; c; c = c->next) {
        if (strcmp(markov_rename(t->view, c->action), t->modules->actions[t->action]) != 0)
            continue;
        t->takes_part[t->module] = true;
        TB_TRY(translate_command(t, c, &own, &own_enabled));
        dd_tidy(f, (dd[]){*matrix, *enabled, own, own_enabled}, 4);
    }
    if (t->action == 0) {
        *matrix = dd_apply(f, DD_PLUS, *matrix, own);
    } else if (t->takes_part[t->module]) {
        *matrix = dd_and(f, own, *matrix);
        *enabled = dd_and(f, own_enabled, *enabled);
    }
    return TB_OK;
}

static tb_status translate_action(translator *t) {
    dd_forest *f = t->forest;
    dd matrix = t->action == 0 ? DD_ZERO : DD_ONE, enabled = DD_ONE, idle = DD_ONE;
    for (t->module = 0; t->module < t->modules->module_count; t->module++)
        TB_TRY(translate_module(t, &matrix, &enabled));
    for (int i = t->scope->variable_count - 1; i >= 0 && t->action > 0; i--) {
        const markov_variable *v = &t->scope->variables[i];
        if (v->module == MARKOV_GLOBAL || !t->takes_part[v->module])
            idle = dd_and(f, dd_identity(f, v->first_bit, v->bits), idle);
    }
    t->result->matrices[t->action] = dd_keep(f, dd_and(f, idle, matrix));
    t->result->enabled[t->action] = dd_keep(f, enabled);
    return TB_OK;
}

tb_status markov_translate_actions(markov_scope *scope, const markov_modules *modules,
                                   markov_actions *actions) {
    translator t = {.scope = scope, .forest = scope->forest, .modules = modules, .result = actions};
    *actions = (markov_actions){0};
    TB_TRY(tb_pool_take(scope->pool, modules->action_count, sizeof(dd), &actions->matrices));
    TB_TRY(tb_pool_take(scope->pool, modules->action_count, sizeof(dd), &actions->enabled));
    TB_TRY(tb_pool_take(scope->pool, scope->variable_count, sizeof(dd), &t.assigned));
    TB_TRY(tb_pool_take(scope->pool, modules->module_count, sizeof(bool), &t.takes_part));
    tb_status status = TB_OK;
    for (; t.action < modules->action_count && status == TB_OK; t.action++)
        status = translate_action(&t);
    tb_pool_own(scope->pool, actions->errors);
    return status;
}
