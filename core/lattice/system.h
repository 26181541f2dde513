// The linear system of M = A - kappa D in one precision, and the vector operations on it.
//
// With even-odd preconditioning a vector is one field on the even sites, and the matrix is the
// Schur complement A_e - kappa^2 D A_o^-1 D. Without it a vector is a field on each parity, and the
// matrix is M. Every operation is for the queue's active sources, and does nothing if there are
// none.
#pragma once

#include "core/lattice/gauge.h"
#include "core/lattice/passes.h"

typedef struct {
    lattice_field on[2]; // By parity.
} lattice_vector;

static inline lattice_vector lattice_vector_parts(const lattice_vector *all, int first, int count) {
    lattice_vector some = *all;
    for (int parity = 0; parity < 2 && all->on[parity].data; parity++)
        some.on[parity] = lattice_field_parts(&all->on[parity], first, count);
    return some;
}

typedef struct {
    lattice_queue *queue;
    lattice_operator op;
    double kappa;
    int parities; // Of a vector: 1 with preconditioning, or else 2.
    bool fused;   // If not, each vector operation and each sum is a pass of its own.
    lattice_field
        clover[2]; // A, but A^-1 on the odd sites with preconditioning. No data without csw.
    lattice_field between; // With preconditioning, the odd field between the two hops.
} lattice_system;

// Loads the links and the clover term of a system whose first five members are set.
tb_status lattice_system_load(lattice_system *system, const lattice_backend *backend,
                              const lattice_gauge *gauge, double csw);

// out = M in, or M' in; or out = a - factor M in; or, if it is fused, out = in + factor (a - M in).
// The sums take `in` for x, or when subtracting M in.
typedef struct {
    const lattice_vector *out, *in, *a;
    bool adjoint, subtracts, relaxes;
    lattice_factor factor;
} lattice_product;

tb_status lattice_multiply(const lattice_system *system, lattice_product product,
                           lattice_control control);

// out = keep out + factor in
tb_status lattice_add(const lattice_system *system, const lattice_vector *out, lattice_factor keep,
                      lattice_factor factor, const lattice_vector *in, lattice_stage idle_from);

tb_status lattice_sum(const lattice_system *system, const lattice_vector *out,
                      const lattice_vector *a, const lattice_vector *x, lattice_control control);

// See lattice_end_pass.
typedef struct {
    const lattice_vector *x, *p, *r, *s, *t, *a;
} lattice_ending;

tb_status lattice_end(const lattice_system *system, lattice_ending ending, lattice_control control);

// With preconditioning: rhs_e = b_e + kappa D A_o^-1 b_o,
// and afterwards x_o = A_o^-1 (b_o + kappa D x_e).
tb_status lattice_prepare_source(const lattice_system *system, const lattice_vector *b,
                                 const lattice_vector *rhs);
tb_status lattice_reconstruct(const lattice_system *system, const lattice_vector *b,
                              const lattice_vector *x);

static const lattice_factor lattice_zero = {.value = {0, 0}}, lattice_one = {.value = {1, 0}};

static inline lattice_factor lattice_plus(int scalar) {
    return (lattice_factor){{1, 0}, scalar};
}

static inline lattice_factor lattice_minus(int scalar) {
    return (lattice_factor){{-1, 0}, scalar};
}
