// The number formats that a case can ask for.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/status.h"

TB_BEGIN_C

// <public>
typedef enum {
    TB_DOUBLE,
    TB_SINGLE,
    TB_HALF, // 16-bit fixed point in memory, float in arithmetic; not IEEE binary16.
    TB_TF32,
    TB_BF16,
} tb_precision;

// The size of one stored number.
size_t tb_precision_bytes(tb_precision precision);

// The largest error of rounding a number to the format, relative to its scale.
double tb_unit_roundoff(tb_precision precision);
// </public>

#define TB_PRECISION_NAMES "double,single,half,tf32,bf16"

// Our name for what others call fp32, float64 or bfloat16, in any letter case. Any other name is
// returned as it is.
const char *tb_precision_meant(const char *name);

// `name` must be one of TB_PRECISION_NAMES.
tb_precision tb_precision_named(const char *name);
const char *tb_precision_name(tb_precision precision);

// The format of arithmetic on numbers that are stored in `precision`.
static inline tb_precision tb_arithmetic_precision(tb_precision precision) {
    return precision == TB_DOUBLE ? TB_DOUBLE : TB_SINGLE;
}

// Rounds doubles to the nearest of a floating-point format. tf32 is stored as float.
void tb_round_reals(tb_precision precision, void *to, const double *from, int64_t count);

TB_END_C
