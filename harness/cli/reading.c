#include "harness/cli/reading.h"

#include <ctype.h>
#include <libgen.h>

#include "core/base/files.h"
#include "harness/figures/keys.h"
#include "harness/report/escape.h"
#include "harness/results/checks.h"
#include "harness/results/filter.h"
#include "harness/run/axes.h"

const cli_option cli_where_options[] = {
    {"where", "AXIS=VALUES",
     "keep these cases, and those that the axis does not apply to; may be repeated"},
    {0},
};

const cli_option cli_baseline_options[] = {
    {"baseline", "IMPL", "what speed-ups are over (default cpu)"},
    {"check", "NAME",
     "the check that 'error' is of, such as 'worst element' (default: the main one)"},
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
    if (set->files.count > 1)
        results_find_main_checks(set->cases);
    if (cli_has(arguments, "check"))
        TB_TRY(results_choose_check(set->cases, cli_text(arguments, "check", "")));
    if (cli_has(arguments, "baseline") &&
        results_check_condition(set->cases, tb_sprintf("impl=%s", set->baseline)) != TB_OK)
        return TB_FAIL(TB_BAD_INPUT, "--baseline: %s", tb_reason());
    return results_filter(&set->cases, cli_texts(arguments, "where"));
}

tb_status cli_read_keys(const cli_arguments *arguments, const cli_option *options,
                        figures_recipe *recipe) {
    for (; options->name; options++) {
        const tb_texts texts = cli_texts(arguments, options->name);
        TB_EACH (text, texts)
            if (figures_set_key(recipe, options->name, text) != TB_OK)
                return TB_FAIL(TB_BAD_INPUT, "--%s %s: %s", options->name, text, tb_reason());
    }
    return TB_OK;
}

tb_status cli_read_picture_file(const cli_arguments *arguments, report_pictures *pictures) {
    const char *path = cli_text(arguments, "out", ""), *dot = strrchr(path, '.');
    char *format = tb_sprintf("%s", dot && !tb_is_folder(path) ? dot + 1 : "");
    for (char *at = format; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (tb_listed("eps,ps,jpg,jpeg,gif,tif,tiff,emf,pgf,tikz,html,csv", format))
        return TB_FAIL(TB_BAD_INPUT, "--out %s: a file may end in one of %s", path,
                       REPORT_PICTURE_FORMATS ",tex");
    if (!tb_listed(REPORT_PICTURE_FORMATS ",tex", format))
        return TB_OK;
    if (strcmp(cli_text(arguments, "format", format), format) != 0)
        return TB_FAIL(TB_BAD_INPUT, "--out %s is one file; give a folder for --format %s", path,
                       cli_text(arguments, "format", ""));
    *pictures = (report_pictures){dirname(tb_sprintf("%s", path)), format, .embeds_fonts = true,
                                  .file = path};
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
