// Small tools for the compilers of both paths.
#pragma once

#include <stdint.h>

#include "core/base/context.h"

// To an array from malloc.
#define APPEND(array, count, ...)                                                                  \
    ((array) = tb_grow(array, count, sizeof *(array)), (array)[(count)++] = (__VA_ARGS__))

// Copies a list to the device, unless it is empty.
#define UPLOAD(context, list, count, to)                                                           \
    ((count) > 0 ? tb_device_copy(context, list, count, sizeof *(list), to) : TB_OK)

// Orders two records by the first of their differences that is not zero.
#define FIRST_SIGN(...)                                                                            \
    circuit_first_sign((const int64_t[]){__VA_ARGS__}, TB_COUNT(((const int64_t[]){__VA_ARGS__})))

static inline int circuit_first_sign(const int64_t *differences, int count) {
    int i = 0;
    while (i < count - 1 && differences[i] == 0)
        i++;
    return (differences[i] > 0) - (differences[i] < 0);
}

static inline int64_t circuit_larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// For a running maximum.
static inline void circuit_raise(int *most, int value) {
    *most = value > *most ? value : *most;
}
