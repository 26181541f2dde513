// The buffers of the block path. Each is [sample][node], and a line is one node of all samples.
#include <stdlib.h>

#include "core/circuit/block_plan.h"
#include "core/circuit/block_planner.h"

double circuit_kept_bytes(const circuit_job *job) {
    double columns = 0;
    for (int64_t v = 0; v < job->layout.graph.vector_count; v++)
        if (job->layout.graph.vectors[v].kind == CIRCUIT_SUM)
            columns += (double)job->layout.panels[job->layout.graph.vectors[v].matrix].columns;
    return columns * (double)job->settings.batch * (double)tb_precision_bytes(job->stored);
}

static int by_matrix(const void *first, const void *second) {
    const circuit_sum *a = first, *b = second;
    return FIRST_SIGN(a->matrix - b->matrix, a->vector - b->vector);
}

static int by_layer(const void *first, const void *second) {
    const circuit_sum *a = first, *b = second;
    return FIRST_SIGN(a->layer - b->layer, a->rows - b->rows, a->columns - b->columns,
                      a->vector - b->vector);
}

// Tied sums lie one after another, so that their R and E are each one tall matrix.
static tb_status take_lasting_buffers(circuit_planner *p) {
    const circuit_job *job = p->job;
    const size_t line = (size_t)job->settings.batch * p->bytes,
                 operand_line = (size_t)job->settings.batch * p->operand_bytes;
    const bool backward = circuit_has_backward_pass(job), keeps = circuit_keeps_operands(job);
    int64_t rows = 0, columns = 0;
    qsort(p->sums, (size_t)p->sum_count, sizeof *p->sums, by_matrix);
    for (circuit_sum *sum = p->sums, *first = sum; sum < p->sums + p->sum_count; sum++) {
        first = sum->matrix == first->matrix ? first : sum;
        first->tied_sums++;
        rows += sum->rows;
        columns += sum->columns;
    }
    tb_pool *pool = p->context->device;
    circuit_sum all = {0};
    TB_TRY(tb_pool_take(pool, rows, line, &all.values));
    all.ratios = all.values;
    if (backward && !job->fused)
        TB_TRY(tb_pool_take(pool, rows, line, &all.ratios));
    TB_TRY(tb_pool_take(pool, keeps ? columns : 0, operand_line, &all.operand));
    TB_TRY(tb_pool_take(pool, p->sum_count * job->settings.batch, sizeof(int32_t), &all.exponents));
    rows = columns = 0;
    for (circuit_sum *sum = p->sums; sum < p->sums + p->sum_count; sum++) {
        sum->values = all.values + rows * line;
        sum->ratios = backward ? all.ratios + rows * line : NULL;
        sum->operand = keeps ? all.operand + columns * operand_line : NULL;
        sum->exponents = all.exponents + (sum - p->sums) * job->settings.batch;
        rows += sum->rows;
        columns += sum->columns;
    }
    return TB_OK;
}

// Whether a step after those of its own layer reads a sum's adjoint.
static bool has_lasting_adjoint(circuit_planner *p, const circuit_sum *sum) {
    bool has_input = false;
    circuit_find_links(p, sum, sum + 1);
    for (int64_t i = 0; i < p->link_count; i++)
        has_input = has_input || p->graph->vectors[p->links[i].vector].kind == CIRCUIT_INPUT;
    return p->job->fused || (p->job->counts_once && has_input);
}

// Gives each sum its adjoint, or its operand unless a chain keeps that on chip. The layers take
// turns in those that need not last.
static tb_status take_columns(circuit_planner *p, bool adjoints) {
    struct {
        int64_t column;
        bool lasts;
    } *places = NULL;
    const size_t line = (size_t)p->job->settings.batch * p->operand_bytes;
    int64_t lasting = 0, passing = 0, widest = 0;
    TB_TRY(tb_pool_take(p->scratch, p->sum_count, sizeof *places, &places));
    for (int64_t i = 0; i < p->sum_count; i++) {
        passing = i > 0 && p->sums[i].layer == p->sums[i - 1].layer ? passing : 0;
        places[i].lasts = adjoints && has_lasting_adjoint(p, &p->sums[i]);
        int64_t *taken = places[i].lasts ? &lasting : &passing;
        places[i].column = *taken;
        *taken += adjoints || !p->sums[i].is_chained ? p->sums[i].columns : 0;
        widest = passing > widest ? passing : widest;
    }
    char *all = NULL;
    TB_TRY(tb_pool_take(p->context->device, widest + lasting, line, &all));
    for (int64_t i = 0; i < p->sum_count; i++)
        if (adjoints || !p->sums[i].is_chained)
            *(adjoints ? &p->sums[i].adjoint : &p->sums[i].operand) =
                all + (places[i].column + (places[i].lasts ? widest : 0)) * line;
    return TB_OK;
}

static tb_status list_sums(circuit_planner *p) {
    const circuit_layout *layout = &p->job->layout;
    const int64_t vectors = p->graph->vector_count;
    TB_TRY(tb_pool_take(p->scratch, vectors, sizeof *p->sums, &p->sums));
    TB_TRY(tb_pool_take(p->scratch, vectors, sizeof *p->sum_of, &p->sum_of));
    TB_TRY(tb_pool_take(p->scratch, vectors, sizeof *p->uses_left, &p->uses_left));
    TB_TRY(tb_pool_take(p->scratch, vectors, sizeof *p->has_flow, &p->has_flow));
    for (int64_t v = 0; v < vectors; v++) {
        const int64_t m = p->graph->vectors[v].matrix;
        p->sum_of[v] = p->graph->vectors[v].kind == CIRCUIT_SUM ? p->sum_count++ : -1;
        if (p->sum_of[v] >= 0)
            p->sums[p->sum_of[v]] = (circuit_sum){v,
                                                  layout->layers[v],
                                                  m,
                                                  layout->panels[m].rows,
                                                  layout->panels[m].columns,
                                                  .previous = -1,
                                                  .next = -1};
    }
    circuit_find_links(p, p->sums, p->sums + p->sum_count);
    for (int64_t i = 0; i < p->link_count; i++)
        p->uses_left[p->links[i].vector]++;
    return TB_OK;
}

tb_status circuit_place_sums(circuit_planner *p) {
    TB_TRY(list_sums(p));
    if (p->job->fused)
        TB_TRY(circuit_schedule(p));
    TB_TRY(take_lasting_buffers(p));
    qsort(p->sums, (size_t)p->sum_count, sizeof *p->sums, by_layer);
    for (int64_t i = 0; i < p->sum_count; i++)
        p->sum_of[p->sums[i].vector] = i;
    if (!circuit_keeps_operands(p->job))
        TB_TRY(take_columns(p, false));
    return circuit_has_backward_pass(p->job) ? take_columns(p, true) : TB_OK;
}
