// What the system's scheduler has counted for this process's threads. NaN where it counts nothing.
#pragma once

#include "core/base/list.h"

// The seconds that a thread has run, and those that it has waited for a processor.
typedef struct {
    double running, waiting;
} run_thread_time;

// A name for each thread that there is now.
tb_texts run_list_threads(void);

run_thread_time run_read_thread_time(const char *thread);

// Of all threads together.
double run_seconds_waited(void);
