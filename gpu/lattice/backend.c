#include "gpu/lattice/backend.h"

#include "core/lattice/compression.h"
#include "gpu/lattice/kernels.h"

static int64_t blocks_for(int64_t sites) {
    return (sites + LATTICE_GPU_LANES - 1) / LATTICE_GPU_LANES;
}

// The links of one parity and direction, from half index `first` to the end.
typedef struct {
    const lattice_gauge *gauge;
    const lattice_operator *op;
    int parity, mu;
    int64_t first;
} link_array;

static void pack_links(void *records, const void *subject) {
    const link_array *array = subject;
    const lattice_geometry *geometry = &array->gauge->geometry;
#pragma omp parallel for schedule(static)
    for (int64_t half = array->first; half < geometry->sites / 2; half++) {
        const lattice_point point =
            lattice_point_of(geometry, lattice_site_of(geometry, array->parity, half));
        lattice_put_link(&array->op->layout, array->op->recon, records, half - array->first,
                         lattice_link(array->gauge, point, array->mu));
    }
}

static tb_status upload_links(const tb_context *context, link_array array, void **records) {
    const lattice_operator *op = array.op;
    const int64_t sites = op->geometry.sites / 2;
    if (op->temporal_gauge && array.mu == LATTICE_T)
        array.first = sites - sites / op->geometry.extent[LATTICE_T];
    const size_t bytes = (size_t)(blocks_for(sites - array.first) * LATTICE_GPU_LANES * op->recon) *
                         tb_precision_bytes(op->precision);
    TB_TRY(tb_pool_take(context->device, 1, bytes, records));
    return tb_upload(context, "upload_links", *records, bytes, pack_links, &array);
}

static tb_status load(const tb_context *context, const lattice_gauge *gauge, lattice_operator *op) {
    op->layout = (lattice_layout){
        .precision = op->precision,
        .lanes = LATTICE_GPU_LANES,
        .chunk = (int)(LATTICE_GPU_CHUNK_BYTES / tb_precision_bytes(op->precision)),
        .blocks = blocks_for(op->geometry.sites / 2),
    };
    lattice_gpu_links *links = NULL;
    TB_TRY(tb_pool_take(context->host, 1, sizeof *links, &links));
    op->links = links;
    for (int parity = 0; parity < 2; parity++)
        for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
            TB_TRY(upload_links(context,
                                (link_array){.gauge = gauge, .op = op, .parity = parity, .mu = mu},
                                &links->records[parity][mu]));
    return TB_OK;
}

const lattice_backend lattice_gpu_backend = {
    .load = load,
    .dslash = lattice_gpu_dslash,
    .passes = &lattice_gpu_passes,
};
