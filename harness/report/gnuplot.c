#include "harness/report/gnuplot.h"

#include <stdlib.h>
#include <string.h>

#include "harness/report/blocks.h"
#include "harness/report/key.h"
#include "harness/report/notes.h"
#include "harness/report/panels.h"
#include "harness/report/scale.h"
#include "harness/results/axes.h"

// plots/chart.gp, built into the program.
extern const char embedded_chart[];

typedef struct {
    const results_set *set;
    const report_chart *chart;
} drawing;

static char *label_of(const drawing *d, const json_t *row, const char *column) {
    const report_metric *metric = report_metric_named(column);
    if (metric && strcmp(metric->name, "size") == 0)
        return tb_copy(results_describe(d->set, tb_json_text_at(row, "benchmark"), "size_unit"));
    if (metric && metric->style == REPORT_FACTOR && !report_is_figure(d->chart))
        return tb_format("speed-up over %s", d->set->baseline);
    return tb_copy(metric ? metric->label : column);
}

static report_style y_style_of(const report_chart *chart, const json_t *row) {
    return report_style_of(row, report_y_of(chart, row));
}

static bool panels_differ_in_unit(const report_chart *chart) {
    const report_style first = y_style_of(chart, report_first_in_panel(chart, 0));
    for (size_t panel = 1; panel < json_array_size(chart->panels); panel++)
        if (y_style_of(chart, report_first_in_panel(chart, panel)) != first)
            return true;
    return false;
}

static report_scale scale_of(const report_chart *chart, int panel, char letter) {
    const report_look *look = &chart->request.look;
    const char name[] = {letter, '\0'};
    const json_t *row = report_first_in_panel(chart, (size_t)panel);
    const bool is_x = letter == 'x',
               is_own = tb_listed(look->own, name) || (!is_x && panels_differ_in_unit(chart)),
               wants_log = tb_listed(look->log, name);
    report_scale scale = {
        .letter = letter,
        .points = chart->points,
        .count = chart->point_count,
        .style = is_x ? report_style_of(row, chart->request.x) : y_style_of(chart, row),
        .from_zero = !is_x || chart->kind != REPORT_LINES,
        .ticks_at_points =
            is_x && chart->kind == REPORT_LINES && results_axis(row, chart->request.x),
        .prefers_log = wants_log,
        .prefers_linear =
            tb_listed(look->linear, name) ||
            (is_x ? chart->kind == REPORT_TRACES || chart->kind == REPORT_BARS
                  : look->stacked || (chart->kind == REPORT_BARS && is_own && !wants_log))};
    if (is_own)
        scale.points = report_panel_points(chart, panel, &scale.count);
    return scale;
}

// Bars need a zero to stand on, so on a logarithmic scale they become markers.
static const char *kind_of(const report_chart *chart) {
    static const char *const kinds[] = {[REPORT_LINES] = "lines",
                                        [REPORT_DOTS] = "dots",
                                        [REPORT_BARS] = "bars",
                                        [REPORT_TRACES] = "traces"};
    for (int panel = 0; panel < (int)json_array_size(chart->panels) && chart->kind == REPORT_BARS;
         panel++)
        if (report_is_logarithmic(scale_of(chart, panel, 'y')))
            return "pegs";
    return chart->kind == REPORT_BARS && chart->request.look.stacked ? "stacks"
                                                                     : kinds[chart->kind];
}

// Where the panels' first axis divides them evenly, each of its values gets a row.
static size_t count_columns(const report_chart *chart) {
    const size_t panels = json_array_size(chart->panels), most = !report_is_figure(chart)      ? 4
                                                                 : report_fits_a_column(chart) ? 1
                                                                                               : 3;
    size_t alike = 1;
    while (alike < panels && json_equal(json_array_get(json_array_get(chart->panels, alike), 0),
                                        json_array_get(json_array_get(chart->panels, 0), 0)))
        alike++;
    const size_t columns = alike > 1 && alike <= 3 && panels % alike == 0 ? alike
                           : panels <= 3                                  ? panels
                           : panels == 4                                  ? 2
                           : panels <= 9                                  ? 3
                                                                          : 4;
    return columns < most ? columns : most;
}

static char *panel_title(const report_chart *chart, size_t panel) {
    const json_t *values = json_array_get(chart->panels, panel);
    tb_string title = {0};
    tb_append(&title, "");
    for (size_t i = 0; i < json_array_size(values); i++) {
        char *text =
            report_name_value(chart, json_string_value(json_array_get(chart->panel_axes, i)),
                              json_array_get(values, i));
        if (!json_is_null(json_array_get(values, i))) {
            tb_append(&title, title.length ? ", " : "");
            tb_append(&title, text);
        }
        free(text);
    }
    return title.text;
}

// Returns the number of zeros that its own scales leave out; shared ones count in the first panel.
static int print_scales(FILE *out, const report_chart *chart, int panel) {
    const json_t *categories = json_array_get(chart->categories, (size_t)panel);
    size_t longest = 0;
    int zeros = 0;
    fprintf(out, "$scales_%d << END\n", panel + 1);
    for (const char *letter = "xy"; *letter; letter++) {
        const report_scale scale = scale_of(chart, panel, *letter);
        if (*letter == 'x' && chart->kind == REPORT_BARS)
            longest = report_print_categories(out, categories);
        else
            report_print_scale(out, scale);
        zeros += panel == 0 || scale.count < chart->point_count ? report_lost_zeros(scale) : 0;
    }
    fprintf(
        out,
        "END\ncategories = most(categories, %zu); category_letters = most(category_letters, %zu)\n",
        json_array_size(categories), longest);
    return zeros;
}

static void print_panels(FILE *out, const drawing *d) {
    const report_chart *chart = d->chart;
    const size_t panels = json_array_size(chart->panels), columns = count_columns(chart);
    int zeros = 0;
    fprintf(out,
            "columns = %zu; categories = 0; category_letters = 0\n"
            "array panel_title[%zu]; array panel_y_label[%zu]\n",
            columns, panels, panels);
    for (size_t panel = 0; panel < panels; panel++) {
        const json_t *row = report_first_in_panel(chart, panel);
        report_set_lines(out, tb_show("panel_title[%zu]", panel + 1).text,
                         panel_title(chart, panel),
                         columns == 3 && report_is_figure(chart) ? 32 : 44, "title_lines");
        report_set_text(out, tb_show("panel_y_label[%zu]", panel + 1).text,
                        label_of(d, row, report_y_of(chart, row)));
        zeros += print_scales(out, chart, (int)panel);
    }
    report_set_text(out, "remark",
                    zeros ? tb_format("The logarithmic scale leaves out %d zero%s.", zeros,
                                      zeros == 1 ? "" : "s")
                          : tb_copy(""));
}

static void print_titles(FILE *out, const drawing *d) {
    const report_chart_request *request = &d->chart->request;
    json_t *runs = d->set->runs;
    fprintf(out, "millimetres = %g\n", request->look.millimetres);
    report_set_text(out, "kind", tb_copy(kind_of(d->chart)));
    report_set_text(out, "x_label", label_of(d, json_array_get(d->chart->cases, 0), request->x));
    if (report_is_figure(d->chart))
        return;
    report_set_text(out, "heading", tb_format("%s: %s", request->benchmark, request->title));
    report_set_text(out, "subheading",
                    json_object_size(runs) == 1
                        ? report_machine(json_object_iter_value(json_object_iter(runs)))
                        : tb_format("%zu runs", json_object_size(runs)));
    report_set_lines(out, "settings", tb_copy(d->chart->settings),
                     count_columns(d->chart) >= 3 ? 170 : 100, "settings_lines");
}

static tb_status write_data(FILE *out, const void *subject) {
    report_write_blocks(out, ((const drawing *)subject)->chart);
    return TB_OK;
}

static void write_settings(FILE *out, const void *subject) {
    const drawing *d = subject;
    print_titles(out, d);
    print_panels(out, d);
    report_print_block_styles(out, d->chart);
    report_print_key(out, d->chart);
    if (d->chart->request.look.script)
        fprintf(out, "\n# The recipe's script.\n%s\n", d->chart->request.look.script);
}

tb_status report_draw_chart(report_pictures *pictures, const results_set *set,
                            const report_chart *chart, const char *name) {
    return report_draw(pictures, (report_picture){name, &(drawing){set, chart}, write_data,
                                                  write_settings, embedded_chart});
}
