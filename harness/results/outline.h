// Cuts a case record's line down to what comparisons read. Samples and series make up most of a
// file, and stepping over them is ten times as fast as parsing them.
#pragma once

#include <stddef.h>

// `outline` has room for `length` bytes. Returns its length, or 0 if the line is no whole object.
// What is kept is not checked, and what is dropped only as far as its brackets and quotes.
size_t results_outline(const char *line, size_t length, char *outline);
