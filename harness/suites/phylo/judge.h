// The checks and the answer of both phylo benchmarks.
#pragma once

#include "harness/api/benchmark.h"

tb_status phylo_judge(const tb_trial *trial, tb_verdict *verdict);
