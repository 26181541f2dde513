// lattice_hop_pass for one source: the Dslash with all that follows it at a site, in one kernel.
#include "gpu/lattice/operands.cuh"
#include "gpu/lattice/stencil.cuh"

namespace lattice {
namespace {

// Every choice that is made at run time comes after the hops, where a branch holds up no loads.
// In double, the clover term needs every register that a thread can have.
template <class LinkFormat, unsigned Shape, class Number = typename LinkFormat::Number>
__global__ void __launch_bounds__(block_threads,
                                  sizeof(Number) == 8 ? 2 : resident_blocks<LinkFormat>)
    hop(const Pass pass, unsigned given_shape, const Stencil<LinkFormat> stencil,
        const Operands<Number> fields) {
    const unsigned shape = Shape == any_shape ? given_shape : Shape;
    const Site site = stencil.sweep.site(pass.turn());
    const auto early = stencil.load_early(site);
    if (!pass.begin())
        return;
    finish_site(pass, shape, fields, site.index, stencil.apply(fields.in, site, early));
}

// The temporal gauge has only the general kernel, to keep the build short.
template <class LinkFormat>
auto kernel_for(unsigned shape) {
    const auto instance = [](auto fixed) { return hop<LinkFormat, fixed>; };
    if constexpr (LinkFormat::temporal_gauge)
        return kernel_among<>(shape, instance);
    else
        return kernel_for_usual(shape, instance);
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                          lattice_control control) {
    using namespace lattice;
    const unsigned shape = shape_of(pass, control);
    const Pass own = Pass(queue, control).of(lattice_source_from(queue->active, 0));
    return with_format(pass->op, [&](auto format) {
        using LinkFormat = decltype(format);
        return launch_pass(queue, control, kernel_for<LinkFormat>(shape), own, shape,
                           Stencil<LinkFormat>(pass->op, pass->out->parity, 1),
                           Operands<typename LinkFormat::Number>(pass).of(own));
    });
}
