#include "datasets/markov/composition.h"

#include <math.h>

#include "datasets/markov/evaluate.h"
#include "datasets/markov/question.h"

// NOLINTBEGIN(misc-no-recursion): expressions are of limited depth, and `compose` limits its own.

typedef struct {
    const markov_built *built;
    const markov_properties *all;
    markov_formula *formula;
    int depth;
} composer;

// A part, and the type of its values.
typedef struct {
    int part;
    markov_type type;
} composed;

// A label comes before a property of the same name.
static const markov_property *referred_to(const composer *c, const markov_expression *e) {
    if (e->form != MARKOV_LABEL || markov_has_label(c->built->scope, e->name))
        return NULL;
    for (const markov_property *p = c->all->properties; p; p = p->next)
        if (p->name && strcmp(p->name, e->name) == 0)
            return p;
    return NULL;
}

// Whether it needs no model checking.
static bool is_plain(const composer *c, const markov_expression *e) {
    bool plain = e->form != MARKOV_OPERATOR && e->form != MARKOV_FILTER && !referred_to(c, e);
    for (int i = 0; i < e->count && plain; i++)
        plain = is_plain(c, e->operands[i]);
    return plain;
}

static tb_status refuse_size(const markov_expression *e) {
    return MARKOV_FAIL(e->place, "the property has over %d parts, the limit, or refers to itself",
                       MARKOV_MAX_PARTS);
}

static tb_status add(composer *c, const markov_expression *e, markov_part part, int *number) {
    if (c->formula->count == MARKOV_MAX_PARTS)
        return refuse_size(e);
    c->formula->parts[ *number = c->formula->count++] = part;
    return TB_OK;
}

static tb_status add_values(composer *c, const markov_expression *e, dd values, int *number) {
    const dd within = dd_and(c->built->scope->forest, values, c->built->chain.states);
    return add(c, e, (markov_part){MARKOV_PART_VALUES, .diagram = within}, number);
}

static tb_status compose_plain(composer *c, const markov_expression *e, composed *result) {
    markov_scope *scope = c->built->scope;
    markov_term term;
    TB_TRY(markov_evaluate(scope, NULL, e, &term));
    if (!scope->types_only)
        TB_TRY(markov_refuse_undefined(scope, term.undefined, c->built->chain.states));
    result->type = term.type;
    return add_values(c, e, term.value, &result->part);
}

static tb_status compose(composer *c, const markov_expression *e, composed *result);

static tb_status require(const markov_expression *e, markov_type found, markov_type wanted,
                         const char *what) {
    return markov_convert(e, wanted, what, &(markov_term){.type = found});
}

static tb_status compose_set(composer *c, const markov_expression *e, int *part) {
    composed set = {0};
    TB_TRY(compose(c, e, &set));
    *part = set.part;
    return require(e, set.type, MARKOV_BOOL, "a set of states");
}

static tb_status compose_operator(composer *c, const markov_expression *e, composed *result) {
    markov_part part = {.kind = MARKOV_PART_OPERATOR};
    TB_TRY(markov_find_query(c->built, e->asking, &part.query));
    for (int i = 0; i < 2; i++)
        TB_TRY(compose_set(c, e->operands[i], &part.operands[i]));
    if (!part.query.is_probability)
        TB_TRY(markov_find_reward(c->built, e, &part.diagram));
    part.query.filter = MARKOV_EACH;
    result->type = part.query.relation == MARKOV_UNBOUNDED ? MARKOV_DOUBLE : MARKOV_BOOL;
    return add(c, e, part, &result->part);
}

static tb_status compose_operation(composer *c, const markov_expression *e, composed *result) {
    markov_part part = {.kind = e->count == 3 ? MARKOV_PART_CHOICE : MARKOV_PART_OPERATION};
    markov_type types[3] = {0};
    for (int i = 0; i < e->count; i++) {
        composed operand = {0};
        TB_TRY(compose(c, e->operands[i], &operand));
        part.operands[i] = operand.part;
        types[i] = operand.type;
    }
    markov_meaning meaning;
    TB_TRY(markov_find_meaning(e, types, &meaning));
    if (e->count == 1)
        TB_TRY(add_values(c, e, dd_constant(c->built->scope->forest, meaning.filler),
                          &part.operands[1]));
    if (meaning.swaps)
        memcpy(part.operands, (int[]){part.operands[1], part.operands[0]}, 2 * sizeof(int));
    part.operation = meaning.op;
    result->type = meaning.type;
    return add(c, e, part, &result->part);
}

static markov_reduction reduction_named(const char *name) {
    markov_reduction reduction = MARKOV_MIN;
    for (const char *at = MARKOV_REDUCTIONS; strncmp(at, name, strlen(name)) != 0; reduction++)
        at = strchr(at, ',') + 1;
    return reduction;
}

static tb_status find_filter_type(const markov_expression *e, markov_type operand,
                                  markov_type *type) {
    *type = operand;
    if (tb_listed("first,state,print,printall", e->name))
        return TB_OK;
    if (tb_listed("count,forall,exists", e->name) != (operand == MARKOV_BOOL))
        return MARKOV_FAIL(e->place, "the filter '%s' needs a property with %s", e->name,
                           operand == MARKOV_BOOL ? "=?" : "a bound");
    if (tb_listed("argmin,argmax", e->name))
        *type = MARKOV_BOOL;
    if (tb_listed("count,avg", e->name))
        *type = operand == MARKOV_BOOL ? MARKOV_INT : MARKOV_DOUBLE;
    return TB_OK;
}

static tb_status check_passing(const composer *c, const markov_expression *e,
                               markov_reduction reduction, const markov_part *set) {
    if (set->kind != MARKOV_PART_VALUES || c->built->scope->types_only)
        return TB_OK;
    TB_TRY(dd_status(c->built->scope->forest));
    const double count = dd_count_states(c->built->scope->forest, set->diagram);
    const char *fault = markov_filter_fault(reduction, count, count);
    return fault ? MARKOV_FAIL(e->operands[1]->place, "%s", fault) : TB_OK;
}

static tb_status compose_filter(composer *c, const markov_expression *e, composed *result) {
    if (tb_listed(MARKOV_OUTER_FILTERS, e->name))
        return MARKOV_FAIL(e->place,
                           "the filter '%s' gives several values, so it must be outermost, "
                           "and its set must have no operator",
                           e->name);
    markov_part part = {MARKOV_PART_FILTER, .reduction = reduction_named(e->name)};
    composed operand = {0};
    TB_TRY(compose(c, e->operands[0], &operand));
    TB_TRY(find_filter_type(e, operand.type, &result->type));
    TB_TRY(compose_set(c, e->operands[1], &part.operands[1]));
    TB_TRY(check_passing(c, e, part.reduction, &c->formula->parts[part.operands[1]]));
    part.operands[0] = operand.part;
    return add(c, e, part, &result->part);
}

static tb_status compose(composer *c, const markov_expression *e, composed *result) {
    const markov_property *named = referred_to(c, e);
    if (++c->depth > MARKOV_MAX_PARTS)
        return refuse_size(e);
    if (named)
        TB_TRY(compose(c, named->expression, result));
    else if (e->form == MARKOV_OPERATOR)
        TB_TRY(compose_operator(c, e, result));
    else if (e->form == MARKOV_FILTER)
        TB_TRY(compose_filter(c, e, result));
    else
        TB_TRY((is_plain(c, e) ? compose_plain : compose_operation)(c, e, result));
    c->depth--;
    return TB_OK;
}

// NOLINTEND(misc-no-recursion)

// Such a filter is no part of the formula. Most need only their extreme values narrow, and not each
// state's.
static bool suits_the_query(const composer *c, const markov_expression *e) {
    return e->form == MARKOV_FILTER && tb_listed("min,max,forall," MARKOV_OUTER_FILTERS, e->name) &&
           is_plain(c, e->operands[1]);
}

static tb_status take_outer_filter(composer *c, const markov_expression *e,
                                   markov_problem *problem) {
    int set = 0;
    TB_TRY(compose_set(c, e->operands[1], &set));
    TB_TRY(check_passing(c, e, MARKOV_MIN, &c->formula->parts[set]));
    *(tb_listed("print,printall", e->name) ? &problem->printed : &problem->focus) =
        c->formula->parts[set].diagram;
    problem->prints_zeros = strcmp(e->name, "printall") == 0;
    c->formula->count = 0;
    if (tb_listed("min,max", e->name))
        problem->query.filter = strcmp(e->name, "min") == 0 ? MARKOV_LEAST : MARKOV_GREATEST;
    return TB_OK;
}

static void unwrap_lone_operator(markov_problem *p) {
    const markov_part *parts = p->formula.parts, *root = &parts[2];
    const markov_filter filter = p->query.filter;
    if (p->formula.count != 3 || root->kind != MARKOV_PART_OPERATOR || p->printed != DD_ZERO)
        return;
    p->formula.count = 0;
    p->query = root->query;
    p->query.filter = filter;
    p->hold = parts[root->operands[0]].diagram;
    p->target = parts[root->operands[1]].diagram;
    p->reward =
        p->query.is_probability && p->query.question == MARKOV_LONG_RUN ? p->target : root->diagram;
}

tb_status markov_pose(const markov_built *built, const markov_properties *all,
                      const markov_property *property, markov_problem *problem) {
    *problem = (markov_problem){built->chain, .query.to = INFINITY, .focus = built->chain.initial};
    composer c = {built, all, &problem->formula, 0};
    const markov_expression *e = property->expression;
    const bool is_filtered = suits_the_query(&c, e);
    composed whole = {0};
    built->scope->allows_labels = true;
    if (is_filtered)
        TB_TRY(take_outer_filter(&c, e, problem));
    TB_TRY(compose(&c, is_filtered ? e->operands[0] : e, &whole));
    if (is_filtered)
        TB_TRY(find_filter_type(e, whole.type, &whole.type));
    if (whole.type == MARKOV_BOOL) {
        problem->query.relation = MARKOV_AT_LEAST;
        problem->query.threshold = 1;
    }
    unwrap_lone_operator(problem);
    return dd_status(problem->chain.forest);
}
