// The tolerances of a benchmark in Python. docs/python.md has the formulas.
#pragma once

#include "harness/api/benchmark.h"

// Judges against a truth from python_find_truth.
tb_status python_judge(const tb_trial *trial, tb_verdict *verdict);
