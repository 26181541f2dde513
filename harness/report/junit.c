#include "harness/report/junit.h"

#include <math.h>
#include <string.h>

#include "harness/report/escape.h"
#include "harness/report/formats.h"

static double seconds_of(const report_test *test) {
    return isfinite(test->seconds) ? test->seconds : 0;
}

static void put_counts(FILE *out, report_tests tests) {
    int counts[JUNIT_SKIPPED + 1] = {0};
    double seconds = 0;
    TB_EACH_AT (test, tests) {
        counts[test->result]++;
        seconds += seconds_of(test);
    }
    fprintf(out, " tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\" time=\"%.9f\">\n",
            tests.count, counts[JUNIT_FAILURE], counts[JUNIT_ERROR], counts[JUNIT_SKIPPED],
            seconds);
}

static void print_test(FILE *out, const report_test *test) {
    static const char *const elements[] = {"system-out", "failure", "error", "skipped"};
    report_put_between(out, "    <testcase classname=\"", test->suite, "\"");
    report_put_between(out, " name=\"", test->name, "\"");
    fprintf(out, " time=\"%.9f\">\n      <%s", seconds_of(test), elements[test->result]);
    if (test->result != JUNIT_PASSED)
        report_put_between(out, " message=\"", test->message, "\"");
    report_put_between(out, ">", test->message, "</");
    fprintf(out, "%s>\n    </testcase>\n", elements[test->result]);
}

void report_print_junit(FILE *out, report_tests tests) {
    tb_texts suites = {0};
    TB_EACH (test, tests)
        tb_add_text(&suites, test.suite);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"twinbench\"", out);
    put_counts(out, tests);
    TB_EACH (suite, suites) {
        report_tests own = {0};
        TB_EACH (test, tests)
            if (strcmp(test.suite, suite) == 0)
                TB_PUSH(&own, test);
        report_put_between(out, "  <testsuite name=\"", suite, "\"");
        put_counts(out, own);
        TB_EACH_AT (test, own)
            print_test(out, test);
        fputs("  </testsuite>\n", out);
    }
    fputs("</testsuites>\n", out);
}

tb_status report_junit(FILE *out, const results_set *set, const report_request *request) {
    static const report_test_result results[] = {[RESULTS_SKIPPED] = JUNIT_SKIPPED,
                                                 [RESULTS_PASSED] = JUNIT_PASSED,
                                                 [RESULTS_UNCONFIRMED] = JUNIT_ERROR,
                                                 [RESULTS_ERRED] = JUNIT_ERROR,
                                                 [RESULTS_FAILED] = JUNIT_FAILURE};
    report_tests tests = {0};
    TB_EACH (c, set->cases) {
        const char *message = c->status == RESULTS_PASSED ? report_accuracy(c) : c->reason;
        if (c->status == RESULTS_UNCONFIRMED)
            message = tb_sprintf("unconfirmed: %s", message);
        TB_PUSH(&tests, {c->benchmark, report_export_name(set, c), c->seconds.median,
                         results[c->status], message});
    }
    TB_EACH_AT (file, set->files)
        if (*file->gap)
            TB_PUSH(&tests, {"results", file->name, NAN, JUNIT_ERROR, results_tell_gap(file)});
    report_print_junit(out, tests);
    return TB_OK;
}
