#include "harness/report/key.h"

#include <math.h>

#include "harness/report/markup.h"
#include "harness/report/picture.h"

enum { MAX_LETTERS = 40, SAMPLE_ROOM = 50 };

// What an entry shows, as a sum. plots/chart.gp has these numbers too.
enum { LINE = 1, MARKER = 2, SWATCH = 4, RING = 8, QUERY = 16 };

typedef struct {
    int sample;
    report_pen pen;
    const char *text;
    const char *heading; // Of the group that it starts, or NULL.
} entry;

typedef TB_LIST(entry) entries;

// A sample leaves out what another axis varies, so no two groups have the same kind.
static int sample_of(const report_pens *pens, int style) {
    const bool has_lines = pens->form <= REPORT_AS_TRACES;
    if (pens->form >= REPORT_AS_BARS)
        return SWATCH;
    if (pens->marker_style == 0)
        return has_lines ? LINE + MARKER : MARKER;
    if (style == pens->marker_style)
        return MARKER;
    return has_lines ? LINE : SWATCH;
}

// Samples of dashes and markers are grey, unless the chart has only one colour.
static report_pen pen_of(const report_chart *chart, const report_pens *pens, int style, int place) {
    report_curve curve = {0};
    curve.places[style] = place;
    report_pen pen = report_pen_of_curve(pens, curve);
    if (pens->dash_style > 0 && style != pens->dash_style)
        pen.dash = 1;
    if (style > 0 && chart->styles[0].count > 1)
        pen = (report_pen){0, pen.dash, style == pens->marker_style ? pen.marker : 1};
    return pen;
}

static bool has_only_levels(const report_chart *chart, int style, int place) {
    TB_EACH_AT (point, chart->points)
        if (point->role != REPORT_LEVEL && point->role != REPORT_GUIDE &&
            chart->curves.items[point->curve].places[style] == place)
            return false;
    return true;
}

static void add_group(entries *all, const report_chart *chart, const report_pens *pens, int style) {
    const report_names *names = &chart->request.names;
    const char *axis = chart->by.items[style], *heading = report_short_name(names, axis);
    const tb_value_list values = chart->styles[style];
    const tb_texts texts = report_value_names(names, axis, values, MAX_LETTERS);
    const bool skips_absent = style > 0 && style == pens->dash_style && !pens->explains_absence;
    for (int i = 0; i < values.count && values.count > 1; i++)
        if (tb_is_present(values.items[i]) || !skips_absent) {
            const bool is_level = style == 0 && has_only_levels(chart, style, i);
            TB_PUSH(all, {is_level ? LINE : sample_of(pens, style), pen_of(chart, pens, style, i),
                          texts.items[i], heading});
            heading = NULL;
        }
}

static entries entries_of(const report_chart *chart, const report_pens *pens) {
    const char *mark = chart->request.look.mark,
               *named_mark = report_given_name(&chart->request.names, "mark");
    const report_pen black = {0, 1, 1};
    entries all = {0}, others = {0};
    for (int style = 0; style < chart->by.count; style++)
        add_group(&all, chart, pens, style);
    for (int i = 0; i < chart->guides.count; i++)
        TB_PUSH(&others, {LINE, report_pen_of_guide(pens, i), chart->guides.items[i], NULL});
    if (mark)
        TB_PUSH(&others, {RING, black, named_mark ? named_mark : report_literal(mark), NULL});
    if (chart->has_doubts)
        TB_PUSH(&others, {QUERY, black, "unconfirmed", NULL});
    if (others.count > 0)
        others.items[0].heading = "";
    TB_EXTEND(&all, others);
    return all;
}

void report_print_key(FILE *out, const report_chart *chart, const report_pens *pens,
                      double page_width) {
    const double text_width = page_width - SAMPLE_ROOM;
    const report_legend legend = chart->request.look.legend;
    const entries all = legend.place == REPORT_HIDDEN ? (entries){0} : entries_of(chart, pens);
    fprintf(out,
            "key_place = %d; key_across = %g; key_down = %g; keys = 0; room = %d\n"
            "array key_text[room]; array key_wide[room]; array key_sample[room]\n"
            "array key_head[room]; array key_head_wide[room]; array key_lines[room]\n"
            "array key_colour[room]; array key_dash[room]; array key_marker[room]\n",
            legend.place, legend.across, legend.down, all.count + 1);
    TB_EACH (each, all) {
        const char *heading = each.heading && *each.heading ? tb_sprintf("%s:", each.heading) : "";
        fprintf(out,
                "keys = keys + 1; key_sample[keys] = %d; key_colour[keys] = %d; "
                "key_dash[keys] = %d; key_marker[keys] = %d; key_wide[keys] = %.0f; "
                "key_head_wide[keys] = %.0f; key_lines[keys] = 1\n",
                each.sample, each.pen.colour, each.pen.dash, each.pen.marker,
                fmin(text_width, report_width_of(each.text)),
                each.heading ? report_width_of(heading) : -1);
        report_set_text(out, "key_head[keys]", heading);
        report_set_lines(out, "key_text[keys]", each.text, text_width, "key_lines[keys]");
    }
}
