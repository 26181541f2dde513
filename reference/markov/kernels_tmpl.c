#include <math.h>

#include "reference/markov/tile_tmpl.h"

INLINE real diagonal_at(const markov_diagonal *diagonal, int class_bytes, int64_t row) {
    return ((const real *)
                diagonal->table)[class_bytes == 1   ? ((const uint8_t *)diagonal->classes)[row]
                                 : class_bytes == 2 ? ((const uint16_t *)diagonal->classes)[row]
                                                    : row];
}

// The first `count` lanes. The others are 0.
INLINE vector load_some(const real *from, int count) {
    vector value = {0};
    memcpy(&value, from, (size_t)count * sizeof(real));
    return value;
}

// Writes the entries of up to LANES rows, and raises `greatest` to their changes. Numbers that are
// not negative are ordered as their bits are.
INLINE void finish_lanes(const markov_sweep *sweep, int class_bytes, int64_t row, int count,
                         const real *sums, vector_bits *greatest) {
    const vector old = load_some((const real *)sweep->in + row, count),
                 sum = load_some(sums, count);
    const real keep = (real)sweep->keep, scale = (real)sweep->scale;
    vector diagonal = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        diagonal[lane] =
            diagonal_at(&sweep->diagonal, class_bytes, row + (lane < count ? lane : 0));
    vector next = sweep->diagonal_scales ? keep * old + scale * diagonal * sum
                                         : keep * diagonal * old + scale * sum;
    if (sweep->constant)
        next += (real)sweep->weight * load_some((const real *)sweep->constant + row, count);
    memcpy((real *)sweep->out + row, &next, (size_t)count * sizeof(real));
    if (!sweep->norms[1])
        return;
    const vector change = next - old;
    const vector_bits bits =
        (vector_bits)vector_abs(sweep->relative ? change / next : change) & (change != 0);
    *greatest = (vector_bits)vector_select(bits > *greatest, (vector)bits, (vector)*greatest);
}

static uint64_t bits_of_greatest(vector_bits changes) {
    uint64_t greatest = 0, bits = 0;
    for (int lane = 0; lane < LANES; lane++) {
        memcpy(&bits, &(double){((vector)changes)[lane]}, sizeof bits);
        greatest = bits > greatest ? bits : greatest;
    }
    return greatest;
}

// Turns the sums of some rows into their entries of the output, where they may be.
static uint64_t finish(const markov_sweep *shared, int64_t first, int64_t count, const real *sums) {
    const markov_sweep sweep = *shared; // No store can alias this copy.
    const int class_bytes = sweep.diagonal.class_bytes;
    vector_bits greatest = {0};
    int64_t i = 0;
    for (; class_bytes == 1 && i + LANES <= count; i += LANES)
        finish_lanes(&sweep, 1, first + i, LANES, sums + i, &greatest);
    for (; i + LANES <= count; i += LANES)
        finish_lanes(&sweep, class_bytes ? 2 : 0, first + i, LANES, sums + i, &greatest);
    for (; i < count; i++)
        finish_lanes(&sweep, class_bytes, first + i, 1, sums + i, &greatest);
    return bits_of_greatest(greatest);
}

static uint64_t sweep_tile(const markov_patches *patches, const void *values, int64_t number,
                           const markov_sweep *sweep) {
    const markov_cpu_tile tile = patches->tiles[number];
    const markov_sliced_instance *first = patches->instances + tile.first_instance;
    const tile_product product = {
        first,    first + tile.instance_count, patches->slices + tile.slice, values, sweep->in,
        tile.rows};
    _Alignas(VECTOR_BYTES) real sums[MARKOV_SLICE_ROWS];
    memset(sums, 0, (size_t)tb_round_up(tile.rows, LANES) * sizeof *sums);
    add_all_patches(&product, (const real *)sweep->out + tile.row, sums);
    add_all_diagonals(&product, sums);
    return finish(sweep, tile.row, tile.rows, sums);
}

// NOLINTNEXTLINE(misc-no-recursion): each call goes one level down.
static void walk(const markov_layout *layout, const real *values, int level, int32_t number,
                 const real *in, real *restrict sums) {
    if (level == layout->level) {
        const markov_submatrix *cached = &layout->submatrices[number];
        for (const markov_placement *entry = layout->entries + cached->first;
             entry < layout->entries + cached->end; entry++)
            sums[entry->row] += values[entry->node] * in[entry->column];
        return;
    }
    const markov_node *node = &layout->diagram->levels[level].nodes[number];
    for (int r = 0; r < 2; r++)
        for (int c = 0; c < 2; c++)
            if (node->quarters[r][c] >= 0)
                walk(layout, values, level + 1, node->quarters[r][c], in + c * node->low_columns,
                     sums + r * node->low_rows);
}

static uint64_t sweep_by_walking(const markov_layout *layout, const void *values,
                                 const markov_sweep *sweep) {
    real *sums = memset(sweep->out, 0, (size_t)sweep->rows * sizeof(real));
    if (layout->entry_count > 0)
        walk(layout, values, 0, 0, sweep->in, sums);
    return finish(sweep, 0, sweep->rows, sums);
}

static uint64_t sweep_successively(const markov_layout *layout, const void *values,
                                   int64_t *cursors, const markov_sweep *sweep) {
    const real *latest = memcpy(sweep->out, sweep->in, (size_t)sweep->rows * sizeof(real));
    vector_bits greatest = {0};
    for (const markov_block_row *b = layout->block_rows;
         b < layout->block_rows + layout->block_row_count; b++) {
        const markov_placement *instances = layout->instances + b->first;
        for (int64_t i = 0; i < b->end - b->first; i++)
            cursors[i] = layout->submatrices[instances[i].node].first;
        for (int32_t row = 0; row < b->rows; row++) {
            real sum = 0;
            for (int64_t i = 0; i < b->end - b->first; i++) {
                const int64_t end = layout->submatrices[instances[i].node].end;
                for (const markov_placement *entry = layout->entries + cursors[i];
                     cursors[i] < end && entry->row == row; entry++, cursors[i]++)
                    sum += ((const real *)values)[entry->node] *
                           latest[instances[i].column + entry->column];
            }
            finish_lanes(sweep, sweep->diagonal.class_bytes, b->row + row, 1, &sum, &greatest);
        }
    }
    return bits_of_greatest(greatest);
}

static void bound_quotients(const markov_quotients *s) {
    const real *x = s->x, *y = s->y;
    double least = INFINITY, greatest = 0, total = 0;
#pragma omp parallel for simd schedule(static) if (parallel : s->rows > 20000)                     \
    reduction(min : least) reduction(max : greatest) reduction(+ : total)
    for (int64_t i = 0; i < s->rows; i++) {
        const double divisor = s->offset + s->sign * y[i];
        const double low = x[i] / (divisor + s->margin), high = x[i] / (divisor - s->margin);
        least = divisor + s->margin <= 0 ? 0 : low < least ? low : least;
        greatest = divisor - s->margin <= 0 ? INFINITY : high > greatest ? high : greatest;
        total += 0 * (x[i] + divisor);
    }
    s->range[0] = least;
    s->range[1] = greatest + total; // NaN, if any entry is not finite.
}

const markov_kernels INSTANCE(markov_kernels) = {
    {PATCH_LANES, PICKS}, sweep_tile, sweep_by_walking, sweep_successively, bound_quotients};
