// The outputs of the circuit suite, and what they should be.
//
//   log_likelihoods   of each row; under EM, as its batch met it in the first epoch
//   flows             of each parameter, summed over the rows
//   parameters        after the first epoch of EM
//
// After its last epoch, EM also gives trained_parameters, trained_log_likelihoods and any
// test_log_likelihoods. These have no truth: the oracle is asked about them afterwards.
#pragma once

#include "core/circuit/job.h"
#include "harness/api/benchmark.h"

// Those of one pass or one epoch.
tb_status circuit_shape_pass(const circuit_graph *graph, int64_t rows, circuit_task task,
                             tb_arrays *output);

tb_status circuit_shape_output(const tb_arrays *problem, circuit_task task, tb_arrays *output);

// The name of the flows or the parameters, or NULL.
const char *circuit_result_name(circuit_task task);

// One pass of the settings' task by the oracle. EM trains `result` in place.
tb_status circuit_ask_oracle(const circuit_graph *graph, circuit_data data,
                             const circuit_settings *settings, double *log_likelihoods,
                             double *result);

// How many rows the oracle can take through one pass in that time: at least a few.
int64_t circuit_affordable_rows(const circuit_graph *graph, circuit_task task, double seconds);

// The largest |got - expected| / (expected + floor).
double circuit_worst_error(const double *got, const double *expected, int64_t count, double floor);

// Copies those rows of the data.
tb_status circuit_gather_rows(const circuit_graph *graph, circuit_data data, const int64_t *rows,
                              int64_t count, tb_pool *pool, circuit_data *sample);

// Where the oracle has time for only a sample of the rows, cpu in double stands in for what is
// summed over them. The truth then has "stand_in_error": its norm-wise error on the sample.
// An epoch whose steps add up to over 4 also has its "sensitivity" to them.
tb_status circuit_find_pass(const circuit_graph *graph, circuit_data data,
                            const circuit_settings *settings, uint64_t seed, double oracle_seconds,
                            tb_arrays *truth);

// The first pass. A problem with "underflows" also has "underflowed_rows": how many rows depend on
// them.
tb_status circuit_find_truth(const tb_values *axes, const tb_arrays *problem, circuit_task task,
                             double oracle_seconds, tb_arrays *truth);
