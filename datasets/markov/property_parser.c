#include "datasets/markov/parser.h"

// NOLINTBEGIN(misc-no-recursion): `operators_left` limits it.

// Each is a case, which reads the file again.
enum { MAX_PROPERTIES = 1000 };

// A path in brackets may be read twice, at each level.
enum { MAX_NESTED_OPERATORS = 12 };

// An operator on its way.
typedef struct {
    markov_asking asking;
    const markov_expression *hold, *target;
} draft;

// Bounds and the numbers of rewards are constants.
static const markov_expression *parse_constant(markov_parser *p, bool ends_at_comparison) {
    const int left = p->operators_left;
    p->operators_left = 0;
    const markov_expression *e =
        ends_at_comparison ? markov_parse_sum(p) : markov_parse_expression(p);
    p->operators_left = left;
    return e;
}

static void parse_time_bound(markov_parser *p, markov_asking *asking) {
    asking->is_strict = markov_sees(p, "<") || markov_sees(p, ">");
    if (markov_accept(p, "<=") || markov_accept(p, "<")) {
        asking->to = parse_constant(p, true);
    } else if (markov_accept(p, ">=") || markov_accept(p, ">")) {
        asking->from = parse_constant(p, true);
    } else if (markov_accept(p, "=")) {
        asking->from = asking->to = parse_constant(p, true);
    } else if (markov_accept(p, "[")) {
        asking->from = parse_constant(p, false);
        markov_expect(p, ",");
        asking->to = parse_constant(p, false);
        markov_expect(p, "]");
    }
}

static bool sees_letter(const markov_parser *p, const char *letters) {
    return p->end == p->at + 1 && strchr(letters, *p->at);
}

static void refuse_nested_path(markov_parser *p, const char *letters) {
    if (sees_letter(p, letters))
        markov_reject(p, markov_here(p),
                      "a path takes one of X, F, G, U, W and R; a path within it needs an operator "
                      "of its own, such as P>=1 [ ... ]");
}

static const markov_expression *negated(markov_parser *p, const markov_expression *e) {
    return markov_make(p, (markov_expression){MARKOV_OPERATION, e->place, "!", .operands = {e}});
}

static const markov_expression *unless(markov_parser *p, const markov_expression *a,
                                       const markov_expression *b) {
    return markov_make(
        p, (markov_expression){MARKOV_OPERATION, a->place, "&", .operands = {a, negated(p, b)}});
}

// G b fails by F !b, a R b by !a U !b, and a W b by (a & !b) U (!a & !b).
static void turn_into_until(markov_parser *p, char letter, draft *d) {
    const markov_expression *a = d->hold, *b = d->target;
    d->asking.query.is_negated = true;
    d->target = letter == 'W' ? unless(p, negated(p, a), b) : negated(p, b);
    if (letter != 'G')
        d->hold = letter == 'W' ? unless(p, a, b) : negated(p, a);
}

static void parse_bare_path(markov_parser *p, draft *d) {
    if (!sees_letter(p, "XFG")) {
        d->hold = markov_parse_expression(p);
        if (!sees_letter(p, "UWR"))
            markov_reject_token(p, "'U', 'W' or 'R'");
    }
    const char letter = *p->at;
    markov_advance(p);
    d->asking.query.question = letter == 'X' ? MARKOV_NEXT : MARKOV_UNTIL;
    if (letter != 'X')
        parse_time_bound(p, &d->asking);
    refuse_nested_path(p, "FGX");
    d->target = markov_parse_expression(p);
    refuse_nested_path(p, "UWR");
    if (p->status == TB_OK && strchr("GWR", letter))
        turn_into_until(p, letter, d);
}

// A bracket may hold the whole path, or only its first set.
static void parse_path(markov_parser *p, draft *d) {
    markov_parser trial = *p;
    draft bracketed = *d;
    if (markov_accept(&trial, "(")) {
        parse_bare_path(&trial, &bracketed);
        if (markov_accept(&trial, ")")) {
            *p = trial;
            *d = bracketed;
            return;
        }
    }
    parse_bare_path(p, d);
}

static void parse_reward_path(markov_parser *p, draft *d) {
    if (markov_accept(p, "F")) {
        d->asking.query.question = MARKOV_REWARD_UNTIL;
        d->target = markov_parse_expression(p);
    } else if (markov_sees(p, "C") || markov_sees(p, "I")) {
        const bool cumulative = markov_sees(p, "C");
        d->asking.query.question = cumulative ? MARKOV_CUMULATIVE : MARKOV_INSTANT;
        markov_advance(p);
        if (markov_sees(p, "]"))
            markov_reject(p, markov_here(p), "a reward without a time bound is not supported");
        markov_expect(p, cumulative ? "<=" : "=");
        d->asking.to = parse_constant(p, false);
    } else if (!markov_accept(p, "S")) {
        markov_reject_token(p, "F, S, C<=t or I=t");
    }
}

static void parse_relation(markov_parser *p, markov_asking *asking) {
    static const char *const symbols[] = {[MARKOV_BELOW] = "<",
                                          [MARKOV_AT_MOST] = "<=",
                                          [MARKOV_AT_LEAST] = ">=",
                                          [MARKOV_ABOVE] = ">"};
    for (markov_relation r = MARKOV_BELOW; r <= MARKOV_ABOVE; r++)
        if (markov_accept(p, symbols[r])) {
            asking->query.relation = r;
            asking->threshold = parse_constant(p, true);
            return;
        }
    if (!markov_accept(p, "=") || !markov_accept(p, "?"))
        markov_reject_token(p, "=? or a bound such as >=0.5");
}

// A model may have a variable P, S or R, and only what follows tells an operator from it. With no
// nondeterminism, Pmin and Pmax are P.
static bool sees_operator(const markov_parser *p) {
    static const char *const words[] = {"P", "Pmin", "Pmax", "S", "R", "Rmin", "Rmax"};
    markov_parser ahead = *p;
    markov_asking asking = {0};
    int i = 0;
    while (i < TB_COUNT(words) && !markov_accept(&ahead, words[i]))
        i++;
    if (i == TB_COUNT(words))
        return false;
    if (markov_sees(&ahead, "[") || markov_sees(&ahead, "{"))
        return true;
    parse_relation(&ahead, &asking);
    return ahead.status == TB_OK && (!asking.threshold || markov_sees(&ahead, "["));
}

static void parse_rewards_choice(markov_parser *p, markov_asking *asking) {
    if (p->token == MARKOV_STRING)
        asking->rewards_name = markov_take(p, MARKOV_STRING, "a name");
    else
        asking->rewards_number = parse_constant(p, false);
    markov_expect(p, "}");
    if (!markov_accept(p, "min"))
        markov_accept(p, "max");
}

// The older form of a filter: {set}, and then {min}, {max} or both.
static const markov_expression *parse_braces(markov_parser *p, const markov_expression *asked) {
    static const char *const kinds[] = {"state", "min", "max", "range"};
    markov_expression filter = {MARKOV_FILTER, markov_here(p), .operands = {asked}};
    int extremes = 0;
    filter.operands[1] = markov_parse_expression(p);
    for (markov_expect(p, "}"); markov_accept(p, "{"); markov_expect(p, "}")) {
        if (!markov_sees(p, "min") && !markov_sees(p, "max"))
            markov_reject_token(p, "min or max");
        extremes |= markov_sees(p, "min") ? 1 : 2;
        markov_advance(p);
    }
    filter.name = asked->asking->threshold && !extremes ? "forall" : kinds[extremes];
    return markov_make(p, filter);
}

static const markov_expression *parse_asking(markov_parser *p) {
    const markov_place place = markov_here(p);
    const char letter = *p->at;
    draft d = {.asking.query.is_probability = letter != 'R',
               .hold = markov_literal(p, MARKOV_BOOL, 1),
               .target = markov_literal(p, MARKOV_BOOL, 0)};
    markov_advance(p);
    if (letter == 'R' && markov_accept(p, "{"))
        parse_rewards_choice(p, &d.asking);
    parse_relation(p, &d.asking);
    markov_expect(p, "[");
    if (letter == 'S')
        d.target = markov_parse_expression(p);
    else
        (letter == 'P' ? parse_path : parse_reward_path)(p, &d);
    const markov_expression *asked =
        markov_make(p, (markov_expression){MARKOV_OPERATOR, place, .operands = {d.hold, d.target},
                                           .asking = memcpy(markov_allocate(p, sizeof d.asking),
                                                            &d.asking, sizeof d.asking)});
    if (markov_accept(p, "{"))
        asked = parse_braces(p, asked);
    markov_expect(p, "]");
    return asked;
}

static bool sees_filter(const markov_parser *p) {
    markov_parser ahead = *p;
    return markov_accept(&ahead, "filter") && markov_sees(&ahead, "(");
}

static const markov_expression *parse_filter(markov_parser *p) {
    markov_advance(p);
    markov_expect(p, "(");
    markov_expression filter = {MARKOV_FILTER, .place = markov_here(p)};
    if (markov_accept(p, "+"))
        filter.name = "sum";
    else if (markov_accept(p, "&"))
        filter.name = "forall";
    else
        filter.name = markov_accept(p, "|") ? "exists" : markov_take(p, MARKOV_WORD, "a filter");
    if (!tb_listed(MARKOV_OUTER_FILTERS "," MARKOV_REDUCTIONS, filter.name))
        markov_reject(p, filter.place, "the filter '%s' is not supported; there are %s",
                      filter.name, MARKOV_OUTER_FILTERS "," MARKOV_REDUCTIONS);
    markov_expect(p, ",");
    filter.operands[0] = markov_parse_expression(p);
    filter.operands[1] =
        markov_accept(p, ",") ? markov_parse_expression(p) : markov_literal(p, MARKOV_BOOL, 1);
    markov_expect(p, ")");
    return markov_make(p, filter);
}

const markov_expression *markov_parse_operator(markov_parser *p) {
    const bool is_filter = sees_filter(p);
    if (!is_filter && !sees_operator(p))
        return NULL;
    if (--p->operators_left == 0)
        markov_reject(p, markov_here(p), "operators and filters are nested over %d deep",
                      MAX_NESTED_OPERATORS);
    const markov_expression *e = is_filter ? parse_filter(p) : parse_asking(p);
    p->operators_left++;
    return e;
}

// NOLINTEND(misc-no-recursion)

static const char *parse_name(markov_parser *p) {
    markov_parser ahead = *p;
    markov_advance(&ahead);
    if (p->token != MARKOV_STRING || !markov_sees(&ahead, ":"))
        return NULL;
    const char *name = markov_take(p, MARKOV_STRING, "a name");
    markov_advance(p);
    return name;
}

// The semicolon may be left out at the end of a line.
static markov_property *parse_property(markov_parser *p) {
    markov_property *property = markov_allocate(p, sizeof *property);
    property->name = parse_name(p);
    property->place = markov_here(p);
    p->operators_left = MAX_NESTED_OPERATORS + 1;
    property->expression = markov_parse_expression(p);
    p->operators_left = 0;
    property->text = markov_copy_text(p, property->place.at, p->previous_end);
    if (p->token != MARKOV_END && !markov_accept(p, ";") &&
        !memchr(p->previous_end, '\n', (size_t)(p->at - p->previous_end)))
        markov_reject_token(p, "the end of a property such as P=? [ F x=1 ] or S>0.5 [ x=1 ]");
    return property;
}

tb_status markov_parse_properties(const tb_source *source, tb_pool *pool, markov_properties *list) {
    markov_parser p = markov_parser_start(source, pool);
    *list = (markov_properties){0};
    markov_declaration **declarations = &list->declarations;
    markov_property **properties = &list->properties;
    for (int count = 0; p.token != MARKOV_END;) {
        if ((*declarations = markov_parse_definition(&p)))
            declarations = &(*declarations)->next;
        else if (++count > MAX_PROPERTIES)
            markov_reject(&p, markov_here(&p), "there are over %d properties, the limit",
                          MAX_PROPERTIES);
        else
            properties = &(*properties = parse_property(&p))->next;
    }
    if (!list->properties)
        markov_reject_token(&p, "a property");
    return p.status;
}
