// BiCGstab on the equations of a proof.
#pragma once

#include "core/markov/proof.h"

// Both give up, with the proof unsettled, once they diverge, stall or come down to rounding. The
// first does so early. The second takes more sweeps an iteration, and holds on longer.
tb_status markov_try_bicgstab(markov_proof *proof);
tb_status markov_solve_by_bicgstab(markov_proof *proof);
