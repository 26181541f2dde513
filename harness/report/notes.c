#include "harness/report/notes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

char *report_machine(const json_t *run) {
    const json_t *cpu = json_object_get(run, "cpu");
    const char *gpu = tb_json_text_at(json_object_get(run, "gpu"), "name");
    const bool cold = json_is_true(json_object_get(json_object_get(run, "options"), "cold_cache"));
    return tb_format("%s (%g processors, %s)%s%s%s", tb_json_text_at(cpu, "name"),
                     tb_json_number_at(cpu, "processors"), tb_json_text_at(cpu, "simd"),
                     *gpu ? " and " : "", gpu, cold ? ", with cold caches" : "");
}

char *report_run_line(const results_set *set, const char *name) {
    const json_t *run = json_object_get(set->runs, name);
    const bool several = json_object_size(set->runs) > 1;
    char *machine = report_machine(run),
         *line = tb_format("%s%stwinbench %s on %s, %s", several ? name : "", several ? ": " : "",
                           tb_json_text_at(run, "version"), machine, tb_json_text_at(run, "date"));
    free(machine);
    return line;
}

char *report_machines(const results_set *set) {
    tb_string text = {0};
    const char *name = NULL;
    json_t *run = NULL;
    tb_append(&text, "");
    json_object_foreach (set->runs, name, run) {
        char *machine = report_machine(run);
        if (!strstr(text.text, machine)) {
            tb_append(&text, text.length ? "; " : "");
            tb_append(&text, machine);
        }
        free(machine);
    }
    return text.text;
}

json_t *report_sole_value(const json_t *values) {
    const int absent = tb_json_find(values, json_null());
    if (json_array_size(values) - (absent >= 0) != 1)
        return NULL;
    return json_array_get(values, absent == 0 ? 1 : 0);
}

char *report_settings(const json_t *names, const json_t *values) {
    char *text = tb_copy("");
    for (size_t i = 0; i < json_array_size(names); i++) {
        char *value = tb_json_show(json_array_get(values, i));
        if (*value) {
            char *longer = tb_format("%s%s%s %s", text, *text ? ", " : "",
                                     json_string_value(json_array_get(names, i)), value);
            free(text);
            text = longer;
        }
        free(value);
    }
    return text;
}

char *report_fixed_settings(json_t *axes, const char *left_out) {
    json_t *names = json_array(), *fixed = json_array(), *values = NULL;
    const char *name = NULL;
    json_object_foreach (axes, name, values) {
        if (report_sole_value(values) && !tb_listed(left_out, name)) {
            json_array_append_new(names, json_string(name));
            json_array_append(fixed, report_sole_value(values));
        }
    }
    char *text = report_settings(names, fixed);
    json_decref(fixed);
    json_decref(names);
    return text;
}

char *report_take_line(char **rest, size_t width) {
    char *line = *rest, *end = strlen(line) <= width ? NULL : strstr(line, ", ");
    for (char *next = end; next && (size_t)(next - line) < width; next = strstr(next + 1, ", "))
        end = next;
    *rest = end ? end + 2 : line + strlen(line);
    if (end)
        end[1] = '\0';
    return line;
}

static void put_option(FILE *out, const char *name, const json_t *value) {
    char *option = tb_format("--%s", name), *text = tb_json_show(value);
    fputc(' ', out);
    report_put_shell(out, option);
    fputc(' ', out);
    report_put_shell(out, text);
    free(text);
    free(option);
}

// The last three words of a launch are -n, the count and the worker.
static void put_launcher(FILE *out, const json_t *launch) {
    tb_string words = {0};
    for (size_t i = 0; i + 3 < json_array_size(launch); i++) {
        const char *word = json_string_value(json_array_get(launch, i));
        tb_append(&words, i > 0 ? " " : "");
        tb_append(&words, word ? word : "");
    }
    if (words.text && strcmp(words.text, "mpirun") != 0) {
        fputs(" --launcher ", out);
        report_put_shell(out, words.text);
    }
    free(words.text);
}

static void print_command(FILE *out, const results_set *set, const json_t *row) {
    const json_t *options =
        json_object_get(json_object_get(set->runs, tb_json_text_at(row, "run")), "options");
    fprintf(out, "twinbench %s ",
            json_is_true(json_object_get(options, "timed")) ? "bench" : "verify");
    report_put_shell(out, tb_json_text_at(row, "benchmark"));
    for (size_t i = 0; i < json_array_size(json_object_get(row, "plugins")); i++)
        put_option(out, "plugin", json_array_get(json_object_get(row, "plugins"), i));
    put_option(out, "impl", json_object_get(row, "impl"));
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(row, "axes"), name, value)
        put_option(out, name, value);
    put_launcher(out, json_object_get(row, "launch"));
    if (isfinite(tb_json_number_at(options, "tolerance")))
        put_option(out, "tolerance", json_object_get(options, "tolerance"));
    if (json_is_true(json_object_get(options, "cold_cache")))
        fputs(" --cache cold", out);
    if (strstr(tb_json_text_at(row, "checked_against"), "sample"))
        put_option(out, "oracle-seconds", json_object_get(options, "oracle_seconds"));
    if (tb_json_number_at(options, "device") > 0)
        put_option(out, "device", json_object_get(options, "device"));
}

static json_t *command_of(const results_set *set, const json_t *row) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    print_command(out, set, row);
    fclose(out);
    json_t *command = tb_json_string(text);
    free(text);
    return command;
}

// `rows` share an implementation, a status and a reason.
static json_t *note_of(const results_set *set, const json_t *rows) {
    const json_t *row = json_array_get(rows, 0), *worst = json_object_get(row, "worst");
    const size_t count = json_array_size(rows);
    const bool skipped = tb_json_is(row, "status", "skipped");
    const char *fate = tb_json_text_at(row, "status");
    if (tb_json_is(row, "status", "fail"))
        fate = "FAILED";
    if (tb_json_is(row, "status", "error"))
        fate = "could not be run";
    return json_pack("{sI so so* so*}", "cases", (json_int_t)count, "text",
                     json_sprintf("%zu %s case%s %s: %s", count, tb_json_text_at(row, "impl"),
                                  count == 1 ? "" : "s", fate, tb_json_text_at(row, "reason")),
                     "worst",
                     worst ? json_sprintf("worst entry: %s is %.17g, and should be %.17g",
                                          tb_json_text_at(worst, "where"),
                                          tb_json_number_at(worst, "got"),
                                          tb_json_number_at(worst, "expected"))
                           : NULL,
                     "command", skipped ? NULL : command_of(set, row));
}

json_t *report_notes(const results_set *set, const json_t *cases) {
    json_t *groups = json_object(), *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        if (tb_json_is(row, "status", "pass"))
            continue;
        char *key =
            tb_format("%s %s %zu %s", tb_json_text_at(row, "impl"), tb_json_text_at(row, "status"),
                      tb_json_is(row, "status", "fail") ? i : 0, tb_json_text_at(row, "reason"));
        json_array_append(tb_json_member(groups, key, json_array), row);
        free(key);
    }
    const char *key = NULL;
    json_t *rows = NULL, *notes = json_array();
    json_object_foreach (groups, key, rows)
        json_array_append_new(notes, note_of(set, rows));
    json_decref(groups);
    return notes;
}

tb_words report_tally(const json_t *cases) {
    const int errors = results_count(cases, "error"),
              unconfirmed = results_count(cases, "unconfirmed");
    return tb_show("%d passed, %d failed, %d skipped%s%s", results_count(cases, "pass"),
                   results_count(cases, "fail"), results_count(cases, "skipped"),
                   unconfirmed ? tb_show(", %d unconfirmed", unconfirmed).text : "",
                   errors ? tb_show(", %d could not be run", errors).text : "");
}
