// The streaming and arithmetic loops of one instruction set and one precision.
#include <omp.h>
#include <stdbool.h>

#include "reference/machine/kernels.h"
#include "reference/vector.h"

// Several distant streams keep more requests in flight than the prefetcher does for one.
static void add_up(const vector *a, int64_t count, real *partial_sums) {
    enum { STREAMS = 4, LINES = 128 / VECTOR_BYTES };
    const int64_t length = count / STREAMS;
#pragma omp parallel
    {
        vector sums[STREAMS] = {{0}};
#pragma omp for schedule(static) nowait
        for (int64_t i = 0; i < length; i += LINES) {
            UNROLL
            for (int k = 0; k < STREAMS * LINES; k++)
                sums[k % STREAMS] += a[k % STREAMS * length + i + k / STREAMS];
        }
        partial_sums[omp_get_thread_num()] =
            (real)vector_total(sums[0] + sums[1] + sums[2] + sums[3]);
        const int threads = omp_get_num_threads();
#pragma omp single nowait
        memset(partial_sums + threads, 0, (size_t)(MACHINE_TILE - threads) * sizeof(real));
    }
}

static void stream(const vector *a, const vector *b, vector *out, int64_t count) {
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (int64_t i = 0; i < count; i++)
            vector_stream(out + i, b ? a[i] + (real)MACHINE_TRIAD_FACTOR * b[i] : a[i]);
        vector_finish_streams();
    }
}

// Twelve independent chains cover the latency of two FMA units, and fit sixteen registers.
static void run_chains(const vector *starts, vector *ends, int64_t count) {
    enum { CHAINS = 12 };
#pragma omp parallel for schedule(static)
    for (int64_t first = 0; first < count; first += CHAINS) {
        vector x[CHAINS];
        UNROLL
        for (int k = 0; k < CHAINS; k++)
            x[k] = starts[first + k];
        for (int step = 0; step < MACHINE_CHAIN_STEPS; step++) {
            UNROLL
            for (int k = 0; k < CHAINS; k++)
                x[k] = (real)MACHINE_SLOPE * x[k] + (real)MACHINE_INTERCEPT;
        }
        UNROLL
        for (int k = 0; k < CHAINS; k++)
            ends[first + k] = x[k];
    }
}

void INSTANCE(machine_run)(const machine_task *task) {
    const int64_t count = machine_length(&task->a) / LANES;
    if (task->kernel == MACHINE_READ)
        add_up(task->a.data, count, task->out.data);
    else if (task->kernel == MACHINE_FMA)
        run_chains(task->a.data, task->out.data, count);
    else
        stream(task->a.data, task->kernel == MACHINE_TRIAD ? task->b.data : NULL, task->out.data,
               count);
}
