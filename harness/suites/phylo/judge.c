// Tolerances are absolute here, and become relative only for the row: near an optimum, a derivative
// is a small difference of large sums. docs/phylo.md gives the formulas.
#include "harness/suites/phylo/judge.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/phylo/ascertainment.h"
#include "core/phylo/sets.h"
#include "datasets/phylo/recipe.h"

// What rounding errors are in proportion to.
typedef struct {
    phylo_problem problem;
    double sites;
    double column;      // The error of a column's ln L, in units of roundoff,
    double derivative;  // and that of a derivative, relative to its positive and negative parts.
    double leaving;     // The fastest rate of leaving a state, averaged over categories and sites,
    double max_leaving; // and in the partition where it is largest.
    double max_correction; // The largest -ln V under +ASC.
} scales;

// The most messages that are multiplied with no length between them to damp their errors, beyond
// the three of any node. That of a tip of length zero is exact.
static int widest_polytomy(const phylo_problem *p) {
    int *messages = tb_resize(NULL, (size_t)p->branches + 1, sizeof *messages), widest = 3;
    memset(messages, 0, ((size_t)p->branches + 1) * sizeof *messages);
    for (int i = 0; i < p->branches; i++) {
        int *parent = &messages[p->parents[i]];
        *parent += p->node_taxa[i] < 0 && p->lengths[i] < 1e-9 ? messages[i] : p->lengths[i] > 0;
        widest = *parent > widest ? *parent : widest;
    }
    free(messages);
    return widest - 3;
}

static double rate_of_leaving(const phylo_problem *p) {
    double leaving = 0;
    for (int r = 0; r < p->categories; r++) {
        double fastest = 0;
        for (int state = 0; state < p->states; state++)
            fastest = fmax(fastest, -p->rate_matrices[(r * p->states + state) * p->states + state]);
        leaving += p->weights[r] * p->rates[r] * fastest;
    }
    return leaving;
}

// Under +ASC, a column's ln L and its derivatives are differences from those of ln V.
static tb_status weigh_partition(const phylo_problem *part, scales *s) {
    double varying = 1;
    if (part->variable_only)
        TB_TRY(phylo_chance_of_varying(part, &varying));
    varying = varying > 0 ? varying : 1;
    const double leaving = rate_of_leaving(part) / varying;
    s->leaving += leaving * phylo_sites(part) / s->sites;
    s->max_leaving = fmax(s->max_leaving, leaving);
    s->max_correction = fmax(s->max_correction, -log(varying));
    return TB_OK;
}

static tb_status find_scales(const tb_arrays *problem, scales *s) {
    *s = (scales){.problem = phylo_problem_of(problem)};
    const phylo_problem *p = &s->problem;
    s->sites = phylo_sites(p);
    for (int k = 0; k < p->partitions; k++) {
        const phylo_problem part = phylo_problem_part(p, k);
        TB_TRY(weigh_partition(&part, s));
    }
    // Most errors are independent. But branches of equal length round alike, a sum over the states
    // always loses its smallest terms, and short branches pass errors on undamped.
    double short_branches = 0;
    for (int i = 0; i < p->branches; i++)
        short_branches += p->lengths[i] < 0.005;
    s->column = 8 + 4 * sqrt(p->branches) + p->branches * (1 + p->states / 12.0);
    s->derivative = 8 + p->states / 3.0 + 2 * sqrt(short_branches) + widest_polytomy(p);
    return TB_OK;
}

// Sums over columns are in double, whatever the vectors are in.
static double log_likelihood_tolerance(const scales *s, double u, double sites, double value) {
    const double size = (isinf(value) ? 0 : fabs(value)) + sites * s->max_correction;
    return u * s->column * sites + 32 * tb_unit_roundoff(TB_DOUBLE) * size;
}

static double derivative_scale(const scales *s, double sites, double value) {
    return fabs(value) + 2 * s->leaving * sites;
}

// Keeps the entry whose error is largest for its own scale, and returns whether this is it. At a
// length of zero a derivative can be beyond a double, and must then be infinite on both sides.
static bool note_entry(tb_check *worst, double got, double expected, double scale) {
    const double error = got == expected ? 0 : fabs(got - expected) / scale;
    if (error <= worst->error || isnan(worst->error))
        return false;
    worst->error = error;
    worst->got = got;
    worst->expected = expected;
    return true;
}

// Each branch against its own scale, so that one steep branch cannot hide the others' errors.
static tb_check worst_branch(const scales *s, double u, double sites, const double *got,
                             const double *expected, int *branch) {
    tb_check check = {.error = -1, .tolerance = 4 * s->derivative * u};
    for (int i = 0; i < s->problem.branches; i++)
        if (note_entry(&check, got[i], expected[i], derivative_scale(s, sites, expected[i])))
            *branch = i;
    return check;
}

// `lengths` weights the branches, unless it is NULL.
static void judge_sets(const tb_trial *trial, const scales *s, double bound, const char *name,
                       const double *lengths, tb_verdict *verdict) {
    const phylo_problem *p = &s->problem;
    const double *gradient = tb_arrays_data(trial->truth, "gradient");
    const double *got = tb_arrays_data(trial->output, name),
                 *expected = tb_arrays_data(trial->truth, name);
    tb_check check = {tb_show("%s, worst set", name), .error = -1, .tolerance = bound,
                      .is_norm = true};
    long double *terms = tb_resize(NULL, 2 * (size_t)p->branches, sizeof *terms);
    double *set_scales = tb_resize(NULL, (size_t)p->sets, sizeof *set_scales);
    for (int i = 0; i < p->branches; i++) {
        const double weight = lengths ? lengths[i] : 1;
        terms[p->branches + i] =
            weight > 0 ? weight * derivative_scale(s, s->sites, gradient[i]) : 0;
    }
    phylo_sum_over_sets(p, terms, set_scales);
    for (int set = 0; set < p->sets; set++)
        if (note_entry(&check, got[set], expected[set], set_scales[set]))
            check.where = tb_show("%s[set %d]", name, set);
    free(set_scales);
    free(terms);
    tb_verdict_add(verdict, check);
    tb_set_reals(trial->answer, name, got, p->sets);
}

// The squares are in long double, whose range holds those of the
// steepest branches.
static void judge_whole_gradient(const scales *s, double bound, const double *got,
                                 const double *expected, tb_verdict *verdict) {
    const int branches = s->problem.branches;
    long double errors = 0, squares = 0;
    tb_check check = {{"gradient, norm-wise"}, .error = -1, .is_norm = true};
    for (int i = 0; i < branches; i++) {
        const long double error = tb_distance(got[i], expected[i]);
        errors += error * error;
        squares += isinf(expected[i]) ? 0 : (long double)expected[i] * expected[i];
        if (note_entry(&check, got[i], expected[i], 1))
            check.where = tb_show("gradient[branch %d]", i);
    }
    const double rms = (double)sqrtl(squares / branches), unit = rms > 0 ? rms : 1;
    check.error = (double)sqrtl(errors / branches) / unit;
    check.tolerance = bound * derivative_scale(s, s->sites, rms) / unit;
    tb_verdict_add(verdict, check);
}

static void judge_column_derivatives(const tb_trial *trial, const scales *s, double bound,
                                     tb_verdict *verdict) {
    const double *got = tb_arrays_data(trial->output, "column_derivatives");
    const double *expected = tb_arrays_data(trial->truth, "column_derivatives");
    const int64_t patterns = s->problem.patterns;
    tb_check check = {{"column_derivatives, worst element"}, .error = -1, .tolerance = 16 * bound};
    for (int64_t i = 0; i < s->problem.branches * patterns; i++)
        if (note_entry(&check, got[i], expected[i], fabs(expected[i]) + 2 * s->max_leaving))
            check.where = tb_show("column_derivatives[branch %" PRId64 ", pattern %" PRId64 "]",
                                  i / patterns, i % patterns);
    tb_verdict_add(verdict, check);
}

static void judge_gradient(const tb_trial *trial, const scales *s, double u, tb_verdict *verdict) {
    const double *got = tb_arrays_data(trial->output, "gradient"), bound = s->derivative * u;
    const double *expected = tb_arrays_data(trial->truth, "gradient");
    judge_whole_gradient(s, bound, got, expected, verdict);
    tb_set_reals(trial->answer, "gradient", got, s->problem.branches);
    tb_set_real(trial->answer, "gradient_error", verdict->checks[0].error);

    int branch = 0;
    tb_check check = worst_branch(s, u, s->sites, got, expected, &branch);
    char *name = phylo_branch_name(trial->problem, branch);
    check.name = tb_show("gradient, worst branch");
    check.where = tb_show("branch #%d, %s,", branch + 1, name);
    tb_verdict_add(verdict, check);
    tb_set_text(trial->answer, "worst_branch", name);
    tb_set_integer(trial->answer, "worst_branch_number", branch + 1);
    tb_set_real(trial->answer, "worst_branch_error", tb_distance(check.got, check.expected));
    free(name);

    if (s->problem.sets > 0) {
        judge_sets(trial, s, bound, "set_gradient", NULL, verdict);
        judge_sets(trial, s, bound, "set_scale_gradient", s->problem.lengths, verdict);
    }
    if (tb_arrays_find(trial->output, "column_derivatives") &&
        tb_arrays_find(trial->truth, "column_derivatives"))
        judge_column_derivatives(trial, s, bound, verdict);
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
    tb_compare_absolutely(verdict, trial->output, trial->truth, "column_log_likelihoods",
                          (tb_tolerance){log_likelihood_tolerance(s, u, 1, columns.rms),
                                         4 * log_likelihood_tolerance(s, u, 1, columns.largest)});
    tb_set_real(trial->answer, "log_likelihood", got);
    tb_set_real(trial->answer, "log_likelihood_error", tb_distance(got, expected));
}

// An implementation that had lost every column to underflow would agree with a truth of -inf, and
// one that had lost most of its digits would pass a wide tolerance.
static void doubt_weak_checks(const tb_trial *trial, const scales *s, double u,
                              tb_verdict *verdict) {
    const tb_array *columns = tb_arrays_find(trial->truth, "column_log_likelihoods");
    int64_t possible = 0;
    for (int64_t c = 0; c < tb_array_length(columns); c++)
        possible += isfinite(((const double *)columns->data)[c]) != 0;
    const double size = fmax(1, tb_spread_of(trial->truth, "column_log_likelihoods").rms);
    if (possible == 0)
        tb_unconfirmed(verdict, "every column that was checked has a likelihood of zero, so there "
                                "is no number to compare");
    else if (u * s->column > 0.01 * size)
        tb_unconfirmed(verdict, "on so many branches, rounding alone could move a column's ln L by "
                                "over 1%%; use --precision double");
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

static void describe_partitions(const tb_trial *trial, const phylo_problem *p) {
    const double *column = phylo_output_of(trial->output).column_log_likelihoods;
    double *sums = tb_resize(NULL, (size_t)p->partitions, sizeof *sums);
    for (int k = 0; k < p->partitions; k++) {
        const phylo_problem part = phylo_problem_part(p, k);
        sums[k] = 0;
        for (int64_t c = 0; c < part.patterns; c++)
            sums[k] += part.counts[c] * *column++;
    }
    tb_set_integer(trial->answer, "partitions", p->partitions);
    tb_set_reals(trial->answer, "partition_log_likelihoods", sums, p->partitions);
    free(sums);
}

tb_status phylo_judge(const tb_trial *trial, tb_verdict *verdict) {
    scales s;
    TB_TRY(find_scales(trial->problem, &s));
    const tb_precision precision = tb_precision_of(trial->axes);
    describe_problem(&s, trial->answer);
    if (s.problem.partitions > 1)
        describe_partitions(trial, &s.problem);
    if (tb_arrays_find(trial->output, "gradient"))
        judge_gradient(trial, &s, tb_unit_roundoff(precision), verdict);
    judge_likelihood(trial, &s, tb_unit_roundoff(precision), verdict);
    doubt_weak_checks(trial, &s, tb_unit_roundoff(precision), verdict);
    if (tb_arrays_find(trial->truth, "sample_sums"))
        judge_stand_in(trial, &s, verdict);
    name_impossible_columns(trial, &s);
    return TB_OK;
}
