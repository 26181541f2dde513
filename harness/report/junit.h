// JUnit XML, with a test suite for each benchmark.
#pragma once

#include <stdio.h>

#include "core/base/list.h"

typedef enum { JUNIT_PASSED, JUNIT_FAILURE, JUNIT_ERROR, JUNIT_SKIPPED } report_test_result;

typedef struct {
    const char *suite, *name;
    double seconds; // NaN if it has none.
    report_test_result result;
    const char *message; // About what went wrong, or else the test's output.
} report_test;

typedef TB_LIST(report_test) report_tests;

void report_print_junit(FILE *out, report_tests tests);
