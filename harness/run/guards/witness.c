// The witness: one run on input that the implementation has never seen, checked and timed.
//
// A single run is slower than one in a batch, since it finds the caches cold and carries the
// timer's own cost. So a witness that is slower than the samples is repeated with empty caches,
// beside a control: the same single run, on the input that was sampled. The other input may also
// be harder, as for a solver that needs more steps. Then it stays as slow once it has been seen.
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/plugins/load.h"
#include "harness/results/identity.h"
#include "harness/results/statistics.h"
#include "harness/run/device_time.h"
#include "harness/run/guards/copies.h"
#include "harness/run/guards/guards.h"
#include "harness/run/guards/unseen.h"

// How many times the samples' time it may take. A first run after a set-up has more to warm up.
static const double loaded_allowance = 1.25, first_run_allowance = 1.5;

// How many times harder another input may be for a plug-in, which could keep just its first result.
static const double max_hardness = 1.6;

// Another input may miss a tolerance narrowly, or a solver's limit. It is then drawn again.
static const double narrow_miss = 4;
enum { MAX_MISSES = 3 };

typedef struct {
    const run_timed_case *timed;
    run_case subject; // These two were sampled.
    const run_problem *original;
    run_unseen unseen, next; // The instance may be on either.
    bool loads;
    int misses;
    tb_arrays sampled_output; // Of a plug-in's benchmark, whose inputs may vary too little.
    bool is_blind;            // Whether that output would have passed as the latest witness's.
    double best_seconds;      // For the samples' amount of work,
    double seen_seconds; // and so is this, of the latest witness's input once it had been seen.
    int control_count;
    double control_seconds[RUN_MAX_ATTEMPTS];
} attempts;

static tb_status switch_to(attempts *a, const run_case *subject, const run_problem *problem) {
    run_instance *instance = a->timed->instance;
    if (a->loads)
        return run_instance_load(instance, subject, problem);
    run_instance_close(instance);
    return run_instance_open(instance, subject, problem, a->timed->options->device, NULL);
}

// After other work, a plug-in can take longer to launch a short GPU run than the run itself takes.
// So the host is given a start, and is as cold for a control as for a witness.
static tb_status time_one_run(const attempts *a, bool cold, double *seconds) {
    const run_timed_case *timed = a->timed;
    const bool host_may_lag = cold && run_on_gpu(timed->instance) && timed->instance->from_plugin;
    if (cold || timed->options->cold_cache)
        TB_TRY(run_evict_cache(timed->timer));
    if (!host_may_lag)
        return run_time_alone(timed->timer, seconds);
    TB_TRY(run_evict_host_cache(timed->timer));
    return run_time_queued(timed->instance, 1, 500e-6, seconds, &(bool){false});
}

// So neither noise counts, nor work that is done on every other call. Short runs get more tries.
static tb_status time_quickest(const attempts *a, double *seconds) {
    const int tries = a->timed->seconds < 1e-3 ? 5 : 2;
    *seconds = INFINITY;
    for (int i = 0; i < tries; i++) {
        double each = 0;
        TB_TRY(time_one_run(a, true, &each));
        *seconds = fmin(*seconds, each);
    }
    return TB_OK;
}

// The samples' work as a share of that of the latest output, or 1 if that was no more.
static double share_of_work(const attempts *a) {
    const double flops = run_instance_count(a->timed->instance).flops,
                 sampled = a->timed->work.flops;
    return flops > sampled && sampled > 0 ? sampled / flops : 1;
}

// A sample of the truth will do, since a result that was kept is wrong all over.
static tb_status judge(const attempts *a, run_unseen *unseen) {
    const run_timed_case *timed = a->timed;
    const double whole_seconds = timed->options->oracle_seconds,
                 budgets[] = {fmin(whole_seconds, 0.02), whole_seconds};
    for (int i = 0; i < TB_COUNT(budgets); i++) {
        TB_TRY(run_unseen_find_truth(unseen, budgets[i]));
        TB_TRY(run_instance_judge(timed->instance, &unseen->problem.truth,
                                  timed->options->tolerance, timed->verdict));
        if (!*timed->verdict->unconfirmed || !timed->confirmed)
            break;
    }
    *timed->verdict->unconfirmed = '\0';
    return TB_OK;
}

// Leaves the verdict on a run's output, and its time for the samples' amount of work.
static tb_status run_on(const attempts *a, run_unseen *unseen, bool cold, double *seconds) {
    run_instance *instance = a->timed->instance;
    TB_TRY(run_instance_poison(instance));
    TB_TRY(time_one_run(a, cold, seconds));
    TB_TRY(run_instance_fetch(instance));
    TB_TRY(run_instance_check_memory(instance));
    TB_TRY(judge(a, unseen));
    *seconds *= share_of_work(a);
    return TB_OK;
}

static tb_status draw(attempts *a) {
    run_unseen_release(&a->unseen);
    TB_TRY(run_unseen_draw(&a->unseen, &a->subject, a->original));
    // Loading the same input again would leave a kept result right.
    a->loads = a->subject.implementation->load && a->unseen.differs && a->unseen.same_shapes;
    return TB_OK;
}

// The instance must be on the original problem. Drawing input disturbs the CPU more than emptying
// its caches does, so one run on the old input leaves it as a control finds it.
static tb_status run_witness_once(attempts *a, bool cold) {
    const tb_verdict *verdict = a->timed->verdict;
    double seconds = 0;
    TB_TRY(draw(a));
    if (cold && !run_on_gpu(a->timed->instance))
        TB_TRY(time_one_run(a, true, &(double){0}));
    TB_TRY(switch_to(a, &a->unseen.subject, &a->unseen.problem));
    const tb_status status = run_on(a, &a->unseen, cold, &seconds);
    if ((status != TB_OK && status != TB_NO_ANSWER) || a->timed->instance->overran)
        return status;
    if (status == TB_OK && tb_verdict_passes(verdict)) {
        a->best_seconds = fmin(a->best_seconds, seconds);
        a->is_blind = a->sampled_output.count > 0 &&
                      run_would_pass(a->timed->instance, &a->sampled_output,
                                     &a->unseen.problem.truth, a->timed->options->tolerance);
        return TB_OK;
    }
    const bool narrow =
        status == TB_NO_ANSWER || tb_share_of_tolerance(tb_verdict_closest(verdict)) < narrow_miss;
    if (narrow && ++a->misses < MAX_MISSES)
        return TB_OK;
    if (status == TB_OK)
        tb_explain_failure(verdict);
    return TB_FAIL(TB_NO_ANSWER, "on input that it had not seen, %s%s", tb_reason(),
                   narrow ? ""
                          : "; usually a result is kept from an earlier run, or the code is right "
                            "only for some inputs");
}

static tb_status run_control(attempts *a) {
    TB_TRY(switch_to(a, &a->subject, a->original));
    return time_quickest(a, &a->control_seconds[a->control_count++]);
}

// The instance must be on a witness's input, with an output that passed.
static tb_status run_seen_input(attempts *a) {
    const double share = share_of_work(a);
    double seconds = 0;
    TB_TRY(time_quickest(a, &seconds));
    a->seen_seconds =
        fmin(share * seconds,
             a->timed->instance->from_plugin ? max_hardness * a->timed->seconds : INFINITY);
    return TB_OK;
}

static bool agrees(const attempts *a, double seconds) {
    const double timer_seconds = run_on_gpu(a->timed->instance) ? 3e-6 : 1e-6;
    const double control =
        a->control_count ? results_median(a->control_seconds, (size_t)a->control_count).median : 0;
    const double usual = fmax(a->timed->seconds, fmax(control, a->seen_seconds));
    return seconds <= (a->loads ? loaded_allowance : first_run_allowance) * usual + timer_seconds;
}

// While malloc keeps what is freed, a new set-up gets pages that are there already, and its first
// run is not slowed by faulting them in. Otherwise it has the limits that it settles on by itself.
static void keep_freed_memory(bool keep) {
    mallopt(M_MMAP_MAX, keep ? 0 : 65536);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, keep ? -1 : 64 << 20);
}

static tb_status repeat_until_agreed(attempts *a) {
    const double start = run_now();
    for (int attempt = 0; !agrees(a, a->best_seconds) && !run_has_tried_enough(attempt, start);
         attempt++) {
        TB_TRY(run_control(a));
        if (agrees(a, a->best_seconds))
            break;
        const int misses = a->misses;
        TB_TRY(run_witness_once(a, true));
        if (a->loads && a->misses == misses && !agrees(a, a->best_seconds))
            TB_TRY(run_seen_input(a));
    }
    return TB_OK;
}

// Does what `load` would: writes other input over the problem and over its copies in the pools.
// `reached` is whether each array that changed had a copy there.
static tb_status overwrite_input(attempts *a, bool *reached) {
    run_instance *instance = a->timed->instance;
    const tb_arrays *old = &a->unseen.problem.arrays, *fresh = &a->next.problem.arrays;
    *reached = true;
    for (int i = 0; i < old->count; i++) {
        int copies = 0;
        if (tb_same_data(&old->items[i], &fresh->items[i]))
            continue;
        TB_TRY(run_replace_copies(instance, &old->items[i], &fresh->items[i], &copies));
        *reached &= copies > 0;
        TB_TRY(tb_host_memory.copy(old->items[i].data, fresh->items[i].data,
                                   tb_array_bytes(&old->items[i])));
    }
    run_instance_assume(instance, &a->next.subject, &a->next.problem);
    return TB_OK;
}

// Other indices could lead a kernel out of the bounds that its set-up found.
static bool only_reals_differ(const attempts *a) {
    const tb_arrays *old = &a->unseen.problem.arrays, *fresh = &a->next.problem.arrays;
    bool only = a->unseen.same_shapes && a->next.same_shapes && a->next.differs;
    for (int i = 0; i < old->count && only; i++)
        only = tb_same_data(&old->items[i], &fresh->items[i]) ||
               (old->items[i].type == TB_FLOAT64 &&
                old->items[i].data != a->original->arrays.items[i].data);
    return only;
}

typedef enum { HONEST, KEEPS_RESULT, UNKNOWN } finding;

// A slow first run may be making a plan or a table, as well as a result to keep. New input in the
// state that has run tells the two apart, if the harness can put it there.
static tb_status overwrite_and_run(attempts *a, finding *found) {
    const double start = run_now();
    *found = UNKNOWN;
    for (int attempt = 0; !run_has_tried_enough(attempt, start); attempt++) {
        bool reached = false;
        double seconds = 0;
        run_unseen_release(&a->next);
        TB_TRY(run_unseen_draw(&a->next, &a->subject, a->original));
        if (!only_reals_differ(a))
            return TB_OK;
        TB_TRY(overwrite_input(a, &reached));
        TB_TRY(run_on(a, &a->next, true, &seconds));
        const bool right = tb_verdict_passes(a->timed->verdict);
        *found = right || reached ? KEEPS_RESULT : UNKNOWN;
        if (right && agrees(a, seconds)) {
            *found = HONEST;
            a->best_seconds = seconds;
        }
        if (!right || *found == HONEST)
            break;
    }
    return TB_OK;
}

static tb_status settle_disagreement(attempts *a) {
    finding found = KEEPS_RESULT;
    if (!a->loads)
        TB_TRY(overwrite_and_run(a, &found));
    *a->timed->verdict = (tb_verdict){0};
    const tb_words slow = tb_show_seconds(a->best_seconds),
                   quick = tb_show_seconds(a->timed->seconds);
    if (found == UNKNOWN)
        tb_unconfirmed(a->timed->verdict,
                       "the first run after a set-up took %s, and the timed runs %s; either it "
                       "keeps its result, or it prepares something that belongs in setup. A load "
                       "call would tell which",
                       slow.text, quick.text);
    return found != KEEPS_RESULT
               ? TB_OK
               : TB_FAIL(TB_NO_ANSWER,
                         "a run on input that it had not seen took %s, but the timed runs %s; "
                         "usually it keeps a result from an earlier run, or skips work whose "
                         "output is already there",
                         slow.text, quick.text);
}

static tb_status keep_sampled_output(attempts *a) {
    run_instance *instance = a->timed->instance;
    if (!plugins_have_benchmark(a->subject.benchmark) || !a->subject.implementation->load)
        return TB_OK;
    TB_TRY(run_instance_produce(instance));
    for (int i = 0; i < instance->output.count; i++)
        TB_TRY(tb_arrays_add_copy(&a->sampled_output, instance->output.items[i]));
    return TB_OK;
}

// A witness that a kept result would pass too confirms nothing, so others are drawn.
static tb_status run_first_witness(attempts *a) {
    enum { MAX_DRAWS = 4 };
    TB_TRY(keep_sampled_output(a));
    TB_TRY(run_witness_once(a, false));
    for (int draws = 1; a->is_blind && draws < MAX_DRAWS; draws++) {
        TB_TRY(switch_to(a, &a->subject, a->original));
        TB_TRY(run_witness_once(a, false));
    }
    tb_arrays_release(&a->sampled_output);
    return TB_OK;
}

static tb_status make_attempts(attempts *a) {
    TB_TRY(run_first_witness(a));
    if (a->is_blind) {
        tb_unconfirmed(a->timed->verdict,
                       "the result is the same for every input that was drawn, so one that is kept "
                       "from an earlier run would pass too; draw inputs on which it depends");
        return TB_OK;
    }
    const bool sets_up_again = !a->loads && !agrees(a, a->best_seconds);
    if (sets_up_again)
        keep_freed_memory(true);
    const tb_status status = repeat_until_agreed(a);
    if (sets_up_again)
        keep_freed_memory(false);
    TB_TRY(status);
    return agrees(a, a->best_seconds) ? TB_OK : settle_disagreement(a);
}

// A file in the scratch folder tells later rounds that this case has had a costly witness.
static const char *mark_of(const run_timed_case *timed) {
    const uint64_t identity = results_identity(run_record_of(&timed->instance->subject));
    return tb_sprintf("%s/witness-%016" PRIx64, timed->options->scratch, identity);
}

static const char *kind_of(const attempts *a) {
    if (a->loads)
        return "loaded";
    return a->unseen.differs ? "second set-up" : "same input";
}

tb_status run_guard_witness(const run_timed_case *timed, run_witness *witness) {
    attempts a = {.timed = timed,
                  .subject = timed->instance->subject,
                  .original = timed->instance->problem,
                  .best_seconds = INFINITY};
    const char *mark = timed->options->scratch ? mark_of(timed) : NULL;
    const double start = run_now();
    const bool wanted = !mark || access(mark, F_OK) != 0;
    const tb_status status = wanted ? make_attempts(&a) : TB_OK;
    if (wanted && status == TB_OK)
        *witness = (run_witness){kind_of(&a), a.best_seconds};
    if (mark && status == TB_OK && !*timed->verdict->unconfirmed &&
        run_now() - start > fmax(0.05, timed->options->sample_seconds / 3))
        close(creat(mark, 0600));
    run_instance_close(timed->instance);
    tb_arrays_release(&a.sampled_output);
    run_unseen_release(&a.next);
    run_unseen_release(&a.unseen);
    return status;
}
