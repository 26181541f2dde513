// The rules that every walk of a tree relies on.
#include "core/base/map.h"
#include "core/phylo/contraction.h"
#include "core/phylo/paths.h"
#include "tests/support/phylo.h"

TestSuite(tree_plans, .init = scratch_enter, .fini = scratch_leave);

static phylo_plan plan_of(const phylo_problem *problem) {
    phylo_plan plan;
    assert_ok(phylo_plan_make(problem, scratch_pool(), &plan));
    return plan;
}

// Walks up as a kernel would, with a hash of the taxa below for a message. Returns each edge's.
static uint64_t *walk_up(const phylo_plan *plan) {
    uint64_t *messages = scratch_take(plan->edges + 1, sizeof *messages);
    uint64_t *slots = scratch_take(plan->slots, sizeof *slots), held = 0;
    for (int t = 0; t < plan->taxa; t++)
        messages[t] = tb_scramble((uint64_t)t + 1);
    for (int s = 0; s < plan->steps; s++) {
        const phylo_step step = plan->step[s];
        cr_assert(step.near < plan->taxa ? step.far < plan->taxa : step.near == plan->taxa + s - 1);
        cr_assert_lt(step.far_slot, plan->slots);
        held = (step.near < plan->taxa ? messages[step.near] : held) +
               (step.far < plan->taxa ? messages[step.far] : slots[step.far_slot]);
        cr_assert_eq(held, messages[step.near] + messages[step.far]);
        messages[plan->taxa + s] = held;
        if (step.own_slot >= 0)
            slots[step.own_slot] = held;
    }
    return messages;
}

Test(tree_plans, have_a_shallow_stack) {
    const phylo_problem problem = test_simulated("JC", 30000, 1);
    const phylo_plan plan = plan_of(&problem);
    cr_assert_lt(plan.slots, 15);
    cr_assert_neq(walk_up(&plan)[plan.edges], 0);
}

// A child's message, as walk_up makes it.
static uint64_t message_at(const phylo_pieces *all, const phylo_piece *piece, int place,
                           const uint64_t *vectors, const uint64_t *messages) {
    cr_assert_lt(place < 0 ? ~place : place, place < 0 ? piece->tips : piece->steps);
    return place < 0 ? messages[all->matrix_edges[piece->first_matrix + ~place]] : vectors[place];
}

// Returns the piece's own message.
static uint64_t walk_piece(const phylo_pieces *all, const phylo_piece *piece, const uint64_t *tops,
                           const uint64_t *messages) {
    uint64_t vectors[PHYLO_MAX_PIECE_STEPS] = {0}, inputs = 0;
    for (int i = 0; i < 2 && piece->inputs[i] >= 0; i++)
        inputs += tops[piece->inputs[i]];
    for (int s = 0; s < piece->steps; s++) {
        const phylo_piece_step step = all->step[piece->first_step + s];
        if (s == piece->side_steps)
            cr_assert(step.near == piece->steps && step.near_edge < 0);
        else
            cr_assert(step.far < s &&
                      (step.near == s - 1 || (step.near < 0 && s < piece->side_steps)));
        const uint64_t near =
            step.near_edge < 0 ? inputs : message_at(all, piece, step.near, vectors, messages);
        const uint64_t far =
            step.far_edge < 0 ? 0 : message_at(all, piece, step.far, vectors, messages);
        cr_assert(step.near_edge < 0 || near == messages[step.near_edge]);
        cr_assert(step.far_edge < 0 || far == messages[step.far_edge]);
        vectors[s] = near + far;
        cr_assert_eq(vectors[s],
                     messages[all->matrix_edges[piece->first_matrix + piece->tips + s]]);
    }
    return vectors[piece->steps - 1];
}

Test(tree_plans, are_cut_into_few_pieces_that_keep_every_message) {
    const phylo_problem problems[] = {test_simulated("JC", 2, 1), test_simulated("JC", 40, 1),
                                      test_simulated("JC", 1000, 1), test_ladder("JC", 200, 1)};
    const int limits[] = {1, 2, 12, PHYLO_MAX_PIECE_STEPS};
    for (int i = 0; i < TB_COUNT(problems) * TB_COUNT(limits); i++) {
        const int limit = limits[i % TB_COUNT(limits)];
        const phylo_plan plan = plan_of(&problems[i / TB_COUNT(limits)]);
        const uint64_t *messages = walk_up(&plan);
        phylo_pieces all;
        assert_ok(phylo_pieces_make(&plan, limit, scratch_pool(), &all));
        cr_assert(all.max_steps <= limit && all.count <= 1 + 4 * plan.steps / limit);
        uint64_t *tops = scratch_take(all.count, sizeof *tops);
        for (int k = 0; k < all.count; k++) {
            tops[k] = walk_piece(&all, &all.piece[k], tops, messages);
            cr_assert_eq(tops[k], messages[all.piece[k].edge]);
        }
        cr_assert_eq(all.piece[all.count - 1].edge, plan.edges);
    }
}

// `made` has the round in which each place was written, from 1.
static void assert_joins_neighbours(const phylo_pieces *all, const phylo_join *join, int round,
                                    int *made) {
    const int32_t *inputs = all->piece[join->upper.bottom].inputs;
    const phylo_operand operands[] = {join->upper, join->known, join->lower};
    for (int i = 0; i < TB_COUNT(operands); i++)
        cr_assert(operands[i].place < 0 ||
                  (made[operands[i].place] > 0 && made[operands[i].place] < round));
    const int lower = join->lower.top == inputs[1];
    cr_assert(join->lower.top == inputs[lower] && join->known.top == inputs[!lower]);
    cr_assert(join->known.bottom < 0 && join->result.top == join->upper.top &&
              join->result.bottom == join->lower.bottom);
    made[join->result.place] = round;
}

Test(tree_plans, contract_in_logarithmic_depth) {
    const phylo_problem problems[] = {test_simulated("JC", 3, 1), test_simulated("JC", 5000, 1),
                                      test_ladder("JC", 5000, 1)};
    for (int i = 0; i < TB_COUNT(problems); i++) {
        const phylo_plan plan = plan_of(&problems[i]);
        phylo_pieces all;
        phylo_contraction c;
        assert_ok(phylo_pieces_make(&plan, 3, scratch_pool(), &all));
        assert_ok(phylo_contraction_make(&all, 4, scratch_pool(), &c));
        cr_assert_leq(c.rounds, 1.5 * log2(all.count));
        cr_assert(c.root.top == all.count - 1 && c.root.bottom < 0);
        int *made = scratch_take(c.vectors, sizeof *made);
        for (int r = 0; r < c.rounds; r++)
            for (int j = 0; j < c.round[r].count; j++) {
                const phylo_join *join = &c.join[c.round[r].first + j];
                cr_assert_eq(join->lower.bottom >= 0, j < c.round[r].composing);
                assert_joins_neighbours(&all, join, r + 1, made);
            }
    }
}

Test(tree_plans, large_classes_are_cut_and_come_first) {
    int32_t classes[7] = {0};
    cr_assert_eq(phylo_refine(classes, (int32_t[]){9, 4, 4, -1, 4, 4, -1}, 7), 3);
    cr_assert_arr_eq(classes, ((int32_t[]){0, 1, 1, 2, 1, 1, 2}), sizeof classes);
    phylo_items items;
    assert_ok(phylo_items_make(classes, 7, 3, scratch_pool(), &items));
    cr_assert_eq(items.count, 4);
    cr_assert_arr_eq(items.starts, ((int32_t[]){0, 3, 5, 6, 7}), 5 * sizeof(int32_t));
    cr_assert_arr_eq(items.members, ((int32_t[]){1, 2, 4, 3, 6, 0, 5}), sizeof classes);
}

static uint64_t hash_of_tip(int taxon, int symbol) {
    return tb_scramble((uint64_t)taxon << 8 | (uint64_t)symbol);
}

// A message is a hash of the symbols below, and a u the number of columns that it stands for.
typedef struct {
    const phylo_plan *plan;
    phylo_paths all;
    uint64_t *rows, *sums; // The latter by edge: of u times the message.
} hashed_walk;

static uint64_t side_message(const hashed_walk *w, const phylo_path *path, int s, int item) {
    const int edge = w->all.step[path->first_step + s].side_edge;
    const int32_t row = w->all.side[path->first_side + s * path->items + item].message;
    return edge < w->plan->taxa ? hash_of_tip(edge, row) : w->rows[row];
}

static void walk_item_up(const hashed_walk *w, const phylo_path *path, int item) {
    uint64_t message = side_message(w, path, path->steps, item);
    for (int s = path->steps - 1; s >= 0; s--)
        w->rows[path->first_row + s * path->items + item] = message +=
            side_message(w, path, s, item);
}

static void walk_item_down(const hashed_walk *w, const phylo_path *path, int item) {
    const phylo_path_step *steps = w->all.step + path->first_step;
    const int32_t *start = w->all.start + path->first_start + item;
    uint64_t u = steps->edge == w->plan->edges;
    if (u == 0)
        for (int32_t row = start[0]; row < start[1]; row++)
            u += w->rows[row];
    for (int s = 0; s <= path->steps; s++) {
        if (s < path->steps)
            w->sums[steps[s].edge] += u * w->rows[path->first_row + s * path->items + item];
        if (steps[s].side_edge < w->plan->taxa)
            w->sums[steps[s].side_edge] += u * side_message(w, path, s, item);
        else
            w->rows[w->all.side[path->first_side + s * path->items + item].above] = u;
    }
}

// Returns the steps of all items. The stages are taken in order, and the paths of each backwards.
static int64_t assert_paths_stand_for_columns(const phylo_problem *problem, int max_members) {
    const phylo_job job = {{.gradient = true}, *problem, .plan = plan_of(problem)};
    uint8_t *tips = scratch_take(problem->taxa, (size_t)problem->patterns);
    phylo_tips_by_taxon(problem, problem->patterns, tips);
    hashed_walk w = {&job.plan, .sums = scratch_take(job.plan.edges + 1, sizeof(uint64_t))};
    assert_ok(
        phylo_paths_make(&(phylo_columns){&job, tips, 0, (int32_t)problem->patterns, max_members},
                         scratch_pool(), &w.all));
    w.rows = scratch_take(w.all.rows, sizeof *w.rows);
    const int stages = w.all.path[w.all.count - 1].stage + 1;
    int64_t steps = 0;
    for (int turn = 0; turn < 2 * stages; turn++)
        for (int k = w.all.count - 1; k >= 0; k--) {
            const phylo_path *path = &w.all.path[k];
            for (int item = 0; item < path->items && path->stage == turn;
                 item++, steps += path->steps)
                walk_item_up(&w, path, item);
            for (int item = 0; item < path->items && path->stage == 2 * stages - 1 - turn; item++)
                walk_item_down(&w, path, item);
        }
    for (int t = 0; t < problem->taxa; t++) {
        uint64_t sum = 0;
        for (int64_t c = 0; c < problem->patterns; c++)
            sum += hash_of_tip(t, tips[t * problem->patterns + c]);
        cr_assert_eq(w.sums[t], sum);
    }
    for (int s = 0; s < job.plan.steps; s++)
        cr_assert_eq(w.sums[problem->taxa + s],
                     w.sums[job.plan.step[s].near] + w.sums[job.plan.step[s].far]);
    return steps;
}

Test(tree_plans, paths_walk_few_items_that_stand_for_every_column) {
    const phylo_problem wide = test_simulated("JC+G4", 60, 3000), deep = test_ladder("JC", 90, 200);
    cr_assert_lt(assert_paths_stand_for_columns(&wide, 8), 59 * 3000 / 3);
    cr_assert_eq(assert_paths_stand_for_columns(&wide, 1), 59 * 3000);
    cr_assert_leq(assert_paths_stand_for_columns(&deep, 8), 89 * 200);
}
