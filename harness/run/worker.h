// The inside of a worker process.
//
// A job, {"options": ..., "cases": [records]}, comes on stdin. Messages leave on a descriptor of
// their own, a line each, so that whatever an implementation prints does no harm:
//
//     {"loaded": true}     the next case's problem is ready
//     {"outcome": {...}}   the next case has ended
//     {"unbuilt": {...}}   the next case's problem cannot be built: the outcome of all its cases
//
// The cases of a job need the same "plugins". A worker ends after an error, which may have left its
// GPU context unusable.
//
// `ab` drives other releases' workers, so keys may be added here, but none changed or required.
#pragma once

#include "harness/run/case.h"
#include "harness/run/options.h"

enum { RUN_MESSAGE_DESCRIPTOR = 3 };

#define RUN_WORKER_COMMAND "worker"

// Among several ranks the first speaks for all, but any tells of trouble, and the job ends there.
void run_work(const tb_catalogue *catalogue, const json_t *cases, const run_options *options,
              int descriptor);

// Returns the process's exit status.
int run_worker_main(const tb_catalogue *catalogue);
