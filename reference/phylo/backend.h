// The phylogenetic likelihood and its gradient on a CPU.
#pragma once

#include "core/phylo/job.h"

extern const phylo_backend phylo_cpu_backend;

// With an exponent for every state.
extern const phylo_backend phylo_cpu_wide_backend;
