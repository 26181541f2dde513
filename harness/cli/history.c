// twinbench history
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/cli/drawing.h"
#include "harness/cli/gate.h"
#include "harness/cli/reading.h"
#include "harness/compare/archive.h"
#include "harness/compare/history.h"
#include "harness/report/grid.h"
#include "harness/report/trends.h"

#define FORMATS "table,markdown,json"

static const cli_option options[] = {
    {"label", "KEY", "name each run by its --label KEY=VALUE, in place of its commit"},
    {"order", "date|label", "of the runs (default date)"},
    {"format", "FORMAT", "one of " FORMATS " (default table)"},
    {"out", "DIR", "where the charts go (default: history/ under DIR)"},
    {0},
};

static const char *folder_of(const cli_arguments *arguments) {
    return json_string_value(json_array_get(arguments->operands, 0));
}

static void tell_of_runs(const json_t *runs, const json_t *faults) {
    for (size_t i = 0; i < json_array_size(faults); i++)
        cli_say("left out: %s", json_string_value(json_array_get(faults, i)));
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i), *warnings = json_object_get(run, "warnings");
        for (size_t k = 0; k < json_array_size(warnings); k++)
            cli_say("warning: at %s (%s), %s", tb_json_text_at(run, "label"),
                    tb_json_text_at(run, "name"), json_string_value(json_array_get(warnings, k)));
    }
}

static bool has_a_trend(const json_t *cases) {
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (json_array_size(json_object_get(json_array_get(cases, i), "points")) > 1)
            return true;
    return false;
}

static tb_status show(const cli_arguments *arguments, json_t *history, double threshold) {
    json_t *cases = json_object_get(history, "cases");
    TB_TRY(cli_apply_where(arguments, cases));
    if (!has_a_trend(cases))
        return TB_FAIL(TB_BAD_INPUT, "no two results under %s have run a case in common",
                       folder_of(arguments));
    compare_add_time_steps(history, threshold);
    char *own = tb_format("%s/history", folder_of(arguments));
    report_pictures pictures = {.folder = cli_text(arguments, "out", own),
                                .formats = cli_text(arguments, "chart-format", "svg"),
                                .paths = json_array()};
    const tb_status status = cli_tell_of_charts(&pictures, report_trend_charts(&pictures, history));
    free(own);
    const char *format = cli_text(arguments, "format", "table");
    if (strcmp(format, "json") == 0)
        report_print_json(stdout, history);
    else
        report_steps(stdout, history, strcmp(format, "markdown") == 0);
    return status;
}

static tb_status run_history(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    compare_rules rules;
    const char *order = "date";
    struct stat about;
    TB_TRY(cli_choice(arguments, "format", FORMATS, &(const char *){"table"}));
    TB_TRY(cli_choice(arguments, "order", "date,label", &order));
    TB_TRY(cli_read_rules(arguments, &rules));
    if (json_array_size(arguments->operands) != 1 ||
        (stat(folder_of(arguments), &about) == 0 && !S_ISDIR(about.st_mode)))
        return TB_FAIL(TB_BAD_INPUT, "name one folder, which has results somewhere under it");
    json_t *runs = json_array(), *faults = json_array();
    tb_status status =
        compare_list_archive(folder_of(arguments), cli_text(arguments, "label", NULL),
                             strcmp(order, "label") == 0, runs, faults);
    if (status == TB_OK) {
        json_t *history = compare_history(runs, rules.limits, faults);
        tell_of_runs(runs, faults);
        status = show(arguments, history, rules.threshold);
        json_decref(history);
    }
    *exit_status = json_array_size(faults) ? CLI_BAD_INPUT : CLI_PASSED;
    json_decref(faults);
    json_decref(runs);
    return status;
}

const cli_command cli_history = {
    .name = "history",
    .operands = "DIR [OPTIONS]",
    .summary = "chart each case over the results under a folder, and find its steps",
    .options = (const cli_option *const[]){options, cli_limit_options, cli_where_options, NULL},
    .run = run_history,
};
