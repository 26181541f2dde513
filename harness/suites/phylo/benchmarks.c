// phylo/likelihood and phylo/gradient.
#include <omp.h>

#include "core/base/random.h"
#include "harness/suites/phylo/axes.h"
#include "harness/suites/phylo/implementations.h"
#include "harness/suites/phylo/judge.h"
#include "harness/suites/phylo/truth.h"
#include "harness/suites/suites.h"
#include "reference/phylo/tiling.h"

// The truth takes them too, in double and on every thread.
static double cpu_tiles_bytes(phylo_size size) {
    return phylo_tiles_bytes(&(phylo_workload){.states = size.states,
                                               .categories = size.categories,
                                               .taxa = (int64_t)size.taxa,
                                               .patterns = (int64_t)size.patterns,
                                               .number_bytes = sizeof(double),
                                               .lanes = 8,
                                               .threads = omp_get_max_threads()});
}

// A GPU's batches fit themselves to the card, so only its tables and classes count.
static tb_needs needs(const tb_values *axes, tb_device device) {
    const phylo_size size = phylo_size_of(axes);
    const double cells = size.taxa * size.patterns;
    const double states = device == TB_GPU ? fmax(size.states, 8) : size.states;
    const double tables =
        4 * size.taxa * size.categories * size.partitions * states * states * sizeof(double);
    const double planning = device == TB_GPU ? fmin(24 * cells, 2e9) : 0;
    const bool tensors = device == TB_GPU && size.states > 4;
    return (tb_needs){
        .host_bytes = (2 + (device == TB_GPU) + (size.partitions > 1)) * cells + planning +
                      64 * size.patterns + tables + cpu_tiles_bytes(size),
        .device_bytes = 8 * cells + 32 * size.patterns + tables,
        .rate_kernel = tensors ? "gemm" : "fma",
        .rate_precision = tensors || tb_precision_of(axes) != TB_SINGLE ? TB_DOUBLE : TB_SINGLE,
    };
}

static tb_status shape_likelihood(const tb_values *axes, const tb_arrays *problem,
                                  tb_arrays *output) {
    return phylo_shape_output(problem, false, output);
}

static tb_status shape_gradient(const tb_values *axes, const tb_arrays *problem,
                                tb_arrays *output) {
    return phylo_shape_output(problem, true, output);
}

static tb_status true_likelihood(const tb_values *axes, const tb_arrays *problem,
                                 double oracle_seconds, tb_arrays *truth) {
    return phylo_find_truth(axes, problem, false, oracle_seconds, truth);
}

static tb_status true_gradient(const tb_values *axes, const tb_arrays *problem,
                               double oracle_seconds, tb_arrays *truth) {
    return phylo_find_truth(axes, problem, true, oracle_seconds, truth);
}

// Each length shrinks by a factor of its own, from 0.55 to 0.9. That moves every column and every
// derivative, and stays within what a set-up provides for.
static tb_status vary(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                      tb_arrays *varied) {
    enum { PURPOSE = 0x7661 };
    const phylo_problem p = phylo_problem_of(problem);
    double *lengths = NULL;
    TB_TRY(tb_arrays_add(varied, (tb_array){"lengths", .shape = {p.branches}}, &lengths));
    tb_random random = tb_random_stream(seed, PURPOSE, 0);
    for (int i = 0; i < p.branches; i++)
        lengths[i] = p.lengths[i] * (0.55 + 0.35 * tb_random_uniform(&random));
    return TB_OK;
}

// An inner branch costs one product of 2 S^2 on the way up and two on the way down, a node S and
// 8 S more, and a matrix 2 S^3. A category of rate zero costs nothing. The symbols and counts must
// be read; the model also writes and reads each message once.
static tb_work count(const tb_trial *trial) {
    const phylo_problem p = phylo_problem_of(trial->problem);
    const bool gradient = tb_arrays_find(trial->output, "gradient");
    const double n = p.taxa, c = (double)p.patterns, s = p.states;
    double r = 0, walks = 0;
    for (int k = 0; k < p.partitions; k++) {
        const phylo_problem part = phylo_problem_part(&p, k);
        r += part.moving;
        walks += (double)part.patterns * part.moving;
    }
    const double messages =
        (n - 2) * walks * s * (double)tb_precision_bytes(tb_precision_of(trial->axes));
    const double column =
        gradient ? 6 * s * s * (n - 2) + 9 * s * (n - 1) : 2 * s * s * (n - 2) + s * (n - 1);
    return (tb_work){.flops = walks * column + 2 * s * s * s * r * (2 * n - 2),
                     .bytes = n * c + 8 * c,
                     .model_bytes = 2 * messages,
                     .size = c};
}

// Unequal frequencies, which tell Q from its transpose.
#define DNA "model=GTR+F{0.3,0.2,0.2,0.3}+G4"
#define PROTEIN "model=LG+G4"
#define CODONS "model=GY94+F1X4{0.3,0.2,0.2,0.3}+G4"
#define BOTH_PRECISIONS "precision=double,single"

static const char *const quick_problems[] = {DNA " taxa=32 patterns=4000",
                                             PROTEIN " taxa=32 patterns=400",
                                             CODONS " taxa=16 patterns=100", NULL};

static const char *const full_problems[] = {DNA " taxa=64 patterns=250:256000:x4",
                                            PROTEIN " taxa=64 patterns=250:64000:x4",
                                            CODONS " taxa=64 patterns=250:16000:x4", NULL};

#define SHARED_MEMBERS                                                                             \
    .size_unit = "patterns", .size_axes = "patterns", .throughput = "gflops",                      \
    .quick = {quick_problems, BOTH_PRECISIONS}, .full = {full_problems, BOTH_PRECISIONS},          \
    .faults = TB_FAULTS_OF_ARRAYS, .resolve = phylo_resolve, .validate = phylo_validate,           \
    .validation_axes = PHYLO_VALIDATION_AXES, .needs = needs, .build = phylo_build,                \
    .judge = phylo_judge, .count = count, .vary = vary

const tb_benchmark phylo_likelihood_benchmark = {
    .name = "phylo/likelihood",
    .summary = "the log-likelihood of an alignment on a tree",
    .one_run = "branch lengths in, lnL on the host",
    .headline = "arithmetic,log_likelihood,log_likelihood_error,zero_columns",
    .axes = (const tb_axis *const[]){PHYLO_PROBLEM_AXES, PHYLO_VARIANT_AXES, NULL},
    .implementations = phylo_likelihood_implementations,
    .selftest = {(const char *const[]){DNA "+I taxa=9 patterns=70", PROTEIN " taxa=6 patterns=40",
                                       NULL},
                 BOTH_PRECISIONS},
    .truth = true_likelihood,
    .shape_output = shape_likelihood,
    SHARED_MEMBERS,
};

const tb_benchmark phylo_gradient_benchmark = {
    .name = "phylo/gradient",
    .summary = "the log-likelihood and its derivative by every branch length",
    .one_run = "branch lengths in, lnL and every derivative on the host",
    .headline =
        "arithmetic,log_likelihood,log_likelihood_error,gradient_error,worst_branch,set_gradient,"
        "zero_columns",
    .axes = (const tb_axis *const[]){PHYLO_PROBLEM_AXES, &phylo_branch_sets_axis,
                                     PHYLO_VARIANT_AXES, NULL},
    .implementations = phylo_gradient_implementations,
    .selftest = {(const char *const[]){DNA "+I taxa=9 patterns=70 branch-sets=tips;inner",
                                       PROTEIN " taxa=6 patterns=40", CODONS " taxa=4 patterns=20",
                                       NULL},
                 BOTH_PRECISIONS},
    .truth = true_gradient,
    .shape_output = shape_gradient,
    .shape_details = phylo_shape_column_derivatives,
    SHARED_MEMBERS,
};
