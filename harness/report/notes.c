#include "harness/report/notes.h"

#include <math.h>
#include <string.h>

#include "core/base/json.h"
#include "harness/report/escape.h"
#include "harness/results/groups.h"

const char *report_machine(const results_run *run) {
    const char *gpu = tb_string_of(tb_get(run->gpu, "name"));
    return tb_sprintf("%s (%g processors, %s)%s%s%s", tb_string_of(tb_get(run->cpu, "name")),
                      tb_number(tb_get(run->cpu, "processors")),
                      tb_string_of(tb_get(run->cpu, "simd")), *gpu ? " and " : "", gpu,
                      run->options.cold_cache ? ", with cold caches" : "");
}

const char *report_machines(const results_set *set) {
    tb_texts machines = {0};
    TB_EACH_AT (file, set->files)
        tb_add_text(&machines, report_machine(file->runs.items));
    return tb_join(machines, "; ");
}

static void add_option(tb_texts *words, const char *name, tb_value value) {
    TB_EXTEND(words, TB_TEXTS_OF(tb_sprintf("--%s", name), tb_show_value(value)));
}

static const char *command_of(const results_case *c) {
    const results_options *options = &c->run->options;
    tb_texts words = TB_TEXTS_OF("twinbench", options->timed ? "bench" : "verify", c->benchmark);
    TB_EACH (plugin, c->plugins)
        add_option(&words, "plugin", tb_text_value(plugin));
    add_option(&words, "impl", tb_text_value(c->impl));
    TB_EACH (axis, c->axes->members)
        add_option(&words, axis.name, axis.value);
    // The last three words of a launch are -n, the count and the worker.
    const char *launcher = c->launch.count > 3
                               ? tb_join((tb_texts){c->launch.items, c->launch.count - 3, 0}, " ")
                               : "mpirun";
    if (strcmp(launcher, "mpirun") != 0)
        add_option(&words, "launcher", tb_text_value(launcher));
    if (isfinite(options->tolerance))
        add_option(&words, "tolerance", tb_real_value(options->tolerance));
    if (options->cold_cache)
        add_option(&words, "cache", tb_text_value("cold"));
    if (c->is_sampled)
        add_option(&words, "oracle-seconds", tb_real_value(options->oracle_seconds));
    if (options->device > 0)
        add_option(&words, "device", tb_integer_value(options->device));
    return report_shell_line(words);
}

static report_note note_on(results_cases cases) {
    static const char *const fates[] = {[RESULTS_SKIPPED] = "skipped",
                                        [RESULTS_UNCONFIRMED] = "unconfirmed",
                                        [RESULTS_ERRED] = "could not be run",
                                        [RESULTS_FAILED] = "FAILED"};
    const results_case *c = cases.items[0];
    report_note note = {cases, .text = tb_sprintf("%d %s case%s %s: %s", cases.count, c->impl,
                                                  cases.count == 1 ? "" : "s", fates[c->status],
                                                  c->reason)};
    if (*c->worst.where)
        note.worst = tb_sprintf("worst entry: %s is %.17g, and should be %.17g", c->worst.where,
                                c->worst.got, c->worst.expected);
    if (c->status != RESULTS_SKIPPED)
        note.command = command_of(c);
    return note;
}

static bool needs_note(const results_case *c) {
    return c->status > RESULTS_PLANNED && c->status != RESULTS_PASSED;
}

static uint64_t hash_fate(const results_case *c, const void *unused) {
    return c->status == RESULTS_FAILED
               ? (uintptr_t)c
               : tb_hash_value(tb_hash_text(c->impl) + c->status, tb_text_value(c->reason));
}

report_notes report_notes_on(results_cases cases) {
    const results_groups groups = results_group(results_keep(cases, needs_note), hash_fate, NULL);
    report_notes notes = {0};
    TB_EACH (group, groups)
        TB_PUSH(&notes, note_on(group));
    return notes;
}

const char *report_tally(results_cases cases) {
    const int errors = results_count(cases, RESULTS_ERRED),
              unconfirmed = results_count(cases, RESULTS_UNCONFIRMED);
    return tb_sprintf("%d passed, %d failed, %d skipped%s%s", results_count(cases, RESULTS_PASSED),
                      results_count(cases, RESULTS_FAILED), results_count(cases, RESULTS_SKIPPED),
                      unconfirmed ? tb_sprintf(", %d unconfirmed", unconfirmed) : "",
                      errors ? tb_sprintf(", %d could not be run", errors) : "");
}

const char *report_plural(int count, const char *one, const char *several) {
    return tb_sprintf("%d %s", count, count == 1 ? one : several);
}
