// The patterns of --allow.
#pragma once

#include "harness/compare/findings.h"

// Whether the pattern covers a finding of that kind in a case. Either it is the case's name or a
// glob of it, or each of its words is a glob of the case's suite, benchmark, implementation, an
// AXIS=VALUE or the kind.
bool compare_waives(const char *pattern, const results_case *c, compare_kind kind);

// The same for any kind of loss.
bool compare_may_waive(const char *pattern, const results_case *c);
