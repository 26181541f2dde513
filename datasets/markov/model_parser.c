#include "datasets/markov/parser.h"

static markov_parser after(markov_parser p) {
    markov_advance(&p);
    return p;
}

static markov_declaration *parse_variable(markov_parser *p) {
    markov_declaration *v = markov_allocate(p, sizeof *v);
    *v = (markov_declaration){.role = MARKOV_VARIABLE, .place = markov_here(p)};
    v->name = markov_take(p, MARKOV_WORD, "a variable, a command or 'endmodule'");
    markov_expect(p, ":");
    if (markov_sees(p, "int") || markov_sees(p, "clock") || markov_sees(p, "double"))
        markov_reject(p, markov_here(p),
                      "%s: unbounded int, double and clock variables are not supported; give it a "
                      "range such as [0..10]",
                      v->name);
    v->type = markov_accept(p, "bool") ? MARKOV_BOOL : MARKOV_INT;
    if (v->type == MARKOV_INT) {
        markov_expect(p, "[");
        v->low = markov_parse_expression(p);
        markov_expect(p, "..");
        v->high = markov_parse_expression(p);
        markov_expect(p, "]");
    }
    if (markov_accept(p, "init"))
        v->value = markov_parse_expression(p);
    markov_expect(p, ";");
    return v;
}

// After its opening bracket.
static const char *parse_action(markov_parser *p) {
    const char *action = markov_sees(p, "]") ? "" : markov_take(p, MARKOV_WORD, "an action or ']'");
    markov_expect(p, "]");
    return action;
}

// Whether an update starts here, with no weight before it.
static bool sees_update(const markov_parser *p) {
    const markov_parser second = after(*p), third = after(second);
    return markov_sees(p, "true") ? markov_sees(&second, ";") || markov_sees(&second, "+")
                                  : markov_sees(p, "(") && markov_sees(&third, "'");
}

static markov_update *parse_update(markov_parser *p, bool is_first) {
    markov_update *update = markov_allocate(p, sizeof *update);
    const bool weighted = !sees_update(p);
    update->weight = weighted ? markov_parse_expression(p) : markov_literal(p, MARKOV_INT, 1);
    if (weighted)
        markov_expect(p, ":");
    markov_assignment **tail = &update->assignments;
    for (bool more = !markov_accept(p, "true"); more; more = markov_accept(p, "&")) {
        markov_assignment *a = *tail = markov_allocate(p, sizeof *a);
        tail = &a->next;
        markov_expect(p, "(");
        a->place = markov_here(p);
        a->name = markov_take(p, MARKOV_WORD, "a variable");
        markov_expect(p, "'");
        markov_expect(p, "=");
        a->value = markov_parse_expression(p);
        markov_expect(p, ")");
    }
    if (!weighted && (!is_first || markov_sees(p, "+")))
        markov_reject(p, update->weight->place, "only a lone update may leave out its weight");
    return update;
}

static markov_command *parse_command(markov_parser *p) {
    markov_command *command = markov_allocate(p, sizeof *command);
    command->place = markov_here(p);
    markov_expect(p, "[");
    command->action = parse_action(p);
    command->guard = markov_parse_expression(p);
    markov_expect(p, "->");
    if (markov_sees(p, "["))
        markov_reject(p, markov_here(p), "intervals of probabilities are not supported");
    markov_update *last = command->updates = parse_update(p, true);
    while (markov_accept(p, "+"))
        last = last->next = parse_update(p, false);
    markov_expect(p, ";");
    return command;
}

static void parse_renamings(markov_parser *p, markov_module *module) {
    markov_renaming **tail = &module->renamings;
    module->original = markov_take(p, MARKOV_WORD, "a module's name");
    markov_expect(p, "[");
    do {
        markov_renaming *r = *tail = markov_allocate(p, sizeof *r);
        tail = &r->next;
        r->place = markov_here(p);
        r->from = markov_take(p, MARKOV_WORD, "a name");
        markov_expect(p, "=");
        r->to = markov_take(p, MARKOV_WORD, "a name");
    } while (markov_accept(p, ","));
    markov_expect(p, "]");
}

static markov_module *parse_module(markov_parser *p) {
    markov_module *module = markov_allocate(p, sizeof *module);
    markov_declaration **variables = &module->variables;
    markov_command **commands = &module->commands;
    module->place = markov_here(p);
    module->name = markov_take(p, MARKOV_WORD, "the module's name");
    if (markov_accept(p, "="))
        parse_renamings(p, module);
    while (!module->original && p->token != MARKOV_END && !markov_sees(p, "endmodule")) {
        if (markov_sees(p, "["))
            commands = &(*commands = parse_command(p))->next;
        else
            variables = &(*variables = parse_variable(p))->next;
    }
    markov_expect(p, "endmodule");
    return module;
}

static markov_rewards *parse_rewards(markov_parser *p) {
    markov_rewards *rewards = markov_allocate(p, sizeof *rewards);
    markov_reward_item **tail = &rewards->items;
    rewards->name = p->token == MARKOV_STRING ? markov_take(p, MARKOV_STRING, "a name") : "";
    while (p->token != MARKOV_END && !markov_sees(p, "endrewards")) {
        markov_reward_item *item = *tail = markov_allocate(p, sizeof *item);
        tail = &item->next;
        item->place = markov_here(p);
        item->action = markov_accept(p, "[") ? parse_action(p) : NULL;
        item->guard = markov_parse_expression(p);
        markov_expect(p, ":");
        item->value = markov_parse_expression(p);
        markov_expect(p, ";");
    }
    markov_expect(p, "endrewards");
    return rewards;
}

static void parse_initial(markov_parser *p, markov_model *model) {
    if (model->initial)
        markov_reject(p, markov_here(p), "a model may have only one init block");
    model->initial = markov_parse_expression(p);
    markov_expect(p, "endinit");
}

// All that is left at the top of a file is the model's type.
static void parse_model_type(markov_parser *p, markov_model *model, bool *typed) {
    const char *word = markov_copy_text(p, p->at, p->end);
    if (tb_listed("mdp,nondeterministic,pta,pomdp,popta,smg,csg,lts,ctmdp,idtmc,imdp", word))
        markov_reject(p, markov_here(p),
                      "'%s' models are not supported: only a dtmc or ctmc, with no nondeterminism",
                      word);
    if (tb_listed("system,player,observables,observable", word))
        markov_reject(p, markov_here(p), "'%s' blocks are not supported", word);
    if (!tb_listed("dtmc,probabilistic,ctmc,stochastic", word))
        markov_reject_token(p,
                            "dtmc, ctmc, const, formula, label, global, module, init or rewards");
    if (*typed)
        markov_reject(p, markov_here(p), "the model's type is given twice");
    *typed = true;
    model->continuous = tb_listed("ctmc,stochastic", word);
    markov_advance(p);
}

tb_status markov_parse_model(const tb_source *source, tb_pool *pool, markov_model *model) {
    markov_parser parser = markov_parser_start(source, pool), *p = &parser;
    const markov_place start = markov_here(p);
    *model = (markov_model){0};
    markov_declaration **declarations = &model->declarations;
    markov_module **modules = &model->modules;
    markov_rewards **rewards = &model->rewards;
    bool typed = false;
    while (p->token != MARKOV_END) {
        if ((*declarations =
                 markov_accept(p, "global") ? parse_variable(p) : markov_parse_definition(p)))
            declarations = &(*declarations)->next;
        else if (markov_accept(p, "module"))
            modules = &(*modules = parse_module(p))->next;
        else if (markov_accept(p, "rewards"))
            rewards = &(*rewards = parse_rewards(p))->next;
        else if (markov_accept(p, "init"))
            parse_initial(p, model);
        else
            parse_model_type(p, model, &typed);
    }
    if (!typed)
        markov_reject(p, start,
                      "the model says neither dtmc nor ctmc, which makes it an mdp: not supported");
    if (!model->modules)
        markov_reject(p, start, "the model has no module");
    return p->status;
}
