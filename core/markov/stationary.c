#include "core/markov/stationary.h"

enum { SMALLEST_BATCH = 8, LARGEST_BATCH = 256 };

// A component that takes more sweeps is left to another method.
enum { MAX_COMPONENT_SWEEPS = 512 };

// Added to x in the equations of t, so that t > P t where x underflows.
static const double least_descent = 1e-280;

// Even, and growing with the count, so that waits cost little and few sweeps are wasted.
static int64_t batch_after(int64_t done) {
    const int64_t wanted = SMALLEST_BATCH + done / 32 * 2;
    return wanted < LARGEST_BATCH ? wanted : LARGEST_BATCH;
}

// One vector on its way through the runs. A cyclic run sweeps to `twin` and back.
typedef struct {
    markov_proof *proof;
    markov_order order;
    double sweeps_a_component;
    double *norms;
    double *vector, *twin;
    const double *constant;
    double tolerance; // Of an entry's relative change.
} substitution;

static tb_status copy_rows(const substitution *s, double *to, const double *from, int64_t first,
                           int64_t rows) {
    const markov_combination how = {rows, to + first, {from + first}, .factors = {1}};
    return rows > 0 ? markov_proof_combine(s->proof, how, NULL) : TB_OK;
}

static double share_of(const substitution *s, const markov_run *run) {
    return (double)run->rows / (double)s->proof->rows;
}

static markov_sweep sweep_of(const substitution *s, const markov_run *run, const double *in,
                             double *out) {
    markov_sweep sweep = markov_proof_step(s->proof, 1, in, s->constant, out);
    sweep.first_tile = run->first_tile;
    sweep.tile_count = run->tile_count;
    sweep.stop_at = s->tolerance;
    sweep.relative = true;
    return sweep;
}

// The sweeps after one that moved little enough do nothing.
static tb_status sweep_batch(const substitution *s, const markov_run *run, int64_t batch,
                             bool *is_still) {
    const tb_memory *memory = tb_device_memory(&s->proof->stage->system.context);
    const size_t bytes = (size_t)(batch + 2) * sizeof(double);
    const double seen[LARGEST_BATCH + 2] = {INFINITY};
    markov_walk walk = {sweep_of(s, run, s->vector, s->twin), s->vector, .steps = batch};
    for (int i = 0; i < 3; i++)
        walk.first.norms[i] = s->norms + i;
    TB_TRY(memory->copy(s->norms, seen, bytes));
    TB_TRY(markov_system_walk(&s->proof->stage->system, &walk, 1));
    double norms[LARGEST_BATCH + 2];
    TB_TRY(memory->copy(norms, s->norms, bytes));
    int64_t ran = 1;
    while (ran < batch && !(norms[ran] <= s->tolerance))
        ran++;
    *is_still = norms[ran] <= s->tolerance;
    markov_proof_count(s->proof, (double)ran * share_of(s, run), true);
    return ran % 2 ? copy_rows(s, s->vector, s->twin, run->first_row, run->rows) : TB_OK;
}

static tb_status iterate_run(const substitution *s, const markov_run *run, bool *is_still) {
    const double max_sweeps = s->sweeps_a_component * (double)run->components;
    *is_still = false;
    for (int64_t done = 0; !*is_still && (double)done < max_sweeps; done += batch_after(done)) {
        if (!markov_proof_can_afford(s->proof, 1 + (double)batch_after(done) * share_of(s, run)))
            break;
        TB_TRY(sweep_batch(s, run, batch_after(done), is_still));
    }
    return TB_OK;
}

// The twin learns the finished rows only when a cyclic run is about to read them.
static tb_status substitute(const substitution *s, bool *is_done) {
    int64_t first_unshared = s->proof->rows, unshared = 0;
    *is_done = markov_proof_can_afford(s->proof, 1);
    for (const markov_run *run = s->order.runs; run < s->order.runs + s->order.count && *is_done;
         run++) {
        if (run->is_cyclic) {
            TB_TRY(copy_rows(s, s->twin, s->vector, first_unshared, unshared));
            TB_TRY(iterate_run(s, run, is_done));
            first_unshared = run->first_row;
            unshared = 0;
        } else {
            TB_TRY(markov_proof_sweep(s->proof, sweep_of(s, run, s->vector, s->vector),
                                      share_of(s, run)));
        }
        first_unshared = run->first_row < first_unshared ? run->first_row : first_unshared;
        unshared += run->rows;
    }
    return TB_OK;
}

// t only has to be rough.
static tb_status solve_both(substitution s, bool *is_done) {
    markov_proof *proof = s.proof;
    s.vector = proof->x;
    s.constant = proof->constant;
    TB_TRY(substitute(&s, is_done));
    if (!*is_done)
        return TB_OK;
    const markov_combination raised = {
        .out = proof->spares[1], .in = {proof->x}, .factors = {1}, .shift = least_descent};
    TB_TRY(markov_proof_combine(proof, raised, NULL));
    s.vector = proof->t;
    s.constant = raised.out;
    s.tolerance = sqrt(s.tolerance);
    return substitute(&s, is_done);
}

// The iterates only rise, in floating point too, so they come to rest under any tolerance.
static tb_status solve(markov_proof *proof, markov_order order, double sweeps_a_component) {
    substitution s = {proof, order, sweeps_a_component, .twin = proof->spares[0],
                      .tolerance = fmin(1e-6, proof->bounds->epsilon / 1000)};
    TB_TRY(tb_pool_take(&proof->device, LARGEST_BATCH + 2, sizeof *s.norms, &s.norms));
    TB_TRY(markov_proof_clear(proof, proof->x));
    TB_TRY(markov_proof_clear(proof, proof->t));
    for (bool goes_on = true; goes_on; s.tolerance /= 1000) {
        markov_progress progress = {0};
        TB_TRY(solve_both(s, &goes_on));
        if (goes_on)
            TB_TRY(markov_prove(proof, 0, false, &progress));
        proof->is_beyond_proof = progress.is_at_rounding || s.tolerance < 1e-20;
        goes_on &= !proof->is_settled && !proof->is_beyond_proof;
    }
    return TB_OK;
}

tb_status markov_solve_in_order(markov_proof *proof) {
    const markov_order order = proof->stage->system.order;
    return order.count > 0 ? solve(proof, order, MAX_COMPONENT_SWEEPS) : TB_OK;
}

tb_status markov_solve_all_at_once(markov_proof *proof) {
    markov_run all = {.rows = proof->rows, .is_cyclic = true, .components = 1};
    return solve(proof, (markov_order){1, &all}, INFINITY);
}

// A total of the steps so far, and room for it as it was one step before.
typedef struct {
    const double *constant;
    double *buffers[2];
    double added; // By the last step, in all states together.
} total;

// Of both totals. `steps` must be even.
static tb_status add_steps(markov_proof *proof, total both[2], int64_t steps) {
    const double omega = proof->solver->settings.method.omega;
    markov_walk walks[2];
    for (int i = 0; i < 2; i++) {
        double *const *buffers = both[i].buffers;
        walks[i] =
            (markov_walk){markov_proof_step(proof, omega, buffers[0], both[i].constant, buffers[1]),
                          buffers[0], .steps = steps};
    }
    TB_TRY(markov_proof_walk(proof, walks, 2));
    for (total *t = both; t < both + 2; t++) {
        const markov_combination last = {
            .out = t->buffers[1], .in = {t->buffers[0], t->buffers[1]}, .factors = {1, -1}};
        markov_totals found;
        TB_TRY(markov_proof_combine(proof, last, &found));
        t->added = found.sum;
    }
    return TB_OK;
}

// Both totals come to grow alike in every state, and their rates give the average g. What is left
// of the reward after g times the time is the bias. It keeps the rounding of the totals, whose size
// therefore counts as its depth.
tb_status markov_solve_by_totals(markov_proof *proof) {
    TB_TRY(markov_proof_reserve(proof, 4));
    total both[] = {{proof->constant, .buffers = {proof->spares[2], proof->spares[0]}},
                    {proof->t, .buffers = {proof->spares[3], proof->spares[1]}}};
    for (int i = 0; i < 2; i++)
        TB_TRY(markov_proof_clear(proof, both[i].buffers[0]));
    markov_progress progress = {INFINITY, false};
    for (int64_t done = 0, batch = 0; !proof->is_settled && !proof->is_beyond_proof;
         done += batch) {
        batch = progress.excess < 1e3 ? 2 * batch_after(done / 4) : 4 * batch_after(done / 2);
        if (!markov_proof_can_afford(proof, 2 * (double)batch))
            break;
        TB_TRY(add_steps(proof, both, batch));
        const markov_combination bias = {.out = proof->x,
                                         .in = {both[0].buffers[0], both[1].buffers[0]},
                                         .factors = {1, -both[0].added / both[1].added}};
        markov_totals of_x;
        TB_TRY(markov_proof_combine(proof, bias, &of_x));
        const double size = (double)(done + batch) * both[0].added / (double)proof->rows;
        TB_TRY(markov_prove(proof, fmax(size, fmax(0, -of_x.least)), false, &progress));
        proof->is_beyond_proof = progress.is_at_rounding || isinf(progress.excess);
    }
    return TB_OK;
}

// The total of so many steps, an even number, each of which also multiplies it by 1 + growth.
static tb_status find_total(markov_proof *proof, const double *constant, double growth,
                            int64_t steps, double *sum) {
    const double omega = proof->solver->settings.method.omega;
    markov_walk walk = {markov_proof_step(proof, omega, sum, constant, proof->spares[0]), sum,
                        .steps = steps};
    walk.first.keep += growth;
    TB_TRY(markov_proof_clear(proof, sum));
    return markov_proof_walk(proof, &walk, 1);
}

// In the rare states that earn, a bias's rounding alone is more than the average. A total that
// grows a little too fast pushes their residuals down by more than that, and moves the likely
// states' only in proportion to the average. One that grows too slowly pushes them up.
tb_status markov_certify_rare_average(markov_proof *proof, dd_forest *forest, double average,
                                      int64_t steps) {
    markov_certificate *certificate = proof->solver->certificate;
    double *biases[2] = {proof->x}, *times = proof->spares[1];
    steps = tb_round_up(steps, 2);
    TB_TRY(tb_pool_take(&certificate->device, proof->rows, sizeof(double), &biases[1]));
    markov_certificate_add(certificate, forest,
                           (markov_piece_of_proof){proof->solver->slot, MARKOV_VALUE_ROW,
                                                   proof->stage->system.set, biases[1], DD_ZERO});
    TB_TRY(find_total(proof, proof->t, 0, steps, times));
    for (int i = 0; i < 2; i++) {
        const markov_combination bias = {
            .out = biases[i], .in = {biases[i], times}, .factors = {1, -average}};
        TB_TRY(
            find_total(proof, proof->constant, (i ? -16 : 16) * proof->rounding, steps, biases[i]));
        TB_TRY(markov_proof_combine(proof, bias, NULL));
    }
    return TB_OK;
}
