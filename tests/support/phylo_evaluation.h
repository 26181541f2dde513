// Evaluating a phylo problem on the oracle or a back end, by the name of its test device.
#pragma once

#include "core/phylo/job.h"
#include "tests/support/device.h"
#include "tests/support/phylo.h"

phylo_output test_phylo_evaluate(const char *name, const phylo_problem *problem,
                                 phylo_settings settings);

// Every output, norm-wise, and on the GPU with each walk that takes the problem.
void assert_like_oracle(const char *name, const phylo_problem *p, phylo_settings settings,
                        const char *what);

// The gradient against central differences of lnL, in double.
void assert_like_differences(const char *name, phylo_problem problem, const char *what);

// Every back end, without the oracle.
struct criterion_test_params test_phylo_twins(void);

#define assert_near(got, expected, tolerance)                                                      \
    cr_assert_leq(fabs((got) - (expected)), (tolerance)*fabs(expected), "%.17g is not %.17g",      \
                  (got), (expected))
