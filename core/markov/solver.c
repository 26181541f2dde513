#include "core/markov/solver.h"

#include <float.h>
#include <math.h>

#include "core/markov/operations.h"

tb_status markov_bounds_start(markov_solver *solver, const markov_chain *chain, dd lower, dd upper,
                              markov_bounds *bounds) {
    bounds->count = (int64_t)dd_count_states(chain->forest, bounds->set);
    TB_TRY(markov_spell_out(chain->forest, lower, bounds->set, &solver->pool, &bounds->lower));
    return markov_spell_out(chain->forest, upper, bounds->set, &solver->pool, &bounds->upper);
}

markov_summary markov_summarise(const markov_bounds *bounds) {
    markov_summary s = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (int64_t i = 0; i < bounds->count; i++) {
        const double ends[] = {bounds->lower[i], bounds->upper[i]};
        for (int end = 0; end < 2; end++) {
            s.least[end] = ends[end] < s.least[end] || isnan(ends[end]) ? ends[end] : s.least[end];
            s.greatest[end] =
                ends[end] > s.greatest[end] || isnan(ends[end]) ? ends[end] : s.greatest[end];
        }
    }
    if (bounds->query->filter == MARKOV_LEAST)
        memcpy(s.greatest, s.least, sizeof s.least);
    if (bounds->query->filter == MARKOV_GREATEST)
        memcpy(s.least, s.greatest, sizeof s.least);
    return s;
}

markov_truth markov_decide(const markov_bounds *bounds) {
    const markov_summary s = markov_summarise(bounds);
    const double *hardest = bounds->query->relation >= MARKOV_AT_LEAST ? s.least : s.greatest;
    return markov_compare(bounds->query, hardest[0], hardest[1]);
}

// No iteration mends a NaN, so it counts as narrow.
static bool is_narrow(double lower, double upper, double epsilon, double slack) {
    return !(upper - lower > epsilon * fmax(lower, fmax(-upper, 0)) + slack);
}

static bool is_within(const markov_bounds *bounds, double epsilon, double slack) {
    const markov_query *query = bounds->query;
    if (query && query->filter != MARKOV_EACH) {
        const markov_summary s = markov_summarise(bounds);
        return markov_decide(bounds) != MARKOV_UNDECIDED ||
               (is_narrow(s.least[0], s.least[1], epsilon, slack) &&
                is_narrow(s.greatest[0], s.greatest[1], epsilon, slack));
    }
    for (int64_t i = 0; i < bounds->count; i++)
        if (!is_narrow(bounds->lower[i], bounds->upper[i], epsilon, slack) &&
            (!query ||
             markov_compare(query, bounds->lower[i], bounds->upper[i]) == MARKOV_UNDECIDED))
            return false;
    return true;
}

bool markov_is_settled(const markov_bounds *bounds) {
    return is_within(bounds, bounds->epsilon, 0);
}

static double longest_row(const markov_chain *chain, dd set) {
    double range[2];
    dd_range(chain->forest, dd_row_sums(chain->forest, dd_support(chain->forest, chain->matrix)),
             set, range);
    return range[1];
}

static int64_t span_of(const markov_selection *selection) {
    return selection->count ? selection->numbers[selection->count - 1] - selection->numbers[0] + 1
                            : 0;
}

tb_status markov_stage_open(markov_stage *stage, markov_solver *solver, const markov_chain *chain,
                            dd set, markov_iteration iteration, dd observed) {
    *stage = (markov_stage){0};
    markov_system *system = &stage->system;
    TB_TRY(markov_system_open(system, solver->context, &solver->settings.method, chain, set,
                              iteration));
    stage->longest_row =
        iteration == MARKOV_BRIEF ? (double)system->figures.width + 1 : longest_row(chain, set);
    TB_TRY(markov_select(chain->forest, observed, set, &system->host, &stage->in_system));
    TB_TRY(markov_select(chain->forest, set, observed, &system->host, &stage->in_bounds));
    return tb_pool_take(&system->host, span_of(&stage->in_system), sizeof(double), &stage->span);
}

void markov_stage_close(markov_stage *stage, markov_solver *solver) {
    markov_tally *tally = &solver->tally;
    const markov_system *system = &stage->system;
    tally->peak_bytes = fmax(tally->peak_bytes, (double)(system->context.device->bytes +
                                                         solver->certificate->device.bytes));
    if (system->figures.entries >= tally->figures.entries)
        tally->figures = system->figures;
    markov_system_close(&stage->system);
    tb_mark(solver->context, "graph");
}

void markov_stage_count(const markov_stage *stage, markov_solver *solver, double sweeps,
                        bool has_constant) {
    solver->tally.sweeps += sweeps;
    solver->tally.flops += sweeps * markov_sweep_flops(&stage->system);
    solver->tally.bytes += sweeps * markov_sweep_bytes(&stage->system, has_constant);
}

markov_walk markov_stage_plan_walk(markov_stage *stage, markov_solver *solver, markov_sweep sweep,
                                   int64_t steps, void *vectors[2]) {
    void *const start = vectors[0];
    if (!stage->has_walked)
        tb_mark(solver->context, "iterate");
    stage->has_walked = true;
    sweep.in = start;
    sweep.out = vectors[1];
    vectors[steps % 2] = start;
    vectors[1 - steps % 2] = sweep.out;
    markov_stage_count(stage, solver, (double)steps, sweep.constant);
    return (markov_walk){sweep, start, .steps = steps};
}

tb_status markov_stage_read(markov_stage *stage, const void *vector, double *entries) {
    const markov_selection *wanted = &stage->in_system;
    if (wanted->count > 0)
        TB_TRY(markov_system_read(&stage->system, vector, wanted->numbers[0], span_of(wanted),
                                  stage->span));
    for (int64_t i = 0; i < wanted->count; i++)
        entries[i] = stage->span[wanted->numbers[i] - wanted->numbers[0]];
    return TB_OK;
}

double markov_stage_rounding(const markov_stage *stage, int64_t steps) {
    return (double)(steps + 1) * (4 + stage->longest_row / 2) *
           tb_unit_roundoff(stage->system.method.precision);
}

// Far more than all the steps can lose to underflow.
static double underflow_of(const markov_stage *stage) {
    return stage->system.method.precision == TB_SINGLE ? FLT_MIN / FLT_EPSILON
                                                       : DBL_MIN / DBL_EPSILON;
}

bool markov_stage_is_done(const markov_stage *stage, const markov_bounds *bounds, double floor) {
    return is_within(bounds, fmax(bounds->epsilon, floor), 4 * underflow_of(stage));
}

// Only the graph can tell a zero from an underflow. A NaN is let in, so that it fails the check.
void markov_stage_narrow(const markov_stage *stage, markov_bounds *bounds, int64_t i, double lower,
                         double upper) {
    const int32_t at = stage->in_bounds.numbers[i];
    lower -= underflow_of(stage);
    upper += underflow_of(stage);
    if (!(lower <= bounds->lower[at]))
        bounds->lower[at] = lower;
    if (!(upper >= bounds->upper[at]))
        bounds->upper[at] = upper;
}

void markov_record_width(const markov_solver *solver, const markov_bounds *bounds) {
    const double width = (bounds->upper[0] - bounds->lower[0]) / bounds->upper[0];
    if (bounds->query && width > 0)
        tb_record(solver->context, "width", (double)solver->tally.iterations, width);
}

int64_t markov_take_iterations(markov_solver *solver, int64_t wanted) {
    const int64_t left = solver->settings.max_iterations - solver->tally.iterations;

    wanted = wanted < left ? wanted : left;
    solver->tally.iterations += wanted;
    return wanted;
}
