// What the model checker's iterations share: their settings, their tally, and the intervals that
// they narrow.
#pragma once

#include "core/markov/certificate.h"
#include "core/markov/numbering.h"
#include "core/markov/system.h"

typedef enum { MARKOV_BY_INTERVAL, MARKOV_BY_RELATIVE_STEP, MARKOV_BY_ABSOLUTE_STEP } markov_stop;

typedef struct {
    markov_method method;
    markov_stop stop;
    double epsilon;
    int64_t max_iterations; // Of all stages together. Bottom components count side by side.
    bool is_automatic;      // Whether quicker solvers are tried before the method's iteration.
    // Whether a tiny long-run average gets a certificate too, which takes more than its interval.
    bool certifies_rare_events;
    double (*printed)[2]; // Optional: room for an interval in each of the problem's printed states.
} markov_settings;

typedef enum {
    MARKOV_USED_TOPOLOGICAL = 1,
    MARKOV_USED_BICGSTAB = 2,
    MARKOV_USED_JACOBI = 4, // Or Gauss-Seidel, if that is the method.
    MARKOV_USED_STEPS = 8,
} markov_used;

typedef struct {
    int64_t iterations;
    double sweeps;  // One over some of the rows counts for its share.
    unsigned used;  // The solvers that had the last word on a system, as markov_used.
    bool cut_short; // Whether it fell short in a way that the answer's interval does not show.

    double flops, bytes, peak_bytes;
    markov_figures figures; // Of the system with the most entries.
} markov_tally;

typedef struct {
    const tb_context *context;
    markov_settings settings;
    markov_tally tally;
    tb_pool pool; // Host memory for one property.
    markov_certificate *certificate;
    int slot; // Of the operator at hand, in the certificate.
} markov_solver;

// An interval for each state of a set, and what is wanted of them.
typedef struct {
    dd set;
    int64_t count;
    double *lower, *upper;
    double epsilon;            // A relative width,
    const markov_query *query; // for all of them, or if this is given for those that it looks at.
} markov_bounds;

// Fills in the count and the intervals.
tb_status markov_bounds_start(markov_solver *solver, const markov_chain *chain, dd lower, dd upper,
                              markov_bounds *bounds);

// The intervals of the least and of the greatest value, after the query's filter.
typedef struct {
    double least[2], greatest[2];
} markov_summary;

markov_summary markov_summarise(const markov_bounds *bounds);

// Whether the query's bound holds in every state.
markov_truth markov_decide(const markov_bounds *bounds);

// Whether the bounds answer their query, or are as narrow as wanted.
bool markov_is_settled(const markov_bounds *bounds);

// A system at work, and the states that it has in common with some bounds.
typedef struct {
    markov_system system;
    markov_selection in_system, in_bounds;
    double *span; // Room for a vector's entries from the first of those states to the last.
    bool has_walked;
    double longest_row;
} markov_stage;

// Close it after a failure too.
tb_status markov_stage_open(markov_stage *stage, markov_solver *solver, const markov_chain *chain,
                            dd set, markov_iteration iteration, dd observed);
void markov_stage_close(markov_stage *stage, markov_solver *solver);

// Adds to the tally so many sweeps, which may be a share of one or be negative.
void markov_stage_count(const markov_stage *stage, markov_solver *solver, double sweeps,
                        bool has_constant);

// A walk of so many such sweeps from vectors[0], which is counted. The two vectors are swapped if
// that puts its result first.
markov_walk markov_stage_plan_walk(markov_stage *stage, markov_solver *solver, markov_sweep sweep,
                                   int64_t steps, void *vectors[2]);

// A vector's entries in the common states.
tb_status markov_stage_read(markov_stage *stage, const void *vector, double *entries);

// The relative error that rounding may have left after so many steps. Nothing is ever subtracted,
// so each step adds a few units for its factors, and half of one for each term of its sums.
double markov_stage_rounding(const markov_stage *stage, int64_t steps);

// Whether the bounds are settled, or as narrow as the relative `floor` and underflow allow.
bool markov_stage_is_done(const markov_stage *stage, const markov_bounds *bounds, double floor);

// Narrows the interval of common state number i, allowing for underflow.
void markov_stage_narrow(const markov_stage *stage, markov_bounds *bounds, int64_t i, double lower,
                         double upper);

// Adds a point to the series "width", if the bounds are those that a query asks for.
void markov_record_width(const markov_solver *solver, const markov_bounds *bounds);

// How many of `wanted` further iterations the cap allows. They are counted as done.
int64_t markov_take_iterations(markov_solver *solver, int64_t wanted);
