// One level of multigrid: a system of core/lattice/system.h with even-odd preconditioning, whose
// matrix S is the Schur complement of M = A - kappa D, and the way to the next level.
//
// A coarse level's system is that of A^-1 M = 1 - D, so its links hold A^-1 and its kappa is 1.
// Operations are for the queue's active sources, and are counted.
#pragma once

#include "core/lattice/multigrid/arnoldi.h"
#include "core/lattice/multigrid/shape.h"
#include "core/lattice/system.h"

enum {
    LATTICE_MAX_SWEEPS = 6,
    // An aggregate has a face for each direction: its sites whose neighbour there is in another.
    // This stands for all of its sites, or for a coarse site's own matrix beside its links.
    LATTICE_WHOLE = LATTICE_NEIGHBOURS,
};

typedef struct {
    double flops, bytes;
} lattice_tally;

// By the parity that is written.
typedef struct {
    lattice_backend backend; // Its hop takes these links.
    lattice_coarse_matrix links[2], site_matrices[2], site_inverses[2];
    lattice_coarse_matrix inverse; // Of S, if the level is solved directly.
    lattice_vector b, x, rhs;      // The level is to solve M x = b.
    // The set-up's matrices in floats, with a part for each column.
    lattice_vector columns, unit_columns;      // Of each link and of A; of 1.
    lattice_vector dense_columns, dense_units; // Of S; of 1.
} lattice_coarse_level;

// Between one parity and the next level.
typedef struct {
    const int32_t *owners;
    lattice_members members[LATTICE_WHOLE + 1]; // By face.
} lattice_aggregates;

typedef struct lattice_level {
    lattice_level_shape shape;
    int number;                 // 0 for the finest.
    struct lattice_level *next; // The coarser one, or NULL.
    lattice_tally *tally;
    lattice_system system;
    lattice_field odd_clover;    // On the finest level, A itself, which the system lacks.
    lattice_coarse_level coarse; // On the others.

    lattice_aggregates aggregates[2];
    lattice_vector basis, spare_basis; // P, with a part for each near-null vector.
    lattice_vector noise;              // What those start from.
    void *room;

    int sweeps; // The smoother's steps, and their factors.
    lattice_number relaxations[LATTICE_MAX_SWEEPS];
    lattice_vector residuals, directions; // GMRES's v and z, with a batch for each step.
    lattice_arnoldi *arnoldi;             // For each source.
} lattice_level;

static inline const tb_context *lattice_context_of(const lattice_level *level) {
    return level->system.queue->context;
}

static inline const lattice_multigrid_kernels *lattice_kernels_of(const lattice_level *level) {
    return level->system.op.backend->multigrid;
}

// The parts of a vector from `first` on, as a batch.
static inline lattice_vector lattice_batch_from(const lattice_level *level,
                                                const lattice_vector *vector, int first) {
    return lattice_vector_parts(vector, first, level->system.queue->batch);
}

// Makes active the sources that stand for parts `first` to before `end`, as far as a batch goes.
static inline void lattice_activate(const lattice_level *level, int first, int end) {
    level->system.queue->active = lattice_first_sources(end - first, level->system.queue->batch);
}

// Batch k of the residuals or directions.
static inline lattice_vector lattice_step_of(const lattice_level *level,
                                             const lattice_vector *vectors, int k) {
    return lattice_batch_from(level, vectors, k * level->system.queue->batch);
}

// The first `count` such batches.
static inline lattice_series lattice_steps_of(const lattice_level *level,
                                              const lattice_vector *vectors, int count) {
    return (lattice_series){vectors->on, count, level->system.queue->batch};
}

// Takes a vector of that many parts, on the even sites or on both.
tb_status lattice_level_take(const lattice_level *level, int parities, int count,
                             lattice_vector *vector);

// Counts that many hops, each with its site matrix and three vectors.
void lattice_count_hops(const lattice_level *level, int hops);

// With S.
tb_status lattice_level_multiply(const lattice_level *level, lattice_product product);

// out = factor matrix in, with one of a coarse level's matrices.
tb_status lattice_level_apply(const lattice_level *level, const lattice_coarse_matrix *matrix,
                              double factor, const lattice_field *out, const lattice_field *in);

// From the scale of the level's system to that of M. On a coarse level, it writes A times the field
// to `out`, and points to that.
tb_status lattice_level_unscale(const lattice_level *level, const lattice_field *out,
                                const lattice_field **field);

tb_status lattice_level_project(const lattice_level *level, lattice_series series,
                                const lattice_field *x, lattice_terms products[]);
tb_status lattice_level_combine(const lattice_level *level, lattice_combination combination);

// out = the sum of factor x term, with the same factors for every source.
tb_status lattice_level_mix(const lattice_level *level, const lattice_field *out,
                            lattice_series series, const lattice_number *factors);

// coarse = P' fine, of one face. The odd sites add to what the even ones have left.
tb_status lattice_level_restrict(const lattice_level *level, const lattice_vector *basis, int face,
                                 const lattice_field *fine, const lattice_vector *coarse);

// fine = P coarse
tb_status lattice_level_prolong(const lattice_level *level, const lattice_vector *basis,
                                const lattice_vector *coarse, const lattice_field *fine);
