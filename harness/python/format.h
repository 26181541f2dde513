// The number formats of array libraries. Unlike the built-in suites', their half is IEEE binary16.
#pragma once

#include "harness/api/values.h"

typedef struct {
    int digits; // Binary, with the leading one.
    double smallest_normal, largest;
} python_format;

python_format python_format_of(tb_precision precision);

// The root mean square of the relative error in rounding to the format.
double python_typical_rounding(tb_precision precision);
