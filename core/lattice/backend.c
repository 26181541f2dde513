#include "core/lattice/backend.h"

#include "core/lattice/compression.h"

tb_status lattice_operator_load(const tb_context *context, const lattice_backend *backend,
                                const lattice_gauge *gauge, lattice_operator *op) {
    TB_TRY(lattice_check_compression(gauge, op->recon, op->precision));
    op->backend = backend;
    op->max_parts = op->max_parts > 1 ? op->max_parts : 1;
    op->geometry = gauge->geometry;
    op->temporal_gauge = gauge->temporal_frame != NULL;
    return backend->load(context, gauge, op);
}
