// What a plug-in gives the program. docs/plugins.md is the guide.
#pragma once

#include "harness/api/benchmark.h"

// <public>
// It changes whenever a plug-in has to be compiled again.
enum { TB_API_VERSION = 2 };

typedef struct {
    const char *benchmark; // A built-in one, or that of a plug-in that is loaded earlier.
    const tb_implementation *implementation;
} tb_addition;

// Either list may be NULL.
typedef struct {
    int version;                           // TB_API_VERSION. It stays the first member.
    const tb_addition *additions;          // Ends with a zeroed one.
    const tb_benchmark *const *benchmarks; // Ends in NULL.
} tb_plugin;

// The one symbol that a plug-in defines.
__attribute__((visibility("default"))) extern const tb_plugin twinbench_plugin;
// </public>
