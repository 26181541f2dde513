// The host's side of the walk over pieces.
#include "gpu/phylo/piece_tasks.h"
#include "gpu/runtime/device.h"

// Of an item. A lane adds them up before it walks the piece.
enum { MAX_MEMBERS = 32 };

typedef struct {
    phylo_pieces pieces;
    phylo_piece_walk walk; // What the job alone decides.
    int widest_round;      // In vectors that it makes.
    int64_t column_rows;   // Those before the classes'.
} piece_engine;

// Larger pieces leave less to link. Smaller ones have fewer classes, and leave room for more warps.
// Their places must fit the 16 bits of a code.
static int choose_max_steps(const phylo_job *job) {
    enum { WITH_FOUR_STATES = 26, WITH_MORE = 14 };
    _Static_assert(WITH_FOUR_STATES <= (int)PHYLO_MAX_PIECE_STEPS, "a piece is too large");
    return (int)fmin(job->problem.states > 4 ? WITH_MORE : WITH_FOUR_STATES,
                     4.5 + 0.6 * sqrt(job->plan.steps));
}

// A line before the first and one after the last may be read too.
static phylo_piece_memory lay_out_memory(const phylo_pieces *pieces, int states, int vector_bytes) {
    const int matrix_bytes = states * vector_bytes;
    phylo_piece_memory at = {.matrices =
                                 (pieces->max_steps + 1U) * PHYLO_TASK_ITEMS * vector_bytes};
    at.ones = at.matrices + pieces->max_matrices * matrix_bytes;
    at.rates = at.ones + (uint32_t)tb_round_up(vector_bytes, 16);
    at.lines = at.rates + matrix_bytes;
    at.barrier = at.lines + (pieces->max_steps + MAX_MEMBERS) * (uint32_t)sizeof(phylo_line);
    at.bytes = at.barrier + (uint32_t)sizeof(uint64_t);
    return at;
}

static phylo_entry by_columns(const phylo_table *table, const phylo_job *job, int index) {
    return (phylo_entry){PHYLO_MATRIX, index % table->width, index / table->width};
}

static tb_status prepare_tables(const tb_context *context, phylo_walk_engine *e, int width) {
    const phylo_job *job = e->common.job;
    phylo_table rates = {.entries = width * width,
                         .width = width,
                         .layout = by_columns,
                         .precision = job->settings.precision};
    e->common.table_count = 1;
    e->common.tables[0] = rates;
    e->common.tables[0].edges = job->plan.edges;
    return phylo_take_matrices(context, e, &e->common.tables[0], &rates);
}

static tb_status prepare_contraction(const tb_context *context, piece_engine *own) {
    const int states = own->walk.padded_states;
    phylo_contraction made, *uploaded = &own->walk.contraction;
    TB_TRY(phylo_contraction_make(&own->pieces, states, context->host, &made));
    own->widest_round = 1;
    for (const phylo_round *round = made.round; round < made.round + made.rounds; round++)
        own->widest_round =
            (int)fmax(own->widest_round, round->count + (states - 1) * round->composing);
    *uploaded = made;
    TB_TRY(tb_device_copy(context, made.round, made.rounds, sizeof *made.round, &uploaded->round));
    return tb_device_copy(context, made.join, made.joins, sizeof *made.join, &uploaded->join);
}

static tb_status prepare(const tb_context *context, phylo_walk_engine *e) {
    const phylo_job *job = e->common.job;
    const int states = job->problem.states < 4 ? 4 : (int)tb_round_up(job->problem.states, 2);
    piece_engine *own = NULL;
    TB_TRY(tb_pool_take(context->host, 1, sizeof *own, &own));
    TB_TRY(phylo_pieces_make(&job->plan, choose_max_steps(job), context->host, &own->pieces));
    const phylo_pieces *pieces = &own->pieces;
    own->walk.padded_states = states;
    own->walk.pieces = pieces->count;
    TB_TRY(prepare_contraction(context, own));
    own->column_rows = own->walk.contraction.vectors + (e->walk.gradient ? 2 * pieces->count : 0);
    e->own = own;
    e->row_bytes = states * (int)tb_precision_bytes(job->settings.precision);
    e->row_exponents = 1;
    e->max_column_rows = own->column_rows + (int64_t)pieces->count * states;
    e->max_members = MAX_MEMBERS;
    e->common.edge_order = pieces->matrix_edges;
    own->walk.memory = lay_out_memory(pieces, states, e->row_bytes);
    TB_TRY(prepare_tables(context, e, states));
    return tb_device_copy(context, pieces->step, job->plan.steps, sizeof *pieces->step,
                          &own->walk.steps);
}

// A block of the links takes as many columns as still leaves blocks for all of the card, and has a
// thread for each vector of a round if it can.
static void shape_links(const piece_engine *e, const phylo_walk *walk, phylo_piece_walk *own) {
    const int fitting = PHYLO_LINK_THREADS / walk->categories;
    const int spread = walk->columns / (2 * gpu_opened()->multiprocessors);
    own->link_columns = 1;
    while (2 * own->link_columns <= fitting && 2 * own->link_columns <= spread)
        own->link_columns *= 2;
    own->link_joins = (int)fmin(e->widest_round, floor((double)fitting / own->link_columns));
}

static tb_status plan(const tb_context *context, const phylo_walk_engine *engine,
                      const phylo_columns *columns, tb_pool *scratch, phylo_batch *batch) {
    const piece_engine *e = engine->own;
    phylo_piece_walk *own = NULL;
    TB_TRY(tb_pool_take(context->host, 1, sizeof *own, &own));
    *own = e->walk;
    batch->own = own;
    batch->walk.rows = (int32_t)(e->column_rows * columns->count);
    shape_links(e, &batch->walk, own);
    TB_TRY(phylo_piece_tasks_make(context, &e->pieces, columns, scratch, own, batch));
    batch->partial_counts[phylo_last_sum(&batch->walk)] = columns->count;
    return TB_OK;
}

static tb_status queue(const tb_context *context, const phylo_batch *batch) {
    tb_mark(context, "post_order");
    TB_TRY(phylo_launch_pieces(context, &batch->walk, batch->own, false));
    tb_mark(context, "root");
    TB_TRY(phylo_launch_links(context, &batch->walk, batch->own));
    if (!batch->walk.gradient)
        return TB_OK;
    tb_mark(context, "pre_order");
    return phylo_launch_pieces(context, &batch->walk, batch->own, true);
}

const phylo_design phylo_piece_design = {prepare, plan, queue};
