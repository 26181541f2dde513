// What a chart shows, worked out from cases: its panels, curves and points.
#pragma once

#include "harness/report/columns.h"

enum { REPORT_MOST_STYLES = 3, REPORT_MOST_PANELS = 36 };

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
    const char *mark;         // What the key says of the cases that are "marked".
    bool stacked;             // Whether bars stand on each other.
    const char *script;       // gnuplot, for before the panels are drawn.
} report_look;

typedef struct {
    const char *benchmark;
    const char *name; // Of its files, after the benchmark's.
    const char *title;
    // Columns. Where y names a series, that gives both coordinates. A case may have a "y" of its
    // own.
    const char *x, *y;
    const char *by; // Up to three axes, comma-separated: for colours, dashes and markers.
    bool as_bars;   // Even if x is a number.
    report_look look;
} report_chart_request;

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

typedef struct {
    report_chart_request request;
    enum { REPORT_LINES, REPORT_DOTS, REPORT_BARS, REPORT_TRACES } kind;
    json_t *cases;        // Those that are drawn.
    json_t *by;           // The names of the style axes that vary.
    json_t *style_values; // For each of those, the array of its values.
    int undashed;         // The place of null among the second axis's values, or -1.
    json_t *curves;       // Arrays with an index into each of those arrays.
    json_t *panel_axes;   // The names of all other axes that vary.
    json_t *panels;       // Arrays with a value for each of those.
    json_t *categories; // For each panel, the values of x for bars, whose x is an index into them.
    json_t *guides;     // Their names.
    report_point *points; // Sorted by panel, role, curve and x.
    size_t point_count;
    bool has_doubts;
    char *settings; // The axes that do not vary.
} report_chart;

static inline bool report_is_figure(const report_chart *chart) {
    return chart->request.look.millimetres > 0;
}

static inline bool report_fits_a_column(const report_chart *chart) {
    return chart->request.look.millimetres == REPORT_COLUMN_MILLIMETRES;
}

// Uses the passed and unconfirmed cases that have both coordinates. No two of them are ever
// averaged: each axis that still varies makes panels. Release the chart whatever this returns.
tb_status report_chart_build(report_chart *chart, const report_chart_request *request,
                             const json_t *cases, const char *size_axes);

// Adds a line through `count` pairs of x and y to a panel.
void report_add_guide(report_chart *chart, int panel, const char *name, const double *corners,
                      size_t count);

// The first of a panel's points, and their count.
const report_point *report_panel_points(const report_chart *chart, int panel, size_t *count);

// A case's y with its interval, which is a single number unless y goes with the time.
report_point report_y_point(const report_chart *chart, const json_t *row);

// The column of a case's y.
const char *report_y_of(const report_chart *chart, const json_t *row);

void report_chart_release(report_chart *chart);
