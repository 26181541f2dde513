// The legend, which explains each axis's styles in a group of their own.
#pragma once

#include <stdio.h>

#include "harness/report/pens.h"

// An entry that is wider than the page, in pixels, takes several lines.
void report_print_key(FILE *out, const report_chart *chart, const report_pens *pens,
                      double page_width);
