// The CPU kernels of one instruction set and one precision.
#include "reference/lattice/passes_tmpl.h"

static void dslash(const lattice_operator *op, bool adjoint, const lattice_field *in,
                   const lattice_field *out) {
    const int shift = adjoint ? 6 : 0;
    const bool streaming = ((const lattice_cpu_links *)op->links)->exceeds_cache;
#pragma omp parallel
    {
        stencil s;
        spinor sum;
#pragma omp for schedule(static) nowait
        for (int64_t block = 0; block < op->layout.blocks; block++) {
            stencil_prepare(&s, op, out->parity, block);
            for (int part = 0; part < out->count; part++) {
                stencil_apply(&s, block_of(in, part, 0), shift, &sum);
                store_spinor(block_of(out, part, block), &sum, shift, streaming);
            }
        }
        vector_finish_streams();
    }
}

const lattice_cpu_kernels INSTANCE(lattice_kernels) = {
    .lanes = LANES,
    .dslash = dslash,
    .hop = hop_chunk,
    .add = add_chunk,
    .sum = sum_chunk,
    .end = end_chunk,
};
