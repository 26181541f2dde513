// Values with a time bound: steps of a DTMC, or uniformisation of a CTMC.
#pragma once

#include "core/markov/solver.h"

typedef struct {
    dd set; // Outside it, everything counts as 0.
    double time;
    bool cumulative; // The integral, or sum, of the expectation up to `time`, not its value there.
    double tail;     // The Poisson mass that may be left out.
    // The vector to take the expectation of: `reward`, or else one that lies within these bounds,
    // which are over `set`.
    dd reward;
    const markov_bounds *within;
} markov_horizon;

// Narrows the bounds in the horizon's set.
tb_status markov_solve_transient(markov_solver *solver, const markov_chain *chain,
                                 const markov_horizon *horizon, markov_bounds *bounds);
