// Named, typed arrays: the one form in which problems, truths and outputs are passed around.
#pragma once

#include <stdint.h>

#include "core/base/memory.h"

TB_BEGIN_C

// <public>
enum { TB_MAX_RANK = 8, TB_MAX_ARRAYS = 16 };

typedef enum { TB_FLOAT64, TB_INT64, TB_INT32, TB_UINT8 } tb_type;

// Row-major and dense. The shape ends at its first zero; no extents at all mean one element.
typedef struct {
    char name[32];
    tb_type type;
    int64_t shape[TB_MAX_RANK];
    const char *indices; // Names of the indices, for messages: "site,spin,colour". Optional.
    void *data;
} tb_array;

// A zeroed set is empty. The pool owns the data.
typedef struct {
    int count;
    tb_array items[TB_MAX_ARRAYS];
    tb_pool pool;
} tb_arrays;

// Adds a zeroed array with the name, type, shape and indices of `description`.
// `pointer` is the address of a pointer that receives the data, or NULL.
tb_status tb_arrays_add(tb_arrays *arrays, tb_array description, void *pointer);

// The same, filled from the description's data unless that is NULL.
tb_status tb_arrays_add_copy(tb_arrays *arrays, tb_array description);

// The array of that name, or NULL.
const tb_array *tb_arrays_find(const tb_arrays *arrays, const char *name);

// The data of an array that is known to be there.
void *tb_arrays_data(const tb_arrays *arrays, const char *name);

int64_t tb_array_length(const tb_array *array);
// </public>

void tb_arrays_release(tb_arrays *arrays);

// Changes with any bit of the data, all but certainly. It is no defence against intent.
uint64_t tb_arrays_fingerprint(const tb_arrays *arrays);
uint64_t tb_fingerprint(const void *start, size_t bytes);

int tb_array_rank(const tb_array *array);

size_t tb_array_bytes(const tb_array *array);

// Whether they agree in name, type and shape; and whether two that do hold the same bytes.
bool tb_same_shape(const tb_array *a, const tb_array *b);
bool tb_same_data(const tb_array *a, const tb_array *b);

size_t tb_type_bytes(tb_type type);

TB_END_C
