// Named values in the order in which they were set: a case's axes, or its answer.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/precision.h"

// <public>
// Named values: a case's axes, or its answer.
typedef struct tb_values tb_values;

bool tb_has(const tb_values *values, const char *name);

// A value that is absent reads as 0, or as NULL. To read an axis that no benchmark of the suite
// has, or a number of another kind, is an error.
int64_t tb_integer(const tb_values *values, const char *name);
double tb_real(const tb_values *values, const char *name);
const char *tb_text(const tb_values *values, const char *name);

// Whether the value is there, and is that text.
bool tb_is(const tb_values *values, const char *name, const char *text);

tb_precision tb_precision_of(const tb_values *axes);

void tb_set_integer(tb_values *values, const char *name, int64_t value);
void tb_set_integers(tb_values *values, const char *name, const int64_t *list, int64_t count);
void tb_set_real(tb_values *values, const char *name, double value);
void tb_set_reals(tb_values *values, const char *name, const double *list, int64_t count);
void tb_set_text(tb_values *values, const char *name, const char *value);
// </public>

void tb_unset(tb_values *values, const char *name);

// Between these two, a read of `axes` under a name that is not in the comma-separated list is
// noted. The second returns `status`, or TB_BAD_INPUT after such a read.
void tb_begin_watch(const tb_values *axes, const char *names);
tb_status tb_end_watch(tb_status status);
