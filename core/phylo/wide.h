// A double with an exponent of its own, for chances that neither underflow nor overflow.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/base/status.h"

// fraction x 2^exponent. The fraction is in [1, 2), or else it is zero and the exponent is less
// than any other number's.
typedef struct __attribute__((aligned(16))) {
    double fraction;
    int64_t exponent;
} phylo_wide;

#define PHYLO_WIDE_ZERO_EXPONENT (-(INT64_C(1) << 50))

// `value` x 2^exponent, for a value that is zero, or positive and not subnormal.
TB_SHARED phylo_wide phylo_wide_scaled(double value, int64_t exponent) {
    phylo_wide result = {0, PHYLO_WIDE_ZERO_EXPONENT};
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (bits != 0) {
        const int64_t own = (bits >> 52) - 1023;
        bits -= own * (INT64_C(1) << 52);
        memcpy(&result.fraction, &bits, sizeof bits);
        result.exponent = exponent + own;
    }
    return result;
}

// For any value from 0 to 2^900.
TB_SHARED phylo_wide phylo_wide_of(double value) {
    return phylo_wide_scaled(fabs(value) * 0x1p64, -64);
}

// x / 2^top, where `top` is at least its exponent. What would be subnormal is zero.
TB_SHARED double phylo_wide_below(phylo_wide x, int64_t top) {
    const int64_t field = x.exponent - top + 1023, bits = field > 0 ? field << 52 : 0;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return x.fraction * power;
}

// The nearest double, which may be zero or infinite.
TB_SHARED double phylo_wide_value(phylo_wide x) {
    if (x.exponent <= 0)
        return phylo_wide_below(x, 0);
    return x.exponent < 1024 ? ldexp(x.fraction, (int)x.exponent) : (double)INFINITY;
}

TB_SHARED phylo_wide phylo_wide_times(phylo_wide a, phylo_wide b) {
    return phylo_wide_scaled(a.fraction * b.fraction, a.exponent + b.exponent);
}

// `b` is not zero.
TB_SHARED phylo_wide phylo_wide_over(phylo_wide a, phylo_wide b) {
    return phylo_wide_scaled(a.fraction / b.fraction, a.exponent - b.exponent);
}

TB_SHARED phylo_wide phylo_wide_plus(phylo_wide a, phylo_wide b) {
    const int64_t top = a.exponent > b.exponent ? a.exponent : b.exponent;
    return phylo_wide_scaled(phylo_wide_below(a, top) + phylo_wide_below(b, top), top);
}

TB_SHARED double phylo_wide_log(phylo_wide x) {
    return log(x.fraction) + (double)x.exponent * 0.693147180559945309417;
}
