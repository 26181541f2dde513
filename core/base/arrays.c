#include "core/base/arrays.h"

#include <assert.h>
#include <string.h>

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
        memcpy(data, description.data,
               (size_t)tb_array_length(&description) * tb_type_bytes(description.type));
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
    assert(array);
    return array->data;
}

void tb_arrays_release(tb_arrays *arrays) {
    tb_pool_release(&arrays->pool);
    arrays->count = 0;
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

size_t tb_type_bytes(tb_type type) {
    static const size_t bytes[] = {
        [TB_FLOAT64] = 8, [TB_INT64] = 8, [TB_INT32] = 4, [TB_UINT8] = 1};
    return bytes[type];
}
