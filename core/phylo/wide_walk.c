#include "core/phylo/wide_walk.h"

phylo_wide_walk phylo_wide_walk_of(const phylo_job *job) {
    const phylo_problem *problem = &job->problem;
    return (phylo_wide_walk){
        .gradient = job->settings.gradient,
        .taxa = job->plan.taxa,
        .steps = job->plan.steps,
        .slots = job->plan.slots,
        .states = problem->states,
        .step = job->plan.step,
        .symbol_states = problem->symbol_states,
        .frequencies = problem->frequencies,
        .mixture = {job->series.categories, problem->rates, problem->weights, problem->counts,
                    job->constants},
        .matrix_entries = problem->states * problem->states,
        .terms = job->series.terms,
        .powers = job->series.powers,
        .categories = job->series.category,
    };
}
