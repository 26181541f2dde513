#include "datasets/markov/build.h"

#include <inttypes.h>

#include "core/markov/operations.h"
#include "datasets/markov/evaluate.h"

static tb_status start_of(markov_scope *scope, const markov_variable *v, bool has_block, dd *set) {
    const markov_expression *given = v->declaration->value;
    double start = (double)v->low;
    if (given && has_block)
        return MARKOV_FAIL(given->place, "%s has its own init, and the model an init block",
                           v->name);
    if (given)
        TB_TRY(markov_evaluate_number(scope, v->view, given, v->type,
                                      tb_show("the initial value of %s", v->name).text, &start));
    if (given && (start < (double)v->low || start > (double)v->high))
        return MARKOV_FAIL(given->place,
                           "%s starts at %.0f, outside its range [%" PRId64 "..%" PRId64 "]",
                           v->name, start, v->low, v->high);
    *set = markov_with_code(scope->forest, v, (has_block ? v->high : (int64_t)start) - v->low,
                            has_block);
    return TB_OK;
}

static tb_status find_initial(markov_scope *scope, const markov_expression *block, dd *initial) {
    markov_term condition = {.value = DD_ONE};
    *initial = DD_ONE;
    if (block)
        TB_TRY(markov_evaluate_as(scope, NULL, block, MARKOV_BOOL, "the init block", &condition));
    for (int i = scope->variable_count - 1; i >= 0; i--) {
        dd set = DD_ZERO;
        TB_TRY(start_of(scope, &scope->variables[i], block, &set));
        *initial = dd_and(scope->forest, set, *initial);
    }
    if (!scope->types_only)
        TB_TRY(markov_refuse_undefined(scope, condition.undefined, *initial));
    *initial = dd_and(scope->forest, condition.value, *initial);
    TB_TRY(dd_status(scope->forest));
    if (block && *initial == DD_ZERO && !scope->types_only)
        return MARKOV_FAIL(block->place, "no state meets the init block");
    dd_keep(scope->forest, *initial);
    return TB_OK;
}

static tb_status find_states(markov_built *b) {
    dd_forest *f = b->scope->forest;
    dd steps = DD_ZERO;
    for (int a = 0; a < b->modules.action_count; a++) {
        steps = dd_or(f, steps, dd_support(f, b->actions.matrices[a]));
        dd_tidy(f, &steps, 1);
    }
    b->chain.states = dd_keep(f, dd_closure(f, b->chain.initial, steps, DD_FORWARD));
    for (int64_t i = 0; i < b->actions.error_count; i++) {
        const markov_latent_error *h = &b->actions.errors[i];
        const dd where =
            dd_and(f, dd_and(f, h->where, b->actions.enabled[h->action]), b->chain.states);
        TB_TRY(h->is_undefined ? markov_refuse_undefined(b->scope, h->value, where)
                               : markov_refuse_states(b->scope, h->place, where, h->before.text,
                                                      h->value, h->after.text));
    }
    return TB_OK;
}

// Sums that rounding alone keeps from being whole are made whole, so that equal probabilities stay
// one leaf.
void markov_normalise(markov_built *built) {
    markov_chain *chain = &built->chain;
    dd_forest *f = built->scope->forest;
    const dd sums = dd_row_sums(f, chain->matrix);
    const dd whole = dd_apply(f, DD_FLOOR, sums, dd_constant(f, 0.5));
    const dd gap = dd_apply(f, DD_MINUS, sums, whole);
    const dd near = dd_apply(f, DD_LESS, dd_apply(f, DD_TIMES, gap, gap), dd_constant(f, 1e-28));
    built->row_sums = dd_keep(f, dd_choose(f, sums, dd_choose(f, near, whole, sums), DD_ONE));
    chain->matrix = dd_apply(f, DD_DIVIDE, chain->matrix, built->row_sums);
}

static tb_status add_up_actions(markov_built *b) {
    dd_forest *f = b->scope->forest;
    markov_chain *chain = &b->chain;
    for (int a = 0; a < b->modules.action_count; a++) {
        chain->matrix =
            dd_apply(f, DD_PLUS, chain->matrix, dd_and(f, chain->states, b->actions.matrices[a]));
        dd_tidy(f, &chain->matrix, 1);
    }
    if (!chain->continuous)
        markov_normalise(b);
    const dd exits = dd_row_sums(f, chain->matrix);
    return markov_refuse_states(b->scope, b->modules.model->modules->place,
                                markov_improper(f, exits), "the rates add up to ", exits, "");
}

tb_status markov_complete_chain(markov_built *built, markov_place place) {
    markov_chain *chain = &built->chain;
    dd_forest *f = chain->forest = built->scope->forest;
    const dd stuck = dd_unless(f, chain->states, dd_image(f, DD_ONE, chain->matrix, DD_BACKWARD));
    const dd loops = dd_and(f, stuck, dd_identity(f, 0, f->bits));
    chain->matrix = dd_keep(f, dd_apply(f, DD_PLUS, chain->matrix, loops));
    chain->deadlocks = dd_or(f, chain->deadlocks, stuck);
    TB_TRY(markov_add_label(built->scope, place, "init", chain->initial));
    TB_TRY(markov_add_label(built->scope, place, "deadlock", chain->deadlocks));
    return dd_status(f);
}

static tb_status add_item(const markov_built *b, const markov_reward_item *item, dd *reward) {
    markov_scope *scope = b->scope;
    dd_forest *f = scope->forest;
    const int action = item->action ? markov_find_action(&b->modules, item->action) : 0;
    markov_term guard, value;
    dd weight = b->chain.states;
    if (action < 0)
        return MARKOV_FAIL(item->place, "no command has the action '%s'", item->action);
    TB_TRY(markov_evaluate_as(scope, NULL, item->guard, MARKOV_BOOL, "a guard", &guard));
    TB_TRY(markov_evaluate_as(scope, NULL, item->value, MARKOV_DOUBLE, "a reward", &value));
    if (item->action)
        weight =
            dd_apply(f, DD_DIVIDE, dd_row_sums(f, dd_and(f, weight, b->actions.matrices[action])),
                     b->row_sums);
    TB_TRY(markov_refuse_undefined(scope, guard.undefined, dd_support(f, weight)));
    weight = dd_and(f, guard.value, weight);
    TB_TRY(markov_refuse_undefined(scope, value.undefined, dd_support(f, weight)));
    *reward = dd_apply(f, DD_PLUS, *reward, dd_and(f, weight, value.value));
    return TB_OK;
}

tb_status markov_build_reward(const markov_built *built, const markov_rewards *rewards,
                              bool with_actions, dd *reward) {
    *reward = DD_ZERO;
    for (const markov_reward_item *item = rewards->items; item; item = item->next)
        if (with_actions || !item->action)
            TB_TRY(add_item(built, item, reward));
    return !rewards->items ? TB_OK
                           : markov_refuse_states(built->scope, rewards->items->place,
                                                  markov_improper(built->scope->forest, *reward),
                                                  "these rewards add up to ", *reward,
                                                  ", but must be finite and not negative");
}

// Evaluates what only a property might use.
static tb_status check_definitions(const markov_model *model, const markov_built *built) {
    built->scope->allows_labels = true;
    for (const markov_declaration *d = model->declarations; d; d = d->next) {
        const markov_expression name = {d->role == MARKOV_NAMED_LABEL ? MARKOV_LABEL : MARKOV_NAME,
                                        d->place, .name = d->name};
        TB_TRY(markov_evaluate(built->scope, NULL, &name, &(markov_term){0}));
    }
    built->scope->allows_labels = false;
    for (const markov_rewards *rewards = model->rewards; rewards; rewards = rewards->next)
        TB_TRY(markov_build_reward(built, rewards, true, &(dd){0}));
    return TB_OK;
}

tb_status markov_build_model(const markov_model *model, markov_built *built) {
    markov_scope *scope = built->scope;
    built->chain = (markov_chain){.continuous = model->continuous, .all_reached = true};
    built->row_sums = DD_ONE;
    TB_TRY(markov_require_values(scope, model->declarations));
    TB_TRY(markov_resolve_modules(model, scope, &built->modules));
    TB_TRY(find_initial(scope, model->initial, &built->chain.initial));
    TB_TRY(markov_translate_actions(scope, &built->modules, &built->actions));
    if (!scope->types_only) {
        TB_TRY(find_states(built));
        TB_TRY(add_up_actions(built));
    }
    TB_TRY(markov_complete_chain(built, model->modules->place));
    return scope->types_only ? check_definitions(model, built) : TB_OK;
}
