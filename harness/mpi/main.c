// twinbench-mpi: a worker that is one of several ranks. Only this program links MPI.
// The job comes on the first rank's stdin, and the messages leave on stdout.
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "harness/mpi/communicator.h"
#include "harness/run/affinity.h"
#include "harness/run/launch.h"
#include "harness/run/preflight.h"
#include "harness/run/worker.h"
#include "harness/suites/suites.h"

static bool receive_job(int rank, run_job *job) {
    char *line = tb_copy(rank == 0 && !isatty(STDIN_FILENO) ? run_read_job(stdin) : "");
    mpi_share_text(&line);
    const bool came = run_decode_job(line, job);
    free(line);
    return came;
}

// A rank shares neither files nor processors nor, if there are enough, a card. Metering energy
// runs by the clock, which would put the ranks out of step.
static void work(const mpi_world *world, const run_job *job, int descriptor) {
    results_options options = job->options;
    if (options.save_output)
        options.save_output =
            tb_sprintf("%s/rank-%d-of-%d", options.save_output, world->all.rank, world->all.size);
    options.scratch = NULL;
    options.processor = -1;
    options.energy_seconds = 0;
    if (run_plan_wants_gpu(job->cases))
        options.device = run_choose_gpu(options.device + world->local_rank);
    if (omp_get_max_threads() * world->local_size > sysconf(_SC_NPROCESSORS_ONLN))
        run_use_threads((omp_get_max_threads() + world->local_size - 1) / world->local_size);
    run_work(&suites_catalogue, &(run_job){options, job->cases}, descriptor);
}

int main(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int descriptor = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    run_settle_threads();
    static mpi_world world;
    world = mpi_start();
    tb_join_ranks(&world.all);
    run_job job;
    const int wanted = receive_job(world.all.rank, &job) ? run_ranks_of(job.cases.items[0]) : 0;
    const bool fits = wanted == world.all.size;
    if (fits)
        work(&world, &job, descriptor);
    else if (wanted > 0 && world.all.rank == 0)
        fprintf(stderr,
                "twinbench-mpi: %d ranks were asked for, and MPI sees %d; is the launcher of this "
                "program's MPI?\n",
                wanted, world.all.size);
    else if (world.all.rank == 0)
        fputs("twinbench-mpi: no job came; this program is started by twinbench --ranks\n", stderr);

    mpi_finish();
    return fits ? EXIT_SUCCESS : EXIT_FAILURE;
}
