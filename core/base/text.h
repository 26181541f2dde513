// Small pieces of text: building, parsing and showing numbers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "core/base/status.h"

TB_BEGIN_C

// <public>
// A few words returned by value, for use as printf("%s", tb_show("%d", n).text).
typedef struct {
    char text[96];
} tb_words;

tb_words tb_show(const char *format, ...) TB_PRINTF(1);
// </public>
tb_words tb_show_bytes(double bytes);     // "1.5 GB"
tb_words tb_show_seconds(double seconds); // "97.1 us"
tb_words tb_show_joules(double joules);   // "12.4 mJ"
tb_words tb_show_exactly(double number);  // The fewest digits that read back as the same number.

// "0.25, 0.2500001": rounded outwards, so that it still holds all that it held.
tb_words tb_show_interval(double low, double high, int digits);

// A formatted string of any length, which the caller frees.
char *tb_format(const char *format, ...) TB_PRINTF(1) __attribute__((returns_nonnull));

// A copy, which the caller frees.
char *tb_copy(const char *text) __attribute__((returns_nonnull));

// Text that grows at its end. A zeroed one is empty, and NULL until something is added. The caller
// frees `text`.
typedef struct {
    char *text;
    size_t length, room;
} tb_string;

void tb_append(tb_string *string, const char *more);

// Whether the whole of `text` is a finite number.
bool tb_parse_real(const char *text, double *number);
bool tb_parse_integer(const char *text, int64_t *number);

// Cuts the blanks from both ends, in place.
char *tb_trim(char *text);

// Turns every `from` into `to`, in place, and returns `text`.
char *tb_replace(char *text, char from, char to);

// The code point of the UTF-8 character at `*at`, which moves past it. It is negative for a byte
// that starts none.
int32_t tb_next_character(const char **at);

bool tb_is_utf8(const char *text);

// Prints "twinbench: " and the text to stderr, as one line. Control characters become '?'.
void tb_say(const char *format, ...) TB_PRINTF(1);

// Whether `word` is an item of a comma-separated list.
bool tb_listed(const char *list, const char *word);

// "; did you mean 'x'?" for the item of a comma-separated list nearest to `word`, or "".
tb_words tb_suggest(const char *list, const char *word);

// Adds an item to a comma-separated list that came from malloc, unless it is there already.
void tb_list_add(char **list, const char *word);

TB_END_C
