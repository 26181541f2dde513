// The axes of each of a chart's panels: their scales, units and labels.
#pragma once

#include "harness/report/scale.h"

typedef struct {
    report_scale scale;
    bool is_own;      // Whether the scale is this panel's alone.
    const char *base; // The unit of the data.
    report_unit unit;
    const char *label; // Without the unit.
} report_axis;

typedef struct {
    report_axis x, y; // Bars have no scale along x.
} report_frame;

typedef TB_LIST(report_frame) report_frames;

// Fails on a range that cannot be drawn. The `notes` tell what a range or a scale leaves out.
tb_status report_frame_chart(const report_chart *chart, report_frames *frames, tb_texts *notes);
