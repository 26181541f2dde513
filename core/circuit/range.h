// The range of numbers within which each way of computing a circuit loses nothing that matters.
#pragma once

#include "core/circuit/job.h"

circuit_range circuit_range_of(circuit_path path, tb_precision precision);

// What can be told of a circuit's numbers without any data.
typedef struct {
    double least_weight;        // Of the sums' edges, zeros included.
    double least, largest;      // Of all positive parameters.
    bool has_sparse_sums;       // Some node of a sum vector lacks a child that another has.
    bool has_zeros_in_tables;   // Absent entries count.
    double widest_distribution; // The most parameters of one node.
} circuit_statistics;

circuit_statistics circuit_statistics_of(const circuit_graph *graph);

bool circuit_is_within(const circuit_statistics *statistics, circuit_range range);

// Whether no data of so many rows can take the job out of its range, in any number of epochs.
bool circuit_stays_in_range(const circuit_job *job, int64_t rows);
