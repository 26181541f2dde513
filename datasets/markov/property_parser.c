#include "datasets/markov/parser.h"

// Each is a case, which reads the file again.
enum { MAX_PROPERTIES = 1000 };

// Operators begin as names do, and only what follows gives them away.
static const markov_expression *parse_states(markov_parser *p) {
    const markov_expression *states = markov_parse_expression(p);
    if (markov_sees(p, "["))
        markov_reject(p, markov_here(p), "nested P, S and R operators are not supported");
    return states;
}

static void parse_time_bound(markov_parser *p, markov_property *property) {
    property->is_strict = markov_sees(p, "<") || markov_sees(p, ">");
    if (markov_accept(p, "<=") || markov_accept(p, "<")) {
        property->to = markov_parse_sum(p);
    } else if (markov_accept(p, ">=") || markov_accept(p, ">")) {
        property->from = markov_parse_sum(p);
    } else if (markov_accept(p, "=")) {
        property->from = property->to = markov_parse_sum(p);
    } else if (markov_accept(p, "[")) {
        property->from = markov_parse_expression(p);
        markov_expect(p, ",");
        property->to = markov_parse_expression(p);
        markov_expect(p, "]");
    }
}

static void refuse_other_paths(markov_parser *p, const char *operators) {
    if (p->end == p->at + 1 && strchr(operators, *p->at))
        markov_reject(p, markov_here(p), "the path operator %c is not supported here%s", *p->at,
                      *p->at == 'G' ? "; P [ G a ] is 1 - P [ F !a ]" : "");
}

static void parse_bare_path(markov_parser *p, markov_property *property) {
    refuse_other_paths(p, "G");
    property->query.question = markov_accept(p, "X") ? MARKOV_NEXT : MARKOV_UNTIL;
    if (property->query.question == MARKOV_UNTIL) {
        if (!markov_accept(p, "F")) {
            property->hold = parse_states(p);
            refuse_other_paths(p, "WR");
            markov_expect(p, "U");
        }
        parse_time_bound(p, property);
    }
    refuse_other_paths(p, "FGX");
    property->target = parse_states(p);
    refuse_other_paths(p, "UWR");
}

// A bracket may hold the whole path, or only its first set.
static void parse_path(markov_parser *p, markov_property *property) {
    markov_parser trial = *p;
    markov_property bracketed = *property;
    if (markov_accept(&trial, "(")) {
        parse_bare_path(&trial, &bracketed);
        if (markov_accept(&trial, ")")) {
            *p = trial;
            *property = bracketed;
            return;
        }
    }
    parse_bare_path(p, property);
}

static void parse_reward_path(markov_parser *p, markov_property *property) {
    if (markov_accept(p, "F")) {
        property->query.question = MARKOV_REWARD_UNTIL;
        property->target = parse_states(p);
    } else if (markov_sees(p, "C") || markov_sees(p, "I")) {
        const bool cumulative = markov_sees(p, "C");
        property->query.question = cumulative ? MARKOV_CUMULATIVE : MARKOV_INSTANT;
        markov_advance(p);
        if (markov_sees(p, "]"))
            markov_reject(p, markov_here(p), "a reward without a time bound is not supported");
        markov_expect(p, cumulative ? "<=" : "=");
        property->to = markov_parse_expression(p);
    } else if (!markov_accept(p, "S")) {
        markov_reject_token(p, "F, S, C<=t or I=t");
    }
}

static void parse_relation(markov_parser *p, markov_property *property) {
    static const char *const symbols[] = {[MARKOV_BELOW] = "<",
                                          [MARKOV_AT_MOST] = "<=",
                                          [MARKOV_AT_LEAST] = ">=",
                                          [MARKOV_ABOVE] = ">"};
    for (markov_relation r = MARKOV_BELOW; r <= MARKOV_ABOVE; r++)
        if (markov_accept(p, symbols[r])) {
            property->query.relation = r;
            property->threshold = markov_parse_sum(p);
            return;
        }
    if (!markov_accept(p, "=") || !markov_accept(p, "?"))
        markov_reject_token(p, "=? or a bound such as >=0.5");
}

// With no nondeterminism, Pmin and Pmax are P.
static void parse_operator(markov_parser *p, markov_property *property) {
    const char *word = markov_copy_text(p, p->at, p->end);
    if (!tb_listed("P,Pmin,Pmax,S,R,Rmin,Rmax", word))
        markov_reject_token(p, "a property such as P=? [ F x=1 ], S=? [ x=1 ] or R=? [ S ]");
    markov_advance(p);
    if (*word == 'R' && markov_accept(p, "{")) {
        if (p->token == MARKOV_STRING)
            property->rewards_name = markov_take(p, MARKOV_STRING, "a name");
        else
            property->rewards_number = markov_parse_expression(p);
        markov_expect(p, "}");
        if (!markov_accept(p, "min"))
            markov_accept(p, "max");
    }
    property->query.is_probability = *word != 'R';
    parse_relation(p, property);
    markov_expect(p, "[");
    if (*word == 'S')
        property->target = parse_states(p);
    else
        (*word == 'P' ? parse_path : parse_reward_path)(p, property);
    if (markov_sees(p, "{"))
        markov_reject(p, markov_here(p), "filters in braces are not supported; write filter(...)");
    markov_expect(p, "]");
}

static void parse_filter(markov_parser *p, markov_property *property) {
    markov_expect(p, "(");
    const markov_place place = markov_here(p);
    const char *kind = markov_take(p, MARKOV_WORD, "min or max");
    if (!tb_listed("min,max,range,forall", kind))
        markov_reject(p, place, "the filter '%s' is not supported: only min, max, range and forall",
                      kind);
    property->query.filter = strcmp(kind, "min") == 0   ? MARKOV_LEAST
                             : strcmp(kind, "max") == 0 ? MARKOV_GREATEST
                                                        : MARKOV_RANGE;
    markov_expect(p, ",");
    parse_operator(p, property);
    if ((strcmp(kind, "forall") == 0) != (property->query.relation != MARKOV_UNBOUNDED))
        markov_reject(p, place, "the filter '%s' needs a property with %s", kind,
                      property->threshold ? "=?" : "a bound");
    property->focus = markov_accept(p, ",") ? parse_states(p) : markov_literal(p, MARKOV_BOOL, 1);
    markov_expect(p, ")");
}

// The semicolon may be left out at the end of a line.
static markov_property *parse_property(markov_parser *p) {
    markov_property *property = markov_allocate(p, sizeof *property);
    if (p->token == MARKOV_STRING) {
        property->name = markov_take(p, MARKOV_STRING, "a name");
        markov_expect(p, ":");
    }
    property->place = markov_here(p);
    (markov_accept(p, "filter") ? parse_filter : parse_operator)(p, property);
    property->text = markov_copy_text(p, property->place.at, p->previous_end);
    if (p->token != MARKOV_END && !markov_accept(p, ";") &&
        !memchr(p->previous_end, '\n', (size_t)(p->at - p->previous_end)))
        markov_reject_token(p, "';' (properties cannot be combined)");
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
