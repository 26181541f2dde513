// The number formats of circuits: how each is stored, computed in and rounded.
#pragma once

#include <type_traits>

#include "gpu/circuit/kernels.h"
#include "gpu/runtime/launch.cuh"

namespace circuit {

template <tb_precision PRECISION>
struct Format {
    using Real = std::conditional_t<PRECISION == TB_DOUBLE, double, float>;
    using Stored = std::conditional_t<PRECISION == TB_BF16, uint16_t, Real>;

    // So many neighbours move at once, in 16 bytes.
    static constexpr int run = 16 / sizeof(Stored);

    __device__ static Real widened(Stored x) {
        if constexpr (PRECISION == TB_BF16)
            return __uint_as_float(uint32_t{x} << 16);
        else
            return x;
    }

    // To the nearest. Left to themselves, tensor cores would cut tf32's last bits off.
    __device__ static Stored rounded(Real x) {
        if constexpr (PRECISION == TB_BF16)
            return gpu::pack_bf16(x, 0);
        else if constexpr (PRECISION == TB_TF32)
            return __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu);
        else
            return x;
    }

    __device__ __forceinline__ static void unpack(uint4 bits, Real *to) {
        const uint32_t words[] = {bits.x, bits.y, bits.z, bits.w};
        UNROLL
        for (int i = 0; i < run; i++) {
            if constexpr (PRECISION == TB_DOUBLE)
                to[i] = __hiloint2double(words[2 * i + 1], words[2 * i]);
            else if constexpr (PRECISION == TB_BF16)
                to[i] = __uint_as_float(i % 2 ? words[i / 2] & 0xffff0000 : words[i / 2] << 16);
            else
                to[i] = __uint_as_float(words[i]);
        }
    }

    __device__ __forceinline__ static uint4 pack(const Real *from, bool rounds_to_tf32) {
        uint32_t words[4];
        UNROLL
        for (int i = 0; i < 4; i++) {
            if constexpr (PRECISION == TB_DOUBLE)
                words[i] = i % 2 ? __double2hiint(from[i / 2]) : __double2loint(from[i / 2]);
            else if constexpr (PRECISION == TB_BF16)
                words[i] = gpu::pack_bf16(from[2 * i], from[2 * i + 1]);
            else
                words[i] = __float_as_uint(rounds_to_tf32 ? rounded(from[i]) : from[i]);
        }
        return {words[0], words[1], words[2], words[3]};
    }
};

// A value this small beside its vector's largest has no flow that could matter.
template <class Real>
__device__ Real ratio(Real flow, Real value) {
    if constexpr (sizeof(Real) == 8)
        return value > 1e-290 ? flow * gpu::reciprocal(value) : 0;
    else
        return value > 1e-33f ? __fdividef(flow, value) : 0;
}

// The exponent of a product that is all zeros.
constexpr int no_exponent = INT32_MIN / 4;

template <int LANES, class Operation>
__device__ int over_lanes(int value, Operation join) {
    UNROLL
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value = join(value, __shfl_xor_sync(~0u, value, distance));
    return value;
}

// The same pointer. One that was read from memory is otherwise taken to point anywhere.
template <class T>
__device__ T *in_global_memory(T *pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

// COUNT neighbours in memory, which move at once.
template <class T, int COUNT>
struct alignas(COUNT * sizeof(T) < 16 ? COUNT * sizeof(T) : 16) Run {
    T at[COUNT];

    __device__ static Run &of(T *first) {
        return *reinterpret_cast<Run *>(first);
    }
    __device__ static Run of(const T *first) {
        return *reinterpret_cast<const Run *>(first);
    }
};

// Calls `work` with the Format of a precision.
template <class Work>
tb_status in_format(tb_precision precision, Work work) {
    switch (precision) {
    case TB_DOUBLE:
        return work(Format<TB_DOUBLE>{});
    case TB_TF32:
        return work(Format<TB_TF32>{});
    case TB_BF16:
        return work(Format<TB_BF16>{});
    default:
        return work(Format<TB_SINGLE>{});
    }
}

} // namespace circuit
