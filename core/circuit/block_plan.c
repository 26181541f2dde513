// The matrix products of the block path, and the order of all its steps.
#include "core/circuit/block_plan.h"

#include <stdlib.h>

#include "core/circuit/block_planner.h"

static const circuit_sum *end_of_layer(const circuit_planner *p, const circuit_sum *first) {
    const circuit_sum *end = first;
    while (end < p->sums + p->sum_count && end->layer == first->layer)
        end++;
    return end;
}

static const circuit_sum *end_of_shape(const circuit_sum *first, const circuit_sum *limit) {
    const circuit_sum *end = first;
    while (end < limit && end->rows == first->rows && end->columns == first->columns)
        end++;
    return end;
}

static void add_step(circuit_steps *steps, circuit_step step) {
    APPEND(steps->steps, steps->count, step);
}

// One matrix product. Those that agree up to `round` share a call, and rounds follow each other.
typedef struct {
    int64_t round, accumulates, m, n, k;
    void *matrices[3];
} product;

static int by_call(const void *first, const void *second) {
    const product *a = first, *b = second;
    return FIRST_SIGN(a->round - b->round, a->accumulates - b->accumulates, a->m - b->m,
                      a->n - b->n, a->k - b->k);
}

static tb_status add_calls(const circuit_planner *p, circuit_result kind, product *products,
                           int64_t count, circuit_steps *steps) {
    qsort(products, (size_t)count, sizeof *products, by_call);
    for (const product *first = products, *end = first; first < products + count; first = end) {
        while (end < products + count && by_call(first, end) == 0)
            end++;
        const int64_t size = end - first;
        void **pointers = NULL;
        TB_TRY(tb_pool_take(p->context->host, 3 * size, sizeof *pointers, &pointers));
        for (int64_t i = 0; i < 3 * size; i++)
            pointers[i] = first[i % size].matrices[i / size];
        circuit_multiplication call = {(int)first->m,
                                       (int)first->n,
                                       (int)first->k,
                                       (int)size,
                                       kind == CIRCUIT_MAKES_FLOWS,
                                       kind == CIRCUIT_MAKES_VALUES,
                                       kind == CIRCUIT_MAKES_FLOWS,
                                       first->accumulates,
                                       pointers,
                                       NULL};
        TB_TRY(tb_device_copy(p->context, pointers, 3 * size, sizeof *pointers, &call.pointers));
        add_step(steps, (circuit_step){CIRCUIT_MULTIPLY, .multiplication = call});
    }
    return TB_OK;
}

static product product_of(const circuit_planner *p, circuit_result kind, const circuit_sum *sum) {
    const int64_t batch = p->job->settings.batch, at = p->job->layout.panels[sum->matrix].offset;
    char *weights = (char *)p->job->weights + at * p->bytes;
    if (kind == CIRCUIT_MAKES_VALUES)
        return (product){
            0, 0, batch, sum->rows, sum->columns, {sum->operand, weights, sum->values}};
    if (kind == CIRCUIT_MAKES_ADJOINTS)
        return (product){
            0, 0, batch, sum->columns, sum->rows, {sum->ratios, weights, sum->adjoint}};
    char *flows = (char *)p->job->flows + at * tb_precision_bytes(p->job->real);
    return (product){0, 0, sum->rows, sum->columns, batch, {sum->ratios, sum->operand, flows}};
}

// `earlier` counts each matrix's products so far. No two into the same flows may share a call.
static tb_status add_layer_products(const circuit_planner *p, circuit_result kind,
                                    const circuit_sum *first, const circuit_sum *end,
                                    product *products, int64_t *earlier, circuit_steps *steps) {
    for (const circuit_sum *sum = first; sum < end; sum++) {
        product *own = &products[sum - first];
        *own = product_of(p, kind, sum);
        own->round = kind == CIRCUIT_MAKES_FLOWS ? earlier[sum->matrix]++ : 0;
        own->accumulates = own->round > 0;
    }
    return add_calls(p, kind, products, end - first, steps);
}

// With all operands kept, each matrix's flows are one product over all the sums that share it.
static tb_status add_final_products(const circuit_planner *p, product *products,
                                    circuit_steps *steps) {
    int64_t count = 0;
    for (const circuit_sum *sum = p->sums; sum < p->sums + p->sum_count; sum++)
        if (sum->tied_sums > 0) {
            products[count] = product_of(p, CIRCUIT_MAKES_FLOWS, sum);
            products[count++].k *= sum->tied_sums;
        }
    return add_calls(p, CIRCUIT_MAKES_FLOWS, products, count, steps);
}

static tb_status add_gatherings(circuit_planner *p, const circuit_sum *first,
                                const circuit_sum *end, circuit_steps *steps) {
    for (; first < end; first = end_of_shape(first, end)) {
        circuit_step step = {.kind = CIRCUIT_GATHER};
        TB_TRY(circuit_plan_gathering(p, first, end_of_shape(first, end), &step.gathering));
        add_step(steps, step);
    }
    return TB_OK;
}

static tb_status add_counting(circuit_planner *p, const circuit_sum *first, const circuit_sum *end,
                              circuit_steps *steps) {
    circuit_step step = {.kind = CIRCUIT_COUNT};
    TB_TRY(circuit_plan_counting(p, first, end, &step.counting));
    if (step.counting.tables > 0)
        add_step(steps, step);
    return TB_OK;
}

// Room for the matrix products of BLAS, and how many each matrix's flows have had.
typedef struct {
    product *products;
    int64_t *earlier;
} blas_room;

static tb_status add_blas_layer(circuit_planner *p, const circuit_sum *first,
                                const circuit_sum *end, bool backward, blas_room room,
                                circuit_steps *steps) {
    if (!backward || !circuit_keeps_operands(p->job)) {
        TB_TRY(add_gatherings(p, first, end, steps));
        TB_TRY(add_layer_products(p, backward ? CIRCUIT_MAKES_FLOWS : CIRCUIT_MAKES_VALUES, first,
                                  end, room.products, room.earlier, steps));
    }
    if (!backward)
        return TB_OK;
    TB_TRY(add_layer_products(p, CIRCUIT_MAKES_ADJOINTS, first, end, room.products, room.earlier,
                              steps));
    circuit_step step = {.kind = CIRCUIT_COLLECT};
    TB_TRY(circuit_plan_collection(p, first, end, &step.collection));
    if (step.collection.targets > 0)
        add_step(steps, step);
    return p->job->counts_once ? TB_OK : add_counting(p, first, end, steps);
}

static tb_status add_tiling(const circuit_planner *p, const circuit_sum *first,
                            const circuit_sum *end, circuit_result result, circuit_steps *steps) {
    circuit_step step = {.kind = CIRCUIT_TILE};
    TB_TRY(circuit_plan_tiling(p, first, end, result, &step.tiling));
    add_step(steps, step);
    return TB_OK;
}

static tb_status add_fused_layer(circuit_planner *p, const circuit_sum *first,
                                 const circuit_sum *end, bool backward, circuit_steps *steps) {
    circuit_step step = {.kind = CIRCUIT_WALK};
    if (first->is_chained) {
        TB_TRY(circuit_plan_stage(p, first, end, backward, &step.stage));
        add_step(steps, step);
        return TB_OK;
    }
    step.kind = backward ? CIRCUIT_COLLECT : CIRCUIT_GATHER;
    TB_TRY(backward ? circuit_plan_ratios(p, first, end, &step.collection)
                    : circuit_plan_gathering(p, first, end, &step.gathering));
    if (!backward || step.collection.targets > 0)
        add_step(steps, step);
    return add_tiling(p, first, end, backward ? CIRCUIT_MAKES_ADJOINTS : CIRCUIT_MAKES_VALUES,
                      steps);
}

static tb_status add_layer(circuit_planner *p, const circuit_sum *first, const circuit_sum *end,
                           bool backward, blas_room room, circuit_steps *steps) {
    return p->job->fused ? add_fused_layer(p, first, end, backward, steps)
                         : add_blas_layer(p, first, end, backward, room, steps);
}

static tb_status plan_backward(circuit_planner *p, blas_room room, circuit_steps *steps) {
    const circuit_sum *last = p->sums + p->sum_count;
    if (p->job->fused)
        TB_TRY(circuit_list_uses(p));
    for (const circuit_sum *end = last, *first = end; end > p->sums; end = first) {
        while (first > p->sums && first[-1].layer == end[-1].layer)
            first--;
        TB_TRY(add_layer(p, first, end, true, room, steps));
    }
    if (p->job->counts_once)
        TB_TRY(add_counting(p, p->sums, last, steps));
    if (p->job->fused)
        return add_tiling(p, p->sums, last, CIRCUIT_MAKES_FLOWS, steps);
    return circuit_keeps_operands(p->job) ? add_final_products(p, room.products, steps) : TB_OK;
}

static tb_status plan_check(const circuit_planner *p, circuit_value_check *check) {
    circuit_sum_values *list = NULL;
    TB_TRY(tb_pool_take(p->scratch, p->sum_count, sizeof *list, &list));
    for (const circuit_sum *sum = p->sums; sum < p->sums + p->sum_count; sum++)
        list[check->sums++] = (circuit_sum_values){sum->values, (int32_t)sum->rows,
                                                   (int32_t)p->graph->vectors[sum->vector].width};
    return tb_device_copy(p->context, list, check->sums, sizeof *list, &check->sum);
}

static tb_status make(circuit_planner *p, circuit_block_plan *plan) {
    blas_room room = {0};
    TB_TRY(circuit_place_sums(p));
    TB_TRY(plan_check(p, &plan->check));
    const circuit_sum *root = &p->sums[p->sum_of[p->graph->vector_count - 1]];
    plan->root = (circuit_root){root->values, root->exponents, root->ratios};
    TB_TRY(tb_pool_take(p->scratch, p->sum_count, sizeof *room.products, &room.products));
    TB_TRY(tb_pool_take(p->scratch, p->graph->matrix_count, sizeof *room.earlier, &room.earlier));
    for (const circuit_sum *first = p->sums; first < p->sums + p->sum_count;
         first = end_of_layer(p, first))
        TB_TRY(add_layer(p, first, end_of_layer(p, first), false, room, &plan->forward));
    return circuit_has_backward_pass(p->job) ? plan_backward(p, room, &plan->backward) : TB_OK;
}

tb_status circuit_block_plan_make(const tb_context *context, const circuit_job *job,
                                  circuit_block_plan *plan) {
    tb_pool scratch = {0};
    circuit_planner planner = {context,
                               job,
                               &job->layout.graph,
                               &scratch,
                               tb_precision_bytes(job->stored),
                               .operand_bytes =
                                   job->fused ? sizeof(uint16_t) : tb_precision_bytes(job->stored)};
    *plan = (circuit_block_plan){0};
    const tb_status status = make(&planner, plan);
    tb_pool_own(context->host, plan->forward.steps);
    tb_pool_own(context->host, plan->backward.steps);
    tb_pool_release(&scratch);
    free(planner.links);
    return status;
}
