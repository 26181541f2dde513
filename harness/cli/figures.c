// twinbench figures
#include <unistd.h>

#include "harness/cli/job.h"
#include "harness/cli/planning.h"
#include "harness/cli/reading.h"
#include "harness/cli/recipes.h"
#include "harness/cli/settings.h"
#include "harness/figures/figure.h"
#include "harness/figures/files.h"
#include "harness/figures/membership.h"
#include "harness/report/grid.h"
#include "harness/report/html.h"
#include "harness/report/markup.h"
#include "harness/report/notes.h"
#include "harness/report/paths.h"

static const cli_option options[] = {
    {"list", NULL, "name the figures"},
    {"show", NULL, "print a figure's recipe, to start one of your own from"},
    {"from", "RESULTS", "draw from stored results, and run nothing; may be repeated"},
    {"format", "FORMATS",
     "any of " REPORT_PICTURE_FORMATS " (default all; the report always needs svg)"},
    {0},
};

// The command's own, for the job's calls back.
static struct {
    figures_recipes recipes;
    report_pictures file; // If --out names one.
} wanted;

static tb_status find_recipes(const tb_catalogue *catalogue, tb_texts names) {
    wanted.recipes = (figures_recipes){0};
    names = names.count > 0 ? names : TB_TEXTS_OF("*");
    TB_EACH (name, names)
        TB_TRY(figures_find(name, &wanted.recipes));
    TB_EACH_AT (recipe, wanted.recipes)
        cli_find_possible_values(catalogue, recipe);
    return TB_OK;
}

static void print_list(figures_recipes recipes) {
    report_grid grid = {0};
    TB_PUSH(&grid, TB_TEXTS_OF("figure", "shows"));
    TB_EACH_AT (recipe, recipes)
        TB_PUSH(&grid, TB_TEXTS_OF(recipe->name, report_as_plain(recipe->chart.title)));
    report_print_grid(stdout, grid, false);
}

typedef struct {
    report_pictures pictures;
    report_illustrations entries;
    tb_texts told_skips; // Why cases were skipped: once is enough.
    int drawn;
    cli_exit exit_status;
} album;

// The first notes are those on the cases that did not pass.
static void tell_notes(album *a, const char *name, tb_texts notes, report_notes losses) {
    for (int i = 0; i < notes.count; i++) {
        const results_case *c = i < losses.count ? losses.items[i].cases.items[0] : NULL;
        if (!c || c->status != RESULTS_SKIPPED || tb_add_text(&a->told_skips, c->reason))
            tb_say("%s: %s", name, notes.items[i]);
    }
}

// A figure that fails does not stop the others, and one with nothing to draw is no failure.
static void draw_one(album *a, const results_set *set, const figures_recipe *recipe,
                     results_cases cases) {
    report_illustration entry;
    const tb_status status = figures_draw(&a->pictures, set, recipe, cases, &entry);
    if (status != TB_OK)
        TB_PUSH(&entry.notes, tb_sprintf("%s", tb_reason()));
    if (status != TB_OK && status != TB_UNSUPPORTED && a->exit_status != CLI_NOT_RUN)
        a->exit_status = status == TB_SYSTEM_ERROR ? CLI_NOT_RUN : CLI_BAD_INPUT;
    tell_notes(a, recipe->name, entry.notes, report_notes_on(cases));
    TB_PUSH(&a->entries, entry);
    a->drawn += status == TB_OK;
}

// Unless they were named, figures without any case are passed over in silence. Drawing some figures
// again leaves the page that has them all.
static tb_status draw_all(const cli_arguments *arguments, const char *folder,
                          const results_set *whole, cli_exit *exit_status) {
    const bool are_named = arguments->operands.count > 0, are_stored = cli_has(arguments, "from");
    const results_set bare = report_without_folders(whole), *set = &bare;
    album a = {
        .pictures = {tb_sprintf("%s/figures", folder),
                     tb_sprintf("svg,%s", cli_text(arguments, "format", REPORT_PICTURE_FORMATS)),
                     .embeds_fonts = true}};
    a.pictures = wanted.file.file ? wanted.file : a.pictures;
    TB_EACH_AT (recipe, wanted.recipes) {
        const results_cases cases = figures_cases_of(recipe, set->cases);
        if (cases.count > 0 || are_named)
            draw_one(&a, set, recipe, cases);
    }
    if (!cli_has(arguments, "json"))
        cli_print_paths(a.pictures.paths);
    a.pictures.paths.count = 0; // They need no counting.
    report_tell_of_charts(&a.pictures, TB_OK);
    if (a.entries.count > 0)
        tb_say("figures drawn: %d of %d", a.drawn, a.entries.count);
    else
        tb_say("the results have no cases of a built-in figure; name your recipe");
    if (a.exit_status == CLI_PASSED && a.drawn == 0 && are_stored)
        a.exit_status = CLI_BAD_INPUT;
    if (*exit_status == CLI_PASSED)
        *exit_status = a.exit_status;
    const bool keeps_page =
        are_stored && are_named &&
        access(tb_sprintf("%s/" REPORT_PAGE_NAME, a.pictures.folder), F_OK) == 0;
    if (a.drawn == 0 || keeps_page || a.pictures.file)
        return TB_OK;
    return report_write_page(a.pictures.folder, set,
                             &(report_request){.charts = a.entries, .hides_paths = true});
}

static tb_status draw_stored(const cli_arguments *arguments, cli_exit *exit_status) {
    tb_options given = arguments->options;
    results_set set;
    TB_EXTEND(&given, arguments->axes);
    TB_EACH (option, given)
        if (!tb_listed("from,format,where,out", option.name))
            return TB_FAIL(
                TB_BAD_INPUT,
                "--from runs nothing, so it takes no --%s; --where picks among its cases",
                option.name);
    TB_TRY(cli_read_results(arguments, cli_texts(arguments, "from"), &set));
    return draw_all(arguments,
                    cli_text(arguments, "out", cli_folder_of_results(set.files.items->name)), &set,
                    exit_status);
}

static tb_status plan(const run_request *request, results_cases *cases) {
    TB_TRY(find_recipes(request->catalogue, request->patterns));
    return cli_plan_recipes(request, wanted.recipes, cases);
}

// With a file for --out, the results go to a new folder.
static tb_status run_sweeps(const tb_catalogue *catalogue, cli_arguments arguments,
                            cli_exit *exit_status) {
    if (wanted.file.file)
        tb_set_option(&arguments.options, "out", (tb_texts){0});
    return cli_run_job(&(cli_job){&cli_figures, .timed = true, .plan = plan, draw_all}, catalogue,
                       &arguments, exit_status);
}

static tb_status run_figures(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    wanted.file = (report_pictures){0};
    TB_TRY(cli_read_picture_file(arguments, &wanted.file));
    TB_TRY(cli_check_picture_formats(arguments, "format"));
    TB_TRY(find_recipes(catalogue, arguments->operands));
    const figures_recipes recipes = wanted.recipes;
    if (cli_has(arguments, "show") && recipes.count != 1)
        return TB_FAIL(TB_BAD_INPUT, "--show takes one figure; see 'twinbench figures --list'");
    if (wanted.file.file && recipes.count != 1)
        return TB_FAIL(TB_BAD_INPUT, "%s can hold one figure; name it", wanted.file.file);
    if (wanted.file.file && !recipes.items->chart.x && !tb_listed(wanted.file.formats, "tex"))
        return TB_FAIL(TB_BAD_INPUT, "%s has no 'x', so it is only a table; give --out a .tex file",
                       recipes.items->name);
    if (cli_has(arguments, "profile"))
        return TB_FAIL(TB_BAD_INPUT, "--profile is for bench");
    if (cli_has(arguments, "where") && !cli_has(arguments, "from"))
        return TB_FAIL(TB_BAD_INPUT,
                       "--where needs --from; to run fewer cases, name an axis's values");
    if (cli_has(arguments, "list"))
        print_list(recipes);
    else if (cli_has(arguments, "show"))
        TB_EACH (recipe, recipes)
            fputs(recipe.text, stdout);
    else if (cli_has(arguments, "from"))
        return draw_stored(arguments, exit_status);
    else
        return run_sweeps(catalogue, *arguments, exit_status);
    return TB_OK;
}

const cli_command cli_figures = {
    .name = "figures",
    .operands = "[NAME...] [--AXIS VALUES...] [OPTIONS]",
    .summary = "run the papers' experiments, and draw figures and tables for print",
    .details = "NAME is a figure, a suite, a glob or a recipe's path; without one, all are drawn. "
               "--AXIS replaces\n"
               "the recipes' values. The figures go to figures/ in --out, or beside the results.\n"
               "--out FILE.pdf, .svg or .png gets one figure, and FILE.tex its table.",
    .options =
        (const cli_option *const[]){options, cli_where_options, cli_case_options, cli_sweep_options,
                                    cli_gpu_options, cli_plugin_options, NULL},
    .takes_axes = true,
    .run = run_figures,
};
