#include "harness/cli/reading.h"

#include <libgen.h>

#include "core/base/files.h"
#include "harness/report/escape.h"
#include "harness/report/picture.h"
#include "harness/results/axes.h"
#include "harness/run/axes.h"

const cli_option cli_where_options[] = {
    {"where", "AXIS=VALUES",
     "keep only these cases; may be repeated; impl, benchmark and status count too"},
    {0},
};

const cli_option cli_baseline_options[] = {
    {"baseline", "IMPL", "what speed-ups are over (default cpu)"},
    {0},
};

tb_status cli_read_results(const cli_arguments *arguments, tb_texts paths, results_set *set) {
    tb_texts distinct = {0};
    *set = (results_set){.baseline = cli_text(arguments, "baseline", "cpu")};
    if (paths.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "name a results folder or file");
    tb_add_texts(&distinct, paths);
    TB_EACH (path, distinct) {
        results_file file;
        TB_TRY(results_read_cases(path, &file));
        results_set_add(set, &file);
    }
    TB_EACH (gap, set->gaps)
        tb_say("warning: %s", gap);
    results_cases baselines = set->cases;
    if (cli_has(arguments, "baseline") &&
        results_filter(&baselines, tb_sprintf("impl=%s", set->baseline)) != TB_OK)
        return TB_FAIL(TB_BAD_INPUT, "--baseline: %s", tb_reason());
    return results_filter_all(&set->cases, cli_texts(arguments, "where"));
}

tb_status cli_read_columns(const cli_arguments *arguments, const char *option,
                           const results_set *set, tb_texts *names) {
    *names = (tb_texts){0};
    tb_add_texts(names, tb_split(tb_join(cli_texts(arguments, option), ","), ","));
    TB_EACH (name, *names)
        if (results_check_column(set->cases, name) != TB_OK)
            return TB_FAIL(TB_BAD_INPUT, "--%s: %s", option, tb_reason());
    return TB_OK;
}

tb_status cli_check_picture_formats(const cli_arguments *arguments, const char *option) {
    const tb_axis axis = {.name = option, .kind = TB_NAMES, .choices = REPORT_PICTURE_FORMATS};
    return run_parse_values(&axis, cli_text(arguments, option, "svg"), &(tb_value_list){0});
}

const char *cli_folder_of_results(const char *path) {
    return tb_is_folder(path) ? path : dirname(tb_sprintf("%s", path));
}

void cli_print_paths(tb_texts paths) {
    TB_EACH (path, paths)
        report_put_line(stdout, report_put_plain, "", path);
    fflush(stdout);
}

cli_exit cli_exit_of_cases(results_cases cases) {
    const results_status worst = results_overall(cases);
    if (worst == RESULTS_FAILED)
        return CLI_FAILED;
    return worst == RESULTS_PASSED ? CLI_PASSED : CLI_NOT_RUN;
}
