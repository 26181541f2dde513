// The CPU kernels of one instruction set and one precision.
#include "reference/phylo/four_tmpl.h"
#include "reference/phylo/many_tmpl.h"

static void up(const phylo_cpu_walk *walk, const phylo_tile *tile, int category) {
    const walker w = walker_of(walk, tile, category);
    (walk->job->problem.states == 4 ? four_up : many_up)(&w);
}

static void down(const phylo_cpu_walk *walk, const phylo_tile *tile, int category) {
    const walker w = walker_of(walk, tile, category);
    (walk->job->problem.states == 4 ? four_down : many_down)(&w);
}

const phylo_cpu_kernels INSTANCE(phylo_kernels) = {.lanes = LANES, .up = up, .down = down};
