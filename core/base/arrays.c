#include "core/base/arrays.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"

tb_status tb_arrays_add(tb_arrays *arrays, tb_array description, void *pointer) {
    assert(arrays->count < TB_MAX_ARRAYS && !tb_arrays_find(arrays, description.name));
    TB_TRY(tb_pool_take(&arrays->pool, tb_array_length(&description),
                        tb_type_bytes(description.type), &description.data));
    arrays->items[arrays->count++] = description;
    if (pointer)
        memcpy(pointer, &description.data, sizeof description.data);
    return TB_OK;
}

tb_status tb_arrays_add_copy(tb_arrays *arrays, tb_array description) {
    void *data = NULL;
    TB_TRY(tb_arrays_add(arrays, description, &data));
    if (description.data)
        memcpy(data, description.data, tb_array_bytes(&description));
    return TB_OK;
}

const tb_array *tb_arrays_find(const tb_arrays *arrays, const char *name) {
    for (int i = 0; i < arrays->count; i++)
        if (strcmp(arrays->items[i].name, name) == 0)
            return &arrays->items[i];
    return NULL;
}

void *tb_arrays_data(const tb_arrays *arrays, const char *name) {
    const tb_array *array = tb_arrays_find(arrays, name);
    if (!array) {
        fprintf(stderr, "twinbench: the array '%s' was asked for, and there is none\n", name);
        abort();
    }
    return array->data;
}

void tb_arrays_release(tb_arrays *arrays) {
    tb_pool_release(&arrays->pool);
    arrays->count = 0;
}

uint64_t tb_fingerprint(const void *start, size_t bytes) {
    const unsigned char *data = start;
    uint64_t sum = 0, tail = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum) if (bytes > 1000000)
    for (size_t i = 0; i < bytes / sizeof sum; i++) {
        uint64_t word = 0;
        memcpy(&word, data + i * sizeof word, sizeof word);
        sum += tb_scramble(word + i * 0x9e3779b97f4a7c15);
    }
    memcpy(&tail, data + bytes - bytes % sizeof tail, bytes % sizeof tail);
    return sum + tb_scramble(tail);
}

uint64_t tb_arrays_fingerprint(const tb_arrays *arrays) {
    uint64_t sum = 0;
    for (const tb_array *a = arrays->items; a < arrays->items + arrays->count; a++)
        sum = tb_scramble(sum) + tb_fingerprint(a->data, tb_array_bytes(a));
    return sum;
}

int tb_array_rank(const tb_array *array) {
    int rank = 0;
    while (rank < TB_MAX_RANK && array->shape[rank] != 0)
        rank++;
    return rank;
}

int64_t tb_array_length(const tb_array *array) {
    int64_t length = 1;
    for (int i = 0; i < tb_array_rank(array); i++)
        length *= array->shape[i];
    return length;
}

size_t tb_array_bytes(const tb_array *array) {
    return (size_t)tb_array_length(array) * tb_type_bytes(array->type);
}

bool tb_same_shape(const tb_array *a, const tb_array *b) {
    return strcmp(a->name, b->name) == 0 && a->type == b->type &&
           memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

bool tb_same_data(const tb_array *a, const tb_array *b) {
    return a->data == b->data || memcmp(a->data, b->data, tb_array_bytes(a)) == 0;
}

size_t tb_type_bytes(tb_type type) {
    static const size_t bytes[] = {
        [TB_FLOAT64] = 8, [TB_INT64] = 8, [TB_INT32] = 4, [TB_UINT8] = 1};
    return bytes[type];
}
