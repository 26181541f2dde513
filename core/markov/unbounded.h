// Values without a time bound, and the choice of a solver for them.
#pragma once

#include "core/markov/solver.h"

// Narrows the bounds in `unknown` to the solution there of E x = M x + b, which is at most
// `ceiling`. From every unknown state a path must leave the set.
tb_status markov_solve_absorbing(markov_solver *solver, const markov_chain *chain, dd unknown, dd b,
                                 double ceiling, markov_bounds *bounds);

// Narrows the one interval of `bounds` to the long-run average of a reward in a bottom component.
tb_status markov_solve_long_run(markov_solver *solver, const markov_chain *chain, dd component,
                                dd reward, markov_bounds *bounds);
