#include "core/markov/proof.h"

#include <float.h>

// Vectors that share an allocation each start on a multiple of this.
enum { ALIGNED_ROWS = 32 };

static const markov_system *system_of(const markov_proof *proof) {
    return &proof->stage->system;
}

// One allocation serves several vectors, since a GPU's are slow.
static tb_status take_vectors(const markov_proof *proof, tb_pool *pool, int count,
                              double **vectors) {
    const int64_t stride = tb_round_up(proof->rows, ALIGNED_ROWS);
    pool->memory = system_of(proof)->context.device->memory;
    TB_TRY(tb_pool_take(pool, count * stride, sizeof(double), &vectors[0]));
    for (int i = 1; i < count; i++)
        vectors[i] = vectors[0] + i * stride;
    return TB_OK;
}

// A system that is solved twice running, for two constants, keeps only the second's vectors.
static tb_status take_kept(const markov_proof *proof, double *kept[2]) {
    markov_certificate *c = proof->solver->certificate;
    const markov_piece_of_proof *last = c->count >= 2 ? &c->pieces[c->count - 2] : NULL;
    if (proof->is_long_run || !last || !last->vector || last->row != MARKOV_VALUE_ROW ||
        last->slot != proof->solver->slot || last->set != system_of(proof)->set)
        return take_vectors(proof, &c->device, 2 - proof->is_long_run, kept);
    kept[0] = last[0].vector;
    kept[1] = last[1].vector;
    c->count -= 2;
    return TB_OK;
}

static tb_status take_memory(markov_proof *proof) {
    double *kept[2] = {0}, *own[4] = {0};
    TB_TRY(take_kept(proof, kept));
    TB_TRY(take_vectors(proof, &proof->device, 3 + proof->is_long_run, own));
    proof->x = kept[0];
    proof->t = proof->is_long_run ? own[3] : kept[1];
    proof->constant = own[0];
    proof->spares[0] = own[1];
    proof->spares[1] = own[2];
    proof->spare_count = 2;
    TB_TRY(tb_pool_take(&proof->device, MARKOV_MAX_BLOCKS, sizeof *proof->blocks, &proof->blocks));
    return tb_pool_take(&proof->stage->system.host, 2 * proof->stage->in_system.count,
                        sizeof *proof->seen, &proof->seen);
}

static void add_to_certificate(const markov_proof *proof, dd_forest *forest, int row,
                               double *vector) {
    markov_certificate_add(
        proof->solver->certificate, forest,
        (markov_piece_of_proof){proof->solver->slot, row, system_of(proof)->set, vector, DD_ZERO});
}

// A row's sum rounds once for each entry. So may E, and b is summed on the diagram, a bit at a
// time. The constant covers the products, and the arithmetic of the check itself. Half of the cap
// is left to the iteration that needs no proof.
tb_status markov_proof_open(markov_proof *proof, const markov_chain *chain, dd b) {
    markov_system *system = &proof->stage->system;
    const markov_solver *solver = proof->solver;
    const double width = proof->stage->longest_row;
    proof->rows = system->sweep.rows;
    proof->rounding = (2 * width + chain->forest->bits + 12) * DBL_EPSILON / 2;
    proof->underflow = DBL_MIN * fmax(1, system->longest_stay);
    proof->earlier_iterations = solver->tally.iterations;
    proof->max_sweeps = (double)(solver->settings.max_iterations - solver->tally.iterations) / 2;
    tb_mark(solver->context, "vectors");
    TB_TRY(take_memory(proof));
    TB_TRY(markov_system_write_constant(system, chain, b, proof->constant));
    if (proof->is_long_run) {
        TB_TRY(markov_system_write_constant(system, chain, DD_ONE, proof->t));
        add_to_certificate(proof, chain->forest, MARKOV_BOUND_ROW, proof->x);
    } else {
        add_to_certificate(proof, chain->forest, MARKOV_VALUE_ROW, proof->x);
        add_to_certificate(proof, chain->forest, MARKOV_BOUND_ROW, proof->t);
    }
    tb_mark(solver->context, "iterate");
    return TB_OK;
}

void markov_proof_close(markov_proof *proof) {
    markov_solver *solver = proof->solver;
    const size_t bytes = system_of(proof)->context.device->bytes + proof->device.bytes +
                         solver->certificate->device.bytes;
    solver->tally.peak_bytes = fmax(solver->tally.peak_bytes, (double)bytes);
    tb_pool_release(&proof->device);
}

tb_status markov_proof_reserve(markov_proof *proof, int count) {
    const int had = proof->spare_count;
    if (count <= had)
        return TB_OK;
    proof->spare_count = count;
    return take_vectors(proof, &proof->device, count - had, proof->spares + had);
}

bool markov_proof_can_afford(const markov_proof *proof, double sweeps) {
    return proof->sweeps + sweeps + 2 <= proof->max_sweeps;
}

markov_sweep markov_proof_step(const markov_proof *proof, double omega, const double *in,
                               const double *constant, double *out) {
    markov_sweep sweep = system_of(proof)->sweep;
    sweep.in = in;
    sweep.constant = constant;
    sweep.out = out;
    sweep.scale = sweep.weight = omega;
    sweep.keep = 1 - omega;
    return sweep;
}

void markov_proof_count(markov_proof *proof, double sweeps, bool has_constant) {
    proof->sweeps += sweeps;
    proof->solver->tally.iterations = proof->earlier_iterations + llround(proof->sweeps);
    markov_stage_count(proof->stage, proof->solver, sweeps, has_constant);
}

tb_status markov_proof_sweep(markov_proof *proof, markov_sweep sweep, double share) {
    const markov_system *system = system_of(proof);
    markov_proof_count(proof, share, sweep.constant);
    return system->method.backend->sweep(&system->context, system->matrix, &sweep);
}

tb_status markov_proof_walk(markov_proof *proof, const markov_walk *walks, int count) {
    markov_proof_count(proof, (double)(count * walks->steps), walks->first.constant);
    return markov_system_walk(system_of(proof), walks, count);
}

static tb_status fetch_totals(const markov_proof *proof, int64_t rows, markov_totals *totals) {
    markov_totals blocks[MARKOV_MAX_BLOCKS];
    const int count = markov_block_count(rows);
    TB_TRY(tb_device_memory(&system_of(proof)->context)
               ->copy(blocks, proof->blocks, (size_t)count * sizeof *blocks));
    *totals = markov_no_totals();
    for (int i = 0; i < count; i++)
        *totals = markov_merge_totals(*totals, blocks[i]);
    return TB_OK;
}

tb_status markov_proof_combine(markov_proof *proof, markov_combination how, markov_totals *totals) {
    const markov_system *system = system_of(proof);
    int vectors = 1 + (how.partner != NULL);
    for (int k = 0; k < 3; k++) {
        vectors += how.in[k] != NULL;
        how.in[k] = how.in[k] ? how.in[k] : how.in[0];
    }
    how.rows = how.rows ? how.rows : proof->rows;
    how.blocks = proof->blocks;
    proof->solver->tally.bytes += (double)how.rows * vectors * sizeof(double);
    TB_TRY(system->method.backend->combine(&system->context, &how));
    return totals ? fetch_totals(proof, how.rows, totals) : TB_OK;
}

tb_status markov_proof_clear(const markov_proof *proof, double *vector) {
    return tb_device_memory(&system_of(proof)->context)
        ->fill(vector, 0, (size_t)proof->rows * sizeof *vector);
}

static tb_status bound_residuals(const markov_proof *proof, markov_residuals how,
                                 markov_totals *totals) {
    const markov_system *system = system_of(proof);
    how.rows = proof->rows;
    how.rounding = proof->rounding;
    how.underflow = proof->underflow;
    how.blocks = proof->blocks;
    TB_TRY(system->method.backend->bound_residuals(&system->context, &how));
    return fetch_totals(proof, proof->rows, totals);
}

static tb_status multiply(markov_proof *proof, const double *in, const double *constant,
                          double *out) {
    return markov_proof_sweep(proof, markov_proof_step(proof, 1, in, constant, out), 1);
}

tb_status markov_proof_descent(markov_proof *proof, double *least) {
    markov_totals found;
    TB_TRY(multiply(proof, proof->t, NULL, proof->spares[0]));
    TB_TRY(
        bound_residuals(proof, (markov_residuals){.x = proof->t, .y = proof->spares[0]}, &found));
    *least = -found.greatest;
    return TB_OK;
}

static double excess_of(const markov_proof *proof, double lower, double upper) {
    return (upper - lower) / (proof->bounds->epsilon * fabs(lower / 2 + upper / 2));
}

static tb_status narrow_values(markov_proof *proof, markov_totals quotients, double *excess) {
    const int64_t count = proof->stage->in_system.count;
    const double *x = proof->seen, *t = proof->seen + count;
    TB_TRY(markov_stage_read(proof->stage, proof->x, proof->seen));
    TB_TRY(markov_stage_read(proof->stage, proof->t, proof->seen + count));
    *excess = 0;
    for (int64_t i = 0; i < count; i++) {
        const double down = t[i] * quotients.least, up = t[i] * quotients.greatest;
        const double slack = 2 * DBL_EPSILON * (fabs(x[i]) + fabs(down) + fabs(up));
        const double lower = x[i] + down - slack, upper = x[i] + up + slack;
        if (!isfinite(slack))
            continue;
        markov_stage_narrow(proof->stage, proof->bounds, i, lower, upper);
        *excess = fmax(*excess, excess_of(proof, lower, upper));
    }
    return TB_OK;
}

// y = P x + c, and z = P t.
static tb_status sweep_certificate(markov_proof *proof, bool x_bounds_itself, double *y,
                                   double *z) {
    if (!x_bounds_itself) {
        TB_TRY(multiply(proof, proof->x, proof->constant, y));
        return z ? multiply(proof, proof->t, NULL, z) : TB_OK;
    }
    TB_TRY(multiply(proof, proof->x, NULL, z));
    TB_TRY(markov_proof_combine(
        proof, (markov_combination){.out = proof->t, .in = {proof->x}, .factors = {1}}, NULL));
    return markov_proof_combine(
        proof, (markov_combination){.out = y, .in = {z, proof->constant}, .factors = {1, 1}}, NULL);
}

tb_status markov_prove(markov_proof *proof, double depth, bool x_bounds_itself,
                       markov_progress *progress) {
    double *y = proof->spares[0], *z = proof->is_long_run ? NULL : proof->spares[1];
    markov_totals found;
    TB_TRY(sweep_certificate(proof, x_bounds_itself, y, z));
    TB_TRY(bound_residuals(
        proof, (markov_residuals){.x = proof->x, .y = y, .t = proof->t, .z = z, .depth = depth},
        &found));
    *progress = (markov_progress){INFINITY, false};
    if (!isfinite(found.greatest - found.least))
        return TB_OK;
    progress->is_at_rounding = found.greatest - found.least <= 3 * found.noise;
    if (proof->is_long_run) {
        markov_stage_narrow(proof->stage, proof->bounds, 0, found.least, found.greatest);
        progress->excess = excess_of(proof, found.least, found.greatest);
    } else {
        TB_TRY(narrow_values(proof, found, &progress->excess));
    }
    markov_record_width(proof->solver, proof->bounds);
    proof->is_settled = markov_stage_is_done(proof->stage, proof->bounds, 0);
    return TB_OK;
}
