// How many processors a case keeps busy.
#include <omp.h>
#include <time.h>
#include <unistd.h>

#include "harness/run/guards/guards.h"
#include "harness/run/thread_times.h"

// The share of one more processor that a runtime's own threads may take.
static const double spare_processors = 0.2;

static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

run_processor_time run_processor_time_since(run_processor_time start) {
    return (run_processor_time){seconds_on(CLOCK_THREAD_CPUTIME_ID) - start.own_seconds,
                                seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start.all_seconds};
}

// A stretch of runs, and the thread that ran most in it among those that were there throughout.
typedef struct {
    int64_t runs;
    double seconds, processor_seconds;
    run_thread_time busiest;
} window;

static tb_status run_for_a_while(run_instance *instance, window *w) {
    const double start = run_now(), used = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    for (int64_t runs = 1; run_slowest(run_now() - start) < 0.05; runs *= 2) {
        TB_TRY(run_instance_run(instance, runs));
        w->runs += runs;
    }
    w->processor_seconds = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - used;
    w->seconds = run_now() - start;
    return TB_OK;
}

static tb_status watch_threads(run_instance *instance, window *w) {
    const tb_texts threads = run_list_threads();
    run_thread_time *before = tb_alloc(threads.count, sizeof *before);
    for (int i = 0; i < threads.count; i++)
        before[i] = run_read_thread_time(threads.items[i]);
    *w = (window){0};
    TB_TRY(run_for_a_while(instance, w));
    for (int i = 0; i < threads.count; i++) {
        const run_thread_time now = run_read_thread_time(threads.items[i]);
        if (now.running - before[i].running > w->busiest.running)
            w->busiest =
                (run_thread_time){now.running - before[i].running, now.waiting - before[i].waiting};
    }
    return TB_OK;
}

// On a busy machine threads take turns, and so use fewer processors than they would. The busiest
// thread shows by how much, unless it only hands out work.
static double busy_processors(const window *w, double threads) {
    const run_thread_time busiest = w->busiest;
    const bool is_worker = busiest.running > 50e-6 * (double)w->runs &&
                           busiest.running > w->processor_seconds / (2 * threads + 2);
    return w->processor_seconds / w->seconds *
           (is_worker ? 1 + busiest.waiting / busiest.running : 1);
}

// Threads that the harness itself left spinning look like the case's. So a suspect is measured
// again, after those of OpenMP have been ended and those of OpenBLAS have had time to fall asleep.
tb_status run_guard_threads(const run_timed_case *timed, run_processor_time used) {
    const double threads = tb_real(timed->instance->subject.axes, "threads"),
                 allowed = threads + spare_processors;
    if (run_on_gpu(timed->instance) ||
        run_slowest(used.all_seconds - allowed * used.own_seconds) <= 0)
        return TB_OK;
    omp_pause_resource_all(omp_pause_soft);
    double busy = 0;
    for (int attempt = 0; attempt < 4; attempt++) {
        usleep(100000 * (useconds_t)attempt);
        window w;
        TB_TRY(watch_threads(timed->instance, &w));
        busy = run_slowest(busy_processors(&w, threads));
        if (busy <= allowed)
            return TB_OK;
    }
    return TB_FAIL(TB_NO_ANSWER,
                   "it kept %.1f processors busy, but the row says --threads %g; usually it starts "
                   "threads of its own or names their number, or a library does",
                   busy, threads);
}
