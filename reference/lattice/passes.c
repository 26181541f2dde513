// The solvers' passes on a CPU: each runs at once, in parallel over chunks of blocks.
#include "reference/lattice/kernels.h"

static int64_t chunks_in(int64_t blocks) {
    return (blocks + LATTICE_CHUNK_BLOCKS - 1) / LATTICE_CHUNK_BLOCKS;
}

static tb_status open_queue(lattice_queue *queue) {
    const int fewest_lanes = 2;
    return tb_pool_take(queue->context->host, chunks_in(queue->geometry->sites / 2 / fewest_lanes),
                        (size_t)queue->batch * sizeof(lattice_chunk_sums), &queue->own);
}

static const lattice_cpu_kernels *kernels_for(const lattice_field *field) {
    return lattice_cpu_kernels_for(field->layout->precision, field->layout->lanes);
}

static bool chunk_needs_ghosts(const lattice_hop_pass *pass, int64_t first, int64_t end) {
    while (first < end && !lattice_needs_ghosts(pass->op->links, pass->out->parity, first))
        first++;
    return first < end;
}

// For a hop on a slab, only the chunks that need ghosts, or only the others.
typedef struct {
    const lattice_hop_pass *hop;
    bool with_ghosts;
} selection;

// The active sources whose stage does not make them idle.
static lattice_sources at_work(const lattice_queue *queue, lattice_control control) {
    lattice_sources sources = 0;
    LATTICE_EACH_SOURCE (k, queue->active)
        sources |= queue->scalars[k].stage < control.idle_from ? lattice_only(k) : 0;
    return sources;
}

static lattice_chunk_sums *sums_of(const lattice_queue *queue, int64_t chunk) {
    return (lattice_chunk_sums *)queue->own + chunk * queue->batch;
}

static void run_chunks(const lattice_queue *queue, lattice_chunk_kernel *kernel, const void *pass,
                       int64_t blocks, lattice_control control, selection only) {
    const lattice_sources sources = at_work(queue, control);
#pragma omp parallel for schedule(static) if (blocks > 2 * LATTICE_CHUNK_BLOCKS)
    for (int64_t i = 0; i < chunks_in(blocks); i++) {
        const int64_t first = i * LATTICE_CHUNK_BLOCKS, end = first + LATTICE_CHUNK_BLOCKS < blocks
                                                                  ? first + LATTICE_CHUNK_BLOCKS
                                                                  : blocks;
        if (!only.hop || chunk_needs_ghosts(only.hop, first, end) == only.with_ghosts)
            kernel(pass, &(lattice_chunk){sources, queue->scalars, first, end, control.sums,
                                          sums_of(queue, i)});
    }
}

// Adds up the chunks' sums and then the ranks', and takes the step.
static tb_status conclude(const lattice_queue *queue, int64_t blocks, lattice_control control) {
    if (!control.sums)
        return TB_OK;
    LATTICE_EACH_SOURCE (k, queue->active) {
        lattice_scalars *scalars = &queue->scalars[k];
        for (int64_t i = 0; i < chunks_in(blocks) && scalars->stage < control.idle_from; i++)
            for (int sum = 0; sum < LATTICE_SUMS; sum++)
                scalars->sums[sum] += sums_of(queue, i)[k][sum];
        if (control.step != LATTICE_KEEP_ADDING)
            tb_sum_over(queue->geometry->communicator, scalars->sums, LATTICE_SUMS);
        lattice_advance(scalars, control.step);
    }
    return TB_OK;
}

static tb_status run(const lattice_queue *queue, lattice_chunk_kernel *kernel, const void *pass,
                     const lattice_field *field, lattice_control control) {
    if (at_work(queue, control))
        run_chunks(queue, kernel, pass, field->layout->blocks, control, (selection){0});
    return conclude(queue, field->layout->blocks, control);
}

static tb_status hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                     lattice_control control) {
    const lattice_cpu_kernels *kernels = kernels_for(pass->out);
    const int64_t blocks = pass->out->layout->blocks;
    if (!lattice_is_split(queue->geometry) || !at_work(queue, control))
        return run(queue, kernels->hop, pass, pass->out, control);
    kernels->send_faces(pass->op, pass->adjoint, pass->in);
    run_chunks(queue, kernels->hop, pass, blocks, control, (selection){pass, false});
    kernels->receive_ghosts(pass->op, pass->adjoint, pass->in);
    run_chunks(queue, kernels->hop, pass, blocks, control, (selection){pass, true});
    return conclude(queue, blocks, control);
}

static tb_status add(const lattice_queue *queue, const lattice_add_pass *pass,
                     lattice_stage idle_from) {
    return run(queue, kernels_for(pass->out)->add, pass, pass->out,
               (lattice_control){.idle_from = idle_from});
}

static tb_status sum(const lattice_queue *queue, const lattice_sum_pass *pass,
                     lattice_control control) {
    return run(queue, kernels_for(pass->out)->sum, pass, pass->out, control);
}

static tb_status end(const lattice_queue *queue, const lattice_end_pass *pass,
                     lattice_control control) {
    return run(queue, kernels_for(pass->p)->end, pass, pass->p, control);
}

static tb_status settle(lattice_queue *queue) {
    queue->active = at_work(queue, (lattice_control){.idle_from = LATTICE_HALTING});
    return TB_OK;
}

static tb_status await(lattice_queue *queue, int laps) {
    return settle(queue);
}

static tb_status add_slice_norms(const lattice_queue *queue, const lattice_field *field,
                                 double *norms) {
    const int slices = queue->geometry->extent[LATTICE_T];
    const int64_t slice_sites = queue->geometry->sites / 2 / slices;
#pragma omp parallel for schedule(static)
    for (int t = 0; t < slices; t++) {
        double norm = 0;
        for (int64_t half = t * slice_sites; half < (t + 1) * slice_sites; half++) {
            double numbers[LATTICE_SPINOR_REALS], site_norm = 0;
            lattice_get_spinor(field->layout, field->data,
                               lattice_slot(field->layout, field->parity, half), numbers);
            for (int i = 0; i < LATTICE_SPINOR_REALS; i++)
                site_norm += numbers[i] * numbers[i];
            norm += site_norm;
        }
        norms[t] += norm;
    }
    return TB_OK;
}

const lattice_passes lattice_cpu_passes = {.open = open_queue,
                                           .hop = hop,
                                           .add = add,
                                           .sum = sum,
                                           .end = end,
                                           .await = await,
                                           .settle = settle,
                                           .add_slice_norms = add_slice_norms};
