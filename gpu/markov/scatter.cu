// The published sweep: a block owns a slice of rows, and a thread takes an entry at a time.
#include "gpu/markov/kernels.h"
#include "gpu/markov/update.cuh"

namespace {

template <class Real>
__global__ void __launch_bounds__(MARKOV_PAPER_ROWS)
    scatter(markov_coo coo, const __grid_constant__ markov_sweep sweep) {
    __shared__ Real sums[MARKOV_PAPER_ROWS];
    const Real *in = static_cast<const Real *>(sweep.in),
               *values = static_cast<const Real *>(coo.values);

    if (markov::has_stopped(sweep))
        return;
    const markov::Rows<1, 1, Real> row(sweep.diagonal, static_cast<int>(gpu::thread_in_grid()),
                                       static_cast<int>(sweep.rows));
    sums[threadIdx.x] = 0;
    __syncthreads();
    for (uint32_t p = coo.first_pieces[blockIdx.x]; p < coo.first_pieces[blockIdx.x + 1]; p++) {
        const markov_piece piece = coo.pieces[p];
        for (uint32_t k = piece.begin + threadIdx.x; k < piece.end; k += MARKOV_PAPER_ROWS)
            atomicAdd(&sums[piece.row + __ldg(coo.rows + k)],
                      __ldg(values + k) * __ldg(in + piece.column + __ldg(coo.columns + k)));
    }
    __syncthreads();
    row.update(sweep, {sums[threadIdx.x]});
}

} // namespace

tb_status markov_launch_scatter(void *stream, tb_precision precision, const markov_coo *coo,
                                const markov_sweep *sweep) {
    return gpu::launch({stream, gpu::blocks_for(sweep->rows, MARKOV_PAPER_ROWS), MARKOV_PAPER_ROWS},
                       precision == TB_DOUBLE ? scatter<double> : scatter<float>, *coo, *sweep);
}
