// Tolerances are absolute here, and become relative only for the row: near an optimum, a derivative
// is a small difference of large sums. docs/phylo.md gives the formulas.
#include "harness/suites/phylo/judge.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "datasets/phylo/recipe.h"

// What rounding errors are in proportion to.
typedef struct {
    phylo_problem problem;
    double sites;
    double column;     // The error of a column's ln L, in units of roundoff,
    double derivative; // and that of a derivative, relative to its positive and negative parts.
    double leaving;    // The fastest rate of leaving a state, averaged over the categories.
} scales;

static const char underflow_advice[] =
    "a state's chance may have underflowed beside another's, as among many very short branches";

static scales scales_of(const tb_arrays *problem) {
    scales s = {.problem = phylo_problem_of(problem)};
    const phylo_problem *p = &s.problem;
    for (int64_t c = 0; c < p->patterns; c++)
        s.sites += p->counts[c];
    for (int r = 0; r < p->categories; r++) {
        double fastest = 0;
        for (int state = 0; state < p->states; state++)
            fastest = fmax(fastest, -p->rate_matrices[(r * p->states + state) * p->states + state]);
        s.leaving += p->weights[r] * p->rates[r] * fastest;
    }
    // Most errors are independent. But branches of equal length round alike, a sum over the states
    // always loses its smallest terms, and short branches pass errors on undamped.
    double short_branches = 0;
    for (int i = 0; i < p->branches; i++)
        short_branches += p->lengths[i] < 0.005;
    s.column = 8 + 4 * sqrt(p->branches) + p->branches * (1 + p->states / 12.0);
    s.derivative = 8 + p->states / 3.0 + 2 * sqrt(short_branches);
    return s;
}

// Sums over columns are in double, whatever the vectors are in.
static double log_likelihood_tolerance(const scales *s, double u, double sites, double value) {
    return u * s->column * sites +
           32 * tb_unit_roundoff(TB_DOUBLE) * (isinf(value) ? 0 : fabs(value));
}

static double derivative_scale(const scales *s, double sites, double value) {
    return fabs(value) + 2 * s->leaving * sites;
}

static void compare(const tb_trial *trial, const char *name, double typical, double worst,
                    tb_verdict *verdict) {
    tb_compare_absolutely(verdict, trial->output, trial->truth, name,
                          (tb_tolerance){typical, worst});
}

// Each branch against its own scale, so that one steep branch cannot hide the others' errors.
static tb_check worst_branch(const scales *s, double u, double sites, const double *got,
                             const double *expected, int *branch) {
    tb_check check = {.error = -1, .tolerance = 4 * s->derivative * u};
    for (int i = 0; i < s->problem.branches && !isnan(check.error); i++) {
        const double error = fabs(got[i] - expected[i]) / derivative_scale(s, sites, expected[i]);
        if (!(error <= check.error)) {
            check = (tb_check){.error = error, check.tolerance, .got = got[i], expected[i]};
            *branch = i;
        }
    }
    return check;
}

static void judge_sets(const tb_trial *trial, const scales *s, double bound, tb_verdict *verdict) {
    const phylo_problem *p = &s->problem;
    const double *gradient = tb_arrays_data(trial->truth, "gradient");
    double plain = 0, scaled = 0;
    for (int64_t set = 0; set < p->sets; set++) {
        double own_plain = 0, own_scaled = 0;
        for (int i = 0; i < p->branches; i++) {
            const double scale =
                p->set_members[set * p->branches + i] * derivative_scale(s, s->sites, gradient[i]);
            own_plain += scale;
            own_scaled += scale * p->lengths[i];
        }
        plain = fmax(plain, bound * own_plain);
        scaled = fmax(scaled, bound * own_scaled);
    }
    compare(trial, "set_gradient", plain, plain, verdict);
    compare(trial, "set_scale_gradient", scaled, scaled, verdict);
    const phylo_output output = phylo_output_of(trial->output);
    tb_set_reals(trial->answer, "set_gradient", output.set_gradient, p->sets);
    tb_set_reals(trial->answer, "set_scale_gradient", output.set_scale_gradient, p->sets);
}

static void judge_gradient(const tb_trial *trial, const scales *s, double u, tb_verdict *verdict) {
    const double *got = tb_arrays_data(trial->output, "gradient"), bound = s->derivative * u;
    const tb_spread sums = tb_spread_of(trial->truth, "gradient");
    compare(trial, "gradient", bound * derivative_scale(s, s->sites, sums.rms),
            4 * bound * derivative_scale(s, s->sites, sums.largest), verdict);
    tb_set_reals(trial->answer, "gradient", got, s->problem.branches);
    tb_set_real(trial->answer, "gradient_error", verdict->checks[0].error);

    int branch = 0;
    tb_check check =
        worst_branch(s, u, s->sites, got, tb_arrays_data(trial->truth, "gradient"), &branch);
    char *name = phylo_branch_name(trial->problem, branch);
    check.name = tb_show("gradient, worst branch");
    check.where = tb_show("branch #%d, %s,", branch + 1, name);
    tb_verdict_add(verdict, check);
    tb_set_text(trial->answer, "worst_branch", name);
    tb_set_integer(trial->answer, "worst_branch_number", branch + 1);
    tb_set_real(trial->answer, "worst_branch_error", fabs(check.got - check.expected));
    free(name);

    if (s->problem.sets > 0)
        judge_sets(trial, s, bound, verdict);
    if (tb_arrays_find(trial->output, "column_derivatives") &&
        tb_arrays_find(trial->truth, "column_derivatives")) {
        const tb_spread columns = tb_spread_of(trial->truth, "column_derivatives");
        compare(trial, "column_derivatives", 4 * bound * derivative_scale(s, 1, columns.rms),
                16 * bound * derivative_scale(s, 1, columns.largest), verdict);
    }
}

static tb_check check_log_likelihood(const scales *s, double u, double sites, double got,
                                     double expected) {
    const double unit = isfinite(expected) && expected != 0 ? fabs(expected) : 1;
    return (tb_check){.name = {"log_likelihood"},
                      .error = tb_distance(got, expected) / unit,
                      .tolerance = log_likelihood_tolerance(s, u, sites, expected) / unit,
                      .is_norm = true,
                      .where = {"lnL"},
                      .got = got,
                      .expected = expected};
}

static void judge_likelihood(const tb_trial *trial, const scales *s, double u,
                             tb_verdict *verdict) {
    const double got = *phylo_output_of(trial->output).log_likelihood;
    const double expected = *phylo_output_of(trial->truth).log_likelihood;
    tb_verdict_add(verdict, check_log_likelihood(s, u, s->sites, got, expected));
    const tb_spread columns = tb_spread_of(trial->truth, "column_log_likelihoods");
    compare(trial, "column_log_likelihoods", log_likelihood_tolerance(s, u, 1, columns.rms),
            4 * log_likelihood_tolerance(s, u, 1, columns.largest), verdict);
    tb_set_real(trial->answer, "log_likelihood", got);
    tb_set_real(trial->answer, "log_likelihood_error", tb_distance(got, expected));
}

// Both of its results count in one check, by whichever is nearer its tolerance.
static void judge_stand_in(const tb_trial *trial, const scales *s, tb_verdict *verdict) {
    const int branches = s->problem.branches;
    const double *oracle = tb_arrays_data(trial->truth, "sample_sums");
    const double *stand_in = oracle + branches + 2, sites = oracle[branches + 1];
    const double u = tb_unit_roundoff(TB_DOUBLE);
    int branch = 0;
    tb_verdict own = {0};
    tb_verdict_add(&own, check_log_likelihood(s, u, sites, stand_in[branches], oracle[branches]));
    tb_verdict_add(&own, worst_branch(s, u, sites, stand_in, oracle, &branch));
    const tb_check *closest = tb_verdict_closest(&own);
    tb_verdict_add(verdict, (tb_check){{"the stand-in against the oracle, on the sample"},
                                       .error = closest->error,
                                       .tolerance = closest->tolerance});
    verdict->checked_against = "oracle (sample), and cpu in double for the sums";
}

// Each pattern is named by the first column that has it, from 1.
static void name_impossible_columns(const tb_trial *trial, const scales *s) {
    enum { MAX_LISTED = 1000, MAX_SHOWN = 5 };
    const double *columns = phylo_output_of(trial->output).column_log_likelihoods;
    const int64_t *first_sites = tb_arrays_data(trial->problem, "first_sites");
    int64_t sites[MAX_LISTED], count = 0;
    tb_words shown = {""};
    for (int64_t c = 0; c < s->problem.patterns && count < MAX_LISTED; c++)
        if (columns[c] == -INFINITY)
            sites[count++] = first_sites[c];
    if (count == 0)
        return;
    for (int i = 0; i < count && i < MAX_SHOWN; i++)
        shown = tb_show("%s%s%" PRId64, shown.text, i ? ", " : "", sites[i]);
    char *warning =
        tb_format("lnL is -inf: the likelihood is zero at %s%s %s%s and any copies, which the "
                  "gradient leaves out. Look for a change across a length of zero, or a state of "
                  "frequency zero",
                  tb_has(trial->axes, "genetic-code") ? "codon" : "column", count > 1 ? "s" : "",
                  shown.text, count > MAX_SHOWN ? ", ..." : "");
    tb_set_text(trial->answer, "warning", warning);
    tb_set_integers(trial->answer, "zero_columns", sites, count);
    free(warning);
}

static void describe_problem(const scales *s, tb_values *answer) {
    const phylo_problem *p = &s->problem;
    tb_set_integer(answer, "taxa", p->taxa);
    tb_set_integer(answer, "sites", (int64_t)s->sites);
    tb_set_integer(answer, "patterns", p->patterns);
    tb_set_integer(answer, "states", p->states);
    tb_set_reals(answer, "rates", p->rates, p->categories);
    tb_set_reals(answer, "weights", p->weights, p->categories);
    tb_set_reals(answer, "frequencies", p->frequencies, p->states);
}

tb_status phylo_judge(const tb_trial *trial, tb_verdict *verdict) {
    const scales s = scales_of(trial->problem);
    const tb_precision precision = tb_precision_of(trial->axes);
    describe_problem(&s, trial->answer);
    if (tb_arrays_find(trial->output, "gradient"))
        judge_gradient(trial, &s, tb_unit_roundoff(precision), verdict);
    judge_likelihood(trial, &s, tb_unit_roundoff(precision), verdict);
    for (int i = 0; i < verdict->count; i++)
        verdict->checks[i].advice = underflow_advice;
    if (tb_arrays_find(trial->truth, "sample_sums"))
        judge_stand_in(trial, &s, verdict);
    name_impossible_columns(trial, &s);
    return TB_OK;
}
