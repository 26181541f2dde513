// The 16-bit form of E and P in the fused steps. A number is *shrunk* by 2^-65, which clears the
// three top bits of any float under 4, and the 16 bits below those are tf32's exponent and digits.
// Tensor cores take shrunk numbers as they are, and the result is restored.
#pragma once

#include "gpu/circuit/formats.cuh"

namespace circuit {

constexpr float shrinking = 0x1p-65f, restoring = 0x1p65f;

using Quad = Run<float, 4>;

struct alignas(8) PackedQuad {
    uint32_t at[2];

    __device__ static PackedQuad &of(uint16_t *first) {
        return *reinterpret_cast<PackedQuad *>(first);
    }
    __device__ static PackedQuad of(const uint16_t *first) {
        return *reinterpret_cast<const PackedQuad *>(first);
    }
};

__device__ __forceinline__ Quad operator*(Quad a, const Quad &b) {
    UNROLL
    for (int i = 0; i < 4; i++)
        a.at[i] *= b.at[i];
    return a;
}

__device__ __forceinline__ Quad operator*(const Quad &a, float b) {
    return a * Quad{{b, b, b, b}};
}

__device__ __forceinline__ Quad operator+(Quad a, const Quad &b) {
    UNROLL
    for (int i = 0; i < 4; i++)
        a.at[i] += b.at[i];
    return a;
}

// R = F / S, as an operand.
__device__ __forceinline__ Quad ratios_of(Quad flows, const Quad &values) {
    UNROLL
    for (int i = 0; i < 4; i++)
        flows.at[i] = Format<TB_TF32>::rounded(ratio(flows.at[i], values.at[i]));
    return flows;
}

// To the nearest. A shift to the left would save instructions, but where it follows the shrinking,
// ptxas 13.0 takes the result for zero.
__device__ __forceinline__ PackedQuad pack_shrunk(const Quad &shrunk) {
    const auto packed = [&](int i) { return (__float_as_uint(shrunk.at[i]) + 0x1000) >> 13; };
    return {{__byte_perm(packed(0), packed(1), 0x5410), __byte_perm(packed(2), packed(3), 0x5410)}};
}

// Unless they are to be EXACT, bits that tensor cores ignore are left as they fall.
template <bool EXACT = true>
__device__ __forceinline__ Quad unpack_shrunk(const PackedQuad &packed) {
    const auto low = [](uint32_t word) { return __uint_as_float((word & 0xffff) << 13); };
    const auto high = [](uint32_t word) {
        return __uint_as_float((EXACT ? word & 0xffff0000 : word) >> 3);
    };
    return {{low(packed.at[0]), high(packed.at[0]), low(packed.at[1]), high(packed.at[1])}};
}

} // namespace circuit
