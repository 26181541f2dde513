// The rules that every walk of a tree relies on.
#include "core/base/map.h"
#include "core/phylo/subtree_split.h"
#include "tests/support/phylo.h"

TestSuite(tree_plans, .init = scratch_enter, .fini = scratch_leave);

static phylo_plan plan_of(const phylo_problem *problem, int ways) {
    phylo_plan plan;
    assert_ok(phylo_plan_make(problem, scratch_pool(), &plan));
    assert_ok(phylo_plan_split(problem, ways, &plan));
    return plan;
}

// Walks up as a kernel would, with a hash of the taxa below for a message. Returns each edge's.
static uint64_t *walk_up(const phylo_plan *plan) {
    uint64_t *messages = scratch_take(plan->edges + 1, sizeof *messages);
    uint64_t *slots = scratch_take(plan->slots + plan->handovers, sizeof *slots);
    for (int t = 0; t < plan->taxa; t++)
        messages[t] = tb_scramble((uint64_t)t + 1);
    for (int segment = 0; segment < plan->segments.count; segment++) {
        const int readable =
            plan->slots + (segment == plan->segments.count - 1 ? plan->handovers : 0);
        uint64_t held = 0;
        memset(slots, 0, (size_t)plan->slots * sizeof *slots);
        for (int s = plan->segments.starts[segment]; s < plan->segments.starts[segment + 1]; s++) {
            const phylo_step step = plan->step[s];
            cr_assert(step.near < plan->taxa ? step.far < plan->taxa
                                             : step.near == plan->taxa + s - 1);
            cr_assert_lt(step.far_slot, readable);
            held = (step.near < plan->taxa ? messages[step.near] : held) +
                   (step.far < plan->taxa ? messages[step.far] : slots[step.far_slot]);
            cr_assert_eq(held, messages[step.near] + messages[step.far]);
            messages[plan->taxa + s] = held;
            if (step.own_slot >= 0)
                slots[step.own_slot] = held;
        }
    }
    return messages;
}

static int steps_in_a_row(const phylo_segments *segments) {
    int longest = 0;
    for (int segment = 0; segment < segments->count - 1; segment++)
        if (segments->starts[segment + 1] - segments->starts[segment] > longest)
            longest = segments->starts[segment + 1] - segments->starts[segment];
    return longest + segments->starts[segments->count] - segments->starts[segments->count - 1];
}

Test(tree_plans, have_a_shallow_stack) {
    const phylo_problem problem = test_simulated("JC", 30000, 1);
    const phylo_plan plan = plan_of(&problem, 1);
    cr_assert_lt(plan.slots, 15);
    cr_assert(plan.segments.count == 1 && walk_up(&plan)[plan.edges] != 0);
}

Test(tree_plans, keep_every_branch_when_they_are_split) {
    const int taxa[] = {2, 3, 40, 104, 1000}, ways[] = {2, 3, 7, 1000};
    for (int i = 0; i < TB_COUNT(taxa); i++) {
        const phylo_problem problem = test_simulated("JC", taxa[i], 1);
        const phylo_plan whole = plan_of(&problem, 1);
        const uint64_t *expected = walk_up(&whole);
        for (int w = 0; w < TB_COUNT(ways); w++) {
            const phylo_plan split = plan_of(&problem, ways[w]);
            const uint64_t *got = walk_up(&split);
            cr_assert_leq(split.segments.count, ways[w] + 1);
            cr_assert(taxa[i] < 100 || steps_in_a_row(&split.segments) < 3 * split.steps / 4);
            for (int b = 0; b < problem.branches; b++)
                cr_assert_eq(got[split.branch_edges[b]], expected[whole.branch_edges[b]]);
        }
    }
}

Test(tree_plans, leave_a_ladder_whole) {
    FILE *file = fopen("ladder", "w");
    for (int t = 1; t < 200; t++)
        fputc('(', file);
    fputs("t0", file);
    for (int t = 1; t < 200; t++)
        fprintf(file, ":0.1,t%d:0.1)", t);
    fclose(file);
    const phylo_problem problem = phylo_problem_of(
        test_recipe((phylo_recipe){.tree = "ladder", .patterns = 1, .model = "JC"}));
    cr_assert_eq(plan_of(&problem, 8).segments.count, 1);
}
