#include "core/base/precision.h"

#include <assert.h>
#include <string.h>

static const struct {
    const char *name;
    size_t bytes;
    double unit_roundoff;
} precisions[] = {
    [TB_DOUBLE] = {"double", 8, 0x1p-53}, [TB_SINGLE] = {"single", 4, 0x1p-24},
    [TB_HALF] = {"half", 2, 0x1p-16},     [TB_TF32] = {"tf32", 4, 0x1p-11},
    [TB_BF16] = {"bf16", 2, 0x1p-8},
};

tb_precision tb_precision_named(const char *name) {
    int i = 0;
    while (i < TB_COUNT(precisions) && strcmp(precisions[i].name, name) != 0)
        i++;
    assert(i < TB_COUNT(precisions));
    return (tb_precision)i;
}

const char *tb_precision_name(tb_precision precision) {
    return precisions[precision].name;
}

size_t tb_precision_bytes(tb_precision precision) {
    return precisions[precision].bytes;
}

double tb_unit_roundoff(tb_precision precision) {
    return precisions[precision].unit_roundoff;
}

// To a float whose last `dropped` bits are zero, with ties to even.
static uint32_t rounded_bits(double number, int dropped) {
    const float single = (float)number;
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped;
}

void tb_round_reals(tb_precision precision, void *to, const double *from, int64_t count) {
    assert(precision != TB_HALF);
    if (precision == TB_DOUBLE)
        memcpy(to, from, (size_t)count * sizeof *from);
    for (int64_t i = 0; i < count && precision == TB_SINGLE; i++)
        ((float *)to)[i] = (float)from[i];
    for (int64_t i = 0; i < count && precision == TB_TF32; i++)
        memcpy((float *)to + i, &(uint32_t){rounded_bits(from[i], 13)}, sizeof(float));
    for (int64_t i = 0; i < count && precision == TB_BF16; i++)
        ((uint16_t *)to)[i] = (uint16_t)(rounded_bits(from[i], 16) >> 16);
}
