// The rules that every walk of a tree relies on.
#include "core/base/map.h"
#include "core/phylo/pieces.h"
#include "core/phylo/repeats.h"
#include "core/phylo/subtree_split.h"
#include "tests/support/phylo.h"

TestSuite(tree_plans, .init = scratch_enter, .fini = scratch_leave);

static phylo_plan split_plan_of(const phylo_problem *problem, phylo_split how) {
    phylo_plan plan;
    assert_ok(phylo_plan_make(problem, scratch_pool(), &plan));
    assert_ok(phylo_plan_split(problem, how, &plan));
    return plan;
}

static phylo_plan plan_of(const phylo_problem *problem, int ways) {
    return split_plan_of(problem, (phylo_split){.ways = ways});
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
            const int near_slot =
                step.near < plan->taxa ? -1 : plan->step[step.near - plan->taxa].own_slot;
            cr_assert(step.near < plan->taxa
                          ? step.far < plan->taxa
                          : step.near == plan->taxa + s - 1 || near_slot >= plan->slots);
            cr_assert_lt(near_slot, readable);
            held = near_slot < 0 ? held : slots[near_slot];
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
        for (int w = 0; w < 2 * TB_COUNT(ways); w++) {
            const phylo_plan split = split_plan_of(&problem, (phylo_split){ways[w / 2], w % 2});
            const uint64_t *got = walk_up(&split);
            cr_assert_leq(split.segments.count, ways[w / 2] + 1);
            cr_assert(taxa[i] < 100 || steps_in_a_row(&split.segments) < 3 * split.steps / 4);
            for (int b = 0; b < problem.branches; b++)
                cr_assert_eq(got[split.branch_edges[b]], expected[whole.branch_edges[b]]);
        }
    }
}

static phylo_problem ladder(void) {
    FILE *file = fopen("ladder", "w");
    for (int t = 1; t < 200; t++)
        fputc('(', file);
    fputs("t0", file);
    for (int t = 1; t < 200; t++)
        fprintf(file, ":0.1,t%d:0.1)", t);
    fclose(file);
    return phylo_problem_of(
        test_recipe((phylo_recipe){.tree = "ladder", .patterns = 1, .model = "JC"}));
}

Test(tree_plans, leave_a_ladder_whole) {
    const phylo_problem problem = ladder();
    cr_assert_eq(plan_of(&problem, 8).segments.count, 1);
}

// A child's message, as walk_up makes it.
static uint64_t message_at(const phylo_pieces *all, const phylo_piece *piece, int place,
                           const uint64_t *vectors, const uint64_t *messages) {
    cr_assert_lt(place < 0 ? ~place : place, place < 0 ? piece->tips : all->max_vectors);
    return place < 0 ? messages[all->matrix_edges[piece->first_matrix + ~place]] : vectors[place];
}

// Returns the piece's own message.
static uint64_t walk_piece(const phylo_pieces *all, const phylo_piece *piece, const uint64_t *tops,
                           const uint64_t *messages) {
    uint64_t vectors[PHYLO_MAX_PIECE_VECTORS] = {0};
    for (int i = 0; i < 2 && piece->inputs[i] >= 0; i++) {
        cr_assert_lt(all->piece[piece->inputs[i]].level, piece->level);
        vectors[piece->steps + i] = tops[piece->inputs[i]];
    }
    for (int s = 0; s < piece->steps; s++) {
        const phylo_piece_step step = all->step[piece->first_step + s];
        if (s == piece->side_steps)
            cr_assert_eq(step.near, piece->steps);
        else
            cr_assert(step.far < s &&
                      (step.near == s - 1 || (step.near < 0 && s < piece->side_steps)));
        cr_assert_eq(message_at(all, piece, step.near, vectors, messages),
                     messages[step.near_edge]);
        cr_assert_eq(message_at(all, piece, step.far, vectors, messages), messages[step.far_edge]);
        vectors[s] = messages[step.near_edge] + messages[step.far_edge];
        cr_assert_eq(vectors[s],
                     messages[all->matrix_edges[piece->first_matrix + piece->tips + s]]);
    }
    return vectors[piece->steps - 1];
}

Test(tree_plans, contract_into_few_pieces_that_keep_every_message) {
    const phylo_problem problems[] = {test_simulated("JC", 2, 1), test_simulated("JC", 40, 1),
                                      test_simulated("JC", 1000, 1), ladder()};
    const int limits[] = {3, 4, 12, PHYLO_MAX_PIECE_VECTORS};
    for (int i = 0; i < TB_COUNT(problems) * TB_COUNT(limits); i++) {
        const int limit = limits[i % TB_COUNT(limits)];
        const phylo_plan plan = plan_of(&problems[i / TB_COUNT(limits)], i % 2 ? 1 : 7);
        const uint64_t *messages = walk_up(&plan);
        phylo_pieces all;
        assert_ok(phylo_pieces_make(&plan, limit, scratch_pool(), &all));
        cr_assert(all.max_vectors <= limit && all.count <= 1 + 4 * plan.steps / limit);
        uint64_t *tops = scratch_take(all.count, sizeof *tops);
        for (int k = 0; k < all.count; k++) {
            cr_assert_eq(all.piece[k].level == 0, k < all.leaves);
            tops[k] = walk_piece(&all, &all.piece[k], tops, messages);
        }
        cr_assert_eq(tops[all.count - 1], messages[plan.edges]);
    }
}

// Each of the three kinds of column has more members than a class may.
Test(tree_plans, columns_that_agree_on_a_side_segment_share_a_class) {
    enum { PATTERNS = 60, COLUMNS = 64 };
    const phylo_problem problem = test_simulated("JC", 104, 1);
    const phylo_plan plan = plan_of(&problem, 3);
    uint16_t *codes = scratch_take(plan.steps * COLUMNS, sizeof *codes);
    for (int c = 0; c < PATTERNS; c++) {
        codes[COLUMNS + c] = (uint16_t)(c % 3 << 8);
        codes[plan.segments.starts[1] * COLUMNS + c] = (uint16_t)c;
    }
    phylo_repeats repeats;
    assert_ok(phylo_repeats_find(&plan, codes, PATTERNS, COLUMNS, scratch_pool(), &repeats));
    cr_assert_arr_eq(repeats.counts, ((int32_t[]){6, PATTERNS, 4}), 3 * sizeof(int32_t));
    cr_assert_arr_eq(repeats.starts, ((int32_t[]){0, 16, 32, 48, 52, 56, 60, 60}),
                     8 * sizeof(int32_t));
    phylo_repeats_drop(&plan, &repeats, COLUMNS, codes);
    for (int i = 0; i < PATTERNS; i++) {
        const int c = repeats.members[i], own = repeats.classes[c];
        cr_assert(repeats.starts[own] <= i && i < repeats.starts[own + 1]);
        cr_assert_eq(codes[COLUMNS + own], c % 3 << 8);
    }
}
