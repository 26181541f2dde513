// Reads the lengths, ranges and places that an author writes.
#pragma once

#include "harness/report/look.h"

// "single", "double", or a number with mm, cm, in or pt.
tb_status figures_read_length(const char *text, report_length *length);

// A font's size, with or without "pt".
tb_status figures_read_points(const char *text, double *points);

// Such as "0:500ms", "[1e-12:*]" or "1, 8". An end that is "*" or empty is left to the data.
tb_status figures_read_range(const char *text, report_limit ends[2]);

// "below", "above", "left", "right", "none", or a corner inside such as "top right".
tb_status figures_read_legend(const char *text, report_legend *legend);
