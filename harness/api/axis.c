#include "harness/api/axis.h"

const tb_axis tb_precision_axis = {
    .name = "precision",
    .summary = "the number format; half is 16-bit fixed point",
    .kind = TB_NAMES,
    .fallback = "double",
    .choices = TB_PRECISION_NAMES,
};
