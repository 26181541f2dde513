#include "gpu/markov/backend.h"
#include "gpu/markov/kernels.h"

enum { BUSY_TILES = 2048, LONG_TILE_TERMS = 128 };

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

// With a warp a tile, a sweep takes as long as its longest tile, however few the others' terms.
static bool has_long_tiles(const markov_terms *terms) {
    return terms->longest_tile >= LONG_TILE_TERMS &&
           terms->longest_tile * BUSY_TILES > terms->visited_terms;
}

static markov_terms terms_of(const gather_matrix *m, const markov_sweep *how) {
    markov_terms terms = m->terms;
    if (how->tile_count) {
        terms.tiles += how->first_tile;
        terms.tile_count = how->tile_count;
    }
    return terms;
}

static tb_status sweep(const tb_context *context, const void *matrix, const markov_sweep *how) {
    const gather_matrix *m = matrix;
    const markov_terms terms = terms_of(m, how);
    return has_long_tiles(&m->terms)
               ? markov_launch_gather_long(context->stream, m->precision, &terms, how)
               : markov_launch_gather(context->stream, m->precision, &terms, how);
}

static tb_status take_step(const tb_context *context, const gather_matrix *m,
                           const markov_walk *walks, int count, int64_t k) {
    const markov_sweep how[] = {markov_walk_step(walks, k), markov_walk_step(&walks[count - 1], k)};
    if (count == 2 && !has_long_tiles(&m->terms))
        return markov_launch_gather_pair(context->stream, m->precision, &m->terms, how);
    for (int i = 0; i < count; i++)
        TB_TRY(sweep(context, m, &how[i]));
    return TB_OK;
}

static tb_status walk(const tb_context *context, const void *matrix, const markov_walk *walks,
                      int count) {
    const gather_matrix *m = matrix;
    const markov_terms terms = terms_of(m, &walks->first);
    if (terms.tile_count <= MARKOV_MAX_BLOCK_TILES && !has_long_tiles(&m->terms))
        return markov_launch_walks(context->stream, m->precision, &terms, walks, count);
    for (int64_t k = 0; k < walks->steps; k++)
        TB_TRY(take_step(context, m, walks, count, k));
    return TB_OK;
}

const markov_backend markov_gpu_backend = {
    .costs = {.tile_rows = MARKOV_TILE_ROWS, .tile = 1, .stored_byte = 5e-4, .built_byte = 6},
    .open = open_matrix,
    .sweep = sweep,
    .busy_tiles = BUSY_TILES,
    .walk = walk,
    .expand = markov_launch_expand,
    .combine = markov_launch_combine,
    .bound_residuals = markov_launch_bound_residuals,
    .bound_quotients = markov_launch_bound_quotients,
};
