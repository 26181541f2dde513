// Loads and stores in the layout of core/lattice/layout.h. `Number` is double, float or Fixed.
#pragma once

#include <type_traits>

#include "gpu/lattice/algebra.cuh"
#include "gpu/lattice/kernels.h"

namespace lattice {

using Fixed = uint16_t;

template <class Number>
constexpr bool is_fixed = std::is_same_v<Number, Fixed>;

// The type of the arithmetic.
template <class Number>
using RealOf = std::conditional_t<is_fixed<Number>, float, Number>;

// A 16-bit number placed in the mantissa of 2^23 is a float without a conversion instruction, which
// is slow. It then carries this bias, which the arithmetic that follows removes at little cost.
constexpr float fixed_bias = 0x1p23f + LATTICE_FIXED_ZERO;
constexpr float fixed_step = 1.0f / LATTICE_FIXED_ONE;

template <class Number>
__device__ inline HalfSpinor<RealOf<Number>> unbiased(HalfSpinor<RealOf<Number>> h) {
    if constexpr (is_fixed<Number>) {
        UNROLL
        for (int i = 0; i < 6; i++)
            h.e[i] = {h.e[i].re - fixed_bias, h.e[i].im - fixed_bias};
    }
    return h;
}

// Data that is read once should not push out of the caches what is read again.
enum class Reuse { once, again };

template <Reuse Use, class Word>
__device__ inline Word load_word(const char *address) {
    const auto *word = reinterpret_cast<const Word *>(address);
    return Use == Reuse::once ? __ldcs(word) : *word;
}

template <Reuse Use, class Word>
__device__ inline void store_word(char *address, Word word) {
    if constexpr (Use == Reuse::once)
        __stcs(reinterpret_cast<Word *>(address), word);
    else
        *reinterpret_cast<Word *>(address) = word;
}

// One lane's share of a record of `Count` numbers, as 32-bit words.
template <class Number, int Count>
struct Record {
    static constexpr int word_count = Count * sizeof(Number) / 4;
    static constexpr int chunks = word_count / 4, tail_words = word_count % 4;
    static constexpr int chunk_bytes = LATTICE_GPU_LANES * LATTICE_GPU_CHUNK_BYTES;
    static constexpr int bytes = LATTICE_GPU_LANES * word_count * 4;

    uint32_t words[word_count];

    template <Reuse Use>
    __device__ static Record load(const char *record, uint32_t lane) {
        return load_from<Use>(record + lane * 16,
                              record + lane * static_cast<uint32_t>(4 * tail_words));
    }

    // From a record's start, plus the lane's offset in a whole chunk and that in the tail.
    template <Reuse Use>
    __device__ static Record load_from(const char *for_chunks, const char *for_tail) {
        Record loaded;
        UNROLL
        for (int i = 0; i < chunks; i++) {
            const uint4 chunk = load_word<Use, uint4>(for_chunks + i * chunk_bytes);
            memcpy(loaded.words + 4 * i, &chunk, sizeof chunk);
        }
        if constexpr (tail_words > 0) {
            using Tail = std::conditional_t<tail_words == 2, uint2, uint32_t>;
            const Tail tail = load_word<Use, Tail>(for_tail + chunks * chunk_bytes);
            memcpy(loaded.words + 4 * chunks, &tail, sizeof tail);
        }
        return loaded;
    }

    template <Reuse Use>
    __device__ void store(char *record, uint32_t lane) const {
        static_assert(tail_words % 2 == 0, "a tail of one word is never stored");
        UNROLL
        for (int i = 0; i < chunks; i++)
            store_word<Use>(
                record + lane * 16 + i * chunk_bytes,
                make_uint4(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]));
        if constexpr (tail_words > 0)
            store_word<Use>(record + lane * 8 + chunks * chunk_bytes,
                            make_uint2(words[4 * chunks], words[4 * chunks + 1]));
    }

    // Numbers 2i and 2i + 1. In 16 bits they are integers that carry fixed_bias.
    __device__ Complex<RealOf<Number>> pair(int i) const {
        if constexpr (is_fixed<Number>) {
            const uint32_t exponent = 0x4b000000;
            return {__uint_as_float(__byte_perm(words[i], exponent, 0x7610)),
                    __uint_as_float(__byte_perm(words[i], exponent, 0x7632))};
        } else {
            Complex<Number> z;
            memcpy(&z, words + i * sizeof z / 4, sizeof z);
            return z;
        }
    }

    __device__ void set_pair(int i, Complex<RealOf<Number>> z) {
        if constexpr (is_fixed<Number>)
            words[i] = __byte_perm(__float_as_uint(z.re), __float_as_uint(z.im), 0x5410);
        else
            memcpy(words + i * sizeof z / 4, &z, sizeof z);
    }
};

// A spinor field as a kernel sees it. Swapping `upper` and `lower` multiplies it by g_5.
template <class Number>
struct Field {
    using Real = RealOf<Number>;
    using Half = Record<Number, LATTICE_SPINOR_REALS / 2>;
    static constexpr int block_bytes =
        2 * Half::bytes + is_fixed<Number> * LATTICE_GPU_LANES * sizeof(float);

    char *upper = nullptr, *lower = nullptr, *scales = nullptr;

    Field() = default;
    explicit Field(const lattice_field *field, bool times_gamma5 = false) {
        if (!field)
            return;
        char *data = static_cast<char *>(field->data);
        upper = data + (times_gamma5 ? Half::bytes : 0);
        lower = data + (times_gamma5 ? 0 : Half::bytes);
        scales = data + 2 * Half::bytes;
    }

    __device__ explicit operator bool() const {
        return upper;
    }

    // The field that lies `bytes` further on: another right-hand side.
    __host__ __device__ Field moved(size_t bytes) const {
        Field other = *this;
        other.upper += bytes;
        other.lower += bytes;
        other.scales += bytes;
        return other;
    }

    // A field that is not times g_5, in a form in which the compiler knows that.
    __device__ Field unswapped() const {
        Field same = *this;
        same.lower = upper + Half::bytes;
        same.scales = upper + 2 * Half::bytes;
        return same;
    }

    // A site's spinor in such a field, found with few instructions.
    struct Spot {
        const char *for_chunks, *for_tail, *for_scale;

        __device__ HalfSpinor<Real> raw(bool is_lower) const {
            const int offset = is_lower * Half::bytes;
            return pairs_of(
                Half::template load_from<Reuse::again>(for_chunks + offset, for_tail + offset));
        }

        // Times `unit`, what one unit of its stored numbers is worth.
        __device__ Real scale() const {
            return is_fixed<Number> ? *reinterpret_cast<const float *>(for_scale + 2 * Half::bytes)
                                    : 1;
        }
    };

    static constexpr float unit = is_fixed<Number> ? fixed_step : 1;

    __device__ Spot spot(uint32_t site) const {
        const auto in_units_of = [&](uint32_t bytes) {
            const uint32_t gap = block_bytes / bytes - LATTICE_GPU_LANES;
            return upper + size_t{site / LATTICE_GPU_LANES * gap + site} * bytes;
        };
        return {in_units_of(16), in_units_of(8), in_units_of(sizeof(float))};
    }

    __device__ static size_t block_of(uint32_t site) {
        return size_t{site / LATTICE_GPU_LANES} * block_bytes;
    }

    __device__ float *scale_of(uint32_t site) const {
        return reinterpret_cast<float *>(scales + block_of(site)) + site % LATTICE_GPU_LANES;
    }

    // One half as stored: see Record::pair, and multiply by step().
    template <Reuse Use = Reuse::again>
    __device__ static HalfSpinor<Real> raw(const char *half, uint32_t site) {
        return pairs_of(Half::template load<Use>(half + block_of(site), site % LATTICE_GPU_LANES));
    }

    // What one unit of the site's stored numbers is worth.
    __device__ Real step(uint32_t site) const {
        if constexpr (is_fixed<Number>)
            return *scale_of(site) * fixed_step;
        else
            return 1;
    }

    template <Reuse Use = Reuse::again>
    __device__ Spinor<Real> load(uint32_t site) const {
        const Spinor<Real> stored = {unbiased<Number>(raw<Use>(upper, site)),
                                     unbiased<Number>(raw<Use>(lower, site))};
        return is_fixed<Number> ? stored * step(site) : stored;
    }

    template <Reuse Use = Reuse::again>
    __device__ void store(uint32_t site, const Spinor<Real> &psi) const {
        Real factor = 1;
        if constexpr (is_fixed<Number>) {
            const float largest = fmaxf(largest_in(psi.upper), largest_in(psi.lower));
            // The maximum drops NaNs. One NaN soon spreads over its site, so one witness will do.
            *scale_of(site) = fmaf(0.0f, psi.upper.e[0].re, largest);
            factor = largest > 1e-30f ? __fdividef(LATTICE_FIXED_ONE, largest) : 0;
        }
        store_half<Use>(upper, site, psi.upper, factor);
        store_half<Use>(lower, site, psi.lower, factor);
    }

  private:
    __device__ static HalfSpinor<Real> pairs_of(const Half &record) {
        HalfSpinor<Real> h;
        UNROLL
        for (int i = 0; i < 6; i++)
            h.e[i] = record.pair(i);
        return h;
    }

    __device__ static float largest_in(const HalfSpinor<float> &h) {
        float largest = 0;
        UNROLL
        for (int i = 0; i < 6; i++)
            largest = fmaxf(largest, fmaxf(fabsf(h.e[i].re), fabsf(h.e[i].im)));
        return largest;
    }

    template <Reuse Use>
    __device__ static void store_half(char *half, uint32_t site, const HalfSpinor<Real> &h,
                                      Real factor) {
        Half record;
        UNROLL
        for (int i = 0; i < 6; i++)
            record.set_pair(i, is_fixed<Number>
                                   ? Complex<Real>{fixed_bias, fixed_bias}.plus(factor, h.e[i])
                                   : h.e[i]);
        record.template store<Use>(half + block_of(site), site % LATTICE_GPU_LANES);
    }
};

// Calls `function` with a value of the Number type of a precision.
template <class Function>
tb_status with_number(tb_precision precision, Function function) {
    return precision == TB_DOUBLE   ? function(double{})
           : precision == TB_SINGLE ? function(float{})
                                    : function(Fixed{});
}

} // namespace lattice
