#include "harness/run/affinity.h"

#include <omp.h>
#include <sched.h>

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
