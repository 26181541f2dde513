// The product of one tile of rows with a vector, from the lists of patches.h.
#pragma once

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

// What a tile will read or write after its patches. Each patch asks for one line of it, so that
// memory works during the arithmetic.
enum { MAX_STREAMS = 12 };

typedef struct {
    const char *at, *end;
    size_t bytes; // Of each.
    int count;
    const void *starts[MAX_STREAMS];
} streams;

INLINE void expect_stream(streams *s, const void *start) {
    if (s->count < MAX_STREAMS)
        s->starts[s->count++] = start;
}

INLINE void prefetch_line(streams *s) {
    if (s->at >= s->end) {
        if (s->count == 0)
            return;
        s->at = s->starts[--s->count];
        s->end = s->at + s->bytes;
    }
    __builtin_prefetch(s->at, 0, 2);
    s->at += LINE_BYTES;
}

// Narrow vectors have no quick permutation, so their patches are diagonals of a cache line.
enum { PICKS = VECTOR_BYTES > 16, PATCH_LANES = PICKS ? LANES : LINE_BYTES / sizeof(real) };

// The lanes are cleared before the product. A masked store of the sum would hold up its next load.
INLINE vector picked(const real *columns, const unsigned char *bytes) {
    const vector_bits picks = vector_of_bytes(bytes);
    return vector_select(picks < MARKOV_NO_ENTRY, vector_pick(load(columns), picks), vector_of(0));
}

INLINE void add_patches(const markov_slice *slice, const real *values, const real *in,
                        real *restrict sums, streams *later) {
    const size_t bytes = markov_patch_bytes((markov_patch_shape){PATCH_LANES, PICKS});
    const unsigned char *end = slice->patches + (size_t)slice->patch_count * bytes;
    for (const unsigned char *patch = slice->patches; patch < end; patch += bytes) {
        const markov_single corner = *(const markov_single *)patch;
        const real value = values[corner.value_and_row >> MARKOV_ROW_BITS],
                   *from = in + corner.column;
        real *to = sums + corner.value_and_row % MARKOV_SLICE_ROWS;
        UNROLL
        for (int i = 0; i < PATCH_LANES; i += LANES)
            store(to + i, load(to + i) + value * (PICKS ? picked(from, patch + sizeof corner)
                                                        : load(from + i)));
        prefetch_line(later);
        // The next tile will probably read on from this one's columns.
        __builtin_prefetch((const char *)from + later->bytes, 0, 2);
    }
}

INLINE void add_singles(const markov_slice *slice, const real *values, const real *in,
                        real *restrict sums) {
#pragma GCC unroll 4
    for (int32_t i = 0; i < slice->single_count; i++) {
        const markov_single single = slice->singles[i];
        sums[single.value_and_row % MARKOV_SLICE_ROWS] +=
            values[single.value_and_row >> MARKOV_ROW_BITS] * in[single.column];
    }
}

// Diagonals lie far apart, and memory serves several at once faster than one after another.
enum { DIAGONALS_AT_ONCE = 8 };

typedef struct {
    int count;
    const real *from[DIAGONALS_AT_ONCE];
    real value[DIAGONALS_AT_ONCE];
} diagonals;

// The last vector may overlap the one before it, so it is read first.
INLINE void add_diagonals(const diagonals *d, int count, int rows, real *restrict sums) {
    const int last = rows - LANES;
    vector end = load(sums + last);
    UNROLL
    for (int k = 0; k < count; k++)
        end += d->value[k] * load(d->from[k] + last);
    for (int i = 0; i < last; i += LANES) {
        vector sum = load(sums + i);
        UNROLL
        for (int k = 0; k < count; k++)
            sum += d->value[k] * load(d->from[k] + i);
        store(sums + i, sum);
    }
    store(sums + last, end);
}

// Each count gets a loop of its own.
static void flush_diagonals(diagonals *d, int rows, real *restrict sums) {
    UNROLL
    for (int count = 1; count <= DIAGONALS_AT_ONCE; count++)
        if (d->count == count)
            add_diagonals(d, count, rows, sums);
    d->count = 0;
}

typedef struct {
    const markov_sliced_instance *first, *end;
    const markov_slice *slices; // This tile's slice of an instance is slices[first_slice].
    const real *values, *in;
    int rows;
} tile_product;

static void add_all_patches(const tile_product *t, const real *out, real *restrict sums) {
    streams later = {.bytes = (size_t)t->rows * sizeof(real)};
    expect_stream(&later, out);
    for (const markov_sliced_instance *i = t->first; i < t->end; i++) {
        const markov_slice *slice = &t->slices[i->first_slice];
        for (int32_t k = 0; k < slice->diagonal_count; k++)
            expect_stream(&later, t->in + i->column + slice->diagonals[k].column);
    }
    for (const markov_sliced_instance *i = t->first; i < t->end; i++) {
        add_patches(&t->slices[i->first_slice], t->values, t->in + i->column, sums, &later);
        add_singles(&t->slices[i->first_slice], t->values, t->in + i->column, sums);
    }
}

static void add_all_diagonals(const tile_product *t, real *restrict sums) {
    diagonals waiting = {0};
    for (const markov_sliced_instance *i = t->first; i < t->end; i++) {
        const markov_slice *slice = &t->slices[i->first_slice];
        for (const markov_single *d = slice->diagonals;
             d < slice->diagonals + slice->diagonal_count; d++) {
            waiting.from[waiting.count] = t->in + i->column + d->column;
            waiting.value[waiting.count] = t->values[d->value_and_row >> MARKOV_ROW_BITS];
            if (++waiting.count == DIAGONALS_AT_ONCE)
                flush_diagonals(&waiting, t->rows, sums);
        }
    }
    flush_diagonals(&waiting, t->rows, sums);
}
