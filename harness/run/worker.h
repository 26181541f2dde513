// The inside of a worker process.
#pragma once

#include "harness/api/benchmark.h"
#include "harness/run/protocol.h"

// Among several ranks the first speaks for all, but any tells of trouble, and the job ends there.
void run_work(const tb_catalogue *catalogue, const run_job *job, int descriptor);

// Returns the process's exit status.
int run_worker_main(const tb_catalogue *catalogue);
