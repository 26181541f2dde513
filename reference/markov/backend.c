#include "reference/markov/backend.h"

#include "core/base/processor.h"
#include "reference/markov/kernels.h"
#include "reference/markov/passes.h"

// Less work than so many entries and rows is not worth sharing among threads.
enum { LEAST_PARALLEL_WORK = 30000 };

typedef struct {
    const markov_kernels *kernels;
    const markov_layout *layout;
    void *values;
    markov_patches patches;
    int64_t *cursors;
    double tile_work; // The mean entries and rows of a tile.
} cpu_matrix;

static const markov_kernels *kernels_of(tb_precision precision) {
    static const markov_kernels *const instances[TB_SIMD_LEVELS][2] = {
        {&markov_kernels_plain_64, &markov_kernels_plain_32},
#ifdef __x86_64__
        {&markov_kernels_avx2_64, &markov_kernels_avx2_32},
        {&markov_kernels_avx512_64, &markov_kernels_avx512_32},
#endif
    };
    return instances[tb_simd_allowed()][precision];
}

static tb_status open_common(const tb_context *context, const markov_layout *layout,
                             tb_precision precision, void **matrix, markov_bytes *bytes) {
    TB_TRY(tb_pool_take(context->host, 1, sizeof(cpu_matrix), matrix));
    cpu_matrix *m = *matrix;
    *m = (cpu_matrix){.kernels = kernels_of(precision), .layout = layout};
    return markov_upload_values(context, layout, precision, &m->values, bytes);
}

static tb_status open_patches(const tb_context *context, const markov_layout *layout,
                              tb_precision precision, void **matrix, markov_bytes *bytes) {
    TB_TRY(open_common(context, layout, precision, matrix, bytes));
    cpu_matrix *m = *matrix;
    int64_t most = 0;
    for (int64_t b = 0; b < layout->block_row_count; b++)
        if (layout->block_rows[b].end - layout->block_rows[b].first > most)
            most = layout->block_rows[b].end - layout->block_rows[b].first;
    TB_TRY(tb_pool_take(context->host, most, sizeof *m->cursors, &m->cursors));
    TB_TRY(markov_find_patches(layout, m->kernels->shape, context->host, &m->patches, bytes));
    m->tile_work =
        (double)(layout->diagram->entries + layout->diagram->rows) / (double)m->patches.tile_count;
    return TB_OK;
}

static tb_status open_hybrid(const tb_context *context, const markov_layout *layout,
                             tb_precision precision, void **matrix, markov_bytes *bytes) {
    bytes->submatrices = (double)layout->entry_count * sizeof *layout->entries +
                         (double)layout->submatrix_count * sizeof *layout->submatrices;
    for (int level = 0; level < layout->level; level++)
        bytes->instances += (double)layout->diagram->levels[level].count * sizeof(markov_node);
    return open_common(context, layout, precision, matrix, bytes);
}

static bool has_stopped(const markov_sweep *sweep) {
    if (sweep->norms[1])
        *sweep->norms[2] = 0;
    return sweep->norms[1] && *sweep->norms[0] <= sweep->stop_at;
}

static tb_status publish(const markov_sweep *sweep, uint64_t greatest) {
    if (sweep->norms[1])
        memcpy(sweep->norms[1], &greatest, sizeof greatest);
    return TB_OK;
}

static tb_status sweep_patches(const tb_context *context, const void *matrix,
                               const markov_sweep *sweep) {
    const cpu_matrix *m = matrix;
    uint64_t greatest = 0;
    if (has_stopped(sweep))
        return TB_OK;
    if (sweep->successive)
        return publish(sweep,
                       m->kernels->sweep_successively(m->layout, m->values, m->cursors, sweep));
    const int64_t count = sweep->tile_count ? sweep->tile_count : m->patches.tile_count;
    const bool is_parallel = (double)count * m->tile_work > LEAST_PARALLEL_WORK;
#pragma omp parallel for schedule(guided) reduction(max : greatest) if (is_parallel)
    for (int64_t tile = sweep->first_tile; tile < sweep->first_tile + count; tile++) {
        const uint64_t change = m->kernels->sweep_tile(&m->patches, m->values, tile, sweep);
        greatest = change > greatest ? change : greatest;
    }
    return publish(sweep, greatest);
}

static tb_status sweep_hybrid(const tb_context *context, const void *matrix,
                              const markov_sweep *sweep) {
    const cpu_matrix *m = matrix;
    return has_stopped(sweep)
               ? TB_OK
               : publish(sweep, m->kernels->sweep_by_walking(m->layout, m->values, sweep));
}

static tb_status bound_quotients(const tb_context *context, tb_precision precision,
                                 const markov_quotients *how) {
    kernels_of(precision)->bound_quotients(how);
    return TB_OK;
}

static const markov_passes *passes(void) {
    static const markov_passes *const instances[TB_SIMD_LEVELS] = {
        &markov_passes_plain_64,
#ifdef __x86_64__
        &markov_passes_avx2_64,
        &markov_passes_avx512_64,
#endif
    };
    return instances[tb_simd_allowed()];
}

static tb_status expand(const tb_context *context, const markov_expansion *how) {
#pragma omp parallel for schedule(static) if (how->rows > LEAST_PARALLEL_WORK)
    for (int64_t i = 0; i < how->rows; i++)
        how->out[i] = markov_expanded(how, i);
    return TB_OK;
}

static tb_status combine(const tb_context *context, const markov_combination *how) {
    const markov_passes *instance = passes();
    const int count = markov_block_count(how->rows);
#pragma omp parallel for schedule(static) if (how->rows > LEAST_PARALLEL_WORK)
    for (int i = 0; i < count; i++)
        how->blocks[i] = instance->combine(how, how->rows * i / count, how->rows * (i + 1) / count);
    return TB_OK;
}

static tb_status bound_residuals(const tb_context *context, const markov_residuals *how) {
    const markov_passes *instance = passes();
    const int count = markov_block_count(how->rows);
#pragma omp parallel for schedule(static) if (how->rows > LEAST_PARALLEL_WORK)
    for (int i = 0; i < count; i++)
        how->blocks[i] =
            instance->bound_residuals(how, how->rows * i / count, how->rows * (i + 1) / count);
    return TB_OK;
}

const markov_backend markov_cpu_backend = {
    .costs = {.tile_rows = MARKOV_SLICE_ROWS,
              .tile = 30,
              .visit = 12,
              .stored_byte = 0.3,
              .built_byte = 40},
    .open = open_patches,
    .sweep = sweep_patches,
    .busy_tiles = 1,
    .expand = expand,
    .combine = combine,
    .bound_residuals = bound_residuals,
    .bound_quotients = bound_quotients,
};

const markov_backend markov_hybrid_backend = {
    .costs = {.tile_rows = INT32_MAX, .visit = 15, .stored_byte = 0.2},
    .walks_diagram = true,
    .open = open_hybrid,
    .sweep = sweep_hybrid,
};
