#include "datasets/markov/modules.h"

#include "datasets/markov/evaluate.h"

enum { MAX_COPIES_DEEP = 64 };

static const markov_instance *find_module(const markov_modules *m, const char *name) {
    for (int i = 0; i < m->module_count; i++)
        if (strcmp(m->modules[i].own->name, name) == 0)
            return &m->modules[i];
    return NULL;
}

static tb_status check_renamings(const markov_module *module) {
    int count = 0;
    for (const markov_renaming *r = module->renamings; r; r = r->next) {
        if (++count > MARKOV_MAX_NAMES)
            return MARKOV_FAIL(r->place, "there are over %d renamings, the limit",
                               MARKOV_MAX_NAMES);
        for (const markov_renaming *earlier = module->renamings; earlier != r;
             earlier = earlier->next)
            if (strcmp(r->from, earlier->from) == 0)
                return MARKOV_FAIL(r->place, "%s is renamed twice", r->from);
    }
    return TB_OK;
}

// A copy's view leads to that of its original, which may be a copy too.
static tb_status resolve_copy(markov_modules *m, markov_instance *copy, markov_view *views) {
    const markov_module *text = copy->own;
    for (int steps = 0; text->original; steps++) {
        const markov_instance *original = find_module(m, text->original);
        if (!original)
            return MARKOV_FAIL(text->place, "there is no module '%s' to copy", text->original);
        if (steps == m->module_count || original == copy)
            return MARKOV_FAIL(text->place, "the module %s is a copy of itself", text->name);
        if (steps == MAX_COPIES_DEEP)
            return MARKOV_FAIL(copy->own->place, "copies of copies go over %d deep, the limit",
                               MAX_COPIES_DEEP);
        if (steps == 0)
            views[copy - m->modules] = (markov_view){original->view, text->renamings};
        text = original->own;
    }
    copy->text = text;
    return check_renamings(copy->own);
}

static tb_status list_modules(markov_modules *m, tb_pool *pool) {
    int count = 0;
    markov_view *views = NULL;
    for (const markov_module *module = m->model->modules; module; module = module->next)
        if (++count > MARKOV_MAX_NAMES)
            return MARKOV_FAIL(module->place, "there are over %d modules, the limit",
                               MARKOV_MAX_NAMES);
    TB_TRY(tb_pool_take(pool, count, sizeof *m->modules, &m->modules));
    TB_TRY(tb_pool_take(pool, count, sizeof *views, &views));
    for (const markov_module *module = m->model->modules; module; module = module->next) {
        if (find_module(m, module->name))
            return MARKOV_FAIL(module->place, "there is already a module %s", module->name);
        m->modules[m->module_count] =
            (markov_instance){module, module, module->original ? &views[m->module_count] : NULL};
        m->module_count++;
    }
    for (int i = 0; i < count; i++)
        TB_TRY(resolve_copy(m, &m->modules[i], views));
    return TB_OK;
}

static tb_status add_variable(markov_scope *scope, const markov_declaration *d,
                              const markov_instance *owner, int module) {
    const markov_view *view = owner ? owner->view : NULL;
    const char *name = markov_rename(view, d->name);
    double low = 0, high = 1;
    if (view && strcmp(name, d->name) == 0)
        return MARKOV_FAIL(owner->own->place, "the copy %s must rename the variable %s",
                           owner->own->name, name);
    if (d->type == MARKOV_INT) {
        const tb_words what = tb_show("this bound of %s", name);
        TB_TRY(markov_evaluate_number(scope, view, d->low, MARKOV_INT, what.text, &low));
        TB_TRY(markov_evaluate_number(scope, view, d->high, MARKOV_INT, what.text, &high));
    }
    return markov_add_variable(scope, view ? owner->own->place : d->place,
                               (markov_variable){name, d->type, (int64_t)low, (int64_t)high,
                                                 .module = module, .declaration = d, .view = view});
}

int markov_find_action(const markov_modules *modules, const char *name) {
    for (int i = 0; i < modules->action_count; i++)
        if (strcmp(modules->actions[i], name) == 0)
            return i;
    return -1;
}

static tb_status list_actions(markov_modules *m, tb_pool *pool) {
    TB_TRY(tb_pool_take(pool, MARKOV_MAX_NAMES + 1, sizeof *m->actions, &m->actions));
    m->actions[m->action_count++] = "";
    for (int i = 0; i < m->module_count; i++)
        for (const markov_command *c = m->modules[i].text->commands; c; c = c->next) {
            const char *name = markov_rename(m->modules[i].view, c->action);
            if (markov_find_action(m, name) >= 0)
                continue;
            if (m->action_count > MARKOV_MAX_NAMES)
                return MARKOV_FAIL(c->place, "there are over %d actions, the limit",
                                   MARKOV_MAX_NAMES);
            m->actions[m->action_count++] = name;
        }
    return TB_OK;
}

tb_status markov_resolve_modules(const markov_model *model, markov_scope *scope,
                                 markov_modules *modules) {
    *modules = (markov_modules){.model = model};
    TB_TRY(list_modules(modules, scope->pool));
    for (const markov_declaration *d = model->declarations; d; d = d->next)
        if (d->role == MARKOV_VARIABLE)
            TB_TRY(add_variable(scope, d, NULL, MARKOV_GLOBAL));
    for (int i = 0; i < modules->module_count; i++)
        for (const markov_declaration *d = modules->modules[i].text->variables; d; d = d->next)
            TB_TRY(add_variable(scope, d, &modules->modules[i], i));
    return list_actions(modules, scope->pool);
}
