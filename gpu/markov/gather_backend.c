#include "gpu/markov/backend.h"
#include "gpu/markov/kernels.h"

typedef struct {
    tb_precision precision;
    markov_terms terms;
} gather_matrix;

static tb_status open_matrix(const tb_context *context, const markov_layout *layout,
                             tb_precision precision, void **matrix, markov_bytes *bytes) {
    TB_TRY(tb_pool_take(context->host, 1, sizeof(gather_matrix), matrix));
    gather_matrix *m = *matrix;
    void *values = NULL;
    TB_TRY(markov_upload_values(context, layout, precision, &values, bytes));
    *m = (gather_matrix){precision, {.values = values}};
    return markov_make_terms(context, layout, &m->terms, bytes);
}

static tb_status sweep(const tb_context *context, const void *matrix, const markov_sweep *how) {
    const gather_matrix *m = matrix;
    return markov_launch_gather(context->stream, m->precision, &m->terms, how);
}

const markov_backend markov_gpu_backend = {
    .costs = {.tile_rows = MARKOV_TILE_ROWS, .tile = 1, .stored_byte = 5e-4},
    .open = open_matrix,
    .sweep = sweep,
    .bound_quotients = markov_launch_bound_quotients,
};
