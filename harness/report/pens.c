#include "harness/report/pens.h"

#include "harness/report/colours.h"

enum { SHAPES = 6 };

static int count_present(tb_value_list values) {
    int count = 0;
    TB_EACH (value, values)
        count += tb_is_present(value);
    return count;
}

// Without lines, a dash shows only as a marker that is filled or hollow. So the shapes go to the
// axis with more values.
static void share_styles(report_pens *pens, const report_chart *chart) {
    const int second = count_present(chart->styles[1]), third = count_present(chart->styles[2]);
    const bool has_only_markers = pens->form == REPORT_AS_DOTS || pens->form == REPORT_AS_PEGS;
    pens->dash_style = chart->by.count > 1 ? 1 : 0;
    pens->marker_style = chart->by.count > 2 ? 2 : 0;
    if (has_only_markers && second > 2 && second > third) {
        pens->dash_style = pens->marker_style;
        pens->marker_style = 1;
    }
}

// Whether a panel has two curves that differ only in lacking the dashes' axis, and having it.
static bool could_be_confused(const report_chart *chart, int style) {
    tb_map firsts = {.in_arena = true};
    TB_EACH (point, chart->points) {
        if (point.role == REPORT_GUIDE)
            continue;
        const int *places = chart->curves.items[point.curve].places;
        const bool has_it = tb_is_present(chart->styles[style].items[places[style]]);
        const uint64_t others =
            tb_scramble(tb_scramble((uint64_t)point.panel) + places[0]) + places[3 - style];
        if (tb_map_intern(&firsts, others, has_it) != has_it)
            return true;
    }
    return false;
}

// The last value, usually the GPU, gets the solid line. So do cases that lack the axis, if their
// colour tells them apart.
static void choose_dashes(report_pens *pens, const report_chart *chart) {
    const tb_value_list values = chart->styles[pens->dash_style];
    int *dashes = tb_alloc(values.count, sizeof *dashes);
    pens->explains_absence = could_be_confused(chart, pens->dash_style);
    for (int i = values.count - 1; i >= 0; i--)
        dashes[i] = tb_is_present(values.items[i]) ? ++pens->dash_count : 1;
    for (int i = 0; i < values.count && pens->explains_absence; i++)
        dashes[i] = tb_is_present(values.items[i]) ? dashes[i] : ++pens->dash_count;
    pens->dashes = dashes;
}

// Parts are no values of cases. They take the colours in the order in which their author gave them.
static const int *choose_colours(const report_chart *chart) {
    const char *axis = chart->by.count > 0 ? chart->by.items[0] : "";
    const tb_texts parts = tb_split(chart->request.y, ",");
    int *colours = tb_alloc(chart->styles[0].count + 1, sizeof *colours);
    if (*axis && (strcmp(axis, "part") != 0 || !chart->cases.items[0]->y))
        return report_colours_of(axis, chart->styles[0], chart->request.known);
    colours[0] = 1;
    for (int i = 0; i < chart->styles[0].count; i++)
        TB_EACH (c, chart->cases)
            if (strcmp(tb_string_of(results_axis(c, axis)), chart->styles[0].items[i].text) == 0)
                colours[i] = 1 + tb_find_text(parts, c->y);
    return colours;
}

report_pens report_choose_pens(const report_chart *chart, report_form form) {
    report_pens pens = {form, .colours = choose_colours(chart)};
    share_styles(&pens, chart);
    if (pens.dash_style > 0)
        choose_dashes(&pens, chart);
    return pens;
}

// Markers and hatchings that no axis has follow the colours, which helps in grey print. Black gets
// no circle, since the legend's grey samples have that.
report_pen report_pen_of_curve(const report_pens *pens, report_curve curve) {
    const int colour = pens->colours[curve.places[0]];
    const int own_dash = pens->form >= REPORT_AS_BARS ? curve.places[0] + 1 : 1;
    return (report_pen){
        colour, pens->dash_style > 0 ? pens->dashes[curve.places[pens->dash_style]] : own_dash,
        pens->marker_style > 0 ? curve.places[pens->marker_style] + 1
                               : (colour - 1 + (colour - 1) / SHAPES) % SHAPES + 1};
}

report_pen report_pen_of_guide(const report_pens *pens, int guide) {
    return (report_pen){0, (pens->form <= REPORT_AS_TRACES ? pens->dash_count : 0) + guide + 1, 1};
}
