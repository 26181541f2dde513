// Pieces grow from the tips up. A step joins those of its children where it can, and otherwise
// closes one or both, which become its inputs.
#include "core/phylo/pieces.h"

// What is known of an edge, and of the piece that is open below it. A tip's is all zero.
typedef struct {
    int32_t vectors;
    int32_t level; // Above zero if the piece has inputs, and so the edge's step is on its path.
    bool closes;   // The piece ends here.
    int32_t piece, place;
} edge_state;

typedef struct {
    const phylo_plan *plan;
    edge_state *edges;
    phylo_piece *wholes; // The sizes that the pieces will have once they are filled.
    phylo_pieces *pieces;
} builder;

static int32_t larger(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static int32_t level_given(const edge_state *child) {
    return child->level + child->closes;
}

static int32_t vectors_given(const edge_state *child) {
    return child->closes ? 1 : child->vectors;
}

static bool can_stay_beside_input(const edge_state *child, int max_vectors) {
    return child->level == 0 && child->vectors + 2 <= max_vectors;
}

static edge_state join(edge_state *a, edge_state *b, int max_vectors) {
    if ((a->level > 0 && b->level > 0) || a->vectors + b->vectors + 1 > max_vectors) {
        const bool b_can = can_stay_beside_input(b, max_vectors);
        a->closes = !can_stay_beside_input(a, max_vectors) || (b_can && b->vectors <= a->vectors);
        b->closes = !a->closes || !b_can;
    }
    return (edge_state){.vectors = vectors_given(a) + vectors_given(b) + 1,
                        .level = larger(level_given(a), level_given(b))};
}

static void grow_pieces(const builder *b, int max_vectors) {
    const phylo_plan *plan = b->plan;
    for (int s = 0; s < plan->steps; s++)
        b->edges[plan->taxa + s] =
            join(&b->edges[plan->step[s].near], &b->edges[plan->step[s].far], max_vectors);
    b->edges[plan->edges].closes = true;
    b->pieces->levels = b->edges[plan->edges].level + 1;
}

// A counting sort by level. `starts` is zeroed, with room for one more than the levels.
static void number_pieces(const builder *b, int32_t *starts) {
    const phylo_plan *plan = b->plan;
    for (int edge = plan->taxa; edge <= plan->edges; edge++)
        starts[b->edges[edge].level + 1] += b->edges[edge].closes;
    for (int level = 0; level < b->pieces->levels; level++)
        starts[level + 1] += starts[level];
    b->pieces->leaves = starts[1];
    b->pieces->count = starts[b->pieces->levels];
    for (int s = plan->steps - 1; s >= 0; s--) {
        edge_state *own = &b->edges[plan->taxa + s];
        if (own->closes)
            own->piece = starts[own->level]++;
        b->edges[plan->step[s].near].piece = b->edges[plan->step[s].far].piece = own->piece;
    }
}

static void measure_pieces(const builder *b) {
    const phylo_plan *plan = b->plan;
    phylo_pieces *all = b->pieces;
    for (int edge = 0; edge <= plan->edges; edge++) {
        const edge_state *own = &b->edges[edge];
        phylo_piece *piece = &all->piece[own->piece];
        piece->tips += edge < plan->taxa;
        piece->steps += edge >= plan->taxa;
        piece->level = own->closes ? own->level : piece->level;
        all->max_vectors = larger(all->max_vectors, own->vectors);
        all->max_matrices = larger(all->max_matrices, piece->tips + piece->steps);
    }
    int32_t step = 0, matrix = 0;
    for (int k = 0; k < all->count; k++) {
        b->wholes[k] = all->piece[k];
        all->piece[k] =
            (phylo_piece){{-1, -1}, b->wholes[k].level, .first_step = step, .first_matrix = matrix};
        step += b->wholes[k].steps;
        matrix += b->wholes[k].tips + b->wholes[k].steps;
    }
}

// `steps` is the final number of the piece's.
static int32_t place_child(const builder *b, int edge, int32_t steps, phylo_piece *piece) {
    const edge_state *child = &b->edges[edge];
    if (edge < b->plan->taxa) {
        b->pieces->matrix_edges[piece->first_matrix + piece->tips] = edge;
        return ~piece->tips++;
    }
    if (!child->closes)
        return child->place;
    const int input = piece->inputs[0] >= 0;
    piece->inputs[input] = child->piece;
    return steps + input;
}

static void add_step(const builder *b, int s) {
    const phylo_pieces *all = b->pieces;
    edge_state *own = &b->edges[b->plan->taxa + s];
    phylo_piece *piece = &all->piece[own->piece];
    const phylo_piece *whole = &b->wholes[own->piece];
    const phylo_step old = b->plan->step[s];
    const bool swaps = level_given(&b->edges[old.far]) > 0;
    own->place = piece->steps++;
    piece->side_steps += own->level == 0;
    all->matrix_edges[piece->first_matrix + whole->tips + own->place] = b->plan->taxa + s;
    phylo_piece_step *step = &all->step[piece->first_step + own->place];
    step->near_edge = swaps ? old.far : old.near;
    step->far_edge = swaps ? old.near : old.far;
    step->near = place_child(b, step->near_edge, whole->steps, piece);
    step->far = place_child(b, step->far_edge, whole->steps, piece);
}

static tb_status build(builder *b, int max_vectors, tb_pool *scratch, tb_pool *pool) {
    const phylo_plan *plan = b->plan;
    phylo_pieces *all = b->pieces;
    int32_t *starts = NULL;
    TB_TRY(tb_pool_take(scratch, plan->edges + 1, sizeof *b->edges, &b->edges));
    grow_pieces(b, max_vectors);
    TB_TRY(tb_pool_take(scratch, all->levels + 1, sizeof *starts, &starts));
    number_pieces(b, starts);
    TB_TRY(tb_pool_take(pool, all->count, sizeof *all->piece, &all->piece));
    TB_TRY(tb_pool_take(pool, plan->steps, sizeof *all->step, &all->step));
    TB_TRY(tb_pool_take(pool, plan->edges + 1, sizeof *all->matrix_edges, &all->matrix_edges));
    TB_TRY(tb_pool_take(scratch, all->count, sizeof *b->wholes, &b->wholes));
    measure_pieces(b);
    for (int on_path = 0; on_path < 2; on_path++)
        for (int s = 0; s < plan->steps; s++)
            if ((b->edges[plan->taxa + s].level > 0) == on_path)
                add_step(b, s);
    return TB_OK;
}

tb_status phylo_pieces_make(const phylo_plan *plan, int max_vectors, tb_pool *pool,
                            phylo_pieces *pieces) {
    *pieces = (phylo_pieces){0};
    tb_pool scratch = {0};
    const tb_status status = build(&(builder){plan, .pieces = pieces}, max_vectors, &scratch, pool);
    tb_pool_release(&scratch);
    return status;
}
