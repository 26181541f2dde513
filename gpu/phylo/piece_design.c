// The host's side of the walks over pieces.
#include "core/phylo/codes.h"
#include "gpu/phylo/piece_walk.h"
#include "gpu/phylo/walk_design.h"

enum { MAX_BLOCKS = 65535 }; // Of columns, in one launch.

// Larger pieces leave less to link, and smaller ones room for more warps. Their places must fit the
// 16 bits of a code.
static int choose_max_vectors(const phylo_walk *walk, int padded_states) {
    if (padded_states > 4)
        return 12;
    return walk->steps < 256 ? 17 : 21;
}

static int number_bytes(const phylo_walk *walk) {
    return walk->single ? 4 : 8;
}

// A step beyond the last may be read too.
static phylo_piece_memory lay_out_memory(const phylo_walk *walk, const phylo_piece_walk *own) {
    const int vector_bytes = own->padded_states * number_bytes(walk);
    const int matrix_bytes = own->padded_states * vector_bytes, vectors = own->pieces.max_vectors;
    phylo_piece_memory at = {.matrices = (uint32_t)(vectors * PHYLO_BLOCK_COLUMNS * vector_bytes)};
    at.ones = at.matrices + own->pieces.max_matrices * matrix_bytes;
    at.rates = at.ones + (uint32_t)tb_round_up(vector_bytes, 16);
    at.codes = at.rates + matrix_bytes;
    at.barrier = at.codes + (vectors + 1) * PHYLO_BLOCK_COLUMNS * (uint32_t)sizeof(uint32_t);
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

typedef struct {
    const phylo_walk *walk;
    const phylo_piece_walk *own;
    int states;
    const uint8_t *tips;                // [taxon][column]
    uint8_t allowed[PHYLO_MAX_SYMBOLS]; // A bit for each state.
} encoder;

static uint32_t code_of(const encoder *e, int child, int edge, int64_t column) {
    const int n = e->own->padded_states, bytes = number_bytes(e->walk);
    if (child >= 0)
        return phylo_piece_place(n, bytes, child, (int)(column % PHYLO_BLOCK_COLUMNS));
    const int symbol = e->tips[edge * e->walk->padded_patterns + column];
    if (symbol < e->states)
        return e->own->memory.matrices + (~child * n + symbol) * n * bytes;
    return e->allowed[symbol] == (1 << e->states) - 1 ? e->own->memory.ones
                                                      : 256U * e->allowed[symbol] + 2 * ~child + 1;
}

static tb_status upload_codes(const tb_context *context, phylo_walk_engine *e,
                              const phylo_pieces *pieces, tb_pool *scratch) {
    enum { BLOCK = PHYLO_BLOCK_COLUMNS };
    const phylo_problem *problem = &e->common.job->problem;
    const int64_t columns = e->walk.padded_patterns, steps = e->walk.steps;
    uint8_t *tips = NULL;
    uint32_t *codes = NULL;
    TB_TRY(tb_pool_take(scratch, problem->taxa, (size_t)columns, &tips));
    TB_TRY(tb_pool_take(scratch, steps * columns, sizeof *codes, &codes));
    phylo_tips_by_taxon(problem, columns, tips);
    encoder how = {&e->walk, e->own, problem->states, .tips = tips};
    for (int i = 0; i < problem->symbols * problem->states; i++)
        how.allowed[i / how.states] |= (uint8_t)(problem->symbol_states[i] << i % how.states);
#pragma omp parallel for
    for (int64_t s = 0; s < steps; s++) {
        const phylo_piece_step step = pieces->step[s];
        for (int64_t c = 0; c < columns; c++)
            codes[(c / BLOCK * steps + s) * BLOCK + c % BLOCK] =
                code_of(&how, step.near, step.near_edge, c) |
                code_of(&how, step.far, step.far_edge, c) << 16;
    }
    return tb_device_copy(context, codes, steps * columns, sizeof *codes, &e->walk.codes);
}

static tb_status take_buffers(const tb_context *context, phylo_walk_engine *e,
                              phylo_piece_walk *own) {
    const int64_t count = own->pieces.count, states = own->padded_states;
    const int64_t map_columns = (count - own->pieces.leaves) * states;
    const int64_t vector_bytes = states * number_bytes(&e->walk);
    const int64_t bytes = (count + map_columns) * (vector_bytes + 4) + count * vector_bytes;
    TB_TRY(phylo_take_batch(context, e, (double)bytes, MAX_BLOCKS * PHYLO_BLOCK_COLUMNS));
    const int64_t threads = e->walk.capacity * e->walk.categories;
    TB_TRY(tb_pool_take(context->device, count * threads, vector_bytes, &own->messages));
    TB_TRY(tb_pool_take(context->device, count * threads, vector_bytes, &own->above));
    TB_TRY(tb_pool_take(context->device, count * threads, sizeof(int32_t), &own->exponents));
    TB_TRY(tb_pool_take(context->device, map_columns * threads, vector_bytes, &own->maps));
    return tb_pool_take(context->device, map_columns * threads, sizeof(int32_t),
                        &own->map_exponents);
}

static tb_status prepare(const tb_context *context, phylo_walk_engine *e, tb_pool *scratch) {
    const phylo_job *job = e->common.job;
    phylo_piece_walk *own = NULL;
    phylo_pieces pieces;
    TB_TRY(tb_pool_take(context->host, 1, sizeof *own, &own));
    e->own = own;
    own->padded_states = job->problem.states < 4 ? 4 : (int)tb_round_up(job->problem.states, 2);
    TB_TRY(phylo_pieces_make(&job->plan, choose_max_vectors(&e->walk, own->padded_states),
                             context->host, &pieces));
    own->pieces = pieces;
    own->memory = lay_out_memory(&e->walk, own);
    e->common.edge_order = pieces.matrix_edges;
    TB_TRY(prepare_tables(context, e, own->padded_states));
    TB_TRY(upload_codes(context, e, &pieces, scratch));
    TB_TRY(tb_device_copy(context, pieces.piece, pieces.count, sizeof *pieces.piece,
                          &own->pieces.piece));
    TB_TRY(tb_device_copy(context, pieces.step, job->plan.steps, sizeof *pieces.step,
                          &own->pieces.step));
    return take_buffers(context, e, own);
}

static tb_status queue_pass(const tb_context *context, const phylo_walk_engine *e,
                            const phylo_walk *batch, bool downward) {
    TB_TRY(phylo_launch_pieces(context, batch, e->own, downward));
    return downward ? TB_OK : phylo_launch_links(context, batch, e->own);
}

const phylo_design phylo_piece_design = {
    .tile = PHYLO_THREAD_TILE, .prepare = prepare, .queue_pass = queue_pass};
