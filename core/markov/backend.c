#include "core/markov/backend.h"

tb_status markov_upload_values(const tb_context *context, const markov_layout *layout,
                               tb_precision precision, void **values, markov_bytes *bytes) {
    const int64_t count = markov_value_count(layout);
    const size_t size = tb_precision_bytes(precision);
    tb_pool scratch = {0};
    void *rounded = NULL;
    TB_TRY(tb_pool_take(&scratch, count, size, &rounded));
    tb_round_reals(precision, rounded, layout->diagram->values, count);
    const tb_status status = tb_device_copy(context, rounded, count, size, values);
    tb_pool_release(&scratch);
    tb_mark(context, "layout");
    bytes->submatrices += (double)count * (double)size;
    return status;
}
