#include "harness/report/gnuplot.h"

#include <math.h>

#include "core/base/json.h"
#include "harness/report/blocks.h"
#include "harness/report/frames.h"
#include "harness/report/key.h"
#include "harness/report/labels.h"
#include "harness/report/markup.h"
#include "harness/report/notes.h"

// plots/chart.gp, built into the program.
extern const char embedded_chart[];

enum { MAX_CATEGORY_LETTERS = 24, MAX_TITLE_LETTERS = 32 };

typedef struct {
    const results_set *set;
    const report_chart *chart;
    report_frames frames;
    report_pens pens;
} drawing;

// Bars need a zero to stand on, and have no third style. Otherwise they become markers.
static report_form form_of(const report_chart *chart, report_frames frames) {
    if (chart->kind == REPORT_TRACES)
        return REPORT_AS_TRACES;
    if (chart->kind != REPORT_BARS)
        return chart->kind == REPORT_LINES || chart->request.along ? REPORT_AS_LINES
                                                                   : REPORT_AS_DOTS;
    TB_EACH_AT (frame, frames)
        if (frame->y.scale.is_log || chart->by.count > 2)
            return REPORT_AS_PEGS;
    return report_is_stacked(chart) ? REPORT_AS_STACKS : REPORT_AS_BARS;
}

// Where the panels' first axis divides them evenly, each of its values gets a row.
static int count_columns(const report_chart *chart) {
    static const int usual[] = {0, 1, 2, 3, 2, 3, 3, 3, 3, 3};
    const report_panel *panels = chart->panels.items;
    const int count = chart->panels.count;
    const int most =
        report_is_figure(chart) ? (int)fmax(1, chart->request.look.width.millimetres / 55) : 4;
    int alike = 1;
    while (alike < count && tb_same_value(panels[alike].values.items[0], panels->values.items[0]))
        alike++;
    if (alike > 1 && alike <= 3 && count % alike == 0)
        return alike < most ? alike : most;
    return count < TB_COUNT(usual) && usual[count] < most ? usual[count] : most;
}

// About as plots/chart.gp will have it, in pixels.
static double page_width(const report_chart *chart) {
    const report_look *look = &chart->request.look;
    if (!report_is_figure(chart))
        return fmax(680, 350 * count_columns(chart));
    return look->width.millimetres / 25.4 * 125 *
           (look->font_points > 0 ? 7.5 / look->font_points : 1);
}

static tb_texts panel_titles(const report_chart *chart) {
    tb_texts titles = {0};
    for (int panel = 0; panel < chart->panels.count; panel++)
        TB_PUSH(&titles, "");
    for (int i = 0; i < chart->panel_axes.count; i++) {
        const char *axis = chart->panel_axes.items[i];
        const report_levels levels = report_levels_of(chart->cases, axis);
        const tb_texts names =
            report_setting_names(&chart->request.names, axis, levels.values, MAX_TITLE_LETTERS);
        for (int panel = 0; panel < titles.count; panel++) {
            const tb_value value = chart->panels.items[panel].values.items[i];
            if (tb_is_present(value))
                titles.items[panel] = tb_join(
                    TB_TEXTS_OF(titles.items[panel], names.items[report_place_of(&levels, value)]),
                    ", ");
        }
    }
    return titles;
}

static void print_scales(FILE *out, const drawing *d, int panel) {
    const report_chart_request *request = &d->chart->request;
    const report_frame *frame = &d->frames.items[panel];
    const tb_value_list categories = d->chart->panels.items[panel].categories;
    double category_width = 0;
    fprintf(out, "$scales_%d << END\n", panel + 1);
    if (d->chart->kind == REPORT_BARS)
        category_width = report_print_categories(
            out, report_value_names(&request->names, request->x, categories, MAX_CATEGORY_LETTERS));
    else
        report_print_scale(out, &frame->x.scale, frame->x.unit);
    const double tick_width = report_print_scale(out, &frame->y.scale, frame->y.unit);
    TB_EACH (command, request->look.overrides)
        fprintf(out, "%s\n", command);
    fprintf(out,
            "END\ncategories = most(categories, %d); category_width = most(category_width, %.0f); "
            "tick_width = most(tick_width, %.0f)\n",
            categories.count, category_width, tick_width);
}

// A scale that the panels share counts once.
static const char *remark_on_zeros(report_frames frames) {
    int zeros = 0;
    TB_EACH_AT (frame, frames) {
        zeros += frame == frames.items || frame->x.is_own ? report_lost_zeros(&frame->x.scale) : 0;
        zeros += frame == frames.items || frame->y.is_own ? report_lost_zeros(&frame->y.scale) : 0;
    }
    return zeros ? tb_sprintf("The logarithmic scale leaves out %s.",
                              report_plural(zeros, "zero", "zeros"))
                 : "";
}

static const char *suffix_of(const report_axis *axis) {
    return report_unit_suffix(axis->base, axis->unit, axis->label);
}

static void print_panels(FILE *out, const drawing *d) {
    const int panels = d->chart->panels.count, columns = count_columns(d->chart);
    const double width = page_width(d->chart) / columns - 60;
    const tb_texts titles = panel_titles(d->chart);
    const report_axis *x = &d->frames.items->x;
    fprintf(out,
            "columns = %d; categories = 0; category_width = 0; tick_width = 0\n"
            "array panel_title[%d]; array panel_y_label[%d]\n"
            "array panel_x_unit[%d]; array panel_y_unit[%d]\n",
            columns, panels, panels, panels, panels);
    report_set_lines(out, "x_label", x->label, width + 20 - report_width_of(suffix_of(x)),
                     "x_label_lines");
    for (int panel = 0; panel < panels; panel++) {
        const report_frame *frame = &d->frames.items[panel];
        report_set_lines(out, tb_sprintf("panel_title[%d]", panel + 1), titles.items[panel], width,
                         "title_lines");
        report_set_lines(out, tb_sprintf("panel_y_label[%d]", panel + 1), frame->y.label,
                         (columns > 2 ? 200 : 235) - report_width_of(suffix_of(&frame->y)),
                         "y_label_lines");
        report_set_text(out, tb_sprintf("panel_x_unit[%d]", panel + 1), suffix_of(&frame->x));
        report_set_text(out, tb_sprintf("panel_y_unit[%d]", panel + 1), suffix_of(&frame->y));
        print_scales(out, d, panel);
    }
    fputs("given_x_label = x_label\n", out);
    report_set_text(out, "remark", remark_on_zeros(d->frames));
}

static void print_page(FILE *out, const drawing *d) {
    const report_chart_request *request = &d->chart->request;
    const report_look *look = &request->look;
    const results_case *first = d->chart->cases.items[0];
    const char *usual =
        report_is_figure(d->chart)
            ? ""
            : report_literal(tb_sprintf("%s: %s", first->benchmark, request->title));
    fprintf(out, "millimetres = %g; millimetres_high = %g; kind = '%s'\n", look->width.millimetres,
            look->height.millimetres, (const char *[]){REPORT_FORM_NAMES}[d->pens.form]);
    if (look->font_points > 0)
        fprintf(out, "figure_zoom = figure_zoom * %g / 7.5\n", look->font_points);
    report_set_lines(out, "heading", look->heading ? look->heading : usual,
                     (page_width(d->chart) - 20) / (report_is_figure(d->chart) ? 1.1 : 1.3),
                     "heading_lines");
    if (report_is_figure(d->chart))
        return;
    report_set_text(out, "subheading",
                    d->set->files.count == 1 ? report_literal(report_machine(first->run))
                                             : tb_sprintf("%d runs", d->set->files.count));
    report_set_lines(out, "settings", report_literal(report_settings_but(d->chart->cases, "run")),
                     1.1 * (page_width(d->chart) - 80), "settings_lines");
}

static tb_status write_data(FILE *out, const void *subject) {
    report_write_blocks(out, ((const drawing *)subject)->chart);
    return TB_OK;
}

static void write_settings(FILE *out, const void *subject) {
    const drawing *d = subject;
    print_page(out, d);
    print_panels(out, d);
    report_print_block_styles(out, d->chart, &d->pens);
    report_print_key(out, d->chart, &d->pens, page_width(d->chart));
    if (d->chart->request.look.script)
        fprintf(out, "\n# The recipe's script.\n%s\n", d->chart->request.look.script);
}

tb_status report_draw_chart(report_pictures *pictures, const results_set *set,
                            const report_chart *chart, const char *name, tb_texts *notes) {
    drawing d = {set, .chart = chart};
    TB_TRY(report_frame_chart(chart, &d.frames, notes));
    d.pens = report_choose_pens(chart, form_of(chart, d.frames));
    return report_draw(pictures,
                       (report_picture){name, &d, write_data, write_settings, embedded_chart});
}
