// What `twinbench list` prints, and a command's help for the benchmarks that it is given.
#pragma once

#include "core/base/list.h"
#include "harness/api/benchmark.h"

// Those that match a pattern, or all without one. `separator` goes before the first.
void cli_print_benchmarks(const tb_catalogue *catalogue, tb_texts patterns, const char *separator);
