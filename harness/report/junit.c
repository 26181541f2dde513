#include "harness/report/junit.h"

#include <math.h>

#include "harness/report/escape.h"

void report_add_test(json_t *suites, report_test test) {
    json_array_append_new(tb_json_member(suites, test.suite, json_array),
                          json_pack("{so sf ss* so}", "name", tb_json_string(test.name), "seconds",
                                    isfinite(test.seconds) ? test.seconds : 0, "problem",
                                    test.problem, "message", tb_json_string(test.message)));
}

static void put_attribute(FILE *out, const char *name, const char *value) {
    fprintf(out, " %s=\"", name);
    report_put_xml(out, value);
    fputc('"', out);
}

static void put_counts(FILE *out, const json_t *tests) {
    int failures = 0, errors = 0, skipped = 0;
    double seconds = 0;
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        failures += tb_json_is(test, "problem", "failure");
        errors += tb_json_is(test, "problem", "error");
        skipped += tb_json_is(test, "problem", "skipped");
        seconds += tb_json_number_at(test, "seconds");
    }
    fprintf(out, " tests=\"%zu\" failures=\"%d\" errors=\"%d\" skipped=\"%d\" time=\"%.9f\">\n",
            json_array_size(tests), failures, errors, skipped, seconds);
}

static void print_test(FILE *out, const char *suite, const json_t *test) {
    const char *problem = tb_json_text_at(test, "problem"),
               *message = tb_json_text_at(test, "message");
    const char *element = *problem ? problem : "system-out";
    fputs("    <testcase", out);
    put_attribute(out, "classname", suite);
    put_attribute(out, "name", tb_json_text_at(test, "name"));
    fprintf(out, " time=\"%.9f\">\n      <%s", tb_json_number_at(test, "seconds"), element);
    if (*problem)
        put_attribute(out, "message", message);
    fputc('>', out);
    report_put_xml(out, message);
    fprintf(out, "</%s>\n    </testcase>\n", element);
}

void report_print_junit(FILE *out, json_t *suites) {
    json_t *all = json_array(), *tests = NULL;
    const char *suite = NULL;
    json_object_foreach (suites, suite, tests)
        json_array_extend(all, tests);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"twinbench\"", out);
    put_counts(out, all);
    json_object_foreach (suites, suite, tests) {
        fputs("  <testsuite", out);
        put_attribute(out, "name", suite);
        put_counts(out, tests);
        for (size_t i = 0; i < json_array_size(tests); i++)
            print_test(out, suite, json_array_get(tests, i));
        fputs("  </testsuite>\n", out);
    }
    fputs("</testsuites>\n", out);
    json_decref(all);
}
