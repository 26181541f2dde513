#include "harness/suites/common.h"

tb_status suites_supports_oracle(const tb_values *axes) {
    return tb_precision_of(axes) == TB_DOUBLE
               ? TB_OK
               : TB_FAIL(TB_UNSUPPORTED, "the oracle works in double");
}

tb_status suites_require_double_or_single(const tb_values *axes, const char *reason) {
    const tb_precision precision = tb_precision_of(axes);
    return precision == TB_DOUBLE || precision == TB_SINGLE ? TB_OK
                                                            : TB_FAIL(TB_UNSUPPORTED, "%s", reason);
}

void suites_set_default(tb_values *axes, const char *name, int64_t value) {
    if (!tb_has(axes, name))
        tb_set_integer(axes, name, value);
}
