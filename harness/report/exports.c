// Results in other tools' formats.
#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "harness/report/formats.h"
#include "harness/report/grid.h"
#include "harness/report/junit.h"
#include "harness/report/notes.h"
#include "harness/results/statistics.h"

// It has every axis, so that a case keeps its name whatever is run beside it.
static json_t *name_of(const results_set *set, const json_t *row, const char *mark) {
    const bool several = json_object_size(set->runs) > 1;
    char *own = results_case_name(row),
         *text = tb_format("%s%s%s%s", own, several ? " run=" : "",
                           several ? tb_json_text_at(row, "run") : "", mark);
    json_t *name = tb_json_string(text);
    free(text);
    free(own);
    return name;
}

// Tools that know only times get an unconfirmed one under another name than a confirmed one.
static json_t *name_of_time(const results_set *set, const json_t *row) {
    return name_of(set, row, results_is_unconfirmed(row) ? " (unconfirmed)" : "");
}

static const char *problem_of(const json_t *row) {
    if (tb_json_is(row, "status", "pass"))
        return NULL;
    if (tb_json_is(row, "status", "fail"))
        return "failure";
    return tb_json_is(row, "status", "skipped") ? "skipped" : "error";
}

static tb_words accuracy_of(const json_t *row) {
    return tb_show("error %.2g, tolerance %.2g", tb_json_number_at(row, "error"),
                   tb_json_number_at(row, "tolerance"));
}

void report_junit(FILE *out, const results_set *set, const json_t *columns) {
    json_t *suites = json_object(), *row = NULL;
    size_t i = 0;
    json_array_foreach (set->cases, i, row) {
        json_t *name = name_of(set, row, "");
        const tb_words accuracy = accuracy_of(row);
        const char *problem = problem_of(row);
        char *reason = tb_format("%s%s", results_is_unconfirmed(row) ? "unconfirmed: " : "",
                                 tb_json_text_at(row, "reason"));
        report_add_test(suites, (report_test){tb_json_text_at(row, "benchmark"),
                                              json_string_value(name), results_seconds(row),
                                              problem, problem ? reason : accuracy.text});
        free(reason);
        json_decref(name);
    }
    const char *file = NULL;
    json_object_foreach (set->gaps, file, row)
        report_add_test(suites,
                        (report_test){"results", file, NAN, "error", json_string_value(row)});
    report_print_junit(out, suites);
    json_decref(suites);
}

// A row for each round. The middle one comes last, since Bencher keeps only the last of a name.
static void add_repetitions(json_t *rows, const results_set *set, const json_t *row) {
    const json_t *rounds = json_object_get(json_object_get(row, "seconds"), "rounds");
    const size_t count = json_array_size(rounds);
    double *seconds = tb_resize(NULL, count + 1, sizeof *seconds);
    for (size_t i = 0; i < count; i++)
        seconds[i] = tb_json_number(json_array_get(rounds, i));
    results_sort(seconds, count);
    json_t *name = name_of_time(set, row);
    for (size_t i = 0; i < count; i++) {
        const double nanoseconds = 1e9 * seconds[(i + 1 + (count - 1) / 2) % count];
        json_array_append_new(
            rows, json_pack("{sO sO ss sI sI si sf sf ss}", "name", name, "run_name", name,
                            "run_type", "iteration", "repetitions", (json_int_t)count,
                            "repetition_index", (json_int_t)i, "iterations", 1, "real_time",
                            nanoseconds, "cpu_time", nanoseconds, "time_unit", "ns"));
    }
    json_decref(name);
    free(seconds);
}

static json_t *context_of(const json_t *run) {
    char *machine = report_machine(run);
    json_t *context =
        json_pack("{ss so ss sO* s[] ss}", "date", tb_json_text_at(run, "date"), "host_name",
                  tb_json_string(machine), "executable", "twinbench", "num_cpus",
                  json_object_get(json_object_get(run, "cpu"), "processors"), "caches", "commit",
                  tb_json_text_at(run, "commit"));
    free(machine);
    return context;
}

void report_gbench(FILE *out, const results_set *set, const json_t *columns) {
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(set->cases); i++)
        add_repetitions(rows, set, json_array_get(set->cases, i));
    json_t *document = json_pack("{so so}", "context",
                                 context_of(json_object_iter_value(json_object_iter(set->runs))),
                                 "benchmarks", rows);
    report_print_json(out, document);
    json_decref(document);
}

void report_action(FILE *out, const results_set *set, const json_t *columns) {
    json_t *rows = json_array(), *row = NULL;
    size_t i = 0;
    json_array_foreach (set->cases, i, row) {
        const json_t *seconds = json_object_get(row, "seconds");
        if (!seconds)
            continue;
        const double median = results_seconds(row),
                     reach = fmax(median - tb_json_number_at(seconds, "low"),
                                  tb_json_number_at(seconds, "high") - median);
        json_array_append_new(rows, json_pack("{so ss sf ss ss}", "name", name_of_time(set, row),
                                              "unit", "ns", "value", 1e9 * median, "range",
                                              tb_show("± %.4g", 1e9 * reach).text, "extra",
                                              accuracy_of(row).text));
    }
    report_print_json(out, rows);
    json_decref(rows);
}
