// The vector types of a *_tmpl.c file. Meson compiles each such file once for every instruction set
// (SIMD is plain, avx2 or avx512) and storage width (BITS is 64, 32 or 16).
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#if BITS == 64
typedef double real;
typedef int64_t real_bits;
typedef uint64_t real_unsigned;
#elif BITS == 32 || BITS == 16
typedef float real;
typedef int32_t real_bits;
typedef uint32_t real_unsigned;
#else
#error "BITS must be 64, 32 or 16"
#endif

// INSTANCE(dslash) is dslash_avx2_32, for example.
#define INSTANCE(name) INSTANCE_OF(name, SIMD, BITS)
#define INSTANCE_OF(name, simd, bits) INSTANCE_PASTED(name, simd, bits)
#define INSTANCE_PASTED(name, simd, bits) name##_##simd##_##bits

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 24")

enum { LANES = VECTOR_BYTES / sizeof(real), LINE_BYTES = 64 };

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits vector_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef real_unsigned vector_unsigned __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t vector_words __attribute__((vector_size(VECTOR_BYTES)));

INLINE vector vector_of(real value) {
    return value - (vector){0};
}

// 0, 1, 2, ...
INLINE vector_bits vector_lane_numbers(void) {
    vector_bits numbers = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

// `mask` is the result of a comparison.
INLINE vector vector_select(vector_bits mask, vector yes, vector no) {
    return (vector)((mask & (vector_bits)yes) | (~mask & (vector_bits)no));
}

// X86(max) is _mm256_max_pd, for example.
#if VECTOR_BYTES == 64
#define X86(name) _Generic((real)0, double : _mm512_##name##_pd, float : _mm512_##name##_ps)
#elif VECTOR_BYTES == 32
#define X86(name) _Generic((real)0, double : _mm256_##name##_pd, float : _mm256_##name##_ps)
#endif

INLINE vector vector_max(vector a, vector b) {
#ifdef X86
    return X86(max)(a, b);
#else
    return vector_select(a > b, a, b);
#endif
}

INLINE vector vector_abs(vector a) {
    return (vector)((vector_bits)a & ~(vector_bits)vector_of(-(real)0));
}

INLINE vector vector_sqrt(vector a) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
        a[lane] = _Generic(a[0], float : __builtin_sqrtf, default : __builtin_sqrt)(a[lane]);
    return a;
}

// Lane i of the result is lane i ^ flip of `a`.
INLINE vector vector_flip_lanes(vector a, int flip) {
    enum { WORDS = VECTOR_BYTES / 4 };
    vector_words from = {0};
    UNROLL
    for (int word = 0; word < WORDS; word++)
        from[word] = word;
    from ^= flip * (WORDS / LANES);
#if VECTOR_BYTES == 64
    return (vector)_mm512_permutexvar_ps((__m512i)from, (__m512)a);
#elif VECTOR_BYTES == 32
    return (vector)_mm256_permutevar8x32_ps((__m256)a, (__m256i)from);
#else
    const vector_words words = (vector_words)a;
    return (vector)(vector_words){words[from[0]], words[from[1]], words[from[2]], words[from[3]]};
#endif
}

enum { MANTISSA_BITS = BITS == 64 ? 52 : 23, EXPONENT_BIAS = BITS == 64 ? 1023 : 127 };

// The powers of two that bring `largest` into [1, 2). Adds their biased exponents to `*exponents`.
INLINE vector vector_scale_for(vector largest, vector_bits *exponents) {
    const vector_bits field = (vector_bits)largest & (real_bits)(2 * EXPONENT_BIAS + 1)
                                                         << MANTISSA_BITS;
    *exponents += (vector_bits)((vector_unsigned)field >> MANTISSA_BITS);
    return (vector)(((real_bits)(2 * EXPONENT_BIAS) << MANTISSA_BITS) - field);
}

INLINE vector_bits vector_of_bytes(const uint8_t *bytes) {
#ifdef X86
    __m128i packed = {0};
    memcpy(&packed, bytes, LANES);
#endif
#if VECTOR_BYTES == 64
    return (vector_bits)(BITS == 64 ? _mm512_cvtepu8_epi64(packed) : _mm512_cvtepu8_epi32(packed));
#elif VECTOR_BYTES == 32
    return (vector_bits)(BITS == 64 ? _mm256_cvtepu8_epi64(packed) : _mm256_cvtepu8_epi32(packed));
#else
    vector_bits widened = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        widened[lane] = bytes[lane];
    return widened;
#endif
}

// Lane i of the result is lane picks[i] % LANES of `a`.
INLINE vector vector_pick(vector a, vector_bits picks) {
#if VECTOR_BYTES == 64
    return X86(permutexvar)((__m512i)picks, a);
#elif VECTOR_BYTES == 32
#if BITS == 64
    picks = picks << 1 | picks << 33 | INT64_C(1) << 32;
#endif
    return (vector)_mm256_permutevar8x32_ps((__m256)a, (__m256i)picks);
#else
    vector picked = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        picked[lane] = a[picks[lane] & (LANES - 1)];
    return picked;
#endif
}

// Of LANES vectors. Each round swaps the off-diagonal quarters of squares half the size of the
// last.
INLINE void vector_transpose(vector *rows) {
    UNROLL
    for (int half = LANES / 2; half > 0; half /= 2) {
        const vector_bits lanes = vector_lane_numbers(), upper = (lanes & half) != 0;
        UNROLL
        for (int i = 0; i < LANES; i++) {
            if (i & half)
                continue;
            const vector a = rows[i], b = rows[i + half];
#ifdef __clang__
            rows[i] = vector_select(upper, vector_flip_lanes(b, half), a);
            rows[i + half] = vector_select(upper, b, vector_flip_lanes(a, half));
#else
            rows[i] = __builtin_shuffle(a, b, lanes + (upper & (LANES - half)));
            rows[i + half] = __builtin_shuffle(a, b, lanes + half + (upper & (LANES - half)));
#endif
        }
    }
}

INLINE double vector_total(vector a) {
    double total = 0;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        total += a[lane];
    return total;
}

INLINE void prefetch(const void *start, size_t bytes) {
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        __builtin_prefetch((const char *)start + at);
}

// A store that does not first read the line. Call vector_finish_streams before others read it.
INLINE void vector_stream(vector *to, vector value) {
#if VECTOR_BYTES == 64
    _mm512_stream_ps((float *)to, (__m512)value);
#elif VECTOR_BYTES == 32
    _mm256_stream_ps((float *)to, (__m256)value);
#elif defined(__x86_64__)
    _mm_stream_ps((float *)to, (__m128)value);
#else
    *to = value;
#endif
}

INLINE void vector_finish_streams(void) {
#ifdef __x86_64__
    _mm_sfence();
#endif
}
