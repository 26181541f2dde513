// twinbench-mpi: a worker that is one of several ranks. Only this program links MPI.
// The job comes on the first rank's stdin, and the messages leave on stdout.
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "harness/mpi/communicator.h"
#include "harness/run/admission.h"
#include "harness/run/affinity.h"
#include "harness/run/launch.h"
#include "harness/run/worker.h"
#include "harness/suites/suites.h"

static json_t *receive_job(int rank) {
    json_t *own =
        rank == 0 && !isatty(STDIN_FILENO) ? json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    char *text = own ? json_dumps(own, JSON_COMPACT) : tb_copy("");
    mpi_share_text(&text);
    json_t *job = json_loads(text, 0, NULL);
    free(text);
    json_decref(own);
    return job;
}

// A rank shares neither files nor processors nor, if there are enough, a card. Metering energy
// runs by the clock, which would put the ranks out of step.
static void work(const mpi_world *world, const json_t *job, int descriptor) {
    const json_t *cases = json_object_get(job, "cases");
    run_options options = run_options_from_json(json_object_get(job, "options"));
    char *saved = options.save_output ? tb_format("%s/rank-%d-of-%d", options.save_output,
                                                  world->all.rank, world->all.size)
                                      : NULL;
    options.save_output = saved;
    options.scratch = NULL;
    options.processor = -1;
    options.energy_seconds = 0;
    if (run_plan_wants_gpu(cases))
        options.device = run_choose_gpu(options.device + world->local_rank);
    if (omp_get_max_threads() * world->local_size > sysconf(_SC_NPROCESSORS_ONLN))
        run_use_threads((omp_get_max_threads() + world->local_size - 1) / world->local_size);
    run_work(&suites_catalogue, cases, &options, descriptor);
    free(saved);
}

int main(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int descriptor = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    run_settle_threads();
    static mpi_world world;
    world = mpi_start();
    tb_join_ranks(&world.all);
    json_t *job = receive_job(world.all.rank);
    const int wanted = run_ranks_of(json_array_get(json_object_get(job, "cases"), 0));
    const bool fits = job && wanted == world.all.size;
    if (fits)
        work(&world, job, descriptor);
    else if (job && world.all.rank == 0)
        fprintf(stderr,
                "twinbench-mpi: %d ranks were asked for, and MPI sees %d; is the launcher of this "
                "program's MPI?\n",
                wanted, world.all.size);
    else if (world.all.rank == 0)
        fputs("twinbench-mpi: no job came; this program is started by twinbench --ranks\n", stderr);
    json_decref(job);
    mpi_finish();
    return fits ? EXIT_SUCCESS : EXIT_FAILURE;
}
