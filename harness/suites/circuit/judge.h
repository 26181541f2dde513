// The checks, the answer and the work of the circuit benchmarks.
#pragma once

#include "core/circuit/job.h"
#include "harness/api/benchmark.h"

tb_status circuit_judge(const tb_trial *trial, tb_verdict *verdict);
tb_work circuit_count(const tb_trial *trial);

// The circuit's sizes, and what each kind of layer reads and writes in a forward pass.
void circuit_describe_work(const tb_trial *trial);

// What the checks of EM's epochs after the first have found. Their parameters are too many to be
// outputs, so each epoch is judged as it ends.
typedef struct {
    int64_t checked;
    int64_t closest;         // The epoch that came closest to failing,
    tb_words check;          // its check,
    double share;            // and its error over its tolerance.
    double largest, loosest; // Of the parameters' relative errors, and of their tolerances.
    bool has_stand_in;
} circuit_epochs;

// Holds the next epoch's output against the truth from `start`, which has the parameters that the
// case itself had before it. The answer tells how the case computes.
tb_status circuit_judge_epoch(const circuit_graph *start, circuit_data data,
                              const circuit_settings *settings, const tb_arrays *output,
                              const tb_values *answer, circuit_epochs *epochs);

// For circuit_judge to find.
void circuit_answer_epochs(const circuit_epochs *epochs, tb_values *answer);
