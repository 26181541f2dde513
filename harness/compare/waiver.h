// The patterns of --allow.
#pragma once

#include "core/base/json.h"

// Whether the pattern covers a finding of that kind in a case. Either it is the case's name or a
// glob of it, or each of its words is a glob of the case's suite, benchmark, implementation, an
// AXIS=VALUE or the kind. A NULL kind is any.
bool compare_waives(const char *pattern, const json_t *row, const char *kind);
