#include "harness/run/case.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "harness/run/axes.h"
#include "harness/run/hash.h"
#include "harness/run/plugins.h"

const tb_benchmark *run_benchmark_named(const tb_catalogue *catalogue, const char *name) {
    const tb_benchmark *const *each = catalogue->benchmarks;
    while (*each && strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}

const tb_implementation *run_implementation_named(const tb_benchmark *benchmark, const char *name) {
    const tb_implementation *const *each = benchmark->implementations;
    while (*each && strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}

static json_t *problem_axes(const run_case *subject) {
    json_t *axes = json_object(), *value = NULL;
    const char *name = NULL;
    json_object_foreach (subject->axes, name, value) {
        if (run_axis_named(subject->benchmark, name)->role == TB_PROBLEM_AXIS)
            json_object_set(axes, name, value);
    }
    return axes;
}

json_t *run_case_record(const run_case *subject) {
    return json_pack("{ss ss ss ss si sO so*}", "record", "case", "benchmark",
                     subject->benchmark->name, "impl", subject->implementation->name, "device",
                     subject->implementation->device == TB_GPU ? "gpu" : "cpu", "round", 1, "axes",
                     subject->axes, "plugins", run_plugins_of(subject));
}

run_case run_case_of_record(const tb_catalogue *catalogue, const json_t *record) {
    const tb_benchmark *benchmark =
        run_benchmark_named(catalogue, tb_json_text_at(record, "benchmark"));
    assert(benchmark);
    const tb_implementation *implementation =
        run_implementation_named(benchmark, tb_json_text_at(record, "impl"));
    assert(implementation);
    return (run_case){benchmark, implementation, json_object_get(record, "axes")};
}

tb_needs run_needs_of(const tb_catalogue *catalogue, const json_t *record) {
    const run_case subject = run_case_of_record(catalogue, record);
    tb_needs needs = {0};
    if (!tb_has(record, "unplanned"))
        needs = subject.benchmark->needs(subject.axes, subject.implementation->device);
    needs.rate_kernel = needs.rate_kernel ? needs.rate_kernel : "fma";
    return needs;
}

double run_cost_of(const tb_catalogue *catalogue, const json_t *record, double sample_seconds) {
    return 0.01 + sample_seconds + run_needs_of(catalogue, record).host_bytes / 2e9;
}

// Leaves only what is safe in a file name on any system.
static tb_words as_file_name(tb_words words) {
    for (char *at = words.text; *at; at++)
        if (*at == '/' || (unsigned char)*at < ' ' || (unsigned char)*at > '~')
            *at = '-';
    return words;
}

tb_words run_problem_name(const run_case *subject) {
    json_t *axes = problem_axes(subject);
    char *key = tb_json_key(axes);
    const tb_words name =
        tb_show("%s-%.12s", subject->benchmark->name, run_sha256(key, strlen(key)).text);
    free(key);
    json_decref(axes);
    return as_file_name(name);
}

tb_words run_variant_name(const run_case *subject, const char *separator) {
    tb_words words = tb_show("%s", subject->implementation->name);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (subject->axes, name, value) {
        char *shown = tb_json_show(value);
        if (run_axis_named(subject->benchmark, name)->role == TB_VARIANT_AXIS)
            words = tb_show("%s%s%s", words.text, separator, shown);
        free(shown);
    }
    return as_file_name(words);
}

json_t *run_outcome_of(tb_status status, const char *reason) {
    const char *word = status == TB_UNSUPPORTED ? "skipped"
                       : status == TB_NO_ANSWER ? "fail"
                                                : "error";
    return json_pack("{ss so so*}", "status", word, "reason", tb_json_string(reason), "bad_input",
                     status == TB_BAD_INPUT ? json_true() : NULL);
}
