// The CPU kernels of one instruction set and one precision.
#include "reference/phylo/four_tmpl.h"
#include "reference/phylo/many_tmpl.h"

static void up(const phylo_cpu_walk *walk, const phylo_tile *tile, int category) {
    const walker w = walker_of(walk, tile, category);
    if (walk->job->problem.states == 4)
        four_up(&w);
    else if (walk->uses_blas)
        many_up(&w, w.vectors);
    else
        many_up(&w, PHYLO_STRIP);
}

static void down(const phylo_cpu_walk *walk, const phylo_tile *tile, int category) {
    const walker w = walker_of(walk, tile, category);
    if (walk->job->problem.states == 4)
        four_down(&w);
    else if (walk->uses_blas)
        many_down(&w, w.vectors);
    else
        many_down(&w, PHYLO_STRIP);
}

const phylo_cpu_kernels INSTANCE(phylo_kernels) = {.lanes = LANES, .up = up, .down = down};
