// The inner products and combinations of GMRES, on any level. A thread takes a piece of each
// vector: a spinor, or one number of a coarse field. The grid has a row for each source.
#include <cstring>

#include "gpu/lattice/multigrid/coefficients.cuh"

namespace lattice {
namespace {

template <class Number>
struct Spinors {
    using Real = RealOf<Number>;
    using Piece = Spinor<Real>;

    SpinorParts<Number> parts;

    explicit Spinors(const lattice_field *field) : parts(field) {}

    __device__ Piece load(int part, int64_t at) const {
        return parts[part].load(static_cast<uint32_t>(at));
    }
    __device__ void store(int part, int64_t at, const Piece &piece) const {
        parts[part].store(static_cast<uint32_t>(at), piece);
    }
    __device__ static Complex<Real> inner(const Piece &a, const Piece &b) {
        return a.inner(b);
    }
};

struct Coefficients : CoarseField {
    using Real = float;
    using Piece = Coefficient;
    using CoarseField::CoarseField;

    __device__ static Coefficient inner(Piece a, Piece b) {
        return a.conj() * b;
    }
};

// Calls `function` with the field as one of those two, and with its number of pieces.
template <class Function>
tb_status with_pieces(const lattice_queue *queue, const lattice_field *field, Function function) {
    if (field->layout->width)
        return function(Coefficients(field), lattice_coarse_length(field));
    return with_number(field->layout->precision, [&](auto number) {
        return function(Spinors<decltype(number)>(field), queue->geometry->sites / 2);
    });
}

constexpr int block_warps = block_threads / gpu::warp_lanes;

// The queue's partial sums, as [source][term][block].
struct PartialSums {
    double2 *first;
    size_t source_stride;
    uint32_t blocks;

    __device__ double2 *of(int source, int term) const {
        return first + source * source_stride + term * blocks;
    }
};

template <class Vectors>
__global__ void __launch_bounds__(block_threads)
    project(const Sources sources, const Vectors terms, int count, int step, const Vectors x,
            int64_t pieces, const PartialSums partial_sums) {
    using Real = typename Vectors::Real;
    __shared__ Complex<double> of_warps[block_warps][LATTICE_MAX_TERMS];
    const int source = sources[blockIdx.y], lane = threadIdx.x % gpu::warp_lanes;
    Complex<double> total = {}; // Of the term that has this lane's number.
    gpu::follow_previous_kernel();
    for (int64_t at = gpu::thread_in_grid(); at - lane < pieces; at += gpu::threads_in_grid()) {
        const auto own = x.load(source, min(at, pieces - 1));
#pragma unroll 2
        for (int j = 0; j < count; j++) {
            const Complex<Real> product = sum_over_lanes<gpu::warp_lanes>(
                Vectors::inner(terms.load(source + j * step, min(at, pieces - 1)), own) *
                static_cast<Real>(at < pieces));
            if (lane == j)
                total = total.plus(1.0, Complex<double>{product.re, product.im});
        }
    }
    of_warps[threadIdx.x / gpu::warp_lanes][lane] = total;
    __syncthreads();
    if (threadIdx.x >= count)
        return;
    for (int warp = 1; warp < block_warps; warp++)
        total = total.plus(1.0, of_warps[warp][lane]);
    partial_sums.of(source, lane)[blockIdx.x] = {total.re, total.im};
}

// A block takes the real or the imaginary parts of one term.
__global__ void add_up(const Sources sources, const PartialSums partial_sums,
                       lattice_terms *products) {
    const int source = sources[blockIdx.y], term = blockIdx.x / 2, part = blockIdx.x % 2;
    const auto *sums = reinterpret_cast<const double *>(partial_sums.of(source, term));
    gpu::follow_previous_kernel();
    double total = 0;
#pragma unroll 4
    for (uint32_t block = threadIdx.x; block < partial_sums.blocks; block += blockDim.x)
        total += sums[2 * block + part];
    total = gpu::block_sum(total);
    if (threadIdx.x == 0)
        (part ? products[source][term].im : products[source][term].re) = total;
}

// They travel as a kernel's parameter, which has room for this many sources.
constexpr int max_sources = 6;

struct Factors {
    lattice_number of[max_sources][LATTICE_MAX_TERMS];
};

template <class Vectors>
__global__ void __launch_bounds__(block_threads)
    combine(const Sources sources, const Vectors terms, int count, int step, const Vectors out,
            bool adds, int64_t pieces, const __grid_constant__ Factors factors) {
    using Real = typename Vectors::Real;
    const int source = sources[blockIdx.y];
    const lattice_number *own = factors.of[blockIdx.y];
    const int64_t at = gpu::thread_in_grid();
    gpu::follow_previous_kernel();
    if (at >= pieces)
        return;
    typename Vectors::Piece sum = {};
    if (adds)
        sum = out.load(source, at);
    while (count > 0 && lattice_abs2(own[count - 1]) == 0)
        count--;
#pragma unroll 2
    for (int j = 0; j < count; j++)
        sum = sum.plus(Complex<Real>{static_cast<Real>(own[j].re), static_cast<Real>(own[j].im)},
                       terms.load(source + j * step, at));
    out.store(source, at, sum);
}

tb_status combine_some(const lattice_queue *queue, const lattice_combination *c,
                       lattice_sources some, const Factors &factors) {
    const Sources sources(some);
    return with_pieces(queue, c->out, [&](auto out, int64_t pieces) {
        using Vectors = decltype(out);
        return gpu::launch({queue->context->stream,
                            dim3(gpu::blocks_for(pieces, block_threads), sources.count),
                            block_threads, true},
                           combine<Vectors>, sources, Vectors(c->series.first), c->series.count,
                           c->series.step, out, c->adds, pieces, factors);
    });
}

} // namespace
} // namespace lattice

using namespace lattice;

tb_status lattice_gpu_project(const lattice_queue *queue, const lattice_series *series,
                              const lattice_field *x, lattice_terms products[]) {
    const lattice_gpu_queue &own = own_of(queue);
    const Sources sources(queue->active);
    void *stream = queue->context->stream;
    TB_TRY(with_pieces(queue, x, [&](auto vectors, int64_t pieces) {
        using Vectors = decltype(vectors);
        const size_t room = own.sums_stride / 2;
        const PartialSums sums = {reinterpret_cast<double2 *>(own.partial_sums), room,
                                  min(gpu::blocks_for(pieces, block_threads),
                                      static_cast<unsigned>(room / series->count))};
        TB_TRY(gpu::launch({stream, dim3(sums.blocks, sources.count), block_threads, true},
                           project<Vectors>, sources, Vectors(series->first), series->count,
                           series->step, vectors, pieces, sums));
        return gpu::launch({stream, dim3(2 * series->count, sources.count), 512, true}, add_up,
                           sources, sums, own.products);
    }));
    TB_TRY(gpu_wait());
    LATTICE_EACH_SOURCE (k, queue->active)
        memcpy(products[k], own.products[k], series->count * sizeof(lattice_number));
    return TB_OK;
}

tb_status lattice_gpu_combine(const lattice_queue *queue, const lattice_combination *c) {
    for (lattice_sources left = queue->active; left;) {
        lattice_sources some = 0;
        Factors factors;
        for (int n = 0; n < max_sources && left; n++) {
            const int source = lattice_source_from(left, 0);
            memcpy(factors.of[n], c->factors[source], c->series.count * sizeof(lattice_number));
            some |= lattice_only(source);
            left &= ~some;
        }
        TB_TRY(combine_some(queue, c, some, factors));
    }
    return TB_OK;
}
