// What a device must do for Jacobi iteration and for the model checker.
#pragma once

#include "core/base/context.h"
#include "core/base/precision.h"
#include "core/markov/layout.h"
#include "core/markov/passes.h"

TB_BEGIN_C

// out = keep * in + scale * (M in) + weight * constant, on device vectors of one precision.
// Row by row, the diagonal multiplies `scale` if `diagonal_scales`, and otherwise `keep`.
typedef struct {
    int64_t rows;
    const void *in, *constant; // The constant may be NULL.
    void *out;
    double keep, scale, weight;
    markov_diagonal diagonal;
    bool diagonal_scales;
    bool successive; // Gauss-Seidel, on the CPU: M reads the earlier rows from `out`.

    // Optional, on the device. norms[1], which must be 0, becomes the greatest change of an entry,
    // or NaN if one is; norms[2] becomes 0. If norms[0] <= stop_at, only that zero is written, so
    // sweeps can be queued beyond the last that is needed.
    double *norms[3];
    double stop_at;
    bool relative; // Whether a change is divided by the new entry. 0 / 0 is 0.

    // For the model checker. Unless the count is 0, only these tiles of the layout are swept, at
    // the back end's height. If they read none of their own rows, `out` may be `in`.
    int64_t first_tile, tile_count;
} markov_sweep;

enum { MARKOV_MAX_WEIGHTS = 64 };

// Sweeps that each read the result of the last. The first is given, and the rest go from its `out`
// to `other` and back. Each has its norms one further on.
typedef struct {
    markov_sweep first;
    void *other;
    int64_t steps;
    bool is_weighted; // Whether each step has its own weight, and no constant if that is 0.
    double weights[MARKOV_MAX_WEIGHTS];
} markov_walk;

TB_SHARED markov_sweep markov_walk_step(const markov_walk *walk, int64_t k) {
    markov_sweep sweep = walk->first;
    if (k > 0) {
        sweep.in = k % 2 ? walk->first.out : walk->other;
        sweep.out = k % 2 ? walk->other : walk->first.out;
    }
    for (int i = 0; i < 3 && walk->first.norms[1]; i++)
        sweep.norms[i] += k;
    if (walk->is_weighted) {
        sweep.weight = walk->weights[k];
        sweep.constant = sweep.weight > 0 ? sweep.constant : NULL;
    }
    return sweep;
}

// The least of x / (divisor + margin) and the greatest of x / (divisor - margin), where the divisor
// is offset + sign * y. Unless each is by a positive number, they are 0 and infinity. The greatest
// is NaN if an entry is.
typedef struct {
    int64_t rows;
    const void *x, *y;
    double offset, sign, margin;
    double *range; // Room for two numbers on the device, which receives them.
} markov_quotients;

// The memory of a matrix in an implementation's own format.
typedef struct {
    double submatrices, instances, slices;
} markov_bytes;

typedef struct {
    markov_costs costs;
    bool walks_diagram; // It needs no instances, and the layout for as long as it runs.

    // `bytes` starts at zero. The layout stays valid if `walks_diagram` or the sweeps are
    // `successive`.
    tb_status (*open)(const tb_context *context, const markov_layout *layout,
                      tb_precision precision, void **matrix, markov_bytes *bytes);
    tb_status (*sweep)(const tb_context *context, const void *matrix, const markov_sweep *sweep);

    // Only the model checker needs the rest. The passes are queued like sweeps.
    int64_t busy_tiles; // A sweep over fewer takes hardly less time.
    // Optional: one walk, or two without norms that share no vector and are otherwise alike, sooner
    // than sweep by sweep.
    tb_status (*walk)(const tb_context *context, const void *matrix, const markov_walk *walks,
                      int count);
    tb_status (*expand)(const tb_context *context, const markov_expansion *expansion);
    tb_status (*combine)(const tb_context *context, const markov_combination *combination);
    tb_status (*bound_residuals)(const tb_context *context, const markov_residuals *residuals);
    tb_status (*bound_quotients)(const tb_context *context, tb_precision precision,
                                 const markov_quotients *quotients);
} markov_backend;

// Puts the table of a layout's values on the device, and counts it among the submatrices' bytes.
tb_status markov_upload_values(const tb_context *context, const markov_layout *layout,
                               tb_precision precision, void **values, markov_bytes *bytes);

TB_END_C
