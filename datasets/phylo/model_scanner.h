// The names and numbers of a model's string.
#pragma once

#include "core/base/text.h"
#include "core/phylo/problem.h"

enum { PHYLO_MAX_NUMBERS = PHYLO_MAX_STATES * PHYLO_MAX_STATES / 2 };

typedef struct {
    const char *at;
    char *spelled;      // The string so far, with defaults put in, from malloc,
    const char *copied; // up to here.

    double *numbers; // Of the latest braces, with room for one more than the most.
    int count;
    bool has_slashes; // Between them.
} phylo_model_scanner;

// In upper case.
tb_words phylo_take_model_name(const char **at);

// Skips blanks and the mark, if that is next.
bool phylo_take_model_mark(phylo_model_scanner *scanner, char mark);

tb_status phylo_take_number(phylo_model_scanner *scanner, double *number);

// Without braces, the numbers are the defaults, if those are not NULL.
tb_status phylo_take_numbers(phylo_model_scanner *scanner, const char *defaults);

tb_status phylo_check_count(const phylo_model_scanner *scanner, const char *name, int count,
                            const char *meaning);

// Adds to `spelled` what has been read, and then this.
void phylo_spell(phylo_model_scanner *scanner, const char *addition);

// Fails.
tb_status phylo_expected(const phylo_model_scanner *scanner, const char *what);
