// What a chart shows: its panels, curves and points. curves.h works them out from cases.
#pragma once

#include "harness/results/metrics.h"

enum { REPORT_MAX_STYLES = 3, REPORT_MAX_PANELS = 36 };

// The usual widths of a journal's column and page.
enum { REPORT_COLUMN_MILLIMETRES = 85, REPORT_PAGE_MILLIMETRES = 178 };

// What a paper's figure asks for beyond a standard chart. Lists are comma-separated, or NULL.
typedef struct {
    // The page's width. A chart without one grows with its panels, and has headings.
    double millimetres;
    const char *panels; // Axes that make panels, even if the rest of the chart would tell them.
    const char *own;    // Of "x" and "y", those whose scale each panel has to itself,
    const char *log, *linear; // and those whose kind of scale is settled.
    const char *bare;         // Axes whose values need no name before them.
    const char *mark;         // What the key says of the cases that are marked.
    bool stacked;             // Whether bars stand on each other.
    const char *script;       // gnuplot, for before the panels are drawn.
} report_look;

typedef struct {
    const char *name; // Of its files, after the benchmark's.
    const char *title;
    // Columns. Where y names a series, that gives both coordinates. A case may have its own y.
    const char *x, *y;
    const char *by; // Up to three axes, comma-separated: for colours, dashes and markers.
    bool as_bars;   // Even if x is a number.
    report_look look;
} report_chart_request;

// plots/chart.gp has these numbers too.
typedef enum {
    REPORT_PLAIN,
    REPORT_MARKED, // A ring around a point.
    REPORT_LEVEL,  // A line across the panel, for a figure's case to which x does not apply.
    REPORT_GUIDE,  // A corner of a grey line. Its `curve` is an index into the chart's guides.
    REPORT_DOUBT,  // A question mark beside the point of an unconfirmed case.
} report_role;

typedef struct {
    double x, y, low, high;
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
    results_cases cases;                     // Those that are drawn.
    tb_texts by;                             // The style axes that vary,
    tb_value_list styles[REPORT_MAX_STYLES]; // and the values of each, of which one may be absent.
    TB_LIST(report_curve) curves;
    tb_texts panel_axes; // All other axes that vary.
    TB_LIST(report_panel) panels;
    tb_texts guides;
    report_points points; // Sorted by panel, role, curve and x.
    bool has_doubts;
} report_chart;

static inline bool report_is_figure(const report_chart *chart) {
    return chart->request.look.millimetres > 0;
}

static inline bool report_fits_a_column(const report_chart *chart) {
    return chart->request.look.millimetres == REPORT_COLUMN_MILLIMETRES;
}

// The column of a case's y.
static inline const char *report_y_of(const report_chart *chart, const results_case *c) {
    return c->y ? c->y : chart->request.y;
}
