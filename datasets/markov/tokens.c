#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unicode/utf8.h>

#include "datasets/markov/parser.h"

static const char keywords[] =
    "bool,const,ctmc,double,dtmc,endinit,endmodule,endrewards,endsystem,false,formula,global,init,"
    "int,label,mdp,module,rewards,system,true";

static void set_reason(markov_place place, const char *format, va_list arguments) {
    char reason[2048];
    vsnprintf(reason, sizeof reason, format, arguments);
    int64_t column = 1;
    const char *at = *place.at || place.at == place.source->text ? place.at : place.at - 1;
    for (const char *c = at; c > place.source->text && c[-1] != '\n'; c--)
        column += !U8_IS_TRAIL(c[-1]);
    tb_set_reason("%s:%" PRId64 ":%" PRId64 ": %s", place.source->path,
                  tb_source_line(place.source, at), column, reason);
}

void markov_set_reason(markov_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_reason(place, format, arguments);
    va_end(arguments);
}

void markov_reject(markov_parser *p, markov_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (p->status == TB_OK)
        set_reason(place, format, arguments);
    va_end(arguments);
    p->status = TB_BAD_INPUT;
    p->token = MARKOV_END;
    p->end = p->at;
}

markov_place markov_here(const markov_parser *p) {
    return (markov_place){p->source, p->at};
}

void markov_reject_token(markov_parser *p, const char *what) {
    const int length = p->end - p->at < 40 ? (int)(p->end - p->at) : 40;
    markov_reject(p, markov_here(p), "expected %s, but found %s", what,
                  p->token == MARKOV_END ? "the end" : tb_show("'%.*s'", length, p->at).text);
}

static const char *skip_digits(const char *at) {
    return at + strspn(at, "0123456789");
}

// A point followed by another belongs to a range.
static const char *skip_number(const char *at) {
    at = skip_digits(at);
    if (*at == '.' && at[1] != '.')
        at = skip_digits(at + 1);
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
    return isdigit((unsigned char)*digits) ? skip_digits(digits) : at;
}

static const char *skip_blanks(const char *at) {
    for (at += strspn(at, " \t\n\r\f\v"); at[0] == '/' && at[1] == '/';
         at += strspn(at, " \t\n\r\f\v"))
        at += strcspn(at, "\n");
    return at;
}

static const char *skip_symbol(const char *at) {
    static const char *const long_ones[] = {"<=>", "->", "=>", "<=", ">=", "!=", ".."};
    for (int i = 0; i < TB_COUNT(long_ones); i++)
        if (strncmp(at, long_ones[i], strlen(long_ones[i])) == 0)
            return at + strlen(long_ones[i]);
    return at + (strchr("+-*/^=<>!&|?:;,'()[]{}", *at) != NULL);
}

void markov_advance(markov_parser *p) {
    if (p->status != TB_OK)
        return;
    p->previous_end = p->end;
    const char *at = p->at = p->end = skip_blanks(p->end);
    const unsigned char first = (unsigned char)*at;
    if (!first) {
        p->token = MARKOV_END;
    } else if (isalpha(first) || first == '_') {
        p->token = MARKOV_WORD;
        while (isalnum((unsigned char)*p->end) || *p->end == '_')
            p->end++;
    } else if (isdigit(first) || (first == '.' && isdigit((unsigned char)at[1]))) {
        p->token = MARKOV_NUMBER;
        p->end = skip_number(at);
    } else if (first == '"') {
        p->token = MARKOV_STRING;
        p->end = at + 1 + strcspn(at + 1, "\"\n");
        if (*p->end++ != '"')
            markov_reject(p, markov_here(p), "this quotation mark is never closed");
    } else {
        p->token = MARKOV_SYMBOL;
        if ((p->end = skip_symbol(at)) == at)
            markov_reject(p, markov_here(p), "%s is not part of the language",
                          tb_show_character(at).text);
    }
}

markov_parser markov_parser_start(const tb_source *source, tb_pool *pool) {
    markov_parser p = {.source = source, .pool = pool, .end = source->text};
    markov_advance(&p);
    return p;
}

bool markov_sees(const markov_parser *p, const char *text) {
    const size_t length = (size_t)(p->end - p->at);
    return strlen(text) == length && memcmp(p->at, text, length) == 0;
}

bool markov_accept(markov_parser *p, const char *text) {
    const bool seen = markov_sees(p, text);
    if (seen)
        markov_advance(p);
    return seen;
}

void markov_expect(markov_parser *p, const char *text) {
    if (!markov_accept(p, text))
        markov_reject_token(p, tb_show("'%s'", text).text);
}

void *markov_allocate(markov_parser *p, size_t bytes) {
    void *data = memset(tb_resize(NULL, 1, bytes), 0, bytes);
    tb_pool_own(p->pool, data);
    return data;
}

const char *markov_copy_text(markov_parser *p, const char *first, const char *end) {
    const size_t length = end > first ? (size_t)(end - first) : 0;
    return memcpy(markov_allocate(p, length + 1), first, length);
}

const char *markov_take(markov_parser *p, markov_token token, const char *what) {
    const int quotes = p->token == MARKOV_STRING;
    const char *text = markov_copy_text(p, p->at + quotes, p->end - quotes);
    if (p->token != token || (token == MARKOV_WORD && tb_listed(keywords, text)))
        markov_reject_token(p, what);
    markov_advance(p);
    return text;
}
