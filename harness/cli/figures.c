// twinbench figures
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/cli/drawing.h"
#include "harness/cli/job.h"
#include "harness/cli/reading.h"
#include "harness/cli/recipes.h"
#include "harness/cli/settings.h"
#include "harness/figures/figure.h"
#include "harness/figures/membership.h"
#include "harness/figures/recipe.h"
#include "harness/report/grid.h"
#include "harness/report/html.h"

static const cli_option options[] = {
    {"list", NULL, "name the figures"},
    {"show", NULL, "print a figure's recipe, to start one of your own from"},
    {"from", "RESULTS", "draw from stored results, and run nothing; may be repeated"},
    {"format", "FORMATS",
     "any of " REPORT_PICTURE_FORMATS " (default all; the report always needs svg)"},
    {0},
};

typedef struct {
    json_t *recipes;
    json_t *skips; // The reasons for skipped cases that have been told; once is enough.
    int drawn;
    tb_status status; // Of a figure that failed.
} album;

static tb_status find_recipes(const cli_arguments *arguments, json_t *recipes) {
    for (size_t i = 0; i < json_array_size(arguments->operands); i++)
        TB_TRY(figures_find(json_string_value(json_array_get(arguments->operands, i)), recipes));
    return json_array_size(recipes) ? TB_OK : figures_find("*", recipes);
}

static void print_list(const json_t *recipes) {
    json_t *grid = json_pack("[[ss]]", "figure", "shows"), *recipe = NULL;
    size_t i = 0;
    json_array_foreach (recipes, i, recipe)
        json_array_append_new(grid, json_pack("[ss]", tb_json_text_at(recipe, "name"),
                                              tb_json_text_at(recipe, "title")));
    report_print_grid(stdout, grid, false);
    json_decref(grid);
}

static void tell_notes(const album *a, const char *name, const json_t *notes) {
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i)),
                   *skip = strstr(note, " skipped: ");
        json_t *gist = json_string(skip ? skip : "");
        const size_t known = json_array_size(a->skips);
        if (!skip || (size_t)tb_json_intern(a->skips, gist) == known)
            cli_say("%s: %s", name, note);
        json_decref(gist);
    }
}

// A figure that fails does not stop the others.
static json_t *draw_one(album *a, report_pictures *pictures, const results_set *set,
                        const json_t *recipe) {
    json_t *entry = json_object();
    const tb_status status = figures_draw(pictures, set, recipe, entry);
    json_t *notes = json_object_get(entry, "notes");
    if (status != TB_OK)
        report_add_cell(notes, tb_copy(tb_reason()));
    tell_notes(a, tb_json_text_at(recipe, "name"), notes);
    if (a->status == TB_OK || status == TB_SYSTEM_ERROR)
        a->status = status;
    a->drawn += json_object_get(entry, "drawn") != NULL;
    return entry;
}

// Drawing some figures again leaves the page that has them all.
static bool would_shrink_page(const cli_arguments *arguments, const char *folder) {
    char *path = tb_format("%s/" REPORT_PAGE_NAME, folder);
    const bool exists = access(path, F_OK) == 0;
    free(path);
    return exists && cli_has(arguments, "from") && json_array_size(arguments->operands) > 0;
}

// Unless they were named, figures without any case are passed over in silence.
static tb_status draw_all(album *a, const cli_arguments *arguments, const char *folder,
                          const results_set *set) {
    char *own = tb_format("%s/figures", folder),
         *formats = tb_format("svg,%s", cli_text(arguments, "format", REPORT_PICTURE_FORMATS));
    report_pictures pictures = {
        .folder = own, .formats = formats, .paths = json_array(), .embeds_fonts = true};
    json_t *entries = json_array(), *item = NULL;
    size_t i = 0;
    json_array_foreach (a->recipes, i, item) {
        json_t *cases = figures_cases_of(item, set->cases);
        if (json_array_size(cases) || json_array_size(arguments->operands))
            json_array_append_new(entries, draw_one(a, &pictures, set, item));
        json_decref(cases);
    }
    for (i = 0; i < json_array_size(pictures.paths) && !cli_has(arguments, "json"); i++) {
        report_put_plain(stdout, json_string_value(json_array_get(pictures.paths, i)));
        putchar('\n');
    }
    fflush(stdout);
    json_array_clear(pictures.paths); // They have been named.
    cli_tell_of_charts(&pictures, TB_OK);
    if (json_array_size(entries) > 0)
        cli_say("figures drawn: %d of %zu", a->drawn, json_array_size(entries));
    else
        cli_say("the results have no cases of a built-in figure; name your recipe");
    tb_status status = TB_OK;
    if (a->drawn > 0 && !would_shrink_page(arguments, own))
        status = cli_write_page(own, set, entries);
    json_decref(entries);
    free(formats);
    free(own);
    return status;
}

// The first axis or option that means something only where cases are run, or NULL.
static const char *option_of_a_run(const cli_arguments *arguments) {
    const char *name = NULL;
    json_t *values = NULL;
    json_object_foreach (arguments->options, name, values) {
        if (!tb_listed("from,format,where,out", name))
            return name;
    }
    return json_object_iter_key(json_object_iter(arguments->axes));
}

static tb_status draw_stored(album *a, const cli_arguments *arguments) {
    cli_arguments reading = *arguments;
    reading.operands = json_object_get(arguments->options, "from");
    const char *stray = option_of_a_run(arguments);
    if (stray)
        return TB_FAIL(TB_BAD_INPUT,
                       "--from runs nothing, so it takes no --%s; --where picks among its cases",
                       stray);
    results_set set;
    tb_status status = cli_read_results(&reading, &set);
    char *home = cli_folder_of_results(json_string_value(json_array_get(reading.operands, 0)));
    if (status == TB_OK)
        status = draw_all(a, arguments, cli_text(arguments, "out", home), &set);
    free(home);
    results_set_release(&set);
    return status;
}

static tb_status plan(const cli_job *job, const cli_arguments *arguments, const char *preset,
                      json_t *cases) {
    const album *a = job->context;
    json_array_clear(a->recipes);
    TB_TRY(find_recipes(arguments, a->recipes));
    return cli_plan_recipes(job->catalogue, arguments, preset, a->recipes, cases);
}

static tb_status draw_run(const cli_job *job, const cli_arguments *arguments, const char *folder,
                          const results_set *set) {
    return draw_all(job->context, arguments, folder, set);
}

static tb_status perform(const tb_catalogue *catalogue, const cli_arguments *arguments, album *a,
                         cli_exit *exit_status) {
    TB_TRY(cli_check_picture_formats(arguments, "format"));
    TB_TRY(find_recipes(arguments, a->recipes));
    if (cli_has(arguments, "show") && json_array_size(a->recipes) != 1)
        return TB_FAIL(TB_BAD_INPUT, "--show takes one figure; see 'twinbench figures --list'");
    if (cli_has(arguments, "profile") ||
        (cli_has(arguments, "where") && !cli_has(arguments, "from")))
        return TB_FAIL(TB_BAD_INPUT,
                       cli_has(arguments, "profile")
                           ? "--profile is for bench"
                           : "--where needs --from; to run fewer cases, name an axis's values");
    if (cli_has(arguments, "list")) {
        print_list(a->recipes);
    } else if (cli_has(arguments, "show")) {
        fputs(tb_json_text_at(json_array_get(a->recipes, 0), "text"), stdout);
    } else if (cli_has(arguments, "from")) {
        TB_TRY(draw_stored(a, arguments));
        *exit_status = a->drawn > 0 ? CLI_PASSED : CLI_BAD_INPUT;
    } else {
        const cli_job job = {.catalogue = catalogue,
                             .command = &cli_figures,
                             .timed = true,
                             .plan = plan,
                             .draw = draw_run,
                             .context = a};
        TB_TRY(cli_run_job(&job, arguments, exit_status));
    }
    if (*exit_status != CLI_FAILED && a->status == TB_SYSTEM_ERROR)
        *exit_status = CLI_NOT_RUN;
    if (*exit_status == CLI_PASSED && a->status != TB_OK)
        *exit_status = CLI_BAD_INPUT;
    return TB_OK;
}

static tb_status run_figures(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    album a = {.recipes = json_array(), .skips = json_array()};
    const tb_status status = perform(catalogue, arguments, &a, exit_status);
    json_decref(a.skips);
    json_decref(a.recipes);
    return status;
}

const cli_command cli_figures = {
    .name = "figures",
    .operands = "[NAME...] [--AXIS VALUES...] [OPTIONS]",
    .summary = "run the papers' experiments, and draw figures and tables for print",
    .details = "NAME is a figure, a suite, a glob or a recipe's path; without one, all are drawn. "
               "--AXIS replaces\n"
               "the recipes' values. The figures go to figures/ in --out, or beside the results.",
    .options =
        (const cli_option *const[]){options, cli_where_options, cli_case_options, cli_sweep_options,
                                    cli_gpu_options, cli_plugin_options, NULL},
    .takes_axes = true,
    .run = run_figures,
};
