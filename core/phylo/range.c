#include "core/phylo/range.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "core/phylo/plan.h"

// What bounds a process's matrices: with x = min(mu t, 1), no entry of P is under
// 2^-rarest x^diameter unless it is zero.
typedef struct {
    double mu, rarest;
    int diameter;
    double rarest_state; // -log2 of the least frequency above zero.
    bool is_connected;   // Among the states of a frequency above zero.
    bool drifts;         // A symbol allows states that no branch connects, so nothing bounds them.
} process_bound;

// No entry of a vector is under 2^-bits of the largest, unless it is zero.
typedef struct {
    double bits;
    bool has_zeros;
} spread;

// By breadth-first search. `chances` gets M^k[source][t] / k! for the fewest jumps k that reach t,
// and `jumps` gets k, or -1.
static void find_first_terms(int states, const double *rate_matrix, double mu, int source,
                             double *chances, int *jumps) {
    int queue[PHYLO_MAX_STATES] = {source}, found = 1;
    memset(chances, 0, (size_t)states * sizeof *chances);
    memset(jumps, 0xff, (size_t)states * sizeof *jumps);
    chances[source] = 1;
    jumps[source] = 0;
    for (int head = 0; head < found; head++)
        for (int t = 0, s = queue[head]; t < states; t++) {
            const double rate = rate_matrix[s * states + t];
            if (rate > 0 && jumps[t] < 0) {
                jumps[t] = jumps[s] + 1;
                queue[found++] = t;
            }
            if (rate > 0 && jumps[t] == jumps[s] + 1)
                chances[t] += chances[s] * rate / mu / jumps[t];
        }
}

// Missing data is left out: its message is 1 in every state.
static bool shares_a_symbol(const phylo_problem *problem, int s, int t) {
    for (int k = problem->states; k < problem->symbols; k++) {
        const uint8_t *allowed = problem->symbol_states + k * problem->states;
        if (allowed[s] && allowed[t] && memchr(allowed, 0, (size_t)problem->states))
            return true;
    }
    return false;
}

static process_bound bound_process(const phylo_problem *problem, int category) {
    const int states = problem->states;
    const double *rate_matrix = problem->rate_matrices + category * states * states;
    const double *frequencies = problem->frequencies + category * states;
    process_bound bound = {.is_connected = true};
    for (int s = 0; s < states; s++) {
        bound.mu = fmax(bound.mu, -rate_matrix[s * states + s]);
        if (frequencies[s] > 0)
            bound.rarest_state = fmax(bound.rarest_state, -log2(frequencies[s]));
    }
    double chances[PHYLO_MAX_STATES], least = 1;
    int jumps[PHYLO_MAX_STATES];
    for (int s = 0; s < states; s++) {
        find_first_terms(states, rate_matrix, bound.mu, s, chances, jumps);
        for (int t = 0; t < states; t++)
            if (jumps[t] < 0) {
                bound.is_connected &= frequencies[s] == 0 || frequencies[t] == 0;
                bound.drifts |= shares_a_symbol(problem, s, t);
            } else {
                least = fmin(least, chances[t]);
                bound.diameter = jumps[t] > bound.diameter ? jumps[t] : bound.diameter;
            }
    }
    bound.rarest = M_LOG2E - log2(fmax(least, DBL_TRUE_MIN));
    return bound;
}

static spread product_of(spread a, spread b) {
    return (spread){a.bits + b.bits, a.has_zeros || b.has_zeros};
}

// -log2 of the rarest change on a branch. It is infinite only for a length of zero.
static double change_bits(const process_bound *process, double rate, double length) {
    const double log_jumps = fmin(0, log2(fmax(process->mu * rate, DBL_TRUE_MIN)) + log2(length));
    return process->rarest - process->diameter * log_jumps;
}

static spread across_edge(double bits, spread before) {
    if (isinf(bits))
        return before;
    return (spread){before.has_zeros ? bits : fmin(bits, before.bits), false};
}

// The overlap holds the term of any one vector's likeliest state, if the others allow that state.
static double overlap_bits(const spread vectors[3]) {
    double bits = vectors[0].bits + vectors[1].bits + vectors[2].bits;
    for (int i = 0; i < 3; i++) {
        const spread others = product_of(vectors[i], vectors[(i + 1) % 3]);
        if (!others.has_zeros)
            bits = fmin(bits, others.bits);
    }
    return bits;
}

// One category at a time. The arrays are by edge.
typedef struct {
    const phylo_problem *problem;
    phylo_plan plan;
    int category;
    process_bound process;
    double *lengths, *changes; // The latter as in change_bits.
    spread *messages, *above;  // Of m, and of the q of the step below it.
} tree_bound;

static double bound_by_tree(const tree_bound *tree) {
    const phylo_plan *plan = &tree->plan;
    for (int e = 0; e < plan->edges; e++) {
        spread below = {0, true};
        if (e >= plan->taxa)
            below = product_of(tree->messages[plan->step[e - plan->taxa].near],
                               tree->messages[plan->step[e - plan->taxa].far]);
        tree->messages[e] = across_edge(tree->changes[e], below);
    }
    double bits = 0;
    tree->above[plan->edges] = (spread){tree->process.rarest_state, false};
    for (int s = plan->steps - 1; s >= 0; s--) {
        const int near = plan->step[s].near, far = plan->step[s].far;
        const spread q = tree->above[plan->taxa + s];
        bits = fmax(bits, overlap_bits((spread[]){q, tree->messages[near], tree->messages[far]}));
        tree->above[near] = across_edge(tree->changes[near], product_of(q, tree->messages[far]));
        tree->above[far] = across_edge(tree->changes[far], product_of(q, tree->messages[near]));
    }
    // A message's largest entry may be as small as a frequency.
    return tree->process.drifts ? INFINITY : bits + tree->process.rarest_state;
}

static double least_of(const double *values, int count) {
    double least = INFINITY;
    for (int i = 0; i < count; i++)
        least = values[i] < least ? values[i] : least;
    return least;
}

// Adds to the parent's cost of each state what the child needs, with or without a change.
static void add_child_costs(int states, const double *child, double change, double *parent) {
    const double changed = least_of(child, states) + change;
    for (int s = 0; s < states; s++)
        parent[s] += child[s] < changed ? child[s] : changed;
}

// The least sum of change_bits that explains a column, by Sankoff's algorithm.
static double cheapest_history(const tree_bound *tree, const uint8_t *symbols,
                               const double *symbol_costs) {
    enum { MAX_SLOTS = 32 };
    const phylo_plan *plan = &tree->plan;
    const int states = tree->problem->states;
    double stack[1 + MAX_SLOTS][PHYLO_MAX_STATES], costs[PHYLO_MAX_STATES] = {0};
    for (const phylo_step *step = plan->step; step < plan->step + plan->steps; step++) {
        const double *near =
            step->near < plan->taxa ? symbol_costs + symbols[step->near] * states : stack[0];
        const double *far = step->far < plan->taxa ? symbol_costs + symbols[step->far] * states
                                                   : stack[1 + step->far_slot];
        memset(costs, 0, (size_t)states * sizeof *costs);
        add_child_costs(states, near, tree->changes[step->near], costs);
        add_child_costs(states, far, tree->changes[step->far], costs);
        memcpy(stack[1 + step->own_slot], costs, (size_t)states * sizeof *costs);
    }
    return least_of(costs, states);
}

// No vector is ever scaled down, so an overlap is at least the likelihood, and that is at least the
// chance of any one history. A column that has none is impossible in any arithmetic.
static double bound_by_columns(const tree_bound *tree, double *symbol_costs) {
    const phylo_problem *p = tree->problem;
    const double *frequencies = p->frequencies + tree->category * p->states;
    for (int i = 0; i < p->symbols * p->states; i++)
        symbol_costs[i] = p->symbol_states[i] && frequencies[i % p->states] > 0 ? 0 : INFINITY;
    double changes = 0, length = 0;
#pragma omp parallel for reduction(max : changes)
    for (int64_t c = 0; c < p->patterns; c++) {
        const double bits = cheapest_history(tree, p->tips + c * p->taxa, symbol_costs);
        changes = isinf(bits) ? changes : fmax(changes, bits);
    }
    for (int e = 0; e < tree->plan.edges; e++)
        length += tree->lengths[e];
    const double staying = M_LOG2E * tree->process.mu * p->rates[tree->category] * length;
    return tree->process.rarest_state + staying + changes;
}

static void take_category(tree_bound *tree, int r, double shrink) {
    const int size = tree->problem->states * tree->problem->states;
    const double *rate_matrix = tree->problem->rate_matrices + r * size;
    tree->category = r;
    if (r == 0 || memcmp(rate_matrix, rate_matrix - size, size * sizeof(double)) != 0)
        tree->process = bound_process(tree->problem, r);
    for (int e = 0; e < tree->plan.edges; e++)
        tree->changes[e] =
            change_bits(&tree->process, shrink * tree->problem->rates[r], tree->lengths[e]);
}

static tb_status bound_categories(const phylo_problem *problem, double shrink, double enough,
                                  tb_pool *scratch, double *bits) {
    tree_bound tree = {.problem = problem};
    double *symbol_costs = NULL;
    TB_TRY(phylo_plan_make(problem, scratch, &tree.plan));
    TB_TRY(tb_pool_take(scratch, tree.plan.edges, sizeof *tree.lengths, &tree.lengths));
    TB_TRY(tb_pool_take(scratch, tree.plan.edges, sizeof *tree.changes, &tree.changes));
    TB_TRY(tb_pool_take(scratch, tree.plan.edges, sizeof *tree.messages, &tree.messages));
    TB_TRY(tb_pool_take(scratch, tree.plan.edges + 1, sizeof *tree.above, &tree.above));
    TB_TRY(
        tb_pool_take(scratch, problem->symbols, problem->states * sizeof(double), &symbol_costs));
    phylo_edge_lengths(problem, &tree.plan, tree.lengths);
    *bits = 0;
    for (int r = 0; r < problem->moving; r++) {
        take_category(&tree, r, shrink);
        double own = bound_by_tree(&tree);
        if (own > fmax(enough, *bits) && tree.process.is_connected)
            own = fmin(own, bound_by_columns(&tree, symbol_costs));
        *bits = fmax(*bits, own);
    }
    return TB_OK;
}

tb_status phylo_exponent_range(const phylo_problem *problem, double shrink, double enough,
                               double *bits) {
    tb_pool scratch = {0};
    const tb_status status = bound_categories(problem, shrink, enough, &scratch, bits);
    tb_pool_release(&scratch);
    return status;
}
