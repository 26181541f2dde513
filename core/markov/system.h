// A linear iteration over a set of a chain's states, set up on a device.
#pragma once

#include "core/markov/backend.h"
#include "core/markov/order.h"
#include "core/markov/problem.h"

enum { MARKOV_AUTO_LEVEL = -1 };

typedef struct {
    const markov_backend *backend;
    tb_precision precision;
    int level;
    double omega;
    bool gauss_seidel;
} markov_method;

// With M the chain's matrix off its diagonal, and E the sums of its rows, a step is:
typedef enum {
    MARKOV_JACOBI,  // (1 - omega) x + omega (M x + constant) / E, where E = 0 counts as 1
    MARKOV_BALANCE, // the same with the transpose of M: the steady state's equations
    MARKOV_STEP,    // one of a DTMC, or of a uniformised CTMC; plus the constant
    // That of MARKOV_JACOBI in double, for a solver that takes few sweeps. The system is made with
    // the least time for its set-up too, and knows its order.
    MARKOV_BRIEF,
} markov_iteration;

typedef struct {
    int level, levels;
    int64_t entries, nodes, submatrices, stored_entries, instances;
    int64_t width; // No row has more entries.
    markov_bytes bytes;
    double diagonal_bytes;
} markov_figures;

// It must not move once it is open.
typedef struct {
    tb_pool host, device;
    tb_context context; // With those pools.
    markov_method method;
    dd set;
    void *matrix;
    markov_sweep sweep;  // Without its vectors.
    double rate;         // Of the uniformisation, or 1.
    double longest_stay; // For Jacobi, no 1 / E is greater.
    markov_order order;
    markov_figures figures;
} markov_system;

// States outside the set count as 0. Close the system after a failure too.
tb_status markov_system_open(markov_system *system, const tb_context *context,
                             const markov_method *method, const markov_chain *chain, dd set,
                             markov_iteration iteration);
void markov_system_close(markov_system *system);

// A device vector with these entries, or with zeros if there are none.
tb_status markov_system_vector(markov_system *system, const double *entries, void **vector);

// Overwrites such a vector.
tb_status markov_system_write(markov_system *system, const double *entries, void *vector);

// A device vector of a diagram's entries in the set.
tb_status markov_system_expand(markov_system *system, const markov_chain *chain, dd entries,
                               void **vector);

// The sweep's constant for Jacobi on x = (M x + b) / E: the vector b / E.
tb_status markov_system_constant(markov_system *system, const markov_chain *chain, dd b,
                                 void **vector);

// The same into a vector of doubles, and spelt out on the device from a few bytes a state.
tb_status markov_system_write_constant(markov_system *system, const markov_chain *chain, dd b,
                                       double *vector);

// Copies `count` entries of a device vector to the host, from entry `first` on.
tb_status markov_system_read(const markov_system *system, const void *vector, int64_t first,
                             int64_t count, double *entries);

// Queues one walk, or two as the back end takes them.
tb_status markov_system_walk(const markov_system *system, const markov_walk *walks, int count);

// The useful flops of one sweep, and the least bytes that it must move.
double markov_sweep_flops(const markov_system *system);
double markov_sweep_bytes(const markov_system *system, bool has_constant);
