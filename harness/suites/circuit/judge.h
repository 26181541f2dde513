// The checks, the answer and the work of the circuit benchmarks.
#pragma once

#include "harness/api/benchmark.h"

tb_status circuit_judge(const tb_trial *trial, tb_verdict *verdict);
tb_work circuit_count(const tb_trial *trial);

// The circuit's sizes, and what each kind of layer reads and writes in a forward pass.
void circuit_describe_work(const tb_trial *trial);
