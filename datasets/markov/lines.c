#include "datasets/markov/lines.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

bool markov_at_line_end(markov_cursor *c) {
    c->at += strspn(c->at, " \t");
    return *c->at == '\n' || !*c->at;
}

void markov_skip_line(markov_cursor *c) {
    c->at += strcspn(c->at, "\n");
    c->at += *c->at == '\n';
}

bool markov_find_line(markov_cursor *c) {
    while (*c->at && (markov_at_line_end(c) || *c->at == '#' || *c->at == '%'))
        markov_skip_line(c);
    return *c->at;
}

bool markov_read_char(markov_cursor *c, char wanted) {
    const bool seen = !markov_at_line_end(c) && *c->at == wanted;
    c->at += seen;
    return seen;
}

static tb_status refuse(const markov_cursor *c, const char *what) {
    const size_t length = strcspn(c->at, " \t\n");
    return MARKOV_FAIL(markov_place_of(c), "expected %s, but found %s", what,
                       length ? tb_show("'%.*s'", length < 40 ? (int)length : 40, c->at).text
                              : "the end of the line");
}

tb_status markov_read_integer(markov_cursor *c, const char *what, int64_t least, int64_t most,
                              int64_t *number) {
    char *end = (char *)c->at;
    if (markov_at_line_end(c) || (*number = strtoll(c->at, &end, 10), end == c->at) ||
        !strchr(" \t\n:,)=", *end))
        return refuse(c, what);
    if (*number < least || *number > most)
        return MARKOV_FAIL(markov_place_of(c),
                           "%s must be from %" PRId64 " to %" PRId64 ", but is %" PRId64, what,
                           least, most, *number);
    c->at = end;
    return TB_OK;
}

tb_status markov_read_real(markov_cursor *c, double *number) {
    char *end = NULL;
    if (markov_at_line_end(c) || (*number = strtod(c->at, &end), end == c->at))
        return refuse(c, "a weight");
    if (*end == '/' && end[1] > ' ')
        *number /= strtod(end + 1, &end);
    if (!isfinite(*number) || !strchr(" \t\n", *end))
        return refuse(c, "a finite weight");
    c->at = end;
    return TB_OK;
}
