#include "harness/run/shard.h"

#include <inttypes.h>

#include "core/base/json.h"
#include "harness/results/identity.h"

enum { MAX_SHARDS = 100000 };

static int number_in(const char *variable, int otherwise) {
    int64_t number = 0;
    return getenv(variable) && tb_parse_integer(getenv(variable), &number) && number >= 0 &&
                   number <= INT32_MAX
               ? (int)number
               : otherwise;
}

// A batch script has SLURM_NTASKS too, but only srun's tasks have a step.
static run_shard find_task(void) {
    const char *const launchers[][3] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
        {"PMI_RANK", "PMI_SIZE", getenv("MPI_LOCALRANKID") ? "MPI_LOCALRANKID" : "SLURM_LOCALID"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
    };
    for (int i = 0; i < TB_COUNT(launchers); i++)
        if (number_in(launchers[i][0], -1) >= 0 && number_in(launchers[i][1], 0) > 0)
            return (run_shard){number_in(launchers[i][0], 0) + 1, number_in(launchers[i][1], 0),
                               number_in(launchers[i][2], -1)};
    return (run_shard){1, 0, -1};
}

// Its count is 0 outside an array. A part of one that was submitted again cannot know the whole.
static tb_status find_job(run_shard *job) {
    const int count = number_in("SLURM_ARRAY_TASK_COUNT", 0),
              first = number_in("SLURM_ARRAY_TASK_MIN", 0),
              stated_step = number_in("SLURM_ARRAY_TASK_STEP", 1),
              step = stated_step > 0 ? stated_step : 1;
    *job = (run_shard){(number_in("SLURM_ARRAY_TASK_ID", first) - first) / step + 1, count, -1};
    const int last = number_in("SLURM_ARRAY_TASK_MAX", -1);
    if (count > 0 && last >= 0 && (last - first) / step + 1 != count)
        return TB_FAIL(TB_BAD_INPUT,
                       "--shard auto: the numbers of the Slurm array have gaps; give I/N");
    if (count == 1 && first > 1)
        return TB_FAIL(TB_BAD_INPUT,
                       "--shard auto: job %d is alone in its Slurm array; to repeat it, give I/N",
                       first);
    return TB_OK;
}

// Each job of an array may have several tasks.
static tb_status find_shard(run_shard *shard) {
    run_shard job;
    const run_shard task = find_task();
    TB_TRY(find_job(&job));
    if (job.count == 0 && task.count == 0)
        return TB_FAIL(
            TB_BAD_INPUT,
            "--shard auto: this is no task of a Slurm array, of srun or of mpirun; give I/N");
    const int64_t tasks = task.count > 0 ? task.count : 1, jobs = job.count > 0 ? job.count : 1,
                  earlier_jobs = job.count > 0 ? job.index - 1 : 0;
    if (tasks * jobs <= MAX_SHARDS && earlier_jobs < jobs)
        *shard = (run_shard){(int)(earlier_jobs * tasks + task.index), (int)(tasks * jobs),
                             task.neighbour};
    return TB_OK;
}

tb_status run_parse_shard(const char *text, run_shard *shard) {
    int64_t index = 0, count = 0;
    const char *slash = strchr(text, '/');
    *shard = (run_shard){.neighbour = -1};
    if (strcmp(text, "auto") == 0)
        TB_TRY(find_shard(shard));
    else if (slash && tb_parse_integer(tb_before(text, "/"), &index) &&
             tb_parse_integer(slash + 1, &count) && index <= count && index > 0 &&
             count <= MAX_SHARDS)
        *shard = (run_shard){(int)index, (int)count, -1};
    if (shard->index < 1 || shard->index > shard->count)
        return TB_FAIL(TB_BAD_INPUT,
                       "--shard %s: write auto, or I/N with I from 1 to N and N at most %d", text,
                       MAX_SHARDS);
    return TB_OK;
}

// Cases that go to one shard together.
typedef struct {
    int first, end;
    double cost;
} lot;

typedef TB_LIST(lot) lots;

static int dearest_first(const void *first, const void *second) {
    const lot *a = first, *b = second;
    return a->cost != b->cost ? tb_order(b->cost, a->cost) : a->first - b->first;
}

// A problem's cases stay together, so that its truth is found once and its speed-ups are from one
// machine, unless it is more than a shard's share.
static lots make_lots(results_groups problems, const double *costs, double share) {
    lots all = {0};
    lot whole = {0};
    TB_EACH (problem, problems) {
        whole = (lot){whole.end, whole.end + problem.count, 0};
        for (int i = whole.first; i < whole.end; i++)
            whole.cost += costs[i];
        if (whole.cost <= share)
            TB_PUSH(&all, whole);
        for (int i = whole.first; i < whole.end && whole.cost > share; i++)
            TB_PUSH(&all, {i, i + 1, costs[i]});
    }
    return all;
}

// The dearest lot that is left goes to the shard that has least.
static results_cases deal(lots all, run_shard shard, results_cases plan) {
    double *loads = tb_alloc(shard.count, sizeof *loads);
    bool *is_kept = tb_alloc(plan.count, sizeof *is_kept);
    results_cases kept = {0};
    TB_SORT(&all, dearest_first);
    TB_EACH (each, all) {
        int lightest = 0;
        for (int k = 1; k < shard.count; k++)
            lightest = loads[k] < loads[lightest] ? k : lightest;
        loads[lightest] += each.cost;
        for (int i = each.first; i < each.end; i++)
            is_kept[i] = lightest == shard.index - 1;
    }
    for (int i = 0; i < plan.count; i++)
        if (is_kept[i])
            TB_PUSH(&kept, plan.items[i]);
    return kept;
}

// The costs are in the plan's hash, since two jobs that disagree on them would split it
// differently.
results_shard run_take_shard(const tb_catalogue *catalogue, run_shard shard,
                             const results_options *options, results_cases *plan) {
    const results_cases whole = *plan;
    double *costs = tb_alloc(whole.count, sizeof *costs), total = 0;
    uint64_t hash = 0;
    for (int i = 0; i < whole.count; i++) {
        total += costs[i] = run_cost_of(catalogue, whole.items[i], options);
        hash = tb_hash_value(hash + results_identity(whole.items[i]), tb_real_value(costs[i]));
    }
    const results_groups problems = results_group(whole, run_problem_identity, catalogue);
    *plan = deal(make_lots(problems, costs, total / shard.count), shard, whole);
    return (results_shard){shard.index, shard.count, whole.count, tb_sprintf("%016" PRIx64, hash),
                           NULL};
}
