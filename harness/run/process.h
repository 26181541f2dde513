// A worker process, seen from outside, and the signals that end a run early.
#pragma once

#include <sys/types.h>

#include "core/base/text.h"
#include "harness/run/protocol.h"

typedef struct {
    pid_t id;
    int messages;
    bool is_launcher; // Then the messages come on its stdout, among whatever else it prints.
    char *unread;
    size_t unread_size;
    const char *last_words; // What it had sent that was not taken, once it is stopped.
} run_process;

typedef enum { RUN_MESSAGE, RUN_SILENCE, RUN_ENDED } run_event;

// Starts a program as a worker; for NULL, this one anew, since a fork would hang in its first
// OpenMP region. If the job's cases have a launch, it starts that launcher instead.
tb_status run_process_start(run_process *process, const char *program, const run_job *job);

// Waits up to `seconds` for the next message. A signal ends the wait.
run_event run_process_listen(run_process *process, double seconds, run_message *message);

// Gives the worker a moment to end, or none, then kills it and its children. Says how it ended.
tb_words run_process_stop(run_process *process, bool patiently);

// From here on Ctrl-C, SIGTERM, SIGHUP and a closed stdout are noted instead of ending the program.
void run_catch_signals(void);

// The signal that was caught, or 0.
int run_caught_signal(void);
