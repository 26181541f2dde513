// Reads only those members of a case record that comparisons need, several times as fast as jansson
// reads the line: samples and series are stepped over, and what rounds have in common is read once.
#pragma once

#include <jansson.h>

// A new record, or NULL if the line is not plain JSON. What is stepped over is checked only as far
// as its brackets and quotes. `seen` is an object that keeps values from line to line. Records
// share those, so they must not be changed.
json_t *results_outline(const char *line, size_t length, json_t *seen);
