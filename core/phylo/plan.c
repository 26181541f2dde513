#include "core/phylo/plan.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

// A node of the binary tree. Tips come first, and the others after their children.
typedef struct {
    int32_t near, far;
    int32_t steps;  // In its subtree.
    int32_t height; // Of the stack that its subtree needs, plus one (the Strahler number).
    int32_t levels; // The most steps down to a tip.
    int32_t edge, first_free_slot;
} binary_node;

// The subtree that needs the deeper stack goes first, as `far`, while the stack is still empty.
static binary_node join(const binary_node *binary_nodes, int32_t a, int32_t b) {
    const int32_t high = binary_nodes[a].height >= binary_nodes[b].height ? a : b,
                  low = a + b - high;
    const bool low_is_tip = binary_nodes[low].steps == 0;
    return (binary_node){
        .near = low_is_tip ? high : low,
        .far = low_is_tip ? low : high,
        .steps = binary_nodes[a].steps + binary_nodes[b].steps + 1,
        .height = binary_nodes[high].height + (binary_nodes[a].height == binary_nodes[b].height),
        .levels = (int32_t)fmax(binary_nodes[a].levels, binary_nodes[b].levels) + 1};
}

// `tops` gets, for each node, the binary node that stands for it.
static void make_binary(const phylo_problem *problem, binary_node *binary_nodes, int32_t *tops) {
    memcpy(tops, problem->node_taxa, (size_t)(problem->branches + 1) * sizeof *tops);
    for (int t = 0; t < problem->taxa; t++)
        binary_nodes[t].edge = t;
    int32_t next = problem->taxa;
    for (int i = 0; i < problem->branches; i++) {
        int32_t *parent = &tops[problem->parents[i]];
        if (*parent >= 0)
            binary_nodes[next] = join(binary_nodes, *parent, tops[i]);
        *parent = *parent >= 0 ? next++ : tops[i];
    }
}

// From the root down, each binary node places its children.
static void list_steps(binary_node *binary_nodes, phylo_plan *plan) {
    binary_nodes[plan->edges].edge = plan->edges;
    for (int s = 0; s < plan->steps; s++)
        plan->step[s].own_slot = -1;
    for (const binary_node *f = binary_nodes + plan->edges; f >= binary_nodes + plan->taxa; f--) {
        binary_node *near = &binary_nodes[f->near], *far = &binary_nodes[f->far];
        phylo_step *step = &plan->step[f->edge - plan->taxa];
        step->far_slot = far->steps ? f->first_free_slot : -1;
        if (near->steps) {
            near->edge = f->edge - 1;
            near->first_free_slot = f->first_free_slot + (far->steps > 0);
        }
        if (far->steps) {
            far->edge = f->edge - 1 - near->steps;
            far->first_free_slot = f->first_free_slot;
            plan->step[far->edge - plan->taxa].own_slot = step->far_slot;
        }
        step->near = near->edge;
        step->far = far->edge;
    }
}

tb_status phylo_plan_make(const phylo_problem *problem, tb_pool *pool, phylo_plan *plan) {
    const int taxa = problem->taxa;
    *plan = (phylo_plan){.taxa = taxa, .steps = taxa - 1, .edges = 2 * taxa - 2};
    binary_node *binary_nodes = NULL;
    TB_TRY(tb_pool_take(pool, plan->edges + 1, sizeof *binary_nodes, &binary_nodes));
    TB_TRY(tb_pool_take(pool, plan->steps, sizeof *plan->step, &plan->step));
    TB_TRY(tb_pool_take(pool, problem->branches + 1, sizeof(int32_t), &plan->branch_edges));
    make_binary(problem, binary_nodes, plan->branch_edges);
    list_steps(binary_nodes, plan);
    plan->slots = binary_nodes[plan->edges].height - 1;
    plan->levels = binary_nodes[plan->edges].levels;
    for (int32_t *edge = plan->branch_edges; edge < plan->branch_edges + problem->branches; edge++)
        *edge = *edge == plan->edges ? -1 : binary_nodes[*edge].edge;
    return TB_OK;
}

void phylo_edge_lengths(const phylo_problem *problem, const phylo_plan *plan, double *lengths) {
    memset(lengths, 0, (size_t)plan->edges * sizeof *lengths);
    for (int i = 0; i < problem->branches; i++)
        if (plan->branch_edges[i] >= 0)
            lengths[plan->branch_edges[i]] += problem->lengths[i];
}
