// out = D in, for one right-hand side or several.
#include "gpu/lattice/stencil.cuh"

namespace lattice {
namespace {

constexpr int block_threads = 128;

// Memory latency is hidden by loading several hops ahead, which takes registers, not by occupancy.
template <class Number, int Recon>
constexpr int resident_blocks = is_fixed<Number>                    ? 4
                                : sizeof(Number) == 4 || Recon == 8 ? 3
                                                                    : 2;

template <class Number, int Recon>
__global__ void __launch_bounds__(block_threads, resident_blocks<Number, Recon>)
    dslash(const Stencil<Number, Recon> stencil, const Field<Number> in, const Field<Number> out) {
    const uint32_t turn = blockIdx.x * block_threads + threadIdx.x;
    const Site site = stencil.sweep.site(turn);
    gpu::follow_previous_kernel();
    if (turn < stencil.sweep.sites)
        out.store(site.index, stencil.apply(in, site));
}

// A block takes one warp's worth of sites, with a warp for each of several right-hand sides. The
// first to ask for a link brings it into L1, where the others find it.
constexpr int most_sharing = 4;

template <class Number, int Recon>
__global__ void __launch_bounds__(gpu::warp_lanes *most_sharing, resident_blocks<Number, Recon>)
    dslash_many(const Stencil<Number, Recon, Reuse::again> stencil, const Field<Number> in,
                const Field<Number> out, const gpu::Divisor groups, uint32_t count, size_t stride) {
    uint32_t block = blockIdx.x;
    const uint32_t part = groups.split(block) * blockDim.y + threadIdx.y,
                   turn = block * gpu::warp_lanes + threadIdx.x;
    const Site site = stencil.sweep.site(turn);
    gpu::follow_previous_kernel();
    if (turn < stencil.sweep.sites && part < count)
        out.moved(part * stride).store(site.index, stencil.apply(in.moved(part * stride), site));
}

template <class Number, int Recon>
tb_status launch_dslash(void *stream, const lattice_operator *op, bool adjoint,
                        const lattice_field *in, const lattice_field *out) {
    const Field<Number> from(in, adjoint), to(out, adjoint);
    const int64_t sites = op->geometry.sites / 2;
    if (out->count == 1)
        return gpu::launch({stream, gpu::blocks_for(sites, block_threads), block_threads, true},
                           dslash<Number, Recon>, Stencil<Number, Recon>(op, out), from, to);
    const unsigned groups = gpu::blocks_for(out->count, most_sharing);
    const dim3 threads(gpu::warp_lanes, gpu::blocks_for(out->count, groups));
    return gpu::launch({stream, gpu::blocks_for(sites, gpu::warp_lanes) * groups, threads, true},
                       dslash_many<Number, Recon>, Stencil<Number, Recon, Reuse::again>(op, out),
                       from, to, gpu::Divisor(groups), static_cast<uint32_t>(out->count),
                       lattice_field_stride(out->layout));
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_dslash(const tb_context *context, const lattice_operator *op, bool adjoint,
                             const lattice_field *in, const lattice_field *out) {
    return lattice::with_link_format(op, [&](auto number, auto recon) {
        return lattice::launch_dslash<decltype(number), recon>(context->stream, op, adjoint, in,
                                                               out);
    });
}
