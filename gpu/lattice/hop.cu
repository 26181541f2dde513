// lattice_hop_pass: the Dslash with all that follows it at a site, in one kernel.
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

template <class LinkFormat, unsigned... Shapes>
auto kernel_among(unsigned shape) {
    auto kernel = hop<LinkFormat, any_shape>;
    ((kernel = shape == Shapes ? hop<LinkFormat, Shapes> : kernel), ...);
    return kernel;
}

// The passes of the Wilson matrix's iterations get kernels without any such choice, which can load
// x and a early too. That gains 2% to 7%,
// and is left out for the temporal gauge to keep the build short.
template <class LinkFormat>
auto kernel_for(unsigned shape) {
    constexpr unsigned out_out = 1 << LATTICE_OUT_OUT, a_out = 1 << LATTICE_A_OUT,
                       x_out = 1 << LATTICE_X_OUT;
    constexpr unsigned every_sum = out_out | a_out | x_out | 1 << LATTICE_X_X | 1 << LATTICE_A_X;
    if constexpr (!LinkFormat::temporal_gauge)
        return kernel_among<LinkFormat, 0, with_x | out_out,
                            with_x | with_a | subtracting | out_out | x_out,
                            with_x | with_a | a_out, with_x | with_a | every_sum>(shape);
    else
        return kernel_among<LinkFormat>(shape);
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                          lattice_control control) {
    using namespace lattice;
    const unsigned shape = shape_of(pass, control);
    return with_format(pass->op, [&](auto format) {
        using LinkFormat = decltype(format);
        return launch_pass(queue, control, kernel_for<LinkFormat>(shape), shape,
                           Stencil<LinkFormat>(pass->op, pass->out),
                           Operands<typename LinkFormat::Number>(pass));
    });
}
