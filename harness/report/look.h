// How an author wants a chart or a table to look. Lists are comma-separated, texts are markup, and
// what is not asked for is NULL or 0.
#pragma once

#include "core/base/list.h"

// The usual widths of a journal's column and page.
enum { REPORT_COLUMN_MILLIMETRES = 85, REPORT_PAGE_MILLIMETRES = 178 };

typedef struct {
    double millimetres;
    bool is_nominal; // Whether it stands for the document's own column or page.
} report_length;

typedef struct {
    bool is_given;
    double number;
    const char *unit; // As it was written, or "".
} report_limit;

typedef struct {
    const char *label;
    report_limit ends[2];
} report_axis_look;

// plots/chart.gp has these numbers too.
typedef struct {
    enum {
        REPORT_BELOW,
        REPORT_ABOVE,
        REPORT_LEFT,
        REPORT_RIGHT,
        REPORT_INSIDE,
        REPORT_HIDDEN
    } place;
    double across, down; // Inside, from 0 to 1.
} report_legend;

typedef struct {
    // A chart without a width grows with its panels, and has headings.
    report_length width, height;
    double font_points;
    const char *heading;
    report_axis_look x, y;
    report_legend legend;
    const char *panels; // Axes that make panels, even if the rest of the chart would tell them.
    const char *own;    // Of "x" and "y", those whose scale each panel has to itself,
    const char *log, *linear; // and those whose kind of scale is settled.
    const char *bars;         // "beside" or "stacked", even if x is a number.
    const char *mark;         // The condition of the cases that are marked.
    const char *script;       // gnuplot, for before the panels are drawn,
    tb_texts overrides;       // and those of its commands that each panel repeats.
    const char *own_ticks;    // Of "x" and "y", those whose ticks the script may set.
} report_look;

typedef struct {
    const char *caption, *label;
    const char *across, *rows; // Axes.
    const char *values;        // Columns.
    const char *best;          // "row", "column" or "none".
    const char *intervals;     // "yes" or "no".
    report_length width;
} report_table_look;
