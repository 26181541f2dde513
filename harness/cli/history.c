// twinbench history
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "harness/cli/gate.h"
#include "harness/cli/reading.h"
#include "harness/report/trends.h"

#define FORMATS "table,markdown,json"

static const cli_option options[] = {
    {"label", "KEY", "name each run by its --label KEY=VALUE, in place of its commit"},
    {"order", "date|label", "of the runs (default date)"},
    {"format", "FORMAT", "one of " FORMATS " (default table)"},
    {"out", "DIR", "where the charts go (default: history/ under DIR)"},
    {0},
};

static void tell_of_runs(const compare_archive *archive) {
    TB_EACH (fault, archive->faults)
        tb_say("left out: %s", fault);
    TB_EACH (run, archive->runs)
        TB_EACH (warning, run.warnings)
            tb_say("warning: at %s (%s), %s", run.label, run.path, warning);
}

static bool has_a_trend(const compare_history *history) {
    TB_EACH_AT (trend, history->trends)
        if (trend->points.count > 1)
            return true;
    return false;
}

static tb_status show(const cli_arguments *arguments, const compare_history *history,
                      const char *format) {
    report_pictures pictures = {
        .folder =
            cli_text(arguments, "out", tb_sprintf("%s/history", arguments->operands.items[0])),
        .formats = cli_text(arguments, "chart-format", "svg")};
    const tb_status status =
        report_tell_of_charts(&pictures, report_trend_charts(&pictures, history));
    if (strcmp(format, "json") == 0)
        report_history_json(stdout, history);
    else
        report_steps(stdout, history, strcmp(format, "markdown") == 0);
    return status;
}

static tb_status run_history(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    const char *format = "table", *order = "date",
               *folder = arguments->operands.count == 1 ? arguments->operands.items[0] : NULL;
    compare_rules rules;
    compare_history history = {0};
    TB_TRY(cli_choice(arguments, "format", FORMATS, &format));
    TB_TRY(cli_choice(arguments, "order", "date,label", &order));
    TB_TRY(cli_read_rules(arguments, &rules));
    if (!folder || (access(folder, F_OK) == 0 && !tb_is_folder(folder)))
        return TB_FAIL(TB_BAD_INPUT, "name one folder, which has results somewhere under it");
    TB_TRY(compare_list_archive(folder, cli_text(arguments, "label", NULL),
                                strcmp(order, "label") == 0, &history.archive));
    compare_read_history(&history, rules.limits);
    tell_of_runs(&history.archive);
    TB_TRY(compare_filter_history(&history, cli_texts(arguments, "where")));
    if (!has_a_trend(&history))
        return TB_FAIL(TB_BAD_INPUT, "no two results under %s have run a case in common", folder);
    compare_add_time_steps(&history, rules.threshold);
    *exit_status = history.archive.faults.count > 0 ? CLI_BAD_INPUT : CLI_PASSED;
    return show(arguments, &history, format);
}

const cli_command cli_history = {
    .name = "history",
    .operands = "DIR [OPTIONS]",
    .summary = "chart each case over the results under a folder, and find its steps",
    .options = (const cli_option *const[]){options, cli_limit_options, cli_where_options, NULL},
    .run = run_history,
};
