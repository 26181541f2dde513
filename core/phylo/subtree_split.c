#include "core/phylo/subtree_split.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Fewer saved steps do not pay for the launches, nor does less than a quarter of all.
enum { MIN_SAVING = 12 };

// A subtree under this share of the limit stays in the trunk, which keeps the hand-overs few.
enum { SMALLEST_SHARE = 32 };

// The steps from root + 1 - steps to root.
typedef struct {
    int32_t root, steps, segment;
} subtree;

typedef struct {
    const phylo_plan *plan;
    int ways;
    bool cuts_near;
    int32_t *sizes; // [step]: the steps of its subtree.
    subtree *cuts;
    int cut_count, trunk_steps;
    int segment_steps[PHYLO_MAX_SEGMENTS];
} cutter;

static int larger_first(const void *first, const void *second) {
    const subtree *a = first, *b = second;
    return a->steps != b->steps ? b->steps - a->steps : a->root - b->root;
}

static void measure_subtrees(const phylo_plan *plan, int32_t *sizes) {
    for (int s = 0; s < plan->steps; s++) {
        const int near = plan->step[s].near - plan->taxa, far = plan->step[s].far - plan->taxa;
        sizes[s] = 1 + (near < 0 ? 0 : sizes[near]) + (far < 0 ? 0 : sizes[far]);
    }
}

static void cut_up_to(cutter *c, int limit) {
    c->cut_count = c->trunk_steps = 0;
    for (int s = c->plan->steps - 1; s >= 0;) {
        const int size = c->sizes[s];
        const bool may_cut = c->cuts_near ? s < c->plan->steps - 1 : c->plan->step[s].own_slot >= 0;
        const bool cuts = may_cut && size <= limit && size >= limit / SMALLEST_SHARE;
        if (cuts)
            c->cuts[c->cut_count++] = (subtree){s, size, 0};
        c->trunk_steps += !cuts;
        s -= cuts ? size : 1;
    }
}

// Each subtree joins the shortest segment so far. Returns the steps of the longest.
static int deal_out(cutter *c) {
    qsort(c->cuts, (size_t)c->cut_count, sizeof *c->cuts, larger_first);
    memset(c->segment_steps, 0, sizeof c->segment_steps);
    int longest = 0;
    for (subtree *cut = c->cuts; cut < c->cuts + c->cut_count; cut++) {
        for (int segment = 1; segment < c->ways; segment++)
            cut->segment =
                c->segment_steps[segment] < c->segment_steps[cut->segment] ? segment : cut->segment;
        c->segment_steps[cut->segment] += cut->steps;
        longest =
            c->segment_steps[cut->segment] > longest ? c->segment_steps[cut->segment] : longest;
    }
    return longest;
}

// Returns the steps that must follow one another.
static int try_limit(cutter *c, int limit) {
    cut_up_to(c, limit);
    return c->trunk_steps + deal_out(c);
}

// Tries limits some 6% apart, down to an eighth of a segment's even share.
static int cut_best(cutter *c) {
    int best = c->plan->steps, shortest = INT32_MAX;
    for (int limit = best; limit > c->plan->steps / (8 * c->ways); limit -= 1 + limit / 16) {
        const int length = try_limit(c, limit);
        best = length < shortest ? limit : best;
        shortest = length < shortest ? length : shortest;
    }
    return try_limit(c, best);
}

// `places` gets each step's new number.
static void order_by_segment(const cutter *c, phylo_plan *plan, int32_t *places) {
    const int side_segments = c->cut_count < c->ways ? c->cut_count : c->ways;
    int next[PHYLO_MAX_SEGMENTS] = {0};
    for (int segment = 0; segment < side_segments; segment++)
        next[segment + 1] = plan->segments.starts[segment + 1] =
            next[segment] + c->segment_steps[segment];
    plan->segments.count = side_segments + 1;
    plan->segments.starts[side_segments + 1] = plan->steps;
    memset(places, 0xff, (size_t)plan->steps * sizeof *places);
    for (const subtree *cut = c->cuts; cut < c->cuts + c->cut_count; cut++)
        for (int s = cut->root + 1 - cut->steps; s <= cut->root; s++)
            places[s] = next[cut->segment]++;
    for (int s = 0; s < plan->steps; s++)
        places[s] = places[s] < 0 ? next[side_segments]++ : places[s];
}

static int32_t moved_edge(const phylo_plan *plan, const int32_t *places, int32_t edge) {
    return edge < plan->taxa ? edge : plan->taxa + places[edge - plan->taxa];
}

// Where only `near` was cut off, an inner `far` is now the step before, and takes its part.
static void swap_children(const phylo_plan *plan, phylo_step *steps) {
    for (phylo_step *step = steps; step < steps + plan->steps; step++) {
        if (step->far < plan->taxa || steps[step->near - plan->taxa].own_slot < 0)
            continue;
        phylo_step *far = &steps[step->far - plan->taxa];
        if (far->own_slot < plan->slots) {
            far->own_slot = -1;
            *step = (phylo_step){step->far, step->near, .own_slot = step->own_slot};
        }
    }
}

// `old` has room for the steps.
static void move_steps(const cutter *c, const int32_t *places, phylo_step *old, phylo_plan *plan) {
    memcpy(old, plan->step, (size_t)plan->steps * sizeof *old);
    for (plan->handovers = 0; plan->handovers < c->cut_count; plan->handovers++)
        old[c->cuts[plan->handovers].root].own_slot = plan->slots + plan->handovers;
    swap_children(plan, old);
    for (int s = 0; s < plan->steps; s++)
        plan->step[places[s]] = (phylo_step){
            moved_edge(plan, places, old[s].near), moved_edge(plan, places, old[s].far),
            old[s].far < plan->taxa ? -1 : old[old[s].far - plan->taxa].own_slot, old[s].own_slot};
}

static tb_status split(const phylo_problem *problem, cutter *c, tb_pool *scratch,
                       phylo_plan *plan) {
    int32_t *places = NULL;
    phylo_step *old = NULL;
    TB_TRY(tb_pool_take(scratch, plan->steps, sizeof *c->sizes, &c->sizes));
    TB_TRY(tb_pool_take(scratch, plan->steps, sizeof *c->cuts, &c->cuts));
    TB_TRY(tb_pool_take(scratch, plan->steps, sizeof *places, &places));
    TB_TRY(tb_pool_take(scratch, plan->steps, sizeof *old, &old));
    measure_subtrees(plan, c->sizes);
    const int saving = plan->steps - cut_best(c);
    if (saving < MIN_SAVING || saving < plan->steps / 4)
        return TB_OK;
    order_by_segment(c, plan, places);
    move_steps(c, places, old, plan);
    for (int i = 0; i < problem->branches; i++)
        plan->branch_edges[i] = moved_edge(plan, places, plan->branch_edges[i]);
    return TB_OK;
}

tb_status phylo_plan_split(const phylo_problem *problem, phylo_split how, phylo_plan *plan) {
    if (how.ways < 2)
        return TB_OK;
    cutter c = {plan, how.ways < PHYLO_MAX_SEGMENTS ? how.ways : PHYLO_MAX_SEGMENTS - 1,
                .cuts_near = how.cuts_near};
    tb_pool scratch = {0};
    const tb_status status = split(problem, &c, &scratch, plan);
    tb_pool_release(&scratch);
    return status;
}
