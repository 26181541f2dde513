// The steps of the block path in tf32, which need no BLAS. They skip absent blocks, and each ends
// in the element-wise work that follows its matrix product:
//
//   forward    S = E W'
//   backward   R = (sum over the uses of P) / S     P = E * (R W)     G = W * (R' E)
//
// R takes the place of S. E and the products' flows P are under 4 and not negative, so they are
// packed into 16 bits: tf32's ten digits, and an exponent that reaches down to 2^-61.
//
// Large layers go through in tiles. Small ones go along chains: runs of sums with one child each,
// in which each sum is a factor of the next and of nothing else, and so can stay on chip.
#pragma once

#include "core/circuit/block_steps.h"

TB_BEGIN_C

// Matrices are cut into cells of a band of rows by a band of columns.
enum { CIRCUIT_BAND = 32, CIRCUIT_MAX_TILE_BANDS = 4 };

// The bands of a tile's columns that have edges in the band from `start` on of what is summed over.
typedef struct {
    int32_t start, bands;
} circuit_tile_step;

// A piece of a sum's S, P or G. One of S or P is for all samples.
typedef struct {
    void *values, *operand, *flows;                    // S or R, E, and P.
    int64_t offset;                                    // Of W and G.
    int32_t rows, columns;                             // Of W.
    int32_t bands, first_rows[CIRCUIT_MAX_TILE_BANDS]; // For S and G: its bands of W's rows.
    int32_t first_column;                              // For P and G.
    int32_t first_step, steps;                         // For S and P.
    int32_t samples; // For G: those of all the sums that have this matrix.
} circuit_tile;

typedef struct {
    circuit_result result;
    int tiles, bands; // Each has at most so many, which is 2 or 4.
    const circuit_tile *tile;
    const circuit_tile_step *steps;
    // Few tiles of G share their samples out. Each way then has a partial G of its own.
    int ways;
    float *partial_flows;
    bool accumulates;
} circuit_tiling;

enum { CIRCUIT_CHAIN_SAMPLES = 16, CIRCUIT_MAX_CHAIN_WIDTH = 256 };

typedef enum {
    CIRCUIT_TABLE_ROWS, // Sample b has the row index[b].
    CIRCUIT_VALUES,     // Sample b has the exponent index[b], unless that is NULL.
    CIRCUIT_PACKED,
    CIRCUIT_WEIGHTS,
} circuit_feed_kind;

// A matrix that a chain reads. Forward each sum has its other factors and its W. Backward it has
// the P of its uses if it is the last, then its S, its W and its E.
typedef struct {
    const void *matrix;
    const int32_t *index;
    int32_t kind;
    int32_t rows; // Of weights.
    int32_t width, stride;
} circuit_feed;

typedef struct {
    void *values, *operand, *flows; // A forward task has no E and no P.
    int32_t *exponents;
    int32_t rows, columns;
    int32_t first_feeds; // Those before its W forward, and before its S backward.
    int32_t is_root;     // Its R is given.
} circuit_chained_sum;

// Its sums and its feeds are in the order of the pass.
typedef struct {
    int32_t first_sum, sums;
    int32_t first_feed, feeds;
} circuit_chain;

// Chains that do not depend on each other.
typedef struct {
    int chains;
    int widest, max_sums, max_feeds;
    bool backward;
    bool keeps_all; // Or else a forward pass stores only each chain's last S.
    const circuit_chain *chain;
    const circuit_chained_sum *sums;
    const circuit_feed *feeds;
} circuit_stage;

TB_END_C
