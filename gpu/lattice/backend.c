#include "gpu/lattice/backend.h"

#include "core/lattice/compression.h"
#include "gpu/lattice/multigrid/kernels.h"
#include "gpu/runtime/check.h"
#include "gpu/runtime/device.h"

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

static void pack_entering(void *records, const void *subject) {
    const link_array *array = subject;
    const lattice_geometry *geometry = &array->gauge->geometry;
    for (int64_t half = 0; half < lattice_slice_sites(geometry) / 2; half++)
        lattice_put_link(&array->op->layout, array->op->recon, records, half,
                         array->gauge->entering[lattice_site_of(geometry, array->parity, half)]);
}

static tb_status take_message(const tb_context *context, const lattice_operator *op, void **data) {
    return op->geometry.communicator->reaches_gpu
               ? tb_pool_take(context->device, op->max_parts, lattice_face_bytes(op), data)
               : gpu_take_pinned(context->host, op->max_parts, lattice_face_bytes(op), data);
}

static void release_event(void *event, size_t bytes) {
    cudaEventDestroy(event);
}

static void release_stream(void *stream, size_t bytes) {
    cudaStreamDestroy(stream);
}

// Its kernels go first, so that the faces leave early.
static tb_status open_side_stream(tb_pool *pool, lattice_gpu_halo *halo) {
    const int highest_priority = -100;
    cudaStream_t stream = NULL;
    cudaEvent_t event = NULL;
    TB_TRY(gpu_check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest_priority),
                     "to create a stream"));
    tb_pool_adopt(pool, halo->stream = stream, 0, release_stream);
    TB_TRY(
        gpu_check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "to create an event"));
    tb_pool_adopt(pool, halo->event = event, 0, release_event);
    return TB_OK;
}

static tb_status load_halo(const tb_context *context, const lattice_gauge *gauge,
                           const lattice_operator *op, lattice_gpu_halo *halo) {
    halo->layout = op->layout;
    halo->layout.blocks = blocks_for(lattice_slice_sites(&op->geometry) / 2);
    const size_t link_bytes = (size_t)(halo->layout.blocks * LATTICE_GPU_LANES * op->recon) *
                              tb_precision_bytes(op->precision);
    for (int i = 0; i < 2; i++) {
        TB_TRY(tb_pool_take(context->device, op->max_parts, lattice_field_stride(&halo->layout),
                            &halo->ghosts[i]));
        TB_TRY(take_message(context, op, &halo->send[i]));
        TB_TRY(take_message(context, op, &halo->receive[i]));
        TB_TRY(tb_pool_take(context->device, 1, link_bytes, &halo->entering[i]));
        TB_TRY(tb_upload(context, "upload_links", halo->entering[i], link_bytes, pack_entering,
                         &(link_array){.gauge = gauge, .op = op, .parity = i}));
    }
    return open_side_stream(context->host, halo);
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
    return lattice_is_split(&op->geometry) ? load_halo(context, gauge, op, &links->halo) : TB_OK;
}

static tb_status dslash(const tb_context *context, const lattice_operator *op, bool adjoint,
                        const lattice_field *in, const lattice_field *out) {
    return (lattice_is_split(&op->geometry) ? lattice_gpu_slab_dslash
                                            : lattice_gpu_dslash)(context, op, adjoint, in, out);
}

static double free_bytes(void) {
    size_t free = 0, total = 0;
    return cudaMemGetInfo(&free, &total) == cudaSuccess ? (double)free : 0;
}

static const lattice_multigrid_kernels multigrid = {
    .restrict_to = lattice_gpu_restrict,
    .prolong = lattice_gpu_prolong,
    .multiply = lattice_gpu_multiply,
    .project = lattice_gpu_project,
    .combine = lattice_gpu_combine,
    .store = lattice_gpu_store,
    .invert = lattice_gpu_invert,
    .invert_roots = lattice_gpu_invert_roots,
};

const lattice_backend lattice_gpu_backend = {
    .load = load,
    .dslash = dslash,
    .free_bytes = free_bytes,
    .passes = &lattice_gpu_passes,
    .multigrid = &multigrid,
};
