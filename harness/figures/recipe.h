// A figure's recipe: what to run, how to draw it, and its caption. docs/figures.md has the format.
//
// It is a JSON object with a text for each of its keys, and for "name", "script" and "text", which
// is the whole file. "where", "over" and "rename" are arrays of texts. "sweep" is an array of
// objects, whose "sweep", "quick" and "full" are arrays of words.
#pragma once

#include "core/base/json.h"
#include "core/base/status.h"

// Appends the built-in recipes that a name, a suite or a glob stands for, or the one in a file.
// Those that are there already are not added again.
tb_status figures_find(const char *wanted, json_t *recipes);

// Whether one of the recipe's sweeps has a pattern for the benchmark.
bool figures_sweeps(const json_t *recipe, const char *benchmark);
