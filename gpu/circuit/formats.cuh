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
    struct alignas(16) Run {
        Stored at[run];
    };

    __device__ static Real widened(Stored x) {
        if constexpr (PRECISION == TB_BF16)
            return __uint_as_float(uint32_t{x} << 16);
        else
            return x;
    }

    // To the nearest. Left to themselves, tensor cores would cut tf32's last bits off.
    __device__ static Stored rounded(Real x) {
        if constexpr (PRECISION == TB_BF16)
            return (__float_as_uint(x) + 0x7fff + (__float_as_uint(x) >> 16 & 1)) >> 16;
        else if constexpr (PRECISION == TB_TF32)
            return __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu);
        else
            return x;
    }
};

// Calls `work` with the Format of a precision.
template <class Work>
tb_status in_format(tb_precision precision, Work work) {
    return precision == TB_DOUBLE ? work(Format<TB_DOUBLE>{})
           : precision == TB_TF32 ? work(Format<TB_TF32>{})
           : precision == TB_BF16 ? work(Format<TB_BF16>{})
                                  : work(Format<TB_SINGLE>{});
}

} // namespace circuit
