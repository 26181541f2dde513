#include "harness/suites/suites.h"

static const tb_benchmark *const benchmarks[] = {
    &machine_bandwidth_benchmark,
    &machine_flops_benchmark,
    &lattice_dslash_benchmark,
    &lattice_solve_benchmark,
    &lattice_pion_benchmark,
    &phylo_likelihood_benchmark,
    &phylo_gradient_benchmark,
    &circuit_forward_benchmark,
    &circuit_flows_benchmark,
    &circuit_em_benchmark,
    &markov_jacobi_benchmark,
    &markov_check_benchmark,
    NULL,
};

const tb_catalogue suites_catalogue = {
    .benchmarks = benchmarks,
    .bandwidth = &machine_bandwidth_benchmark,
    .flops = &machine_flops_benchmark,
};
