// Given the state s above an edge, same[s][x] is the chance that all taxa below it have the state
// x, and mixed[s] the chance that they differ. The columns of `same` are the messages of the S
// constant columns, which also give the derivatives. Nothing is rescaled: what underflows is
// nothing beside V.
#include "core/phylo/ascertainment.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

// One category's share of the rooms. The root has an edge's places too.
typedef struct {
    double *matrices; // [edge][from][to]: P, and on the way down the q of each constant column.
    double *same, *mixed;
    double *spare;  // Two matrices.
    double *slopes; // [edge]: of this category's V, and then that V.
} room;

static int64_t room_doubles(const phylo_ascertainment *a) {
    const int64_t n = a->problem.states;
    return (a->plan->edges + 1) * (2 * n * n + n + 1) + 2 * n * n;
}

static room room_of(const phylo_ascertainment *a, int category) {
    const int64_t n = a->problem.states, places = a->plan->edges + 1;
    room r = {.matrices = a->rooms + category * room_doubles(a)};
    r.same = r.matrices + places * n * n;
    r.mixed = r.same + places * n * n;
    r.spare = r.mixed + places * n;
    r.slopes = r.spare + 2 * n * n;
    return r;
}

// `b` and the product have `width` columns.
INLINE void multiply(int n, const double *a, bool transposed, const double *b, int width,
                     double *restrict product) {
    memset(product, 0, (size_t)n * width * sizeof *product);
    for (int s = 0; s < n; s++)
        for (int t = 0; t < n; t++)
            for (int x = 0; x < width; x++)
                product[s * width + x] += a[transposed ? t * n + s : s * n + t] * b[t * width + x];
}

// The taxa differ if those of one child do, or if each child's agree on another state.
INLINE void join(int n, const room *r, int64_t near, int64_t far, double *same, double *mixed) {
    const double *a = r->same + near * n * n, *b = r->same + far * n * n;
    for (int s = 0; s < n; s++) {
        double a_so_far = 0, b_so_far = 0, apart = 0;
        for (int i = s * n; i < (s + 1) * n; i++) {
            same[i] = a[i] * b[i];
            apart += a[i] * b_so_far + b[i] * a_so_far;
            a_so_far += a[i];
            b_so_far += b[i];
        }
        mixed[s] = r->mixed[near * n + s] + a_so_far * r->mixed[far * n + s] + apart;
    }
}

INLINE double walk_up(int n, const phylo_plan *plan, const room *r, const double *frequencies) {
    double *same = r->spare, *mixed = r->spare + n * n, chance = 0;
    memcpy(r->same, r->matrices, (size_t)plan->taxa * n * n * sizeof *r->same);
    for (int64_t s = 0, edge = plan->taxa; s < plan->steps; s++, edge++) {
        join(n, r, plan->step[s].near, plan->step[s].far, same, mixed);
        if (edge < plan->edges) {
            multiply(n, r->matrices + edge * n * n, false, same, n, r->same + edge * n * n);
            multiply(n, r->matrices + edge * n * n, false, mixed, 1, r->mixed + edge * n);
        }
    }
    for (int s = 0; s < n; s++)
        chance += frequencies[s] * mixed[s];
    return chance;
}

// V falls by what the constant columns gain, which is u.(Q m) for each. The terms are added state
// by state: in a symmetric model most are equal, and in one long sum they would all round alike.
INLINE void hand_down(int n, const room *r, const double *rate_matrix, const double *q,
                      int64_t edge, int64_t sibling, bool is_tip) {
    double *u = r->spare, *product = r->spare + n * n, *matrix = r->matrices + edge * n * n;
    double gain = 0;
    multiply(n, rate_matrix, false, r->same + edge * n * n, n, product);
    for (int s = 0; s < n; s++) {
        double of_state = 0;
        for (int i = s * n; i < (s + 1) * n; i++) {
            u[i] = q[i] * r->same[sibling * n * n + i];
            of_state += u[i] * product[i];
        }
        gain += of_state;
    }
    r->slopes[edge] = -gain;
    if (!is_tip) {
        multiply(n, matrix, true, u, n, product);
        memcpy(matrix, product, (size_t)n * n * sizeof *matrix);
    }
}

INLINE void walk(int n, const phylo_ascertainment *a, int category, const room *r, bool gradient) {
    const phylo_plan *plan = a->plan;
    const double *frequencies = a->problem.frequencies + category * n;
    const double *rate_matrix = a->problem.rate_matrices + category * n * n;
    r->slopes[plan->edges] = walk_up(n, plan, r, frequencies);
    for (int i = 0; i < n * n; i++)
        r->matrices[(int64_t)plan->edges * n * n + i] = frequencies[i / n];
    for (int64_t s = plan->steps - 1; s >= 0 && gradient; s--) {
        const double *q = r->matrices + (plan->taxa + s) * n * n;
        const int near = plan->step[s].near, far = plan->step[s].far;
        hand_down(n, r, rate_matrix, q, near, far, near < plan->taxa);
        hand_down(n, r, rate_matrix, q, far, near, far < plan->taxa);
    }
}

// The walk is compiled apart for DNA.
static void run_category(const phylo_ascertainment *a, int category, const double *lengths,
                         bool gradient) {
    const int n = a->problem.states;
    const room r = room_of(a, category);
    for (int64_t e = 0; e < a->plan->edges; e++)
        phylo_series_sum(&a->series, category, lengths[e], r.matrices + e * n * n, r.spare);
    if (n == 4)
        walk(4, a, category, &r, gradient);
    else
        walk(n, a, category, &r, gradient);
}

tb_status phylo_ascertainment_open(const phylo_problem *problem, const phylo_plan *plan,
                                   const double *edge_lengths, tb_pool *pool,
                                   phylo_ascertainment *a) {
    *a = (phylo_ascertainment){*problem, .plan = plan};
    TB_TRY(phylo_series_make(problem, problem->moving, phylo_longest(edge_lengths, plan->edges),
                             pool, &a->series));
    TB_TRY(tb_pool_take(pool, problem->moving * room_doubles(a), sizeof(double), &a->rooms));
    return tb_pool_take(pool, plan->edges, sizeof(double), &a->slopes);
}

void phylo_ascertainment_run(phylo_ascertainment *a, const double *edge_lengths, bool gradient) {
    const phylo_problem *problem = &a->problem;
    const int edges = a->plan->edges;
#pragma omp parallel for if (problem->moving > 1)
    for (int r = 0; r < problem->moving; r++)
        run_category(a, r, edge_lengths, gradient);
    a->chance = 0;
    for (int r = 0; r < problem->moving; r++)
        a->chance += problem->weights[r] * room_of(a, r).slopes[edges];
    memset(a->slopes, 0, (size_t)edges * sizeof *a->slopes);
    for (int r = 0; r < problem->moving && gradient && a->chance > 0; r++) {
        const double *slopes = room_of(a, r).slopes;
        for (int e = 0; e < edges; e++)
            a->slopes[e] += problem->weights[r] * problem->rates[r] * slopes[e] / a->chance;
    }
}

static tb_status find_chance(const phylo_problem *problem, tb_pool *scratch, double *chance) {
    phylo_plan plan;
    phylo_ascertainment ascertainment;
    double *lengths = NULL;
    TB_TRY(phylo_plan_make(problem, scratch, &plan));
    TB_TRY(tb_pool_take(scratch, plan.edges, sizeof *lengths, &lengths));
    phylo_edge_lengths(problem, &plan, lengths);
    TB_TRY(phylo_ascertainment_open(problem, &plan, lengths, scratch, &ascertainment));
    phylo_ascertainment_run(&ascertainment, lengths, false);
    *chance = ascertainment.chance;
    return TB_OK;
}

tb_status phylo_chance_of_varying(const phylo_problem *problem, double *chance) {
    tb_pool scratch = {0};
    const tb_status status = find_chance(problem, &scratch, chance);
    tb_pool_release(&scratch);
    return status;
}
