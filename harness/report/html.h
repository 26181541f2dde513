// One page that needs no other file: the verdict, the machine, charts and sortable tables.
#pragma once

#include <stdio.h>

#include "harness/results/set.h"

#define REPORT_PAGE_NAME "report.html"

// Each chart is an object with its "title", and perhaps the "path" of an SVG file, a "caption" and
// an array of "notes". `columns` is as for a report_format.
void report_print_page(FILE *out, const results_set *set, const json_t *columns,
                       const json_t *charts);

// A new array of such charts, from the paths of pictures.
json_t *report_charts_at(const json_t *paths);
