// The CPU kernels of one instruction set and one precision.
#include "reference/phylo/four_tmpl.h"
#include "reference/phylo/many_tmpl.h"

INLINE void many_walks(const walker *w, int span) {
    many_up(w, span);
    if (w->walk->job->settings.gradient)
        many_down(w, span);
}

// With four states, a walk need not be of whole strips, and skips a small partition's padding.
INLINE walker without_padding(walker w) {
    w.vectors = (w.tile->columns + LANES - 1) / LANES;
    return w;
}

static void before_mixing(const phylo_cpu_walk *walk, const phylo_tile *tile, int category) {
    const walker w = walker_of(walk, tile, category);
    if (walk->job->problem.states == 4)
        four_up(without_padding(w));
    else if (walk->uses_blas)
        many_walks(&w, w.vectors);
    else
        many_walks(&w, PHYLO_STRIP);
}

static void after_mixing(const phylo_cpu_walk *walk, const phylo_tile *tile, int category) {
    const walker w = walker_of(walk, tile, category);
    if (walk->job->problem.states == 4)
        four_down(without_padding(w));
    else
        many_add_up(&w);
}

const phylo_cpu_kernels INSTANCE(phylo_kernels) = {
    .lanes = LANES, .before_mixing = before_mixing, .after_mixing = after_mixing};
