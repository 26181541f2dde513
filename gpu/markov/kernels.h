// The launchers of the Markov kernels. All pointers are to device memory.
#pragma once

#include "gpu/markov/terms.h"

TB_BEGIN_C

tb_status markov_launch_gather(void *stream, tb_precision precision, const markov_terms *terms,
                               const markov_sweep *sweep);

// Two sweeps without norms in one pass over the matrix.
tb_status markov_launch_gather_pair(void *stream, tb_precision precision, const markov_terms *terms,
                                    const markov_sweep sweeps[2]);

enum { MARKOV_MAX_BLOCK_TILES = 32 };

// One walk or two over so few tiles, each whole in a block of its own.
tb_status markov_launch_walks(void *stream, tb_precision precision, const markov_terms *terms,
                              const markov_walk *walks, int count);

// One sweep with a whole block for each tile, for tiles of very many terms.
tb_status markov_launch_gather_long(void *stream, tb_precision precision, const markov_terms *terms,
                                    const markov_sweep *sweep);

enum { MARKOV_PAPER_ROWS = 256 };

// The entries of an instance that lie in a slice, and the instance's place, with the row counted
// from the slice's first.
typedef struct {
    int32_t row, column;
    uint32_t begin, end;
} markov_piece;

typedef struct {
    const uint32_t *first_pieces; // Of each slice, and one more.
    const markov_piece *pieces;
    const int32_t *rows, *columns;
    const void *values;
} markov_coo;

tb_status markov_launch_scatter(void *stream, tb_precision precision, const markov_coo *coo,
                                const markov_sweep *sweep);

// The sweep's output holds the product M in, which this replaces.
tb_status markov_launch_update(void *stream, tb_precision precision, const markov_sweep *sweep);

tb_status markov_launch_bound_quotients(const tb_context *context, tb_precision precision,
                                        const markov_quotients *quotients);

tb_status markov_launch_expand(const tb_context *context, const markov_expansion *expansion);
tb_status markov_launch_combine(const tb_context *context, const markov_combination *combination);
tb_status markov_launch_bound_residuals(const tb_context *context,
                                        const markov_residuals *residuals);

TB_END_C
