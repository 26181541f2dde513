// The built-in benchmarks.
#pragma once

#include "harness/api/benchmark.h"

extern const tb_benchmark machine_bandwidth_benchmark, machine_flops_benchmark;
extern const tb_benchmark lattice_dslash_benchmark, lattice_solve_benchmark, lattice_pion_benchmark,
    phylo_likelihood_benchmark, phylo_gradient_benchmark, circuit_forward_benchmark,
    circuit_flows_benchmark, circuit_em_benchmark;
extern const tb_benchmark markov_jacobi_benchmark, markov_check_benchmark;

extern const tb_catalogue suites_catalogue;
