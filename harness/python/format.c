#include "harness/python/format.h"

#include <float.h>
#include <math.h>

#include "harness/python/python.h"

python_format python_format_of(tb_precision precision) {
    static const python_format formats[] = {
        [TB_DOUBLE] = {53, DBL_MIN, DBL_MAX},   [TB_SINGLE] = {24, FLT_MIN, FLT_MAX},
        [TB_TF32] = {11, FLT_MIN, 0x1.ffcp127}, [TB_BF16] = {8, FLT_MIN, 0x1.fep127},
        [TB_HALF] = {11, 0x1p-14, 65504},
    };
    return formats[precision];
}

// For numbers whose logarithms are spread evenly, it is 0.425 of the unit roundoff.
double python_typical_rounding(tb_precision precision) {
    return ldexp(0.425, -python_format_of(precision).digits);
}

static double rounded(double number, python_format format) {
    if (!isfinite(number))
        return number;
    const int last_place = ilogb(fmax(fabs(number), format.smallest_normal)) + 1 - format.digits;
    const double nearest = ldexp(nearbyint(ldexp(number, -last_place)), last_place);
    return fabs(nearest) > format.largest ? copysign(INFINITY, number) : nearest;
}

void python_round(const tb_values *axes, double *numbers, int64_t count) {
    const tb_precision precision = tb_precision_of(axes);
    if (precision == TB_DOUBLE)
        return;
    const python_format format = python_format_of(precision);
#pragma omp parallel for schedule(static) if (count > 100000)
    for (int64_t i = 0; i < count; i++)
        numbers[i] = precision == TB_SINGLE ? (float)numbers[i] : rounded(numbers[i], format);
}
