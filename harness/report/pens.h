// The colours, dashes and markers of a chart's curves.
#pragma once

#include "harness/report/chart.h"

// plots/chart.gp knows them by these names. Pegs are markers in the places of bars.
typedef enum {
    REPORT_AS_LINES,
    REPORT_AS_TRACES,
    REPORT_AS_DOTS,
    REPORT_AS_PEGS,
    REPORT_AS_BARS,
    REPORT_AS_STACKS,
} report_form;

#define REPORT_FORM_NAMES "lines", "traces", "dots", "pegs", "bars", "stacks"

// They count from 1. Colour 0 is grey. A dash is also a bar's hatching, and a marker's filling.
typedef struct {
    int colour, dash, marker;
} report_pen;

typedef struct {
    report_form form;
    const int *colours, *dashes;  // For each value of their axes.
    int dash_style, marker_style; // The places of those axes in the chart's `by`, or 0 for none.
    int dash_count;
    bool explains_absence; // Whether cases that lack the axis of the dashes have their own.
} report_pens;

report_pens report_choose_pens(const report_chart *chart, report_form form);

report_pen report_pen_of_curve(const report_pens *pens, report_curve curve);
report_pen report_pen_of_guide(const report_pens *pens, int guide);
