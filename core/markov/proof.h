// A system whose solution any method may approximate, and the sweep that turns the approximation
// into intervals. With P = M / E and c = b / E:
//
//   x = P x + c    For any x, and any t >= 0 with t > P t, the solution lies within
//                  x + t [min, max] of (P x + c - x) / (t - P t).
//   the long run   For any x, the average lies within [min, max] of (P x + c - x) E.
#pragma once

#include "core/markov/solver.h"

enum { MARKOV_MAX_SPARES = 6 };

// The caller fills in the first four. All vectors are on the device.
typedef struct {
    markov_stage *stage;
    markov_solver *solver;
    markov_bounds *bounds;
    bool is_long_run;

    int64_t rows;
    double *constant, *x;
    double *t; // In the long run, 1 / E.
    double *spares[MARKOV_MAX_SPARES];
    int spare_count;
    tb_pool device;
    markov_totals *blocks;
    double *seen; // Room on the host for x and t in the states of the bounds.

    double rounding, underflow; // Of one sweep.
    double sweeps, max_sweeps;
    int64_t earlier_iterations;
    bool is_settled;
    bool is_beyond_proof; // Rounding would keep any certificate from settling it.
} markov_proof;

// x and t become part of the solver's certificate. Close it after a failure too.
tb_status markov_proof_open(markov_proof *proof, const markov_chain *chain, dd b);
void markov_proof_close(markov_proof *proof);

// Sees to it that there are so many spares. Two are always there.
tb_status markov_proof_reserve(markov_proof *proof, int count);

// Whether the cap allows so many more sweeps, and a check after them.
bool markov_proof_can_afford(const markov_proof *proof, double sweeps);

// out = (1 - omega) in + omega (P in + constant), where the constant may be NULL.
markov_sweep markov_proof_step(const markov_proof *proof, double omega, const double *in,
                               const double *constant, double *out);

// Queues a sweep, and counts it as this share of a whole one.
tb_status markov_proof_sweep(markov_proof *proof, markov_sweep sweep, double share);

// Queues and counts one whole walk, or two as the back end takes them.
tb_status markov_proof_walk(markov_proof *proof, const markov_walk *walks, int count);

void markov_proof_count(markov_proof *proof, double sweeps, bool has_constant);

// Inputs that are not wanted may be left out, and so may the rows if all are. It waits for the
// device only to fetch the totals, which may be NULL.
tb_status markov_proof_combine(markov_proof *proof, markov_combination how, markov_totals *totals);

tb_status markov_proof_clear(const markov_proof *proof, double *vector);

// The least of t - P t, at a lower bound.
tb_status markov_proof_descent(markov_proof *proof, double *least);

typedef struct {
    double excess;       // The widest interval over what is wanted. Infinite if nothing is proven.
    bool is_at_rounding; // A smaller residual would hardly narrow it.
} markov_progress;

// Narrows the bounds by x and t, and finds whether that settles them. No entry of x may be under
// -depth. With `x_bounds_itself`, t first becomes x. It overwrites the first two spares.
tb_status markov_prove(markov_proof *proof, double depth, bool x_bounds_itself,
                       markov_progress *progress);
