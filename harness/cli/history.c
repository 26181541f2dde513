// twinbench history
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "harness/cli/gate.h"
#include "harness/cli/reading.h"
#include "harness/compare/waiver.h"
#include "harness/report/notes.h"
#include "harness/report/trends.h"

#define FORMATS "table,markdown,json,csv,html"
#define PAGE_NAME "history.html"

// Unless all are asked for.
enum { MAX_CHARTS = 40 };

static const cli_option options[] = {
    {"label", "KEY", "name each run by its --label KEY=VALUE, in place of its commit"},
    {"order", "date|label", "of the runs (default date)"},
    {"format", "FORMAT", "one of " FORMATS " (default table)"},
    {"out", "DIR", "where " PAGE_NAME " and the charts go (default: history/ under DIR)"},
    {"charts", "stepped|all|none", "the cases to draw (default: stepped, or those of --where)"},
    {"fail-on-step", NULL, "exit 1 on a new step for the worse"},
    {"since", "RUN",
     "the label, commit or date after which a step is new (default: the last 3 runs)"},
    {"strict", NULL, "with --fail-on-step, an undecided slowdown fails too"},
    {"allow", "PATTERN", "waive a step that was meant, as for compare; may be repeated"},
    {0},
};

static report_history *printer_of(const char *format) {
    static report_history *const printers[] = {report_history_table, report_history_markdown,
                                               report_history_json, report_history_csv,
                                               report_history_html};
    return printers[tb_find_text(tb_split(FORMATS, ","), format)];
}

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

static int count_failures(const compare_history *history, const compare_rules *rules) {
    int failures = 0;
    TB_EACH_AT (trend, history->trends)
        TB_EACH_AT (step, trend->steps) {
            bool fails = step->is_new && compare_is_loss(step) &&
                         (rules->strict || !step->evidence.is_undecided);
            TB_EACH (pattern, rules->allowed)
                fails &= !compare_waives(pattern, trend->subject, step->finding.kind);
            failures += fails;
        }
    return failures;
}

// The page needs SVG.
static tb_status write_folder(const cli_arguments *arguments, const compare_history *history,
                              const char *charts) {
    report_pictures pictures = {
        cli_text(arguments, "out", tb_sprintf("%s/history", arguments->operands.items[0])),
        .formats = tb_sprintf("svg,%s", cli_text(arguments, "chart-format", "svg"))};
    const bool is_chosen = cli_has(arguments, "charts");
    const char *page = tb_sprintf("%s/" PAGE_NAME, pictures.folder);
    if (strcmp(charts, "none") != 0)
        TB_TRY(report_tell_of_charts(&pictures,
                                     report_trend_charts(&pictures, history,
                                                         is_chosen ? strcmp(charts, "all") != 0
                                                                   : !cli_has(arguments, "where"),
                                                         is_chosen ? INT_MAX : MAX_CHARTS)));
    TB_TRY(tb_make_folder(pictures.folder));
    TB_TRY(tb_write_file(page, report_history_html, history));
    tb_say("the page is %s", page);
    return TB_OK;
}

static tb_status find_steps(const cli_arguments *arguments, const compare_rules *rules,
                            compare_history *history) {
    const char *order = "date",
               *folder = arguments->operands.count == 1 ? arguments->operands.items[0] : NULL;
    int since = -1;
    TB_TRY(cli_choice(arguments, "order", "date,label", &order));
    if (!folder || (access(folder, F_OK) == 0 && !tb_is_folder(folder)))
        return TB_FAIL(TB_BAD_INPUT, "name one folder, which has results somewhere under it");
    TB_TRY(compare_list_archive(folder, cli_text(arguments, "label", NULL),
                                strcmp(order, "label") == 0, &history->archive));
    if (cli_has(arguments, "since"))
        TB_TRY(compare_find_run(&history->archive, cli_text(arguments, "since", ""), &since));
    compare_read_history(history, rules->limits);
    tell_of_runs(&history->archive);
    TB_TRY(compare_filter_history(history, cli_texts(arguments, "where")));
    if (!has_a_trend(history))
        return TB_FAIL(TB_BAD_INPUT, "no two results under %s have run a case in common", folder);
    compare_add_time_steps(history, rules->threshold);
    compare_mark_new_steps(history, since, rules->threshold);
    return TB_OK;
}

static tb_status run_history(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    const char *format = "table", *charts = "stepped";
    const bool is_gate = cli_has(arguments, "fail-on-step");
    compare_rules rules;
    compare_history history = {0};
    TB_TRY(cli_choice(arguments, "format", FORMATS, &format));
    TB_TRY(cli_choice(arguments, "charts", "stepped,all,none", &charts));
    TB_TRY(cli_read_limits(arguments, &rules));
    if (!is_gate && (cli_has(arguments, "strict") || cli_has(arguments, "allow")))
        return TB_FAIL(TB_BAD_INPUT, "--strict and --allow need --fail-on-step");
    TB_TRY(find_steps(arguments, &rules, &history));
    const tb_status status = write_folder(arguments, &history, charts);
    const int failures = is_gate ? count_failures(&history, &rules) : 0;
    printer_of(format)(stdout, &history);
    fflush(stdout);
    if (failures > 0)
        tb_say("FAILED: %s for the worse", report_plural(failures, "new step", "new steps"));
    *exit_status = history.archive.faults.count > 0 ? CLI_BAD_INPUT : CLI_PASSED;
    *exit_status = failures > 0 ? CLI_FAILED : *exit_status;
    return status;
}

const cli_command cli_history = {
    .name = "history",
    .operands = "DIR [OPTIONS]",
    .summary = "find the steps in each case over the results under a folder, and chart them",
    .options = (const cli_option *const[]){options, cli_limit_options, cli_where_options, NULL},
    .run = run_history,
};
