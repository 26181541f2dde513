// The host's side of the paper's design: a launch for each node and pass, and one to rescale it.
#include "gpu/phylo/backend.h"
#include "gpu/phylo/paper.h"

typedef struct {
    phylo_common_buffers common;
    phylo_paper paper;
} engine;

static phylo_entry by_columns(const phylo_table *table, const phylo_job *job, int index) {
    const int column = index / table->width, row = index % table->width;
    if (column < table->width)
        return (phylo_entry){PHYLO_MATRIX, row, column};
    return (phylo_entry){PHYLO_MESSAGE, job->problem.states + column - table->width, row};
}

static tb_status prepare_matrices(const tb_context *context, engine *e) {
    const phylo_job *job = e->common.job;
    phylo_paper *paper = &e->paper;
    const int pad = paper->padded_states;
    const tb_precision precision = job->settings.precision;
    const int64_t count = (int64_t)paper->categories * paper->edges;
    paper->matrix_entries = (pad + job->problem.symbols - paper->states) * pad;
    phylo_table *table = &e->common.tables[0];
    *table = (phylo_table){.edges = paper->edges,
                           .entries = paper->matrix_entries,
                           .width = pad,
                           .layout = by_columns,
                           .precision = precision,
                           .category_stride = (int64_t)paper->edges * paper->matrix_entries};
    TB_TRY(tb_pool_take(context->device, count * table->entries, tb_precision_bytes(precision),
                        &table->data));
    paper->matrices = table->data;
    if (job->settings.gradient && pad > 4)
        TB_TRY(tb_pool_take(context->device, count * pad * pad, tb_precision_bytes(precision),
                            &paper->transposes));
    phylo_table rates = {
        .entries = pad * pad, .width = pad, .layout = phylo_matrix_by_rows, .precision = precision};
    TB_TRY(phylo_table_of_rates(context, job, &rates));
    paper->rate_matrices = rates.data;
    return TB_OK;
}

static void turn_tips(void *packed, const void *subject) {
    const engine *e = subject;
    phylo_tips_by_taxon(&e->common.job->problem, e->paper.padded_patterns, packed);
}

static tb_status upload_data(const tb_context *context, engine *e) {
    const phylo_problem *problem = &e->common.job->problem;
    phylo_paper *paper = &e->paper;
    uint8_t *tips = NULL;
    const int64_t cells = paper->taxa * paper->padded_patterns;
    TB_TRY(tb_pool_take(context->device, cells, 1, &tips));
    TB_TRY(tb_upload(context, "upload_data", tips, (size_t)cells, turn_tips, e));
    paper->tips = tips;
    paper->rates = e->common.rates;
    paper->weights = e->common.weights;
    paper->counts = e->common.counts;
    paper->log_likelihoods = e->common.columns;
    TB_TRY(tb_device_copy(context, problem->symbol_states, problem->symbols, problem->states,
                          &paper->symbol_states));
    return tb_device_copy(context, problem->frequencies, problem->categories,
                          problem->states * sizeof(double), &paper->frequencies);
}

static tb_status take_batch(const tb_context *context, engine *e) {
    const phylo_job *job = e->common.job;
    phylo_paper *paper = &e->paper;
    const size_t bytes =
        tb_precision_bytes(job->settings.precision) * paper->categories * paper->padded_states;
    const int64_t pre_nodes = job->settings.gradient ? paper->edges + 1 : 0;
    paper->capacity =
        phylo_common_batch(&e->common,
                           (double)((job->plan.steps + pre_nodes) * bytes +
                                    (8 + paper->categories) * pre_nodes + 4 * paper->categories),
                           paper->block_columns);
    TB_TRY(tb_pool_take(context->device, job->plan.steps * paper->capacity, bytes, &paper->post));
    const int64_t exponents = paper->categories * paper->capacity;
    TB_TRY(tb_pool_take(context->device, exponents, sizeof(int32_t), &paper->exponents));
    if (!job->settings.gradient)
        return TB_OK;
    TB_TRY(tb_pool_take(context->device, job->plan.steps * exponents, sizeof(int16_t),
                        &paper->step_exponents));
    TB_TRY(tb_pool_take(context->device, pre_nodes * paper->capacity, bytes, &paper->pre));
    return tb_pool_take(context->device, paper->edges * paper->capacity, sizeof(double),
                        &paper->derivatives);
}

static tb_status prepare(const tb_context *context, const phylo_job *job, void *state) {
    engine *e = state;
    const int states = job->problem.states;
    const int block_columns = phylo_paper_block_columns(states, job->settings.block_columns);
    e->common = (phylo_common_buffers){.job = job, .table_count = 1};
    e->paper = (phylo_paper){
        .single = job->settings.precision == TB_SINGLE,
        .taxa = job->plan.taxa,
        .edges = job->plan.edges,
        .categories = job->problem.categories,
        .states = states,
        .padded_states = phylo_paper_padded_states(states),
        .block_columns = block_columns,
        .staged_columns = job->settings.staged_columns,
        .patterns = job->problem.patterns,
        .padded_patterns = tb_round_up(job->problem.patterns, block_columns),
    };
    TB_TRY(prepare_matrices(context, e));
    TB_TRY(phylo_common_open(context, &e->common));
    TB_TRY(upload_data(context, e));
    return take_batch(context, e);
}

static tb_status launch(const tb_context *context, const phylo_paper *paper,
                        phylo_paper_kernel kernel, int node, int first, int second) {
    return phylo_paper_launch(context, paper, (phylo_paper_call){kernel, node, first, second});
}

// Nothing is made from a tip's q, so that alone is not rescaled.
static tb_status queue_child(const tb_context *context, const phylo_paper *paper, int child,
                             int parent, int sibling) {
    TB_TRY(launch(context, paper, PHYLO_PRE_ORDER, child, parent, sibling));
    return child < paper->taxa ? TB_OK : launch(context, paper, PHYLO_RESCALE_PRE, child, 0, 0);
}

static tb_status queue_batch(const tb_context *context, const engine *e, const phylo_paper *paper) {
    const phylo_plan *plan = &e->common.job->plan;
    tb_mark(context, "post_order");
    for (int s = 0; s < plan->steps; s++) {
        const phylo_step step = plan->step[s];
        TB_TRY(launch(context, paper, PHYLO_POST_ORDER, plan->taxa + s, step.near, step.far));
        TB_TRY(launch(context, paper, PHYLO_RESCALE_POST, plan->taxa + s, 0, 0));
    }
    tb_mark(context, "root");
    TB_TRY(launch(context, paper, PHYLO_ROOT, 0, 0, 0));
    if (paper->pre) {
        tb_mark(context, "pre_order");
        for (int s = plan->steps - 1; s >= 0; s--) {
            const phylo_step step = plan->step[s];
            TB_TRY(queue_child(context, paper, step.far, plan->taxa + s, step.near));
            TB_TRY(queue_child(context, paper, step.near, plan->taxa + s, step.far));
        }
        tb_mark(context, "derivatives");
        TB_TRY(launch(context, paper, PHYLO_DERIVATIVES, 0, 0, 0));
    }
    tb_mark(context, "reduction");
    return phylo_paper_reduce(context, paper, &e->common);
}

static tb_status evaluate(const tb_context *context, void *state, const double *lengths,
                          double *sums, double *terms) {
    const engine *e = state;
    phylo_paper paper = e->paper;
    paper.terms = terms;
    TB_TRY(phylo_common_begin(context, &e->common, lengths));
    if (paper.transposes) {
        tb_mark(context, "transpose");
        TB_TRY(launch(context, &paper, PHYLO_TRANSPOSE, 0, 0, 0));
    }
    for (; paper.first < paper.patterns; paper.first += paper.capacity) {
        const int64_t left = paper.padded_patterns - paper.first;
        paper.columns = left < paper.capacity ? left : paper.capacity;
        TB_TRY(queue_batch(context, e, &paper));
    }
    return phylo_common_end(context, &e->common, sums);
}

const phylo_backend phylo_paper_backend = {
    .engine_bytes = sizeof(engine),
    .wide = &phylo_gpu_wide_backend,
    .walks_every_category = true,
    .prepare = prepare,
    .poison = phylo_common_poison,
    .evaluate = evaluate,
    .columns = phylo_common_columns,
};
