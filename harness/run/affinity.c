#include "harness/run/affinity.h"

#include <cblas.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "core/base/cgroup.h"
#include "core/base/processor.h"

// OpenBLAS keeps a count of its own. Beyond its limit our threads call it, and need its buffers.
static void set_threads(int count) {
    openblas_set_num_threads(count);
    if (openblas_get_num_threads() < count)
        openblas_set_num_threads(1);
    omp_set_num_threads(count);
}

int run_use_threads(int count) {
    const int before = omp_get_max_threads();
    if (count > 0 && count != before)
        set_threads(count);
    return before;
}

void run_settle_threads(void) {
    omp_set_dynamic(0);
    if (omp_get_max_active_levels() == 0)
        omp_set_max_active_levels(1);
    const double quota = getenv("OMP_NUM_THREADS") ? INFINITY : floor(tb_cgroup_processors(""));
    set_threads((int)fmin(fmin(omp_get_max_threads(), omp_get_thread_limit()), fmax(1, quota)));
}

void run_unbind(void) {
    const cpu_set_t own = tb_own_processors();
    sched_setaffinity(0, sizeof own, &own);
}

void run_drop_binding(void) {
    unsetenv("OMP_PROC_BIND");
    unsetenv("OMP_PLACES");
    unsetenv("GOMP_CPU_AFFINITY");
}

// The threads share one set, since a thread that OpenMP starts later inherits its parent's.
void run_confine(int first, int count) {
    cpu_set_t allowed, chosen;
    if (count == 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        CPU_COUNT(&allowed) <= count)
        return;
    CPU_ZERO(&chosen);
    for (int at = first % CPU_SETSIZE; CPU_COUNT(&chosen) < count; at = (at + 1) % CPU_SETSIZE)
        if (CPU_ISSET(at, &allowed))
            CPU_SET(at, &chosen);
#pragma omp parallel
    sched_setaffinity(0, sizeof chosen, &chosen);
    omp_set_num_threads(count);
}
