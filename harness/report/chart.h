// What a chart shows, worked out from cases: its panels, curves and points.
#pragma once

#include "harness/report/columns.h"

enum { REPORT_MOST_STYLES = 3 };

typedef struct {
    const char *benchmark;
    const char *name; // Of its files, after the benchmark's.
    const char *title;
    const char *x, *y; // Columns. Where y names a series, that gives both coordinates.
    const char *by;    // Up to three axes, comma-separated: for colours, dashes and markers.
    bool as_bars;      // Even if x is a number.
} report_chart_request;

typedef struct {
    double x, y, low, high;
    int panel, curve;
} report_point;

typedef struct {
    report_chart_request request;
    enum { REPORT_LINES, REPORT_DOTS, REPORT_BARS, REPORT_TRACES } kind;
    json_t *by;           // The names of the style axes that vary.
    json_t *style_values; // For each of those, the array of its values.
    json_t *curves;       // Arrays with an index into each of those arrays.
    json_t *panel_axes;   // The names of all other axes that vary.
    json_t *panels;       // Arrays with a value for each of those.
    json_t *categories;   // The values of x for bars, whose x is an index into them.
    report_point *points; // Sorted by panel, curve and x.
    size_t point_count;
    char *settings; // The axes that do not vary.
} report_chart;

// Uses the passed cases that have both coordinates. No two of them are ever averaged: each axis
// that still varies makes panels. Release the chart whatever this returns.
tb_status report_chart_build(report_chart *chart, const report_chart_request *request,
                             const json_t *cases, const char *size_axes);

void report_chart_release(report_chart *chart);
