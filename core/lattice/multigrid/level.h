// One level of multigrid: a matrix M = A - kappa D between neighbouring sites, and its vectors.
// A plain vector here has one parity, and the system is the Schur complement S on the even sites.
#pragma once

#include "core/lattice/multigrid/kernels.h"
#include "core/lattice/multigrid/shape.h"
#include "core/lattice/system.h"

typedef struct {
    char *on[2]; // By parity.
} lattice_halves;

typedef struct {
    double flops, bytes;
} lattice_tally;

typedef enum { LATTICE_BY_ONE, LATTICE_BY_A, LATTICE_BY_INVERSE } lattice_site_matrix;

// out = C D in, or with x, out = C x + factor D in. Only the odd sites have the inverse of A.
typedef struct {
    int parity; // Of out.
    void *out;
    const void *in, *x;
    lattice_site_matrix matrix;
    double factor;
} lattice_level_hop;

typedef struct lattice_level lattice_level;

// What differs between the finest level and the coarse ones. See the functions below.
typedef struct {
    tb_status (*hop)(const lattice_level *level, lattice_level_hop hop);
    tb_status (*project)(const lattice_level *level, const char *vectors, int count, const void *x,
                         lattice_number *products);
    tb_status (*combine)(const lattice_level *level, void *out, lattice_number keep,
                         const char *vectors, int count, const lattice_number *factors);
} lattice_level_calls;

struct lattice_level {
    const tb_context *context;
    const lattice_multigrid_kernels *kernels;
    const lattice_level_calls *calls;
    lattice_level_shape shape;
    int number;          // 0 for the finest.
    lattice_level *next; // The coarser one, or NULL.
    double kappa;
    size_t stride; // The bytes of a vector.
    lattice_tally *tally, hop_work, site_matrix_work;

    // The finest level's matrix.
    const lattice_system *system;
    lattice_field odd_clover; // A itself, which the system lacks.

    // A coarse level's, by the parity that is written.
    int32_t *neighbours[2];
    lattice_coefficient *links[2], *site_matrices[2], *inverses;
    lattice_number *products;

    // The way to the next level. The transfers have all of the near-null vectors.
    lattice_transfer transfers[2];
    lattice_halves basis;
    char *noise; // What each of those starts from.

    int max_directions;
    char *directions, *images; // Of GCR: z and S z.
    char *between, *smoothed;  // `smoothed` is two vectors: a residual, and S times it.
    lattice_halves b, x;       // On a coarse level, each is a whole vector.
    char *residual;
};

// These take the memory of the matrix. The level must have its context, kernels and shape.
tb_status lattice_open_finest(lattice_level *level, const lattice_system *system,
                              const lattice_gauge *gauge, double csw);
tb_status lattice_open_coarse(lattice_level *level);

static inline char *lattice_vector_at(const lattice_level *level, char *vectors, int i) {
    return vectors + (size_t)i * level->stride;
}

// out = S in = (A - kappa^2 D A^-1 D) in
tb_status lattice_level_schur(const lattice_level *level, void *out, const void *in);

// out = M in
tb_status lattice_level_multiply(const lattice_level *level, lattice_halves out, lattice_halves in);

// rhs = b_e + kappa D A^-1 b_o
tb_status lattice_level_prepare(const lattice_level *level, lattice_halves b, void *rhs);

// x_o = A^-1 (b_o + kappa D x_e), where b_o may be NULL for zero.
tb_status lattice_level_reconstruct(const lattice_level *level, const void *b_odd,
                                    lattice_halves x);

// Gives the host <v, x> for each of `count` vectors in a row.
tb_status lattice_level_project(const lattice_level *level, const char *vectors, int count,
                                const void *x, lattice_number *products);

tb_status lattice_level_norm(const lattice_level *level, const void *x, double *squared);

// out = keep out + the sum of factor v. If `keep` is 0, out is not read.
tb_status lattice_level_combine(const lattice_level *level, void *out, lattice_number keep,
                                const char *vectors, int count, const lattice_number *factors);

// The same with one vector, or none if that is NULL.
tb_status lattice_level_add(const lattice_level *level, void *out, double keep,
                            lattice_number factor, const void *in);

// Which of the near-null vectors a transfer takes.
typedef struct {
    int first, count;
} lattice_range;

// These take only the even sites if the odd half is NULL.
tb_status lattice_level_restrict(const lattice_level *level, lattice_range range, lattice_halves in,
                                 void *coefficients);
tb_status lattice_level_prolong(const lattice_level *level, lattice_range range,
                                const void *coefficients, lattice_halves out, bool adds);
