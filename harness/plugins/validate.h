// Checks what a plug-in offers, and fills in what it may leave out.
#pragma once

#include "harness/api/benchmark.h"

tb_status plugins_check_implementation(const tb_implementation *implementation);

// Gives the members that are NULL their defaults.
tb_status plugins_complete_benchmark(tb_benchmark *benchmark);
