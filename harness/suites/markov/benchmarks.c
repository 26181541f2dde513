// markov/jacobi and markov/check.
#include "harness/suites/markov/axes.h"
#include "harness/suites/markov/implementations.h"
#include "harness/suites/markov/judge.h"
#include "harness/suites/markov/problem.h"
#include "harness/suites/markov/truth.h"
#include "harness/suites/suites.h"

// Only building a chain shows its size, and that refuses one that is too large.
static tb_needs needs(const tb_values *axes, tb_device device) {
    return (tb_needs){.host_bytes = 1e8,
                      .rate_kernel = "fma",
                      .rate_precision = tb_precision_of(axes) == TB_SINGLE ? TB_SINGLE : TB_DOUBLE};
}

// Each sweep counts 2 m + n flops, and the bytes of its vectors and of the implementation's format.
static tb_work count(const tb_trial *trial) {
    const tb_values *answer = trial->answer;
    const double sweeps = 1 + (tb_has(answer, "sweeps") ? tb_real(answer, "sweeps")
                                                        : 2 * tb_real(answer, "iterations"));
    return (tb_work){.flops = tb_real(answer, "flops"),
                     .bytes = tb_real(answer, "bytes"),
                     .footprint_bytes = tb_real(answer, "bytes") / sweeps,
                     .size = tb_real(answer, "states")};
}

// On a small chain, the other solvers may be exact before they first look.
static void stop_early(tb_values *axes) {
    tb_set_text(axes, "method", "jacobi");
    tb_set_real(axes, "epsilon", 1e4 * tb_real(axes, "epsilon"));
}

#define BOTH_PRECISIONS "precision=double,single"
#define THROUGHPUT " property=R{\"throughput\"}=?[S]"
#define BOTH_RICH " property=P=?[F\"both_rich\"]"
#define DOWN_AT_ONE " property=R=?[I=1]"

#define SHARED_MEMBERS                                                                             \
    .size_unit = "states", .size_axes = "const", .throughput = "gflops",                           \
    .validation_axes = MARKOV_VALIDATION_AXES, .needs = needs, .count = count

const tb_benchmark markov_jacobi_benchmark = {
    .name = "markov/jacobi",
    .summary = "Jacobi iteration on a Markov chain that is stored as a decision diagram",
    .one_run = "one iteration, with its update and its norm",
    .headline = "states,cut,matrix_bytes,submatrix_bytes,instance_bytes",
    .axes = (const tb_axis *const[]){MARKOV_SHARED_AXES, NULL},
    .implementations = markov_jacobi_implementations,
    .quick = {(const char *const[]){"chain=factory const=B=11", "chain=network const=N=36", NULL},
              BOTH_PRECISIONS},
    .full = {(const char *const[]){"chain=factory const=B=7:8:47",
                                   "chain=network const=N=30:25:130",
                                   "chain=repair const=N=63:64:319", NULL},
             BOTH_PRECISIONS},
    .selftest = {(const char *const[]){"chain=factory const=B=3", "chain=walk const=N=9" BOTH_RICH,
                                       NULL},
                 BOTH_PRECISIONS},
    .faults = TB_FAULTS_OF_ARRAYS,
    .resolve = markov_resolve_jacobi,
    .validate = markov_validate_jacobi,
    .build = markov_build_jacobi,
    .vary = markov_vary_jacobi,
    .truth = markov_true_step,
    .shape_output = markov_shape_step,
    .judge = markov_judge_step,
    SHARED_MEMBERS,
};

const tb_benchmark markov_check_benchmark = {
    .name = "markov/check",
    .summary = "a property of a Markov chain, as an interval that holds its value",
    .one_run = "one property to its end: graph analysis, layouts and iterations",
    .headline = "states,value,interval,oracle_interval,true_error,solver,iterations,converged,"
                "printed_states",
    .axes = (const tb_axis *const[]){MARKOV_SHARED_AXES, &markov_method_axis, &markov_stop_axis,
                                     &markov_epsilon_axis, &markov_iterations_axis, NULL},
    .implementations = markov_check_implementations,
    .quick = {(const char *const[]){"chain=network const=N=14" THROUGHPUT,
                                    "chain=walk const=N=16" BOTH_RICH,
                                    "chain=repair const=N=24" DOWN_AT_ONE, NULL},
              ""},
    .full = {(const char *const[]){"chain=network const=N=10:10:40" THROUGHPUT,
                                   "chain=walk const=N=20:20:80" BOTH_RICH,
                                   "chain=repair const=N=15:16:79" DOWN_AT_ONE, NULL},
             ""},
    .selftest = {(const char *const[]){"chain=network const=N=4" THROUGHPUT,
                                       "chain=repair const=N=4 property=R=?[F\"degraded\"]", NULL},
                 "epsilon=1e-10"},
    .faults = TB_FAULTS_OF_ARRAYS,
    .resolve = markov_resolve_check,
    .validate = markov_validate_check,
    .build = markov_build_check,
    .vary = markov_vary_check,
    .truth = markov_true_property,
    .shape_output = markov_shape_property,
    .judge = markov_judge_property,
    .stop_early = stop_early,
    SHARED_MEMBERS,
};
