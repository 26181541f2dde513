// lattice_hop_pass for several sources, which is bound by its instructions. A run of a warp's worth
// of sites has its hops prepared once, in shared memory, and two warps then share the sources out.
#include "gpu/lattice/links.cuh"
#include "gpu/lattice/operands.cuh"
#include "gpu/lattice/spin.cuh"

namespace lattice {
namespace {

constexpr int run_warps = 2;

// The runs of a block, as far as its shared memory goes.
template <class Number>
constexpr int block_runs = sizeof(Number) == 8 ? 1 : 2;

// A block's runs lie about a plane in z apart, so that they have neighbours in common.
struct Runs {
    static constexpr int sites = LATTICE_GPU_LANES;
    gpu::Divisor apart;

    __device__ uint32_t run(uint32_t block) const {
        const uint32_t within = apart.split(block);
        return (block * blockDim.z + threadIdx.z) * apart.value + within;
    }
};

using BatchPass = PassOver<Runs>;

// Only the preparation depends on these, so they are choices at run time.
template <class Real>
struct Hopping {
    Neighbourhood around;
    int recon;
    bool temporal_gauge, adjoint;
    unsigned left_out;
    Real space_weight, boundary_weight;
};

// For each hop and lane, the neighbour and the whole matrix that its half spinor is multiplied by.
template <class Number>
class alignas(16) PreparedHops {
  public:
    using Real = RealOf<Number>;

    // Each warp takes some directions.
    __device__ void prepare(const Hopping<Real> &d, const Site &site) {
#pragma unroll 1
        for (int mu = threadIdx.y; mu < LATTICE_DIMENSIONS; mu += run_warps)
            if (d.recon == 8)
                prepare_along<Record<Number, 8>>(d, site, mu);
            else if (d.recon == 12)
                prepare_along<Record<Number, 12>>(d, site, mu);
            else
                prepare_along<Record<Number, 18>>(d, site, mu);
    }

    // The hops in time come first. Each starts one half of the sum.
    __device__ Spinor<Real> apply(const Field<Number> &in) const {
        Spinor<Real> sum;
        UNROLL
        for (int hop = hops - 1; hop >= 0; hop--) {
            const auto from = in.spot(neighbours[hop][threadIdx.x]);
            const Link<Real> link =
                rebuild(Whole::template load<Reuse::again>(links[hop], threadIdx.x));
            if (direction(hop) == LATTICE_T)
                (is_forward(hop) ? sum.lower : sum.upper) =
                    scaled(multiply<false>(link, unbiased<Number>(from.raw(is_forward(hop)))),
                           from.scale());
            else
                expand(multiply<false>(link, project<Number>(from.raw(false), from.raw(true), hop)),
                       from.scale(), hop, sum);
        }
        return sum;
    }

  private:
    using Whole = Record<Real, LATTICE_LINK_REALS>;

    char links[hops][Whole::bytes];
    uint32_t neighbours[hops][LATTICE_GPU_LANES];

    // Both loads come first, so that they wait together.
    template <class Stored>
    __device__ void prepare_along(const Hopping<Real> &d, const Site &site, int mu) {
        const Link<Real> unit = {{{{1}, {}, {}}, {{}, {1}, {}}, {{}, {}, {1}}}};
        const bool is_gauged = d.temporal_gauge && mu == LATTICE_T;
        const auto is_stored = [&](int hop) { return !is_gauged || d.around.at_edge(site, hop); };
        Stored stored[2] = {};
        UNROLL
        for (int i = 0; i < 2; i++)
            if (is_stored(2 * mu + i))
                stored[i] =
                    d.around.template stored_link<Stored, Reuse::once>(site, 2 * mu + i, is_gauged);
        UNROLL
        for (int i = 0; i < 2; i++)
            put(d, site, 2 * mu + i, is_stored(2 * mu + i) ? rebuild(stored[i]) : unit);
    }

    // 1 -+ g_t keeps one half of the spinor, doubled. D' is D with each projector on the opposite
    // hop, so for the adjoint the two hops of a direction change places.
    __device__ void put(const Hopping<Real> &d, const Site &site, int hop, const Link<Real> &link) {
        Real weight = d.space_weight;
        if (direction(hop) == LATTICE_T)
            weight = d.around.at_edge(site, hop) ? 2 * d.boundary_weight : 2;
        weight *= d.left_out >> hop & 1 ? 0 : Field<Number>::unit;
        Whole record;
        UNROLL
        for (int i = 0; i < 9; i++)
            record.set_pair(
                i, (is_forward(hop) ? link.e[i / 3][i % 3] : link.e[i % 3][i / 3].conj()) * weight);
        record.template store<Reuse::again>(links[hop ^ d.adjoint], threadIdx.x);
        neighbours[hop ^ d.adjoint][threadIdx.x] = d.around.neighbour(site, hop);
    }
};

// This warp's share of the sources that have work. Lane k looks at source k.
__device__ lattice_sources share_of(const BatchPass &all) {
    if (!__any_sync(~0u, all.has_site()))
        return 0;
    const bool works = all.sources.set >> threadIdx.x & 1 && all.of(threadIdx.x).has_work();
    const unsigned before = __ballot_sync(~0u, works) & ((1u << threadIdx.x) - 1);
    return __ballot_sync(~0u, works && __popc(before) % run_warps == threadIdx.y);
}

template <class Number, unsigned Shape>
__global__ void __launch_bounds__(LATTICE_GPU_LANES *run_warps *block_runs<Number>, 4)
    hop_batch(const BatchPass all, unsigned given_shape,
              const __grid_constant__ Hopping<RealOf<Number>> d, const Operands<Number> fields) {
    __shared__ PreparedHops<Number> of_runs[block_runs<Number>];
    PreparedHops<Number> &prepared = of_runs[threadIdx.z];
    const unsigned shape = Shape == any_shape ? given_shape : Shape;
    const Site site = d.around.sweep.site(all.turn());
    prepared.prepare(d, site);
    gpu::follow_previous_kernel();
    const lattice_sources share = share_of(all);
    __syncthreads();
    for (lattice_sources left = share; left; left &= left - 1) {
        const BatchPass pass = all.of(__ffs(static_cast<int>(left)) - 1);
        const Operands<Number> own = fields.of(pass).unswapped();
        asm volatile("" ::: "memory"); // The links would not fit in registers.
        finish_site(pass, shape, own, site.index, prepared.apply(own.in));
    }
}

// Double serves mostly for the true residuals.
template <class Number>
auto kernel_for(unsigned shape) {
    const auto instance = [](auto fixed) { return hop_batch<Number, fixed>; };
    if constexpr (sizeof(Number) == 8)
        return kernel_among<0>(shape, instance);
    else
        return kernel_for_usual(shape, instance);
}

template <class Number, class Real = RealOf<Number>>
tb_status launch_batch(const lattice_queue *queue, lattice_hop_pass pass, lattice_control control) {
    const lattice_operator *op = pass.op;
    const Hopping<Real> d = {
        Neighbourhood(op, pass.out->parity, lattice_source_count(queue->active)),
        op->recon,
        op->temporal_gauge,
        pass.adjoint,
        pass.left_out,
        static_cast<Real>(op->weights.space),
        static_cast<Real>(op->weights.boundary)};
    pass.adjoint = false; // The prepared hops see to that.
    const unsigned shape = shape_of(&pass, control),
                   runs = gpu::blocks_for(d.around.sweep.sites, Runs::sites),
                   apart = gpu::blocks_for(d.around.sweep.stride[LATTICE_Z], Runs::sites),
                   blocks = gpu::blocks_for(runs, apart * block_runs<Number>) * apart;
    TB_TRY(gpu::launch(
        {queue->context->stream, blocks, dim3(Runs::sites, run_warps, block_runs<Number>), true},
        kernel_for<Number>(shape), BatchPass(queue, control, Runs{gpu::Divisor(apart)}), shape, d,
        Operands<Number>(&pass)));
    return control.sums ? lattice_gpu_advance_alone(queue, runs, control) : TB_OK;
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_batch_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                                lattice_control control) {
    return lattice::with_number(pass->op->precision, [&](auto number) {
        return lattice::launch_batch<decltype(number)>(queue, *pass, control);
    });
}
