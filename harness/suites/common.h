// What several suites ask of a case's axes.
#pragma once

#include "harness/api/values.h"

// The `supports` of an oracle's own rows.
tb_status suites_supports_oracle(const tb_values *axes);

// Refuses any other precision, for that reason.
tb_status suites_require_double_or_single(const tb_values *axes, const char *reason);

// Sets the axis unless it has a value.
void suites_set_default(tb_values *axes, const char *name, int64_t value);
