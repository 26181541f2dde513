// What a chart shows: its panels, curves and points. curves.h works them out from cases.
#pragma once

#include "core/base/text.h"
#include "harness/report/look.h"
#include "harness/report/names.h"
#include "harness/results/metrics.h"

enum { REPORT_MAX_STYLES = 3, REPORT_MAX_PANELS = 36 };

// So many dashes or hatchings, and so many markers, can be told apart.
enum { REPORT_MAX_DASHES = 10, REPORT_MAX_MARKERS = 18 };

typedef struct {
    const char *title;
    // Columns. Where y names a series, that gives both coordinates. A case may have its own y.
    const char *x, *y;
    const char *by;    // Up to three axes, comma-separated: for colours, dashes and markers.
    const char *along; // The axis in whose order a curve's points are joined; or NULL for x.
    const char *size_axes;
    report_look look;
    report_names names;
    results_cases known; // All cases before any filter, among which values keep their colours.
} report_chart_request;

// plots/chart.gp has these numbers too.
typedef enum {
    REPORT_PLAIN,
    REPORT_MARKED, // A ring around a point.
    REPORT_LEVEL,  // A line across the panel, for a case to which x does not apply.
    REPORT_GUIDE,  // A corner of a grey line. Its `curve` is an index into the chart's guides.
    REPORT_DOUBT,  // A question mark beside the point of an unconfirmed case.
    REPORT_APART,  // A point that no line joins, for a case to which `along` does not apply.
} report_role;

typedef struct {
    double x, y;
    double low, high, left, right; // The intervals of y and of x.
    double order;                  // Within its curve, before x.
    int panel, curve;
    report_role role;
    bool unconfirmed;
} report_point;

typedef TB_LIST(report_point) report_points;

typedef struct {
    tb_value_list values;     // One for each of the chart's panel axes.
    results_cases cases;      // A case that lacks one of those axes may be in several panels.
    tb_value_list categories; // The values of x for bars, whose x is an index into them.
} report_panel;

// For each axis in `by`, the place of the curve's value among those of that style.
typedef struct {
    int places[REPORT_MAX_STYLES];
} report_curve;

typedef struct {
    report_chart_request request;
    enum { REPORT_LINES, REPORT_DOTS, REPORT_BARS, REPORT_TRACES } kind;
    results_cases cases; // Those that are drawn.
    tb_texts by;         // The axis of the colours, and those of the other styles that vary;
    tb_value_list styles[REPORT_MAX_STYLES]; // and the values of each, of which one may be absent.
    TB_LIST(report_curve) curves;
    tb_texts panel_axes; // All other axes that vary.
    TB_LIST(report_panel) panels;
    tb_texts guides;
    report_points points; // Sorted by panel, role, curve, order and x.
    bool has_doubts;
} report_chart;

static inline bool report_is_figure(const report_chart *chart) {
    return chart->request.look.width.millimetres > 0;
}

static inline bool report_is_stacked(const report_chart *chart) {
    return chart->kind == REPORT_BARS && tb_listed(chart->request.look.bars, "stacked");
}

// The column of a case's y.
static inline const char *report_y_of(const report_chart *chart, const results_case *c) {
    return c->y ? c->y : chart->request.y;
}
