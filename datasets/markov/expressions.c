#include <math.h>
#include <stdlib.h>

#include "datasets/markov/parser.h"

// NOLINTBEGIN(misc-no-recursion): the parser's `nesting` is limited.

enum { MAX_NESTING = 2000 };

// Loosest first.
typedef enum {
    CHOICE,
    IMPLICATION,
    EQUIVALENCE,
    DISJUNCTION,
    CONJUNCTION,
    NEGATION,
    EQUALITY,
    ORDER,
    SUM,
    PRODUCT,
    POWER,
    SIGN,
} binding;

static const struct {
    const char *symbol;
    binding binding;
} infixes[] = {{"?", CHOICE},      {"=>", IMPLICATION}, {"<=>", EQUIVALENCE}, {"|", DISJUNCTION},
               {"&", CONJUNCTION}, {"=", EQUALITY},     {"!=", EQUALITY},     {"<", ORDER},
               {"<=", ORDER},      {">", ORDER},        {">=", ORDER},        {"+", SUM},
               {"-", SUM},         {"*", PRODUCT},      {"/", PRODUCT},       {"^", POWER}};

const markov_expression *markov_make(markov_parser *p, markov_expression e) {
    for (e.count = 0; e.count < 3 && e.operands[e.count]; e.count++)
        if (e.operands[e.count]->depth >= e.depth)
            e.depth = e.operands[e.count]->depth + 1;
    if (e.depth > MARKOV_MAX_DEPTH)
        markov_reject(p, e.place, "the expression is over %d operations deep", MARKOV_MAX_DEPTH);
    return memcpy(markov_allocate(p, sizeof e), &e, sizeof e);
}

const markov_expression *markov_literal(markov_parser *p, markov_type type, double value) {
    return markov_make(
        p, (markov_expression){MARKOV_LITERAL, markov_here(p), .type = type, .value = value});
}

static const markov_expression *parse_number(markov_parser *p) {
    const char *text = markov_copy_text(p, p->at, p->end);
    const markov_type type = strpbrk(text, ".eE") ? MARKOV_DOUBLE : MARKOV_INT;
    const markov_expression *number = markov_literal(p, type, strtod(text, NULL));
    if (type == MARKOV_INT ? number->value > 0x1p53 : isinf(number->value))
        markov_reject(p, number->place, "the number %.40s is too large", text);
    if (number->value == 0 && strcspn(text, "123456789") < strcspn(text, "eE"))
        markov_reject(p, number->place, "the number %.40s is too small", text);
    markov_advance(p);
    return number;
}

// The arguments and the closing bracket. More than two of min or max make a chain.
static const markov_expression *parse_call(markov_parser *p, markov_expression call) {
    const bool chains = tb_listed("min,max", call.name);
    const bool binary = chains || tb_listed("pow,mod,log", call.name);
    if (!binary && !tb_listed("floor,ceil,round", call.name))
        markov_reject(p, call.place, "'%s' is not a function", call.name);
    call.form = MARKOV_OPERATION;
    call.operands[0] = markov_parse_expression(p);
    if (binary && !(chains && markov_sees(p, ")"))) {
        markov_expect(p, ",");
        call.operands[1] = markov_parse_expression(p);
    }
    while (chains && markov_accept(p, ",")) {
        call.operands[0] = markov_make(p, call);
        call.operands[1] = markov_parse_expression(p);
    }
    markov_expect(p, ")");
    return binary && !call.operands[1] ? call.operands[0] : markov_make(p, call);
}

// After a name that is no function's, a bracket starts something else, as in F<=T (x=1).
static const markov_expression *parse_name(markov_parser *p) {
    markov_expression e = {.form = MARKOV_NAME, .place = markov_here(p)};
    e.name = markov_take(p, MARKOV_WORD, "an expression");
    if (strcmp(e.name, "func") == 0 && markov_accept(p, "(")) {
        e.name = markov_take(p, MARKOV_WORD, "a function's name");
        markov_expect(p, ",");
        return parse_call(p, e);
    }
    if (tb_listed("min,max,pow,mod,log,floor,ceil,round", e.name) && markov_accept(p, "("))
        return parse_call(p, e);
    return markov_make(p, e);
}

static const markov_expression *parse_from(markov_parser *p, binding loosest);

static const markov_expression *parse_operand(markov_parser *p) {
    markov_expression e = {.form = MARKOV_OPERATION, .place = markov_here(p)};
    if (markov_sees(p, "!") || markov_sees(p, "-")) {
        e.name = markov_sees(p, "!") ? "!" : "-";
        markov_advance(p);
        e.operands[0] = parse_from(p, *e.name == '!' ? NEGATION : SIGN);
        return markov_make(p, e);
    }
    if (markov_accept(p, "(")) {
        const markov_expression *inner = markov_parse_expression(p);
        markov_expect(p, ")");
        return inner;
    }
    if (markov_sees(p, "true") || markov_sees(p, "false")) {
        const markov_expression *truth = markov_literal(p, MARKOV_BOOL, markov_sees(p, "true"));
        markov_advance(p);
        return truth;
    }
    if (p->token == MARKOV_STRING) {
        e.form = MARKOV_LABEL;
        e.name = markov_take(p, MARKOV_STRING, "a label");
        return markov_make(p, e);
    }
    if (p->token == MARKOV_NUMBER)
        return parse_number(p);
    const markov_expression *asked = p->operators_left > 0 ? markov_parse_operator(p) : NULL;
    return asked ? asked : parse_name(p);
}

static const markov_expression *parse_from(markov_parser *p, binding loosest) {
    if (++p->nesting > MAX_NESTING)
        markov_reject(p, markov_here(p), "the expression is nested over %d deep", MAX_NESTING);
    const markov_expression *left = parse_operand(p);
    for (int i = 0; i < TB_COUNT(infixes); i++) {
        const binding own = infixes[i].binding;
        markov_expression e = {MARKOV_OPERATION, markov_here(p), infixes[i].symbol,
                               .operands = {left}};
        if (own < loosest || !markov_accept(p, e.name))
            continue;
        if (own == CHOICE) {
            e.operands[1] = markov_parse_expression(p);
            markov_expect(p, ":");
        }
        const bool to_the_right = own == CHOICE || own == IMPLICATION || own == POWER;
        e.operands[own == CHOICE ? 2 : 1] = parse_from(p, to_the_right ? own : own + 1);
        left = markov_make(p, e);
        i = -1;
    }
    p->nesting--;
    return left;
}

const markov_expression *markov_parse_expression(markov_parser *p) {
    return parse_from(p, CHOICE);
}

const markov_expression *markov_parse_sum(markov_parser *p) {
    return parse_from(p, SUM);
}

// NOLINTEND(misc-no-recursion)

// Older models write `rate` or `prob` for `const double`. Neither is a keyword.
static bool accept_old_type(markov_parser *p) {
    markov_parser next = *p;
    if ((!markov_accept(&next, "rate") && !markov_accept(&next, "prob")) ||
        next.token != MARKOV_WORD)
        return false;
    *p = next;
    return true;
}

static markov_type parse_type(markov_parser *p) {
    if (markov_accept(p, "double") || accept_old_type(p))
        return MARKOV_DOUBLE;
    if (markov_accept(p, "bool"))
        return MARKOV_BOOL;
    markov_accept(p, "int");
    return MARKOV_INT;
}

markov_declaration *markov_parse_definition(markov_parser *p) {
    markov_declaration d = {0};
    if (markov_accept(p, "const"))
        d = (markov_declaration){.role = MARKOV_CONSTANT, .type = parse_type(p)};
    else if (accept_old_type(p))
        d = (markov_declaration){.role = MARKOV_CONSTANT, .type = MARKOV_DOUBLE};
    else if (markov_accept(p, "formula"))
        d.role = MARKOV_FORMULA;
    else if (markov_accept(p, "label"))
        d.role = MARKOV_NAMED_LABEL;
    else
        return NULL;
    d.place = markov_here(p);
    d.name = d.role == MARKOV_NAMED_LABEL ? markov_take(p, MARKOV_STRING, "a name in quotes")
                                          : markov_take(p, MARKOV_WORD, "a name");
    if (d.role != MARKOV_CONSTANT || !markov_sees(p, ";")) {
        markov_expect(p, "=");
        d.value = markov_parse_expression(p);
    }
    markov_expect(p, ";");
    return memcpy(markov_allocate(p, sizeof d), &d, sizeof d);
}

tb_status markov_parse_constants(const tb_source *source, tb_pool *pool,
                                 markov_declaration **list) {
    markov_parser p = markov_parser_start(source, pool);
    for (*list = NULL; p.token != MARKOV_END; list = &(*list)->next) {
        markov_declaration *d = *list = markov_allocate(&p, sizeof *d);
        d->place = markov_here(&p);
        d->name = markov_take(&p, MARKOV_WORD, "NAME=VALUE");
        markov_expect(&p, "=");
        d->value = markov_parse_expression(&p);
        if (p.token != MARKOV_END)
            markov_expect(&p, ",");
    }
    return p.status;
}
