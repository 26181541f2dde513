// Jacobi or Gauss-Seidel iteration that never subtracts, and so narrows values of any size.
// These are the calls of unbounded.h, on a stage that is open.
#pragma once

#include "core/markov/solver.h"

tb_status markov_iterate_absorbing(markov_stage *stage, markov_solver *solver,
                                   const markov_chain *chain, dd b, double ceiling,
                                   markov_bounds *bounds);

// The stage is of MARKOV_JACOBI, or under a rule without intervals of MARKOV_BALANCE.
tb_status markov_iterate_long_run(markov_stage *stage, markov_solver *solver,
                                  const markov_chain *chain, dd reward, markov_bounds *bounds);
