// out = D in, for one right-hand side or several.
#include "gpu/lattice/stencil.cuh"

namespace lattice {
namespace {

template <class LinkFormat, class Number = typename LinkFormat::Number>
__global__ void __launch_bounds__(block_threads, resident_blocks<LinkFormat>)
    dslash(const Stencil<LinkFormat> stencil, const Field<Number> in, const Field<Number> out) {
    const uint32_t turn = blockIdx.x * block_threads + threadIdx.x;
    if (turn >= stencil.sweep.sites)
        return;
    const Site site = stencil.sweep.site(turn);
    const auto early = stencil.load_early(site);
    gpu::follow_previous_kernel();
    out.store(site.index, stencil.apply(in, site, early));
}

// A block takes a run of sites, with a row of threads for each of several right-hand sides. The
// first to ask for a link brings it into L1, where the others find it.
constexpr int shared_sites = 32, max_sharing = 4;

template <class LinkFormat, class Number = typename LinkFormat::Number>
__global__ void __launch_bounds__(shared_sites *max_sharing, resident_blocks<LinkFormat>)
    dslash_many(const Stencil<LinkFormat, Reuse::again> stencil, const Field<Number> in,
                const Field<Number> out, const gpu::Divisor groups, uint32_t count, size_t stride) {
    uint32_t block = blockIdx.x;
    const uint32_t part = groups.split(block) * blockDim.y + threadIdx.y,
                   turn = block * shared_sites + threadIdx.x;
    const Site site = stencil.sweep.site(turn);
    gpu::follow_previous_kernel();
    if (turn < stencil.sweep.sites && part < count)
        out.moved(part * stride)
            .store(site.index, stencil.apply(in.moved(part * stride), site, {}));
}

template <class LinkFormat>
tb_status launch_dslash(void *stream, const lattice_operator *op, bool adjoint,
                        const lattice_field *in, const lattice_field *out) {
    const Field<typename LinkFormat::Number> from(in, adjoint), to(out, adjoint);
    const int64_t sites = op->geometry.sites / 2;
    if (out->count == 1)
        return gpu::launch({stream, gpu::blocks_for(sites, block_threads), block_threads, true},
                           dslash<LinkFormat>, Stencil<LinkFormat>(op, out->parity, 1), from, to);
    const unsigned groups = gpu::blocks_for(out->count, max_sharing);
    const dim3 threads(shared_sites, gpu::blocks_for(out->count, groups));
    return gpu::launch({stream, gpu::blocks_for(sites, shared_sites) * groups, threads, true},
                       dslash_many<LinkFormat>,
                       Stencil<LinkFormat, Reuse::again>(op, out->parity, out->count), from, to,
                       gpu::Divisor(groups), static_cast<uint32_t>(out->count),
                       lattice_field_stride(out->layout));
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_dslash(const tb_context *context, const lattice_operator *op, bool adjoint,
                             const lattice_field *in, const lattice_field *out) {
    return lattice::with_format(op, [&](auto format) {
        return lattice::launch_dslash<decltype(format)>(context->stream, op, adjoint, in, out);
    });
}
