#include <math.h>

#include "gpu/markov/backend.h"
#include "gpu/markov/kernels.h"
#include "gpu/runtime/sparse.h"

// The rows are written out in batches, so that the host never holds them all.
enum { HEIGHT = 256, BATCH_ENTRIES = 1 << 23 };

typedef struct {
    gpu_sparse_product product;
    gpu_sparse_plan *plan;
} csr_matrix;

typedef struct {
    const markov_layout *layout;
    tb_pool pool;
    markov_slicing slicing;
    int32_t *starts;
} expander;

static int64_t first_row(const expander *e, int64_t tile) {
    if (tile == e->slicing.tile_count)
        return e->layout->diagram->rows;
    return e->layout->block_rows[e->slicing.tiles[tile].block_row].row +
           e->slicing.tiles[tile].offset;
}

// Advances each row's cursor by its entries, and writes them there if there is room for them.
static void expand_tile(const expander *e, int64_t number, int32_t *cursors, tb_precision precision,
                        int32_t *columns, void *values) {
    const markov_layout *layout = e->layout;
    const markov_tile tile = e->slicing.tiles[number];
    const markov_block_row *b = &layout->block_rows[tile.block_row];
    for (const markov_placement *instance = layout->instances + b->first;
         instance < layout->instances + b->end; instance++) {
        const markov_entry_slice slice =
            e->slicing.slices[e->slicing.first_slices[instance->node] + tile.offset / HEIGHT];
        for (const markov_placement *entry = slice.entries; entry < slice.entries + slice.count;
             entry++) {
            const int32_t at = cursors[entry->row % HEIGHT]++;
            if (!columns)
                continue;
            columns[at] = instance->column + entry->column;
            if (precision == TB_DOUBLE)
                ((double *)values)[at] = layout->diagram->values[entry->node];
            else
                ((float *)values)[at] = (float)layout->diagram->values[entry->node];
        }
    }
}

static tb_status find_starts(expander *e) {
    const int64_t rows = e->layout->diagram->rows;
    TB_TRY(markov_slice_layout(e->layout, HEIGHT, &e->pool, &e->slicing));
    TB_TRY(tb_pool_take(&e->pool, rows + 1, sizeof *e->starts, &e->starts));
#pragma omp parallel for schedule(dynamic, 64)
    for (int64_t tile = 0; tile < e->slicing.tile_count; tile++)
        expand_tile(e, tile, e->starts + first_row(e, tile) + 1, TB_DOUBLE, NULL, NULL);
    for (int64_t row = 0; row < rows; row++)
        e->starts[row + 1] += e->starts[row];
    return TB_OK;
}

static int32_t first_entry(const expander *e, int64_t tile) {
    return e->starts[first_row(e, tile)];
}

static tb_status upload_entries(const tb_context *context, expander *e,
                                const gpu_sparse_product *p) {
    const size_t size = tb_precision_bytes(p->precision);
    int64_t room = p->entries < BATCH_ENTRIES ? p->entries : BATCH_ENTRIES;
    for (int64_t tile = 0; tile < e->slicing.tile_count; tile++)
        room = (int64_t)fmax((double)room, first_entry(e, tile + 1) - first_entry(e, tile));
    int32_t *columns = NULL;
    void *values = NULL;
    TB_TRY(tb_pool_take(&e->pool, room, sizeof *columns, &columns));
    TB_TRY(tb_pool_take(&e->pool, room, size, &values));
    for (int64_t first = 0, end = 0; first < e->slicing.tile_count; first = end) {
        const int32_t base = first_entry(e, first);
        while (end < e->slicing.tile_count && first_entry(e, end + 1) - base <= room)
            end++;
#pragma omp parallel for schedule(dynamic, 16)
        for (int64_t tile = first; tile < end; tile++) {
            int32_t cursors[HEIGHT] = {0};
            for (int32_t r = 0; r < e->slicing.tiles[tile].rows; r++)
                cursors[r] = e->starts[first_row(e, tile) + r] - base;
            expand_tile(e, tile, cursors, p->precision, columns, values);
        }
        const size_t count = (size_t)(first_entry(e, end) - base);
        const tb_memory *memory = tb_device_memory(context);
        tb_mark(context, "upload_matrix");
        TB_TRY(memory->copy(p->columns + base, columns, count * sizeof *columns));
        TB_TRY(memory->copy((char *)p->values + (size_t)base * size, values, count * size));
        tb_mark(context, "layout");
    }
    return TB_OK;
}

static tb_status expand(const tb_context *context, expander *e, gpu_sparse_product *p) {
    TB_TRY(tb_pool_take(context->device, p->entries, sizeof *p->columns, &p->columns));
    TB_TRY(tb_pool_take(context->device, p->entries, tb_precision_bytes(p->precision), &p->values));
    TB_TRY(find_starts(e));
    TB_TRY(upload_entries(context, e, p));
    return tb_device_copy(context, e->starts, p->rows + 1, sizeof *e->starts, &p->row_starts);
}

static tb_status open_matrix(const tb_context *context, const markov_layout *layout,
                             tb_precision precision, void **matrix, markov_bytes *bytes) {
    const markov_labelled *diagram = layout->diagram;
    if (diagram->entries == 0 || diagram->entries > INT32_MAX)
        return TB_FAIL(TB_UNSUPPORTED,
                       "compressed rows take from 1 to 2^31 entries off the diagonal");
    TB_TRY(tb_pool_take(context->host, 1, sizeof(csr_matrix), matrix));
    csr_matrix *m = *matrix;
    m->product =
        (gpu_sparse_product){precision, diagram->rows, diagram->entries, 1, .is_real = true};
    bytes->submatrices =
        (double)diagram->entries * (double)(sizeof(int32_t) + tb_precision_bytes(precision));
    bytes->slices = (double)(diagram->rows + 1) * sizeof(int32_t);
    expander e = {.layout = layout};
    const tb_status status = expand(context, &e, &m->product);
    tb_pool_release(&e.pool);
    return status == TB_OK ? gpu_sparse_prepare(context, &m->product, &m->plan) : status;
}

// The product cannot be skipped, so this serves no sweeps that stop.
static tb_status sweep(const tb_context *context, const void *matrix, const markov_sweep *how) {
    const csr_matrix *m = matrix;
    TB_TRY(gpu_sparse_redirect(m->plan, how->in, how->out));
    TB_TRY(gpu_sparse_multiply(m->plan));
    return markov_launch_update(context->stream, m->product.precision, how);
}

// The layout is only a way to the rows, so the smallest is best.
const markov_backend markov_cusparse_backend = {
    .costs = {.tile_rows = HEIGHT, .stored_byte = 1},
    .open = open_matrix,
    .sweep = sweep,
};
