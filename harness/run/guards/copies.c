#include "harness/run/guards/copies.h"

#include <math.h>

#include "core/base/precision.h"

typedef struct {
    const tb_block *block;
    tb_precision precision; // Double or single.
} copy;

static size_t bytes_of(const tb_array *array, tb_precision precision) {
    return (size_t)tb_array_length(array) * tb_precision_bytes(precision);
}

static bool starts_with(const void *data, const tb_array *array, tb_precision precision) {
    const double *values = array->data;
    for (int64_t i = 0, length = tb_array_length(array); i < length; i++)
        if (precision == TB_DOUBLE ? ((const double *)data)[i] != values[i]
                                   : ((const float *)data)[i] != (float)values[i])
            return false;
    return true;
}

// The pool holds the copy of a block that is on a GPU.
static tb_status view(const run_instance *instance, const tb_block *block, tb_pool *pool,
                      void **data) {
    *data = block->data;
    if (!run_on_gpu(instance))
        return TB_OK;
    TB_TRY(tb_pool_take(pool, 1, block->bytes, data));
    return tb_device_memory(&instance->context)->copy(*data, block->data, block->bytes);
}

// Leaves `found->block` NULL unless the block starts with the array.
static tb_status find_in(const run_instance *instance, const tb_block *block, const tb_array *array,
                         copy *found) {
    *found = (copy){0};
    if (!block->guarded || array->type != TB_FLOAT64 || block->bytes < bytes_of(array, TB_SINGLE))
        return TB_OK;
    tb_pool pool = {0};
    void *data = NULL;
    const tb_status status = view(instance, block, &pool, &data);
    for (tb_precision each = TB_DOUBLE; each <= TB_SINGLE && status == TB_OK; each++)
        if (!found->block && block->bytes >= bytes_of(array, each) &&
            starts_with(data, array, each))
            *found = (copy){block, each};
    tb_pool_release(&pool);
    return status;
}

static tb_status write_over(const run_instance *instance, copy target, const tb_array *array) {
    tb_pool pool = {0};
    void *rounded = NULL;
    const size_t bytes = bytes_of(array, target.precision);
    TB_TRY(tb_pool_take(&pool, 1, bytes, &rounded));
    tb_round_reals(target.precision, rounded, array->data, tb_array_length(array));
    const tb_status status =
        tb_device_memory(&instance->context)->copy(target.block->data, rounded, bytes);
    tb_pool_release(&pool);
    return status;
}

tb_status run_replace_copies(const run_instance *instance, const tb_array *array,
                             const tb_array *next, int *count) {
    *count = 0;
    for (const tb_block *block = instance->context.device->blocks; block; block = block->next) {
        copy found;
        TB_TRY(find_in(instance, block, array, &found));
        TB_TRY(found.block ? write_over(instance, found, next) : TB_OK);
        *count += found.block != NULL;
    }
    return TB_OK;
}

static tb_status fingerprint_block(const run_instance *instance, const tb_block *block,
                                   uint64_t *fingerprint) {
    tb_pool pool = {0};
    void *data = NULL;
    const tb_status status = block->guarded ? view(instance, block, &pool, &data) : TB_OK;
    *fingerprint = data && status == TB_OK ? tb_fingerprint(data, block->bytes) : 0;
    tb_pool_release(&pool);
    return status;
}

static int64_t count_blocks(const tb_block *block) {
    int64_t count = 0;
    for (; block; block = block->next)
        count++;
    return count;
}

tb_status run_fingerprint_blocks(const run_instance *instance, tb_pool *pool,
                                 run_fingerprints *taken) {
    *taken = (run_fingerprints){.blocks = instance->context.device->blocks};
    TB_TRY(tb_pool_take(pool, count_blocks(taken->blocks), sizeof *taken->each, &taken->each));
    uint64_t *each = taken->each;
    for (const tb_block *block = taken->blocks; block; block = block->next)
        TB_TRY(fingerprint_block(instance, block, each++));
    return TB_OK;
}

// Where the output equals an input, as that of a copy does, the block is there to be read.
static tb_status holds_an_input(const run_instance *instance, const tb_block *block, bool *holds) {
    const tb_arrays *problem = &instance->problem->arrays;
    copy found = {0};
    for (int i = 0; i < problem->count && !found.block; i++)
        TB_TRY(find_in(instance, block, &problem->items[i], &found));
    *holds = found.block;
    return TB_OK;
}

// Any block of zeros would match an output of zeros, and a constant might match a short one.
static bool is_distinctive(const tb_array *array) {
    const double *values = array->data;
    int64_t changes = 0;
    for (int64_t i = 1; array->type == TB_FLOAT64 && i < tb_array_length(array); i++)
        changes += values[i] != values[i - 1];
    return changes >= 16;
}

// Whether most of what is not zero in the right output has become NaN. A run need not write all of
// its output, so the rest may have.
static bool is_mostly_spoiled(const tb_array *output, const double *right) {
    int64_t balance = 0;
    for (int64_t i = 0, length = tb_array_length(output); i < length; i++)
        if (right[i] != 0)
            balance += isnan(((const double *)output->data)[i]) ? 1 : -1;
    return balance > 0;
}

static tb_status run_without(run_instance *instance, copy suspect, const tb_array *right,
                             bool *needed) {
    TB_TRY(tb_poison(&instance->context, suspect.block->data, bytes_of(right, suspect.precision)));
    TB_TRY(run_instance_produce(instance));
    *needed = is_mostly_spoiled(tb_arrays_find(&instance->output, right->name), right->data);
    TB_TRY(write_over(instance, suspect, right));
    return run_instance_produce(instance);
}

static tb_status check_block(run_instance *instance, const tb_block *block, const tb_array *output,
                             uint64_t fingerprint_before) {
    copy suspect;
    TB_TRY(find_in(instance, block, output, &suspect));
    if (!suspect.block || !is_distinctive(output))
        return TB_OK;
    uint64_t fingerprint = 0;
    bool is_input = false, needed = false;
    TB_TRY(fingerprint_block(instance, block, &fingerprint));
    if (fingerprint != fingerprint_before)
        return TB_OK;
    TB_TRY(holds_an_input(instance, block, &is_input));
    if (is_input)
        return TB_OK;
    tb_arrays right = {0};
    tb_status status = tb_arrays_add_copy(&right, *output);
    if (status == TB_OK)
        status = run_without(instance, suspect, right.items, &needed);
    tb_arrays_release(&right);
    TB_TRY(status);
    return needed ? TB_FAIL(TB_NO_ANSWER,
                            "the output %s was in memory before the first run, which only hands it "
                            "on; usually setup does the work",
                            output->name)
                  : TB_OK;
}

tb_status run_guard_setup(run_instance *instance, const run_fingerprints *before) {
    const uint64_t *each = before->each;
    for (const tb_block *block = before->blocks; block; block = block->next, each++)
        for (int i = 0; i < instance->output.count; i++)
            TB_TRY(check_block(instance, block, &instance->output.items[i], *each));
    return TB_OK;
}
