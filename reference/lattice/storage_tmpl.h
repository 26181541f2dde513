// Vectors of complex numbers, and their loads and stores in the layout of core/lattice/layout.h.
#pragma once

#include "reference/lattice/kernels.h"
#include "reference/vector.h"

typedef struct {
    vector re, im;
} cvector;

// A complex number is two vectors in memory, or in 16 bits one.
// Spinors end in a vector of scales there.
enum {
    FIXED = BITS == 16,
    COMPLEX_VECTORS = FIXED ? 1 : 2,
    HALF_SPINOR_VECTORS = 6 * COMPLEX_VECTORS,
    SPINOR_VECTORS = 2 * HALF_SPINOR_VECTORS + FIXED,
};

// Spin, then colour.
typedef struct {
    cvector e[12];
} spinor;

INLINE cvector negated(cvector a) {
    return (cvector){-a.re, -a.im};
}
INLINE cvector conjugate(cvector a) {
    return (cvector){a.re, -a.im};
}
INLINE cvector scaled(cvector a, vector factor) {
    return (cvector){a.re * factor, a.im * factor};
}
INLINE vector abs2(cvector a) {
    return a.re * a.re + a.im * a.im;
}

INLINE cvector product(cvector a, cvector b) {
    return (cvector){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// sum + a b
INLINE cvector plus_product(cvector sum, cvector a, cvector b) {
    return (cvector){sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

// sum + a b for a real a
INLINE cvector plus_scaled(cvector sum, vector a, cvector b) {
    return (cvector){sum.re + a * b.re, sum.im + a * b.im};
}

// The i-th complex number of a record.
// In 16 bits it is a pair of integers, to be multiplied by a step.
INLINE cvector load_raw(const vector *record, int i) {
#if BITS == 16
    const vector_words pair = (vector_words)record[i] ^ (int32_t)0x80008000;
    typedef uint32_t unsigned_words __attribute__((vector_size(VECTOR_BYTES)));
    return (cvector){
        __builtin_convertvector((vector_words)((unsigned_words)pair << 16) >> 16, vector),
        __builtin_convertvector(pair >> 16, vector)};
#else
    const vector *parts = record + (ptrdiff_t)i * COMPLEX_VECTORS;
    return (cvector){parts[0], parts[1]};
#endif
}

// What one unit of a spinor block's stored numbers is worth.
INLINE vector spinor_step(const vector *block) {
    return FIXED ? block[SPINOR_VECTORS - 1] * (real)(1.0 / LATTICE_FIXED_ONE) : vector_of(1);
}

// Entry i comes from place (i + shift) mod 12, so that a shift of 6 multiplies by g_5.
INLINE void load_spinor(const vector *block, int shift, spinor *psi) {
    const vector *const halves[2] = {block + (ptrdiff_t)shift * COMPLEX_VECTORS,
                                     block + (ptrdiff_t)(6 - shift) * COMPLEX_VECTORS};
    const vector step = spinor_step(block);
    UNROLL
    for (int i = 0; i < 12; i++)
        psi->e[i] = scaled(load_raw(halves[i / 6], i % 6), step);
}

INLINE void put(vector *to, vector value, bool streaming) {
    if (streaming)
        vector_stream(to, value);
    else
        *to = value;
}

// Entry i of `psi` goes to place (i + shift) mod 12, so that a shift of 6 multiplies by g_5.
INLINE void store_spinor(vector *block, const spinor *psi, int shift, bool streaming) {
    vector *const halves[2] = {block + (ptrdiff_t)shift * COMPLEX_VECTORS,
                               block + (ptrdiff_t)(6 - shift) * COMPLEX_VECTORS};
#if BITS == 16
    vector largest = {0};
    UNROLL
    for (int i = 0; i < 12; i++)
        largest =
            vector_max(vector_max(vector_abs(psi->e[i].re), vector_abs(psi->e[i].im)), largest);
    // The maximum drops NaNs. One NaN soon spreads over its site, so one witness will do.
    block[SPINOR_VECTORS - 1] = largest + 0 * psi->e[0].re;
    const vector factor =
        vector_select(largest > 1e-30f, LATTICE_FIXED_ONE / largest, vector_of(0));
    const float bias = 0x1p23f + LATTICE_FIXED_ZERO; // Adding it rounds into the low 16 bits.
    typedef uint32_t unsigned_words __attribute__((vector_size(VECTOR_BYTES)));
    UNROLL
    for (int i = 0; i < 12; i++) {
        const cvector z =
            plus_scaled((cvector){vector_of(bias), vector_of(bias)}, factor, psi->e[i]);
        halves[i / 6][i % 6] =
            (vector)(((unsigned_words)z.re & 0xffff) | (unsigned_words)z.im << 16);
    }
#else
    UNROLL
    for (int i = 0; i < 12; i++) {
        vector *parts = halves[i / 6] + (ptrdiff_t)(i % 6) * COMPLEX_VECTORS;
        put(parts, psi->e[i].re, streaming);
        put(parts + 1, psi->e[i].im, streaming);
    }
#endif
}

INLINE vector *block_of(const lattice_field *field, int part, int64_t block) {
    return (vector *)field->data + (part * field->layout->blocks + block) * SPINOR_VECTORS;
}
