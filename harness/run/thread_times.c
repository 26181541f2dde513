#include "harness/run/thread_times.h"

#include <math.h>

#include "core/base/cgroup.h"
#include "core/base/files.h"

tb_texts run_list_threads(void) {
    return tb_glob("/proc/self/task/*/schedstat");
}

run_thread_time run_read_thread_time(const char *thread) {
    return (run_thread_time){1e-9 * tb_kernel_number(thread, "", 0),
                             1e-9 * tb_kernel_number(thread, "", 1)};
}

double run_seconds_waited(void) {
    const tb_texts threads = run_list_threads();
    double seconds = threads.count > 0 ? 0 : NAN;
    TB_EACH (thread, threads)
        seconds += fmax(0, run_read_thread_time(thread).waiting);
    return seconds;
}
