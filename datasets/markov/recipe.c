#include "datasets/markov/recipe.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "datasets/markov/composition.h"
#include "datasets/markov/explicit.h"
#include "datasets/markov/transitions.h"

extern const char embedded_factory[], embedded_network[], embedded_repair[], embedded_walk[];

// Syntax trees point to their source, so it lives in the pool.
static tb_status source_of(const char *name, const char *text, tb_pool *pool, tb_source **source) {
    TB_TRY(tb_pool_take(pool, 1, sizeof **source, source));
    if (!text)
        return tb_source_read(name, pool, *source);
    **source = (tb_source){.path = name, .text = (char *)text, .size = strlen(text)};
    return TB_OK;
}

static tb_status read_chain(const char *chain, tb_pool *pool, tb_source **source) {
    static const char *const models[][2] = {{"factory", embedded_factory},
                                            {"network", embedded_network},
                                            {"repair", embedded_repair},
                                            {"walk", embedded_walk}};
    for (int i = 0; i < TB_COUNT(models); i++)
        if (strcmp(chain, models[i][0]) == 0)
            return source_of(chain, models[i][1], pool, source);
    return source_of(chain, NULL, pool, source);
}

bool markov_looks_like_chain(const tb_source *source) {
    return strstr(source->text, "endmodule") ||
           (markov_looks_explicit(source) &&
            (strcasestr(source->path, ".tra") || strcasestr(source->text, "MatrixMarket")));
}

// A text without an operator's bracket or a filter is taken for a path.
char *markov_property_file(const char *property) {
    const char *mark = strrchr(property, '#');
    const bool has_filter = strstr(property, "filter(") || strstr(property, "filter (");
    if (access(property, F_OK) == 0 || (!mark && !strpbrk(property, "[?") && !has_filter))
        return tb_copy(property);
    char *path = tb_format("%.*s", mark ? (int)(mark - property) : 0, property);
    if (mark && (access(path, F_OK) == 0 || !strchr(property, '[')))
        return path;
    free(path);
    return NULL;
}

// `selector` becomes what follows the file's name, or NULL.
static tb_status read_properties(const char *text, tb_pool *pool, markov_properties *list,
                                 const char **selector) {
    char *path = markov_property_file(text);
    tb_source *source = NULL;
    tb_pool_own(pool, path);
    *selector = path && text[strlen(path)] ? text + strlen(path) + 1 : NULL;
    TB_TRY(source_of(path ? path : "--property", path ? NULL : text, pool, &source));
    TB_TRY(markov_parse_properties(source, pool, list));
    if (!path && list->properties->next)
        return MARKOV_FAIL(list->properties->next->place, "give each property its own --property");
    return TB_OK;
}

static const markov_property *select_property(const markov_properties *list, const char *selector) {
    int number = 1;
    for (const markov_property *p = list->properties; p; p = p->next, number++)
        if (!selector || strcmp(tb_show("%d", number).text, selector) == 0 ||
            (p->name && strcmp(p->name, selector) == 0))
            return p;
    return NULL;
}

tb_status markov_split_properties(const char *text, tb_status (*add)(void *, const char *),
                                  void *list) {
    tb_pool pool = {0};
    markov_properties file = {0};
    const char *selector = NULL;
    tb_status status = read_properties(text, &pool, &file, &selector);
    const bool several = status == TB_OK && !selector && file.properties->next;
    int number = 1;
    for (const markov_property *p = file.properties; several && p && status == TB_OK; p = p->next) {
        const bool by_name =
            p->name && !strchr(p->name, '#') && select_property(&file, p->name) == p;
        char *one = tb_format("%s#%s", text, by_name ? p->name : tb_show("%d", number).text);
        status = add(list, one);
        free(one);
        number++;
    }
    tb_pool_release(&pool);
    return status != TB_OK || several ? status : add(list, text);
}

// FIRST:LAST or FIRST:STEP:LAST, up to a comma. Returns where it ends, or NULL if it is neither.
static const char *read_range(const char *at, double range[3]) {
    int count = 0;
    for (char *end = NULL; count < 3 && (count == 0 || *at == ':'); at = end + strspn(end, " ")) {
        const char *start = at + (count > 0);
        range[count++] = strtod(start, &end);
        if (end == start)
            return NULL;
    }
    if (count == 2) {
        range[2] = range[1];
        range[1] = 1;
    }
    return count > 1 && (!*at || *at == ',') ? at : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): each call takes one range out of the text.
tb_status markov_split_constants(const char *text, tb_status (*add)(void *, const char *),
                                 void *list) {
    const char *value = text, *end = NULL;
    double range[3];
    while (!end && (value = strchr(value, '=')))
        end = read_range(++value, range);
    if (!end)
        return add(list, text);
    const bool has_step =
        memchr(value, ':', (size_t)(end - value)) != memrchr(value, ':', (size_t)(end - value));
    const double steps = (range[2] - range[0]) / range[1];
    if (!(steps >= 0 && steps < 1e4))
        return TB_FAIL(TB_BAD_INPUT, "the range %.*s %s; write FIRST:LAST or FIRST:STEP:LAST",
                       (int)(end - value), value,
                       steps > 0 && isfinite(steps) ? "has too many values"
                                                    : "never gets to its end");
    // Other options put the step last. Read that way, this would be a sweep.
    if (steps < 1 - 1e-9 && range[2] != 0 && (range[1] - range[0]) / range[2] >= 1 && has_step)
        return TB_FAIL(TB_BAD_INPUT,
                       "the range %.*s has one value, since constants take FIRST:STEP:LAST as in "
                       "PRISM; did you mean %.14g:%.14g:%.14g?",
                       (int)(end - value), value, range[0], range[2], range[1]);
    tb_status status = TB_OK;
    for (int i = 0; i <= steps + 1e-9 && status == TB_OK; i++) {
        char *one =
            tb_format("%.*s%.14g%s", (int)(value - text), text, range[0] + i * range[1], end);
        status = markov_split_constants(one, add, list);
        free(one);
    }
    return status;
}

static tb_status read_type(const char *text, markov_chain_type *type) {
    *type = MARKOV_ANY_TYPE;
    if (!text)
        return TB_OK;
    *type = strcasecmp(text, "dtmc") == 0 ? MARKOV_DTMC : MARKOV_CTMC;
    if (*type == MARKOV_CTMC && strcasecmp(text, "ctmc") != 0)
        return TB_FAIL(TB_BAD_INPUT, "--chain-type %s: write dtmc or ctmc", text);
    return TB_OK;
}

static tb_status build_chain(const tb_source *source, markov_chain_type type,
                             const markov_properties *properties, const markov_declaration *given,
                             markov_built *built, markov_parts *parts) {
    const bool explicit = markov_looks_explicit(source);
    markov_model *model = NULL;
    TB_TRY(tb_pool_take(&parts->pool, 1, sizeof *model, &model));
    if (!explicit)
        TB_TRY(markov_parse_model(source, &parts->pool, model));
    if (!explicit && type == (model->continuous ? MARKOV_DTMC : MARKOV_CTMC))
        return TB_FAIL(TB_BAD_INPUT, "%s: --chain-type disagrees with the model, which is a %s",
                       source->path, model->continuous ? "CTMC" : "DTMC");
    TB_TRY(markov_declare(built->scope, model->declarations));
    TB_TRY(markov_declare(built->scope, properties->declarations));
    TB_TRY(markov_give_constants(built->scope, given));
    parts->format = "PRISM model";
    return explicit ? markov_build_explicit(source, type, built, &parts->format)
                    : markov_build_model(model, built);
}

tb_status markov_follow_recipe(const markov_recipe *recipe, bool types_only, markov_parts *parts) {
    tb_pool *pool = &parts->pool;
    tb_source *chain = NULL, *constants = NULL;
    markov_declaration *given = NULL;
    markov_properties properties = {0};
    const char *selector = NULL;
    markov_chain_type type;
    TB_TRY(read_type(recipe->type, &type));
    TB_TRY(read_chain(recipe->chain, pool, &chain));
    TB_TRY(source_of("--const", recipe->constants ? recipe->constants : "", pool, &constants));
    TB_TRY(markov_parse_constants(constants, pool, &given));
    if (recipe->property)
        TB_TRY(read_properties(recipe->property, pool, &properties, &selector));
    const markov_property *property = select_property(&properties, selector);
    if (recipe->property && !property)
        return TB_FAIL(TB_BAD_INPUT, "%s: the file has no property of that name or number",
                       recipe->property);

    markov_built built = {.scope = markov_scope_open(pool, types_only)};
    TB_TRY(build_chain(chain, type, &properties, given, &built, parts));
    parts->problem = (markov_problem){.chain = built.chain, .query.to = INFINITY};
    parts->scope = built.scope;
    parts->property = property ? property->text : NULL;
    if (property)
        TB_TRY(markov_pose(&built, &properties, property, &parts->problem));
    for (; given; given = given->next)
        if (!markov_is_used(built.scope, given->name))
            parts->warning =
                tb_show("--const gives %.30s, which is neither declared nor used", given->name);
    return TB_OK;
}
