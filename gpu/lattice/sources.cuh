// The active sources of a batch, in kernels.
#pragma once

#include <type_traits>

#include "gpu/lattice/kernels.h"
#include "gpu/runtime/launch.cuh"

namespace lattice {

struct Sources {
    lattice_sources set;
    int count;

    explicit Sources(lattice_sources active) : set(active), count(lattice_source_count(active)) {}

    // The n-th of them. Beyond the end it is the last, so that a tile needs no branches.
    __device__ int operator[](int n) const {
        lattice_sources left = set;
#pragma unroll 1
        for (n = min(n, count - 1); n > 0; n--)
            left &= left - 1;
        return __ffs(static_cast<int>(left)) - 1;
    }
};

inline const lattice_gpu_queue &own_of(const lattice_queue *queue) {
    return *static_cast<const lattice_gpu_queue *>(queue->own);
}

// Calls `function` with the sources that a thread is to take at once, as a type: one, or `Many`.
template <int Many, class Function>
tb_status with_tile(const Sources &sources, Function function) {
    return sources.count == 1 ? function(std::integral_constant<int, 1>{})
                              : function(std::integral_constant<int, Many>{});
}

} // namespace lattice
