// JUnit XML, with a test suite for each benchmark.
#pragma once

#include <stdio.h>

#include "core/base/json.h"

typedef struct {
    const char *suite, *name;
    double seconds;      // NaN if it has none.
    const char *problem; // "failure", "error", "skipped" or NULL.
    const char *message; // About the problem, or else the test's output.
} report_test;

// Adds a copy of the test to `suites`, an object that starts empty.
void report_add_test(json_t *suites, report_test test);

void report_print_junit(FILE *out, json_t *suites);
