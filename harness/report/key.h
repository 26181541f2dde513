// The legend, which explains each axis's styles in a group of their own.
#pragma once

#include <stdio.h>

#include "harness/report/pens.h"

void report_print_key(FILE *out, const report_chart *chart, const report_pens *pens);
