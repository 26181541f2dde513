#include "harness/report/gnuplot.h"

#include <string.h>

#include "core/base/json.h"
#include "harness/report/blocks.h"
#include "harness/report/curves.h"
#include "harness/report/key.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"
#include "harness/report/scale.h"

// plots/chart.gp, built into the program.
extern const char embedded_chart[];

typedef struct {
    const results_set *set;
    const report_chart *chart;
} drawing;

static const results_case *first_in(const report_chart *chart, int panel) {
    return chart->panels.items[panel].cases.items[0];
}

static const char *label_of(const drawing *d, const results_case *c, const char *column) {
    const results_metric *metric = results_metric_named(column);
    if (metric && strcmp(metric->name, "size") == 0)
        return results_describe(d->set, c->benchmark).size_unit;
    if (metric && metric->unit == RESULTS_FACTOR && !report_is_figure(d->chart))
        return tb_sprintf("speed-up over %s", d->set->baseline);
    return metric ? metric->label : column;
}

static results_unit y_unit_of(const report_chart *chart, int panel) {
    return results_unit_of(first_in(chart, panel), report_y_of(chart, first_in(chart, panel)));
}

static bool has_own_scale(const report_chart *chart, const char *letter) {
    for (int panel = 1; panel < chart->panels.count && *letter == 'y'; panel++)
        if (y_unit_of(chart, panel) != y_unit_of(chart, 0))
            return true;
    return tb_listed(chart->request.look.own, letter);
}

static report_scale scale_of(const report_chart *chart, int panel, const char *letter) {
    const report_look *look = &chart->request.look;
    const bool is_own = has_own_scale(chart, letter), has_bars = chart->kind == REPORT_BARS;
    report_scale scale = {.letter = *letter,
                          .points = is_own ? report_panel_points(chart, panel) : chart->points,
                          .prefers_log = tb_listed(look->log, letter),
                          .prefers_linear = tb_listed(look->linear, letter)};
    if (*letter == 'x') {
        scale.unit = results_unit_of(first_in(chart, panel), chart->request.x);
        scale.from_zero = chart->kind != REPORT_LINES;
        scale.ticks_at_points =
            !scale.from_zero &&
            tb_is_present(results_axis(first_in(chart, panel), chart->request.x));
        scale.prefers_linear |= chart->kind == REPORT_TRACES || has_bars;
    } else {
        scale.unit = y_unit_of(chart, panel);
        scale.from_zero = true;
        scale.prefers_linear |= look->stacked || (has_bars && is_own && !scale.prefers_log);
    }
    return scale;
}

// Bars need a zero to stand on, so on a logarithmic scale they become markers.
static const char *kind_of(const report_chart *chart) {
    static const char *const kinds[] = {"lines", "dots", "bars", "traces"};
    for (int panel = 0; panel < chart->panels.count && chart->kind == REPORT_BARS; panel++)
        if (report_is_logarithmic(scale_of(chart, panel, "y")))
            return "pegs";
    return chart->kind == REPORT_BARS && chart->request.look.stacked ? "stacks"
                                                                     : kinds[chart->kind];
}

// Where the panels' first axis divides them evenly, each of its values gets a row.
static int count_columns(const report_chart *chart) {
    static const int usual[] = {0, 1, 2, 3, 2, 3, 3, 3, 3, 3};
    const report_panel *panels = chart->panels.items;
    const int count = chart->panels.count;
    int alike = 1;
    while (alike < count && tb_same_value(panels[alike].values.items[0], panels->values.items[0]))
        alike++;
    if (report_fits_a_column(chart))
        return 1;
    if (alike > 1 && alike <= 3 && count % alike == 0)
        return alike;
    if (count < TB_COUNT(usual))
        return usual[count];
    return report_is_figure(chart) ? 3 : 4;
}

static const char *panel_title(const report_chart *chart, tb_value_list values) {
    tb_texts parts = {0};
    for (int i = 0; i < values.count; i++)
        if (tb_is_present(values.items[i]))
            TB_PUSH(&parts, report_name_value(chart, chart->panel_axes.items[i], values.items[i]));
    return tb_join(parts, ", ");
}

// Returns the number of zeros that its own scales leave out; shared ones count in the first panel.
static int print_scales(FILE *out, const report_chart *chart, int panel) {
    const tb_value_list categories = chart->panels.items[panel].categories;
    const report_scale scales[] = {scale_of(chart, panel, "x"), scale_of(chart, panel, "y")};
    size_t longest = 0;
    int zeros = 0;
    fprintf(out, "$scales_%d << END\n", panel + 1);
    if (chart->kind == REPORT_BARS)
        longest = report_print_categories(out, categories);
    else
        report_print_scale(out, scales[0]);
    report_print_scale(out, scales[1]);
    fprintf(
        out,
        "END\ncategories = most(categories, %d); category_letters = most(category_letters, %zu)\n",
        categories.count, longest);
    for (int i = 0; i < TB_COUNT(scales); i++)
        zeros += panel == 0 || scales[i].points.count < chart->points.count
                     ? report_lost_zeros(scales[i])
                     : 0;
    return zeros;
}

static void print_panels(FILE *out, const drawing *d) {
    const report_chart *chart = d->chart;
    const int panels = chart->panels.count, columns = count_columns(chart);
    int zeros = 0;
    fprintf(out,
            "columns = %d; categories = 0; category_letters = 0\n"
            "array panel_title[%d]; array panel_y_label[%d]\n",
            columns, panels, panels);
    for (int panel = 0; panel < panels; panel++) {
        const results_case *c = first_in(chart, panel);
        report_set_lines(out, tb_sprintf("panel_title[%d]", panel + 1),
                         panel_title(chart, chart->panels.items[panel].values),
                         columns == 3 && report_is_figure(chart) ? 32 : 44, "title_lines");
        report_set_text(out, tb_sprintf("panel_y_label[%d]", panel + 1),
                        label_of(d, c, report_y_of(chart, c)));
        zeros += print_scales(out, chart, panel);
    }
    report_set_text(out, "remark",
                    zeros ? tb_sprintf("The logarithmic scale leaves out %s.",
                                       report_plural(zeros, "zero", "zeros"))
                          : "");
}

static void print_titles(FILE *out, const drawing *d) {
    const report_chart_request *request = &d->chart->request;
    const results_case *first = d->chart->cases.items[0];
    fprintf(out, "millimetres = %g\n", request->look.millimetres);
    report_set_text(out, "kind", kind_of(d->chart));
    report_set_text(out, "x_label", label_of(d, first, request->x));
    if (report_is_figure(d->chart))
        return;
    report_set_text(out, "heading", tb_sprintf("%s: %s", first->benchmark, request->title));
    report_set_text(out, "subheading",
                    d->set->files.count == 1 ? report_machine(first->run)
                                             : tb_sprintf("%d runs", d->set->files.count));
    report_set_lines(out, "settings", report_settings_but(d->chart->cases, "run"),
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
