#include <math.h>

#include "reference/markov/kernels.h"
#include "reference/vector.h"

INLINE vector load(const real *from) {
    vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store(real *to, vector value) {
    memcpy(to, &value, sizeof value);
}

INLINE real magnitude(real value) {
    return _Generic(value, float : __builtin_fabsf, default : __builtin_fabs)(value);
}

static uint64_t greater(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

INLINE void load_diagonal(const markov_diagonal *diagonal, int64_t first, int count, real *to) {
    const real *table = diagonal->table;
    const uint8_t *bytes = diagonal->classes;
    const uint16_t *words = diagonal->classes;
    for (int64_t row = first; row < first + count; row++)
        *to++ = table[diagonal->class_bytes == 1   ? bytes[row]
                      : diagonal->class_bytes == 2 ? words[row]
                                                   : row];
}

// Numbers that are not negative are ordered as their bits are.
INLINE uint64_t greatest_change(const real *in, const real *out, int count, bool relative) {
    real_bits greatest = 0;
#pragma omp simd reduction(max : greatest)
    for (int i = 0; i < count; i++) {
        const real change = out[i] - in[i];
        const real share = magnitude(change / (relative & (change != 0) ? out[i] : 1));
        real_bits bits;
        memcpy(&bits, &share, sizeof bits);
        greatest = bits > greatest ? bits : greatest;
    }
    real share;
    uint64_t bits;
    memcpy(&share, &greatest, sizeof share);
    memcpy(&bits, &(double){share}, sizeof bits);
    return bits;
}

// Turns the sums of at most a slice of rows into their entries of the output, where they may be.
INLINE uint64_t finish(const markov_sweep *sweep, int64_t first, int count, const real *sums) {
    const real *in = (const real *)sweep->in + first;
    const real keep = (real)sweep->keep, scale = (real)sweep->scale, weight = (real)sweep->weight;
    real *out = (real *)sweep->out + first, diagonal[MARKOV_SLICE_ROWS];
    load_diagonal(&sweep->diagonal, first, count, diagonal);
    if (sweep->diagonal_scales) {
#pragma omp simd
        for (int i = 0; i < count; i++)
            out[i] = keep * in[i] + scale * diagonal[i] * sums[i];
    } else {
#pragma omp simd
        for (int i = 0; i < count; i++)
            out[i] = keep * diagonal[i] * in[i] + scale * sums[i];
    }
    if (sweep->constant) {
#pragma omp simd
        for (int i = 0; i < count; i++)
            out[i] += weight * ((const real *)sweep->constant)[first + i];
    }
    return sweep->norms[1] ? greatest_change(in, out, count, sweep->relative) : 0;
}

INLINE void add_slice(const markov_slice *slice, const real *values, const real *in,
                      real *restrict sums) {
    for (const markov_run *run = slice->runs; run < slice->runs + slice->run_count; run++) {
        const real value = values[run->value], *from = in + run->column;
        real *to = sums + run->row;
        int i = 0;
        for (; i + LANES <= run->length; i += LANES)
            store(to + i, load(to + i) + value * load(from + i));
        for (int rest = 0; rest < LANES - 1 && i < run->length; rest++, i++)
            to[i] += value * from[i];
    }
#pragma GCC unroll 4
    for (int32_t i = 0; i < slice->single_count; i++) {
        const markov_single single = slice->singles[i];
        sums[single.value_and_row % MARKOV_SLICE_ROWS] +=
            values[single.value_and_row >> MARKOV_ROW_BITS] * in[single.column];
    }
}

static uint64_t sweep_tile(const markov_runs *runs, const void *values, int64_t number,
                           const markov_sweep *sweep) {
    const markov_cpu_tile tile = runs->tiles[number];
    _Alignas(VECTOR_BYTES) real sums[MARKOV_SLICE_ROWS];
    memset(sums, 0, (size_t)tile.rows * sizeof *sums);
    for (int32_t i = 0; i < tile.instance_count; i++) {
        const markov_sliced_instance instance = runs->instances[tile.first_instance + i];
        add_slice(&runs->slices[instance.first_slice + tile.slice], values,
                  (const real *)sweep->in + instance.column, sums);
    }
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
    uint64_t greatest = 0;
    if (layout->entry_count > 0)
        walk(layout, values, 0, 0, sweep->in, sums);
    for (int64_t row = 0; row < sweep->rows; row += MARKOV_SLICE_ROWS) {
        const int64_t left = sweep->rows - row;
        const int count = left < MARKOV_SLICE_ROWS ? (int)left : MARKOV_SLICE_ROWS;
        greatest = greater(greatest, finish(sweep, row, count, sums + row));
    }
    return greatest;
}

static uint64_t sweep_successively(const markov_layout *layout, const void *values,
                                   int64_t *cursors, const markov_sweep *sweep) {
    const real *latest = memcpy(sweep->out, sweep->in, (size_t)sweep->rows * sizeof(real));
    uint64_t greatest = 0;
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
            greatest = greater(greatest, finish(sweep, b->row + row, 1, &sum));
        }
    }
    return greatest;
}

static void survey(const markov_survey *s) {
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

const markov_kernels INSTANCE(markov_kernels) = {sweep_tile, sweep_by_walking, sweep_successively,
                                                 survey};
