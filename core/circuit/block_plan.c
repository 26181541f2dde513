// The buffers and the matrix products of the block path, and the order of all its steps.
#include "core/circuit/block_plan.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "core/circuit/block_planner.h"

static int sign_of(int64_t number) {
    return (number > 0) - (number < 0);
}

// Orders two records by the first of their `count` differences that is not zero.
static int first_sign(const int64_t *differences, int count) {
    int i = 0;
    while (i < count - 1 && differences[i] == 0)
        i++;
    return sign_of(differences[i]);
}

static int by_matrix(const void *first, const void *second) {
    const circuit_sum *a = first, *b = second;
    return sign_of(a->matrix != b->matrix ? a->matrix - b->matrix : a->vector - b->vector);
}

static int by_layer(const void *first, const void *second) {
    const circuit_sum *a = first, *b = second;
    return first_sign((const int64_t[]){a->layer - b->layer, a->rows - b->rows,
                                        a->columns - b->columns, a->vector - b->vector},
                      4);
}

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

static bool has_backward_pass(const circuit_job *job) {
    return job->settings.task != CIRCUIT_FORWARD;
}

static bool keeps_operands(const circuit_job *job) {
    return has_backward_pass(job) && job->settings.products == CIRCUIT_KEPT;
}

double circuit_kept_bytes(const circuit_job *job) {
    double columns = 0;
    for (int64_t v = 0; v < job->layout.graph.vector_count; v++)
        if (job->layout.graph.vectors[v].kind == CIRCUIT_SUM)
            columns += (double)job->layout.panels[job->layout.graph.vectors[v].matrix].columns;
    return columns * (double)job->settings.batch * (double)tb_precision_bytes(job->stored);
}

// Tied sums lie one after another, so that their R and E are each one tall matrix.
static tb_status take_lasting_buffers(circuit_planner *p) {
    const size_t line = (size_t)p->job->settings.batch * p->bytes;
    int64_t rows = 0, columns = 0;
    qsort(p->sums, (size_t)p->sum_count, sizeof *p->sums, by_matrix);
    for (const circuit_sum *sum = p->sums; sum < p->sums + p->sum_count; sum++) {
        rows += sum->rows;
        columns += sum->columns;
    }
    tb_pool *pool = p->context->device;
    circuit_sum all = {0};
    TB_TRY(tb_pool_take(pool, rows, line, &all.values));
    TB_TRY(tb_pool_take(pool, has_backward_pass(p->job) ? rows : 0, line, &all.ratios));
    TB_TRY(tb_pool_take(pool, keeps_operands(p->job) ? columns : 0, line, &all.operand));
    TB_TRY(
        tb_pool_take(pool, p->sum_count * p->job->settings.batch, sizeof(int32_t), &all.exponents));
    rows = columns = 0;
    for (circuit_sum *sum = p->sums; sum < p->sums + p->sum_count; sum++) {
        sum->values = all.values + rows * line;
        sum->ratios = has_backward_pass(p->job) ? all.ratios + rows * line : NULL;
        sum->operand = keeps_operands(p->job) ? all.operand + columns * line : NULL;
        sum->exponents = all.exponents + (sum - p->sums) * p->job->settings.batch;
        rows += sum->rows;
        columns += sum->columns;
    }
    return TB_OK;
}

// The layers take turns in these.
static tb_status take_layer_buffers(circuit_planner *p) {
    const size_t line = (size_t)p->job->settings.batch * p->bytes;
    int64_t widest = 0, columns = 0;
    qsort(p->sums, (size_t)p->sum_count, sizeof *p->sums, by_layer);
    for (const circuit_sum *sum = p->sums; sum < p->sums + p->sum_count; sum++) {
        columns = sum->columns + (sum > p->sums && sum[-1].layer == sum->layer ? columns : 0);
        widest = columns > widest ? columns : widest;
    }
    char *operands = NULL, *adjoints = NULL;
    TB_TRY(tb_pool_take(p->context->device, keeps_operands(p->job) ? 0 : widest, line, &operands));
    TB_TRY(
        tb_pool_take(p->context->device, has_backward_pass(p->job) ? widest : 0, line, &adjoints));
    for (circuit_sum *sum = p->sums; sum < p->sums + p->sum_count; sum++) {
        columns = sum > p->sums && sum[-1].layer == sum->layer ? columns + sum[-1].columns : 0;
        sum->operand = sum->operand ? sum->operand : operands + columns * line;
        sum->adjoint = has_backward_pass(p->job) ? adjoints + columns * line : NULL;
        p->sum_of[sum->vector] = sum - p->sums;
    }
    return TB_OK;
}

static void add_step(circuit_steps *steps, circuit_step step) {
    steps->steps = tb_grow(steps->steps, steps->count, sizeof step);
    steps->steps[steps->count++] = step;
}

typedef enum { VALUES, ADJOINTS, FLOWS } product_kind;

// One matrix product. Those that agree up to `round` share a call, and rounds follow each other.
typedef struct {
    int64_t round, accumulates, m, n, k;
    void *matrices[3];
} product;

static int by_call(const void *first, const void *second) {
    const product *a = first, *b = second;
    return first_sign((const int64_t[]){a->round - b->round, a->accumulates - b->accumulates,
                                        a->m - b->m, a->n - b->n, a->k - b->k},
                      5);
}

static tb_status add_calls(const circuit_planner *p, product_kind kind, product *products,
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
        circuit_multiplication call = {
            (int)first->m,  (int)first->n, (int)first->k,      (int)size, kind == FLOWS,
            kind == VALUES, kind == FLOWS, first->accumulates, pointers,  NULL};
        TB_TRY(tb_device_copy(p->context, pointers, 3 * size, sizeof *pointers, &call.pointers));
        add_step(steps, (circuit_step){CIRCUIT_MULTIPLY, .multiplication = call});
    }
    return TB_OK;
}

static product product_of(const circuit_planner *p, product_kind kind, const circuit_sum *sum) {
    const int64_t batch = p->job->settings.batch, at = p->job->layout.panels[sum->matrix].offset;
    char *weights = (char *)p->job->weights + at * p->bytes;
    if (kind == VALUES)
        return (product){
            0, 0, batch, sum->rows, sum->columns, {sum->operand, weights, sum->values}};
    if (kind == ADJOINTS)
        return (product){
            0, 0, batch, sum->columns, sum->rows, {sum->ratios, weights, sum->adjoint}};
    char *flows = (char *)p->job->flows + at * tb_precision_bytes(p->job->real);
    return (product){0, 0, sum->rows, sum->columns, batch, {sum->ratios, sum->operand, flows}};
}

// `earlier` counts each matrix's products so far. No two into the same flows may share a call.
static tb_status add_layer_products(const circuit_planner *p, product_kind kind,
                                    const circuit_sum *first, const circuit_sum *end,
                                    product *products, int64_t *earlier, circuit_steps *steps) {
    for (const circuit_sum *sum = first; sum < end; sum++) {
        product *own = &products[sum - first];
        *own = product_of(p, kind, sum);
        own->round = kind == FLOWS ? earlier[sum->matrix]++ : 0;
        own->accumulates = own->round > 0;
    }
    return add_calls(p, kind, products, end - first, steps);
}

// With all operands kept, each matrix's flows are one product over all the sums that share it.
static tb_status add_final_products(const circuit_planner *p, product *products,
                                    circuit_steps *steps) {
    int64_t count = 0;
    for (int64_t m = 0; m < p->graph->matrix_count; m++)
        products[m] = (product){0};
    for (int64_t v = 0; v < p->graph->vector_count; v++) {
        if (p->graph->vectors[v].kind != CIRCUIT_SUM)
            continue;
        product *own = &products[p->graph->vectors[v].matrix];
        if (own->k > 0)
            own->k += p->job->settings.batch;
        else
            *own = product_of(p, FLOWS, &p->sums[p->sum_of[v]]);
    }
    for (int64_t m = 0; m < p->graph->matrix_count; m++)
        if (products[m].k > 0)
            products[count++] = products[m];
    return add_calls(p, FLOWS, products, count, steps);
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

static tb_status plan_backward(circuit_planner *p, product *products, int64_t *earlier,
                               circuit_steps *steps) {
    circuit_find_links(p, p->sums, p->sums + p->sum_count);
    for (int64_t i = 0; i < p->link_count; i++)
        p->uses_left[p->links[i].vector]++;
    for (const circuit_sum *end = p->sums + p->sum_count, *first = end; end > p->sums;
         end = first) {
        while (first > p->sums && first[-1].layer == end[-1].layer)
            first--;
        if (!keeps_operands(p->job)) {
            TB_TRY(add_gatherings(p, first, end, steps));
            TB_TRY(add_layer_products(p, FLOWS, first, end, products, earlier, steps));
        }
        TB_TRY(add_layer_products(p, ADJOINTS, first, end, products, earlier, steps));
        circuit_step step = {.kind = CIRCUIT_COLLECT};
        TB_TRY(circuit_plan_collection(p, first, end, &step.collection));
        add_step(steps, step);
    }
    return keeps_operands(p->job) ? add_final_products(p, products, steps) : TB_OK;
}

static tb_status list_sums(circuit_planner *p, tb_pool *scratch) {
    const circuit_layout *layout = &p->job->layout;
    const int64_t vectors = p->graph->vector_count;
    TB_TRY(tb_pool_take(scratch, vectors, sizeof *p->sums, &p->sums));
    TB_TRY(tb_pool_take(scratch, vectors, sizeof *p->sum_of, &p->sum_of));
    TB_TRY(tb_pool_take(scratch, vectors, sizeof *p->uses_left, &p->uses_left));
    TB_TRY(tb_pool_take(scratch, vectors, sizeof *p->has_flow, &p->has_flow));
    for (int64_t v = 0; v < vectors; v++) {
        const int64_t m = p->graph->vectors[v].matrix;
        if (p->graph->vectors[v].kind == CIRCUIT_SUM)
            p->sums[p->sum_count++] = (circuit_sum){v, layout->layers[v], m, layout->panels[m].rows,
                                                    .columns = layout->panels[m].columns};
    }
    TB_TRY(take_lasting_buffers(p));
    return take_layer_buffers(p);
}

static tb_status plan_check(const circuit_planner *p, tb_pool *scratch,
                            circuit_value_check *check) {
    circuit_sum_values *list = NULL;
    TB_TRY(tb_pool_take(scratch, p->sum_count, sizeof *list, &list));
    for (const circuit_sum *sum = p->sums; sum < p->sums + p->sum_count; sum++)
        list[check->sums++] = (circuit_sum_values){sum->values, (int32_t)sum->rows,
                                                   (int32_t)p->graph->vectors[sum->vector].width};
    return tb_device_copy(p->context, list, check->sums, sizeof *list, &check->sum);
}

static tb_status make(circuit_planner *p, tb_pool *scratch, circuit_block_plan *plan) {
    product *products = NULL;
    int64_t *earlier = NULL;
    TB_TRY(list_sums(p, scratch));
    TB_TRY(plan_check(p, scratch, &plan->check));
    TB_TRY(tb_pool_take(scratch, p->graph->vector_count, sizeof *products, &products));
    TB_TRY(tb_pool_take(scratch, p->graph->matrix_count, sizeof *earlier, &earlier));
    for (const circuit_sum *first = p->sums; first < p->sums + p->sum_count;
         first = end_of_layer(p, first)) {
        const circuit_sum *end = end_of_layer(p, first);
        TB_TRY(add_gatherings(p, first, end, &plan->forward));
        TB_TRY(add_layer_products(p, VALUES, first, end, products, earlier, &plan->forward));
    }
    const circuit_sum *root = &p->sums[p->sum_of[p->graph->vector_count - 1]];
    plan->root = (circuit_root){root->values, root->exponents, root->ratios};
    return has_backward_pass(p->job) ? plan_backward(p, products, earlier, &plan->backward) : TB_OK;
}

static void release_steps(void *steps, size_t bytes) {
    free(steps);
}

tb_status circuit_block_plan_make(const tb_context *context, const circuit_job *job,
                                  circuit_block_plan *plan) {
    circuit_planner planner = {context, job, &job->layout.graph,
                               .bytes = tb_precision_bytes(job->stored)};
    tb_pool scratch = {0};
    *plan = (circuit_block_plan){0};
    const tb_status status = make(&planner, &scratch, plan);
    tb_pool_adopt(context->host, plan->forward.steps, 0, release_steps);
    tb_pool_adopt(context->host, plan->backward.steps, 0, release_steps);
    tb_pool_release(&scratch);
    free(planner.links);
    return status;
}
