// The CPU kernels of one instruction set and one precision.
#include "reference/lattice/multigrid_tmpl.h"

// Writes the blocks that need ghosts, or the others.
static void write_blocks(const lattice_operator *op, bool adjoint, const lattice_field *in,
                         const lattice_field *out, bool with_ghosts) {
    const int shift = adjoint ? 6 : 0;
    const lattice_cpu_links *links = op->links;
#pragma omp parallel
    {
        stencil s;
        spinor sum;
#pragma omp for schedule(static) nowait
        for (int64_t block = 0; block < op->layout.blocks; block++) {
            if (lattice_needs_ghosts(links, out->parity, block) != with_ghosts)
                continue;
            stencil_prepare(&s, op, out->parity, block);
            for (int part = 0; part < out->count; part++) {
                stencil_apply(&s, in, part, shift, &sum);
                store_spinor(block_of(out, part, block), &sum, shift, links->exceeds_cache);
            }
        }
        vector_finish_streams();
    }
}

static void dslash(const lattice_operator *op, bool adjoint, const lattice_field *in,
                   const lattice_field *out) {
    const bool is_split = lattice_is_split(&op->geometry);
    if (is_split)
        send_faces(op, adjoint, in);
    write_blocks(op, adjoint, in, out, false);
    if (is_split) {
        receive_ghosts(op, adjoint, in);
        write_blocks(op, adjoint, in, out, true);
    }
}

const lattice_cpu_kernels INSTANCE(lattice_kernels) = {
    .lanes = LANES,
    .dslash = dslash,
    .hop = hop_chunk,
    .add = add_chunk,
    .sum = sum_chunk,
    .end = end_chunk,
    .send_faces = send_faces,
    .receive_ghosts = receive_ghosts,
    .restrict_sites = restrict_sites,
    .prolong = prolong,
    .project = project_blocks,
    .combine = combine_blocks,
};
