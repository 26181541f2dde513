#include "harness/run/energy.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "gpu/runtime/device.h"
#include "gpu/runtime/energy.h"
#include "harness/run/stopwatch.h"

// A counter that has not moved for this long is given up.
static const double patience_seconds = 1;

typedef struct {
    double seconds, joules;
} reading;

typedef struct {
    double wanted_seconds;
    reading first, last; // At steps of the counter, since only there is its value up to date.
    int steps;
    atomic_bool has_enough, must_stop;
} meter;

// Reading the counter takes milliseconds, which in the thread of the runs would idle the card.
// The first step still holds time from before the runs, and is passed over.
static void *watch(void *argument) {
    meter *m = argument;
    m->last.seconds = run_now();
    for (double joules = 0; !m->must_stop; usleep(500)) {
        if (gpu_read_joules(&joules) != TB_OK || run_now() - m->last.seconds > patience_seconds)
            break;
        if (joules == m->last.joules)
            continue;
        m->last = (reading){run_now(), joules};
        m->first = ++m->steps <= 2 ? m->last : m->first;
        m->has_enough = m->last.seconds - m->first.seconds > 0.9 * m->wanted_seconds;
    }
    m->has_enough = true;
    return NULL;
}

tb_status run_meter_energy(run_instance *instance, int64_t batch, double seconds, double *joules) {
    meter m = {.wanted_seconds = seconds};
    pthread_t watcher;
    *joules = NAN;
    if (gpu_read_joules(&m.last.joules) != TB_OK || pthread_create(&watcher, NULL, watch, &m) != 0)
        return TB_OK;
    const double start = run_now();
    tb_status status = TB_OK;
    int64_t runs = 0;
    do {
        status = run_instance_run(instance, batch);
        status = status == TB_OK ? gpu_wait() : status;
        runs += batch;
    } while (status == TB_OK && !m.has_enough);
    const double run_seconds = (run_now() - start) / (double)runs;
    m.must_stop = true;
    pthread_join(watcher, NULL);
    if (m.last.joules > m.first.joules && m.steps > 2)
        *joules =
            run_seconds * (m.last.joules - m.first.joules) / (m.last.seconds - m.first.seconds);
    return status;
}
