// circuit/forward, circuit/flows and circuit/em.
#include "harness/suites/circuit/axes.h"
#include "harness/suites/circuit/implementations.h"
#include "harness/suites/circuit/judge.h"
#include "harness/suites/circuit/truth.h"
#include "harness/suites/suites.h"

static tb_status shape_forward(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    return circuit_shape_output(problem, CIRCUIT_FORWARD, output);
}

static tb_status shape_flows(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    return circuit_shape_output(problem, CIRCUIT_FLOWS, output);
}

static tb_status shape_em(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    return circuit_shape_output(problem, CIRCUIT_EM, output);
}

static tb_status true_forward(const tb_values *axes, const tb_arrays *problem, double seconds,
                              tb_arrays *truth) {
    return circuit_find_truth(axes, problem, CIRCUIT_FORWARD, seconds, truth);
}

static tb_status true_flows(const tb_values *axes, const tb_arrays *problem, double seconds,
                            tb_arrays *truth) {
    return circuit_find_truth(axes, problem, CIRCUIT_FLOWS, seconds, truth);
}

static tb_status true_em(const tb_values *axes, const tb_arrays *problem, double seconds,
                         tb_arrays *truth) {
    return circuit_find_truth(axes, problem, CIRCUIT_EM, seconds, truth);
}

#define LAYER_TIMES ",input_layers,product_layers,sum_layers"
#define EVERY_PRECISION "precision=double,single,tf32,bf16"

static const char *const quick_problems[] = {"circuit=hmm latents=64,128 batch=128 categories=1000",
                                             NULL};

static const char *const quick_em_problems[] = {
    "circuit=hclt-heap latents=32 variables=64 categories=16 batch=64", NULL};

static const char *const full_problems[] = {"circuit=hmm latents=256,1024,4096",
                                            "circuit=hclt-heap latents=64,128,256",
                                            "circuit=hclt-comb latents=64,128,256",
                                            "circuit=rat latents=64,256",
                                            "circuit=pd latents=64,256",
                                            NULL};

static const char *const full_em_problems[] = {"circuit=hmm latents=256,1024",
                                               "circuit=hclt-comb latents=64,256", NULL};

static const char *const selftest_problems[] = {
    "circuit=hclt-heap latents=12 variables=7 categories=3 batch=17 missing=0.2",
    "circuit=hmm latents=3 variables=4 categories=5 batch=9", NULL};

#define SHARED_MEMBERS                                                                             \
    .size_unit = "sum edges", .size_axes = "latents", .throughput = "gflops",                      \
    .selftest = {selftest_problems, "precision=double,single,tf32"},                               \
    .faults = TB_FAULTS_OF_ARRAYS, .resolve = circuit_resolve, .validate = circuit_validate,       \
    .validation_axes = CIRCUIT_VALIDATION_AXES, .needs = circuit_needs, .build = circuit_build,    \
    .judge = circuit_judge, .count = circuit_count

const tb_benchmark circuit_forward_benchmark = {
    .name = "circuit/forward",
    .summary = "likelihoods and marginals under a probabilistic circuit",
    .one_run = "every row's log-likelihood, batch by batch, with the data on the device",
    .headline = "design,mean_log_likelihood,log_likelihood_error,impossible_rows" LAYER_TIMES,
    .axes = circuit_forward_axes,
    .implementations = circuit_forward_implementations,
    .quick = {quick_problems, EVERY_PRECISION},
    .full = {full_problems, EVERY_PRECISION},
    .truth = true_forward,
    .shape_output = shape_forward,
    .vary = circuit_vary_forward,
    SHARED_MEMBERS,
};

const tb_benchmark circuit_flows_benchmark = {
    .name = "circuit/flows",
    .summary = "each parameter's expected count, by the backward pass",
    .one_run = "forward and backward over every row, with the flows left on the device",
    .headline =
        "design,mean_log_likelihood,log_likelihood_error,flow_error,impossible_rows" LAYER_TIMES,
    .axes = circuit_flows_axes,
    .implementations = circuit_flows_implementations,
    .quick = {quick_problems, EVERY_PRECISION},
    .full = {full_problems, EVERY_PRECISION},
    .truth = true_flows,
    .shape_output = shape_flows,
    .vary = circuit_vary,
    SHARED_MEMBERS,
};

const tb_benchmark circuit_em_benchmark = {
    .name = "circuit/em",
    .summary = "training by expectation-maximisation, in mini-batches or whole",
    .one_run = "one epoch, from a copy of the given parameters",
    .headline = "design,mean_log_likelihood,test_log_likelihood,parameter_error,impossible_rows,"
                "saved_circuit" LAYER_TIMES,
    .axes = circuit_em_axes,
    .implementations = circuit_em_implementations,
    .quick = {quick_em_problems, EVERY_PRECISION},
    .full = {full_em_problems, EVERY_PRECISION},
    .truth = true_em,
    .shape_output = shape_em,
    .vary = circuit_vary,
    SHARED_MEMBERS,
};
