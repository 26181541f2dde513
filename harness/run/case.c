#include "harness/run/case.h"

#include <assert.h>
#include <math.h>

#include "core/base/hash.h"
#include "core/base/json.h"
#include "harness/plugins/load.h"
#include "harness/results/codec.h"

results_case *run_record_of(const run_case *subject) {
    results_case *record = results_new_case();
    record->benchmark = subject->benchmark->name;
    record->impl = subject->implementation->name;
    record->device = subject->implementation->device == TB_GPU ? "gpu" : "cpu";
    record->round = 1;
    record->axes = subject->axes;
    record->plugins = plugins_needed_by(subject->benchmark, subject->implementation);
    return record;
}

run_case run_case_of(const tb_catalogue *catalogue, const results_case *record) {
    const tb_benchmark *benchmark = tb_benchmark_named(catalogue, record->benchmark);
    assert(benchmark);
    const tb_implementation *implementation = tb_implementation_named(benchmark, record->impl);
    assert(implementation);
    return (run_case){benchmark, implementation, record->axes};
}

bool run_is_from_plugin(const run_case *subject) {
    return plugins_needed_by(subject->benchmark, subject->implementation).count > 0;
}

void run_watch_axes(const run_case *subject) {
    if (run_is_from_plugin(subject))
        plugins_watch_axes(subject->benchmark, subject->axes);
}

tb_needs run_needs_of(const tb_catalogue *catalogue, const results_case *record) {
    const run_case subject = run_case_of(catalogue, record);
    tb_needs needs = {0};
    if (!record->unplanned)
        needs = subject.benchmark->needs(subject.axes, subject.implementation->device);
    needs.rate_kernel = needs.rate_kernel ? needs.rate_kernel : "fma";
    return needs;
}

double run_cost_of(const tb_catalogue *catalogue, const results_case *record,
                   const results_options *options) {
    return 0.01 + (options->timed ? options->sample_seconds : 0) +
           run_needs_of(catalogue, record).host_bytes / 2e9;
}

static bool is_variant(const run_case *subject, const char *axis) {
    return tb_axis_named(subject->benchmark, axis)->role == TB_VARIANT_AXIS;
}

static bool is_of_problem(const run_case *subject, const char *axis) {
    return !is_variant(subject, axis) ||
           (subject->benchmark->rounds_problem && strcmp(axis, "precision") == 0);
}

// Cases share a problem if they agree in their benchmark and in this.
static const char *problem_key(const run_case *subject) {
    tb_values axes = {0};
    TB_EACH (axis, subject->axes->members)
        if (is_of_problem(subject, axis.name))
            TB_PUSH(&axes.members, axis);
    return tb_json(tb_named_value(&axes), TB_JSON_SORTED);
}

uint64_t run_problem_identity(const results_case *record, const void *catalogue) {
    const run_case subject = run_case_of(catalogue, record);
    return tb_hash_value(tb_hash_text(record->benchmark), tb_text_value(problem_key(&subject)));
}

// Leaves only what is safe in a file name on any system.
static const char *as_file_name(char *name) {
    for (char *at = name; *at; at++)
        if (*at == '/' || (unsigned char)*at < ' ' || (unsigned char)*at > '~')
            *at = '-';
    return name;
}

tb_words run_problem_name(const run_case *subject) {
    const char *key = problem_key(subject);
    return tb_show("%s-%.12s", as_file_name(tb_sprintf("%s", subject->benchmark->name)),
                   tb_sha256(key, strlen(key)).text);
}

// Two that are too long keep a hash of their ends, so that their saved outputs stay apart.
const char *run_variant_name(const run_case *subject, const char *separator) {
    enum { MAX_LENGTH = 200 };
    tb_texts words = TB_TEXTS_OF(subject->implementation->name);
    TB_EACH (axis, subject->axes->members)
        if (is_variant(subject, axis.name))
            TB_PUSH(&words, tb_show_value(axis.value));
    char *name = tb_join(words, separator);
    if (strlen(name) > MAX_LENGTH)
        name = tb_sprintf("%.*s-%08x", MAX_LENGTH, name, (unsigned)tb_hash_text(name));
    return as_file_name(name);
}

void run_set_trouble(results_case *record, tb_status status, const char *reason) {
    record->status = status == TB_NO_ANSWER ? RESULTS_FAILED : RESULTS_ERRED;
    if (status == TB_UNSUPPORTED)
        record->status = RESULTS_SKIPPED;
    record->reason = tb_sprintf("%s", reason);
    record->bad_input = status == TB_BAD_INPUT;
}

results_options run_default_options(void) {
    return (results_options){.processor = -1,
                             .rounds = -1,
                             .timeout_seconds = 900,
                             .sample_seconds = 0.15,
                             .oracle_seconds = 10,
                             .tolerance = INFINITY};
}
