#include <stdlib.h>

#include "core/base/map.h"
#include "gpu/markov/backend.h"
#include "gpu/markov/kernels.h"

enum { ROWS = MARKOV_PAPER_ROWS };

typedef struct {
    tb_precision precision;
    markov_coo coo;
} paper_matrix;

typedef struct {
    const markov_layout *layout;
    tb_precision precision;
    enum { ROW_NUMBERS, COLUMN_NUMBERS, VALUES } part;
} entry_part;

static void pack_part(void *packed, const void *subject) {
    const entry_part *p = subject;
    const size_t size = tb_precision_bytes(p->precision);
    for (int64_t i = 0; i < p->layout->entry_count; i++) {
        const markov_placement e = p->layout->entries[i];
        if (p->part == VALUES)
            tb_round_reals(p->precision, (char *)packed + (size_t)i * size,
                           &p->layout->diagram->values[e.node], 1);
        else
            ((int32_t *)packed)[i] = p->part == ROW_NUMBERS ? e.row : e.column;
    }
}

static tb_status upload_entries(const tb_context *context, const markov_layout *layout,
                                paper_matrix *m, markov_bytes *bytes) {
    void *parts[3];
    for (entry_part p = {layout, m->precision, ROW_NUMBERS}; p.part <= VALUES; p.part++) {
        const size_t size = (size_t)layout->entry_count *
                            (p.part == VALUES ? tb_precision_bytes(m->precision) : sizeof(int32_t));
        TB_TRY(tb_pool_take(context->device, 1, size, &parts[p.part]));
        TB_TRY(tb_upload(context, "upload_matrix", parts[p.part], size, pack_part, &p));
        bytes->submatrices += (double)size;
    }
    m->coo.rows = parts[ROW_NUMBERS];
    m->coo.columns = parts[COLUMN_NUMBERS];
    m->coo.values = parts[VALUES];
    return TB_OK;
}

typedef struct {
    markov_piece *pieces;
    int64_t count;
} piece_list;

// What a block row has in the slice that starts at the row `first`.
static void add_pieces(const markov_layout *layout, const markov_block_row *b, int64_t first,
                       piece_list *list) {
    for (int64_t i = b->first; i < b->end; i++) {
        const markov_submatrix *submatrix = &layout->submatrices[layout->instances[i].node];
        const markov_piece piece = {
            (int32_t)(b->row - first), layout->instances[i].column,
            (uint32_t)markov_entry_at(layout, submatrix, first - b->row),
            (uint32_t)markov_entry_at(layout, submatrix, first + ROWS - b->row)};
        if (piece.begin == piece.end)
            continue;
        list->pieces = tb_grow(list->pieces, list->count, sizeof piece);
        list->pieces[list->count++] = piece;
    }
}

static tb_status upload_slices(const tb_context *context, const markov_layout *layout,
                               markov_coo *coo, markov_bytes *bytes) {
    const int64_t slices = tb_round_up(layout->diagram->rows, ROWS) / ROWS;
    uint32_t *firsts = tb_resize(NULL, (size_t)slices + 1, sizeof *firsts);
    piece_list list = {0};
    firsts[0] = 0;
    for (const markov_block_row *b = layout->block_rows;
         b < layout->block_rows + layout->block_row_count; b++)
        for (int64_t slice = b->row / ROWS; slice * ROWS < (int64_t)b->row + b->rows; slice++) {
            add_pieces(layout, b, slice * ROWS, &list);
            firsts[slice + 1] = (uint32_t)list.count;
        }
    bytes->instances = (double)list.count * sizeof *list.pieces;
    bytes->slices = (double)(slices + 1) * sizeof *firsts;
    tb_status status =
        (list.count | layout->entry_count) >> 31
            ? TB_FAIL(TB_UNSUPPORTED, "this level makes over 2^31 entries or pieces")
            : tb_device_copy(context, firsts, slices + 1, sizeof *firsts, &coo->first_pieces);
    if (status == TB_OK)
        status =
            tb_device_copy(context, list.pieces, list.count, sizeof *list.pieces, &coo->pieces);
    free(list.pieces);
    free(firsts);
    return status;
}

static tb_status open_matrix(const tb_context *context, const markov_layout *layout,
                             tb_precision precision, void **matrix, markov_bytes *bytes) {
    TB_TRY(tb_pool_take(context->host, 1, sizeof(paper_matrix), matrix));
    paper_matrix *m = *matrix;
    m->precision = precision;
    TB_TRY(upload_slices(context, layout, &m->coo, bytes));
    return upload_entries(context, layout, m, bytes);
}

static tb_status sweep(const tb_context *context, const void *matrix, const markov_sweep *how) {
    const paper_matrix *m = matrix;
    return markov_launch_scatter(context->stream, m->precision, &m->coo, how);
}

const markov_backend markov_paper_backend = {
    .costs = {.tile_rows = ROWS, .tile = 7, .slot = 0.2, .stored_byte = 1e-3},
    .open = open_matrix,
    .sweep = sweep,
};
