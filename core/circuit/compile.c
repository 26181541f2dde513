#include "core/circuit/compile.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "core/circuit/block_plan.h"
#include "core/circuit/range.h"
#include "core/circuit/vectorise.h"

// Matrix products pay if the matrices are not tiny, and not nearly all padding.
static bool has_dense_blocks(const circuit_layout *layout) {
    const circuit_census census = circuit_take_census(&layout->graph);
    return census.edges[CIRCUIT_SUM] >= 48 * census.sum_vectors &&
           layout->sum_entries <= 16 * census.weights;
}

// BLAS is faster on wide, dense matrices. And without a pseudocount, EM depends on flows that are
// too small to be packed.
static bool suits_fusing(const circuit_job *job, const circuit_statistics *statistics) {
    enum { MAX_FUSED_WIDTH = 256 };
    const circuit_settings *settings = &job->settings;
    const circuit_census census = circuit_take_census(&job->layout.graph);
    const bool is_wide = census.nodes[CIRCUIT_SUM] > MAX_FUSED_WIDTH * census.sum_vectors;
    return settings->precision == TB_TF32 && settings->products != CIRCUIT_RECOMPUTED &&
           (!is_wide || statistics->has_sparse_sums) &&
           (settings->task != CIRCUIT_EM || settings->pseudocount >= 1e-9);
}

// Sets the path, and if that is the block path the layout.
static tb_status consider_blocks(const tb_context *context, const circuit_backend *backend,
                                 const circuit_graph *graph, circuit_job *job) {
    circuit_settings *settings = &job->settings;
    const bool ends_in_sum = graph->vectors[graph->vector_count - 1].kind == CIRCUIT_SUM;
    if (settings->path == CIRCUIT_BLOCKS && !ends_in_sum)
        return TB_FAIL(TB_UNSUPPORTED, "the block path needs a sum at the root");
    circuit_graph wide;
    TB_TRY(circuit_vectorise(graph, context->host, &wide));
    TB_TRY(circuit_layout_make(&wide, CIRCUIT_BLOCK_PADDING, context->host, &job->layout));
    const circuit_statistics statistics = circuit_statistics_of(&wide);
    job->fused = backend->tile && suits_fusing(job, &statistics);
    if (!job->fused)
        circuit_pad_to_groups(&job->layout);
    const bool suits =
        ends_in_sum && has_dense_blocks(&job->layout) && statistics.least_weight > 0 &&
        circuit_is_within(&statistics, circuit_range_of(CIRCUIT_BLOCKS, settings->precision));
    if (settings->path == CIRCUIT_ANY_PATH)
        settings->path = suits ? CIRCUIT_BLOCKS : CIRCUIT_NODES;
    // A zero in a third factor could leave only the nodes that the first two had put far behind.
    const bool may_have_zeros = statistics.has_zeros_in_tables ||
                                (settings->task == CIRCUIT_EM && settings->pseudocount == 0);
    job->short_product = may_have_zeros ? 2 : 3;
    return TB_OK;
}

static bool needs_double(const circuit_graph *graph) {
    const circuit_statistics statistics = circuit_statistics_of(graph);
    return !circuit_is_within(&statistics, circuit_range_of(CIRCUIT_NODES, TB_SINGLE));
}

static tb_status choose_path(const tb_context *context, const circuit_backend *backend,
                             const circuit_graph *graph, circuit_job *job) {
    circuit_settings *settings = &job->settings;
    if (settings->path == CIRCUIT_ANY_PATH || settings->path == CIRCUIT_BLOCKS)
        TB_TRY(consider_blocks(context, backend, graph, job));
    const bool blocks = settings->path == CIRCUIT_BLOCKS;
    if (!blocks && settings->precision != TB_DOUBLE && needs_double(graph))
        settings->precision = TB_DOUBLE;
    job->real = tb_arithmetic_precision(settings->precision);
    job->stored = blocks ? settings->precision : job->real;
    job->range = circuit_range_of(settings->path, settings->precision);
    return blocks ? TB_OK : circuit_layout_make(graph, 1, context->host, &job->layout);
}

static tb_status list_distributions(const tb_context *context, const circuit_layout *layout,
                                    bool tables, const circuit_distribution **list,
                                    int64_t *count) {
    circuit_distribution *found = NULL;
    for (int64_t m = 0; m < layout->graph.matrix_count; m++) {
        const circuit_matrix *matrix = &layout->graph.matrices[m];
        const circuit_panel *panel = &layout->panels[m];
        const int64_t nodes = matrix->is_table == tables ? circuit_matrix_nodes(matrix) : 0;
        for (int64_t n = 0; n < nodes; n += tables ? CIRCUIT_TABLE_NODES : 1) {
            const int64_t left = nodes - n < CIRCUIT_TABLE_NODES ? nodes - n : CIRCUIT_TABLE_NODES;
            found = tb_grow(found, *count, sizeof *found);
            found[(*count)++] =
                tables ? (circuit_distribution){panel->offset + n, (int32_t)matrix->rows,
                                                (int32_t)panel->columns, (int32_t)left}
                       : (circuit_distribution){panel->offset + n * panel->columns,
                                                (int32_t)panel->columns, 1, 1};
        }
    }
    const tb_status status =
        found ? tb_device_copy(context, found, *count, sizeof *found, list) : TB_OK;
    free(found);
    return status;
}

static void pack_weights(void *packed, const void *subject) {
    const circuit_job *job = subject;
    circuit_pack(&job->layout, job->layout.graph.parameters, 0, job->stored, packed);
}

static void pack_masters(void *packed, const void *subject) {
    const circuit_job *job = subject;
    circuit_pack(&job->layout, job->layout.graph.parameters, -1, job->real, packed);
}

static tb_status load_parameters(const tb_context *context, circuit_job *job) {
    const size_t stored = tb_precision_bytes(job->stored), real = tb_precision_bytes(job->real);
    const int64_t entries = job->layout.entries;
    TB_TRY(tb_pool_take(context->device, entries, stored, &job->weights));
    TB_TRY(tb_upload(context, "upload_weights", job->weights, entries * stored, pack_weights, job));
    if (job->settings.task == CIRCUIT_FORWARD)
        return TB_OK;
    TB_TRY(tb_pool_take(context->device, entries, real, &job->flows));
    TB_TRY(list_distributions(context, &job->layout, true, &job->tables, &job->table_count));
    if (job->settings.task == CIRCUIT_FLOWS)
        return TB_OK;
    TB_TRY(list_distributions(context, &job->layout, false, &job->sums, &job->sum_count));
    TB_TRY(tb_pool_take(context->device, entries, real, &job->masters));
    return tb_upload(context, "upload_weights", job->masters, entries * real, pack_masters, job);
}

// Values, ratios and adjoints each take at most as much as the operands.
static void settle_products(const tb_context *context, const circuit_backend *backend,
                            circuit_job *job) {
    circuit_settings *settings = &job->settings;
    const double needed = (double)context->device->bytes + 4 * circuit_kept_bytes(job);
    if (settings->products == CIRCUIT_KEPT_IF_ROOM)
        settings->products = needed <= settings->room_bytes ? CIRCUIT_KEPT : CIRCUIT_RECOMPUTED;
    const bool keeps = settings->products == CIRCUIT_KEPT;
    job->fused = job->fused && (keeps || settings->task == CIRCUIT_FORWARD);
    job->counts_once = keeps && backend->has_costly_steps;
}

tb_status circuit_compile(const tb_context *context, const circuit_backend *backend,
                          const circuit_graph *graph, circuit_settings settings, circuit_job *job) {
    *job = (circuit_job){.settings = settings};
    tb_mark(context, "compile");
    TB_TRY(choose_path(context, backend, graph, job));
    tb_mark(context, NULL);
    TB_TRY(load_parameters(context, job));
    if (job->settings.path == CIRCUIT_BLOCKS)
        settle_products(context, backend, job);
    return tb_pool_take(context->device, 1, sizeof(int32_t), &job->out_of_range);
}
