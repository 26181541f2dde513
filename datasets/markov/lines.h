// Reading the lines of an explicit chain's files.
#pragma once

#include "datasets/markov/syntax.h"

typedef struct {
    const tb_source *source;
    const char *at;
} markov_cursor;

static inline markov_place markov_place_of(const markov_cursor *c) {
    return (markov_place){c->source, c->at};
}

// Goes to the next line, from the start of this one, that is neither blank nor a comment. False at
// the end of the file.
bool markov_find_line(markov_cursor *c);

// Goes beyond the end of this line.
void markov_skip_line(markov_cursor *c);

// These skip blanks first.
bool markov_at_line_end(markov_cursor *c);
bool markov_read_char(markov_cursor *c, char wanted);
tb_status markov_read_integer(markov_cursor *c, const char *what, int64_t least, int64_t most,
                              int64_t *number);

// A finite decimal number, or a fraction.
tb_status markov_read_real(markov_cursor *c, double *number);
