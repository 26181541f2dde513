#include "harness/api/catalogue.h"

#include <string.h>

const tb_benchmark *tb_benchmark_named(const tb_catalogue *catalogue, const char *name) {
    const tb_benchmark *const *each = catalogue->benchmarks;
    while (*each && strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}

const tb_implementation *tb_implementation_named(const tb_benchmark *benchmark, const char *name) {
    const tb_implementation *const *each = benchmark->implementations;
    while (*each && strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}

const tb_axis tb_threads_axis = {
    .name = "threads",
    .summary = "OpenMP threads, for a CPU; by default all, or OMP_NUM_THREADS",
    .kind = TB_INTEGERS,
    .least = 1,
    .most = 4096,
};

const tb_axis tb_seed_axis = {
    .name = "seed",
    .summary = "of all random data",
    .kind = TB_INTEGERS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "1",
    .most = 0x1p53,
};

const tb_axis *tb_axis_at(const tb_benchmark *benchmark, int i) {
    static const tb_axis *const common[] = {&tb_threads_axis, &tb_seed_axis};
    int own = 0;
    while (own <= i && benchmark->axes[own])
        own++;
    if (i < own)
        return benchmark->axes[i];
    return i - own < TB_COUNT(common) ? common[i - own] : NULL;
}

const tb_axis *tb_axis_named(const tb_benchmark *benchmark, const char *name) {
    const tb_axis *axis = NULL;
    for (int i = 0; (axis = tb_axis_at(benchmark, i)) && strcmp(axis->name, name) != 0;)
        i++;
    return axis;
}
