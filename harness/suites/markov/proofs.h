// The oracle's intervals for a property, as their ends: [lower, upper] of its least value, of its
// greatest, and of that in each printed state.
#pragma once

#include "core/base/arrays.h"
#include "reference/markov/oracle.h"

enum { MARKOV_FOCUS_ENDS = 4 };

markov_oracle_chain markov_oracle_chain_of(const tb_arrays *problem);

// The visits to a matrix's entries that the oracle can make in that time.
double markov_visits_within(double seconds);

// Whether the oracle's rows and vectors fit in the free memory.
bool markov_oracle_has_room(const tb_arrays *problem);

// Narrows the ends. The task needs only its visits, and what follows them.
tb_status markov_narrow_ends(const tb_arrays *problem, markov_oracle_task task, double *ends);

// The same with a certificate that `cpu` makes for the task's epsilon, within so many iterations.
// The oracle trusts it no more than any other.
tb_status markov_narrow_ends_with_help(const tb_arrays *problem, markov_oracle_task task,
                                       double max_iterations, double *ends);
