// Tables for people, as plain text or as Markdown.
#include <stdlib.h>
#include <string.h>

#include "harness/report/columns.h"
#include "harness/report/formats.h"
#include "harness/report/grid.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"

typedef struct {
    FILE *out;
    const results_set *set;
    bool markdown;
} page;

static void put(const page *p, const char *text) {
    (p->markdown ? report_put_markdown : report_put_plain)(p->out, text);
}

// The axes that do not vary stand once, under the heading.
static void print_heading(const page *p, const char *benchmark, json_t *axes) {
    fputs(p->markdown ? "\n### " : "\n", p->out);
    put(p, benchmark);
    fputs(p->markdown ? "\n\nOne run: " : ": ", p->out);
    put(p, results_describe(p->set, benchmark, "one_run"));
    fputs(p->markdown ? ".\n" : "\n", p->out);
    char *settings = report_fixed_settings(axes, "run,impl");
    for (char *rest = settings; *rest;) {
        put(p, report_take_line(&rest, 120));
        fputc('\n', p->out);
    }
    fputc('\n', p->out);
    free(settings);
}

static json_t *default_columns(const page *p, const char *benchmark, const json_t *cases,
                               json_t *axes) {
    json_t *columns = report_varying_axes(axes);
    report_add_names(columns, "impl,seconds,gflops,gbytes_per_second,roofline,speedup,transfer_"
                              "seconds,joules,error,tolerance,status");
    report_add_names(columns, results_describe(p->set, benchmark, "headline"));
    for (size_t i = json_array_size(columns); i-- > 0;)
        if (!report_any_has(cases, json_string_value(json_array_get(columns, i))))
            json_array_remove(columns, i);
    return columns;
}

// With no case, the headings.
static json_t *cells_of(const page *p, const json_t *row, const json_t *columns) {
    json_t *cells = json_array();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *name = json_string_value(json_array_get(columns, i));
        const report_metric *metric = report_metric_named(name);
        report_add_cell(cells, row ? report_cell(row, name)
                               : metric && metric->style == REPORT_FACTOR
                                   ? tb_format("vs %s", p->set->baseline)
                                   : tb_copy(metric ? metric->heading : name));
    }
    return cells;
}

static void print_footnotes(const page *p, const json_t *cases) {
    bool cached = false, sampled = false;
    double throttled = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *row = json_array_get(cases, i);
        cached |= json_is_true(json_object_get(row, "fits_in_cache"));
        sampled |= strstr(tb_json_text_at(row, "checked_against"), "sample") != NULL;
        throttled += json_number_value(json_object_get(row, "throttled_samples"));
    }
    const char *start = p->markdown ? "\n" : "";
    if (cached)
        fprintf(p->out, "%s* The data fits in the last-level cache, so the share may pass 100%%.\n",
                p->markdown ? "\n\\" : "");
    if (sampled)
        fprintf(p->out, "%sSome outputs were checked on a sample; see --oracle-seconds.\n", start);
    if (throttled > 0)
        fprintf(p->out, "%sThe GPU was throttled in %.0f samples.\n", start, throttled);
}

// Skipped cases are left to the notes.
static void print_benchmark(const page *p, const char *benchmark, const json_t *cases,
                            const json_t *chosen) {
    json_t *shown = json_array(), *grid = json_array(), *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        if (!tb_json_is(row, "status", "skipped"))
            json_array_append(shown, row);
    }

    json_t *axes = results_axis_values(shown);
    json_t *columns = json_array_size(chosen) ? json_deep_copy(chosen)
                                              : default_columns(p, benchmark, shown, axes);
    print_heading(p, benchmark, axes);
    json_array_append_new(grid, cells_of(p, NULL, columns));
    json_array_foreach (shown, i, row)
        json_array_append_new(grid, cells_of(p, row, columns));
    if (json_array_size(shown) > 0)
        report_print_grid(p->out, grid, p->markdown);
    print_footnotes(p, shown);
    report_print_notes(p->out, p->set, cases, p->markdown);
    json_decref(columns);
    json_decref(axes);
    json_decref(grid);
    json_decref(shown);
}

static void print_page(const page *p, const json_t *columns) {
    const char *name = NULL;
    json_t *item = NULL, *groups = results_by_benchmark(p->set->cases);
    json_object_foreach (p->set->runs, name, item) {
        char *machine = report_machine(item);
        char *line =
            tb_format("%s%stwinbench %s on %s, %s", json_object_size(p->set->runs) > 1 ? name : "",
                      json_object_size(p->set->runs) > 1 ? ": " : "",
                      tb_json_text_at(item, "version"), machine, tb_json_text_at(item, "date"));
        fputs(p->markdown ? "- " : "", p->out);
        put(p, line);
        fputc('\n', p->out);
        free(line);
        free(machine);
    }
    json_object_foreach (groups, name, item)
        print_benchmark(p, name, item, columns);
    json_decref(groups);
    fputc('\n', p->out);
    report_print_tally(p->out, p->set->cases);
}

void report_table(FILE *out, const results_set *set, const json_t *columns) {
    print_page(&(page){out, set, false}, columns);
}

void report_markdown(FILE *out, const results_set *set, const json_t *columns) {
    print_page(&(page){out, set, true}, columns);
}
