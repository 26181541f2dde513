#include "core/base/precision.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    size_t bytes;
    double unit_roundoff;
    const char *other_names[5];
} precisions[] = {
    [TB_DOUBLE] = {"double", 8, 0x1p-53, {"fp64", "float64", "f64", "binary64"}},
    [TB_SINGLE] = {"single", 4, 0x1p-24, {"fp32", "float32", "f32", "binary32", "float"}},
    [TB_HALF] = {"half", 2, 0x1p-16, {"fp16", "float16", "f16", "binary16"}},
    [TB_TF32] = {"tf32", 4, 0x1p-11, {"tensorfloat32", "tfloat32"}},
    [TB_BF16] = {"bf16", 2, 0x1p-8, {"bfloat16"}},
};

const char *tb_precision_meant(const char *name) {
    for (int i = 0; i < TB_COUNT(precisions); i++) {
        const char *const *others = precisions[i].other_names;
        bool is_meant = strcasecmp(name, precisions[i].name) == 0;
        for (int k = 0; k < TB_COUNT(precisions[i].other_names) && others[k]; k++)
            is_meant |= strcasecmp(name, others[k]) == 0;
        if (is_meant)
            return precisions[i].name;
    }
    return name;
}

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
