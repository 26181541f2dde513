// Tokens and expressions, for the parsers of models and of properties.
//
// The first error sticks. From then on the text seems to have ended, and every call returns
// something harmless, so that only the outermost caller has to look at the status.
#pragma once

#include "datasets/markov/syntax.h"

typedef enum { MARKOV_END, MARKOV_WORD, MARKOV_NUMBER, MARKOV_STRING, MARKOV_SYMBOL } markov_token;

// A copy can look ahead.
typedef struct {
    const tb_source *source;
    tb_pool *pool;
    markov_token token;
    const char *at, *end, *previous_end;
    int nesting;
    int operators_left; // That may still be nested. None may outside a property's sets.
    tb_status status;
} markov_parser;

markov_parser markov_parser_start(const tb_source *source, tb_pool *pool);
void markov_advance(markov_parser *p);
markov_place markov_here(const markov_parser *p);

void markov_reject(markov_parser *p, markov_place place, const char *format, ...) TB_PRINTF(3);

// Fails with "expected <what>, but found <the token>".
void markov_reject_token(markov_parser *p, const char *what);

// Whether the token is this word or symbol. `accept` takes it if so, and `expect` insists.
bool markov_sees(const markov_parser *p, const char *text);
bool markov_accept(markov_parser *p, const char *text);
void markov_expect(markov_parser *p, const char *text);

// Takes a name that is no keyword, or a string without its quotes.
const char *markov_take(markov_parser *p, markov_token token, const char *what);

// Zeroed memory in the pool, and a copy of some text there.
void *markov_allocate(markov_parser *p, size_t bytes) __attribute__((returns_nonnull));
const char *markov_copy_text(markov_parser *p, const char *first, const char *end);

// A copy in the pool, with its count and depth filled in.
const markov_expression *markov_make(markov_parser *p, markov_expression e);

const markov_expression *markov_literal(markov_parser *p, markov_type type, double value);
const markov_expression *markov_parse_expression(markov_parser *p);

// One that ends before any comparison.
const markov_expression *markov_parse_sum(markov_parser *p);

// An operator P, S or R, or a filter, if one starts here, or else NULL.
const markov_expression *markov_parse_operator(markov_parser *p);

// A `const`, `formula` or `label`, if one starts here, or else NULL.
markov_declaration *markov_parse_definition(markov_parser *p);
