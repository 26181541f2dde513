// Pieces grow from the tips up. A step joins those of its children where it can, and otherwise
// closes one or both, which become its inputs.
#include "core/phylo/pieces.h"

// What is known of an edge, and of the piece that is open below it. A tip's is all zero.
typedef struct {
    int32_t steps;
    bool has_inputs; // Then the edge's step is on the piece's path.
    bool closes;     // The piece ends here.
    int32_t piece, place;
} edge_state;

typedef struct {
    const phylo_plan *plan;
    edge_state *edges;
    phylo_piece *wholes; // The sizes that the pieces will have once they are filled.
    phylo_pieces *pieces;
} builder;

static bool leads_to_inputs(const edge_state *child) {
    return child->has_inputs || child->closes;
}

static bool can_stay_beside_input(const edge_state *child, int max_steps) {
    return !child->has_inputs && child->steps < max_steps;
}

static edge_state join(edge_state *a, edge_state *b, int max_steps) {
    if ((a->has_inputs && b->has_inputs) || a->steps + b->steps >= max_steps) {
        const bool b_can = can_stay_beside_input(b, max_steps);
        a->closes = !can_stay_beside_input(a, max_steps) || (b_can && b->steps <= a->steps);
        b->closes = !a->closes || !b_can;
    }
    return (edge_state){.steps = (a->closes ? 0 : a->steps) + (b->closes ? 0 : b->steps) + 1,
                        .has_inputs = leads_to_inputs(a) || leads_to_inputs(b)};
}

static void grow_pieces(const builder *b, int max_steps) {
    const phylo_plan *plan = b->plan;
    for (int s = 0; s < plan->steps; s++)
        b->edges[plan->taxa + s] =
            join(&b->edges[plan->step[s].near], &b->edges[plan->step[s].far], max_steps);
    b->edges[plan->edges].closes = true;
    for (int edge = plan->taxa; edge <= plan->edges; edge++)
        b->pieces->count += b->edges[edge].closes;
    for (int s = plan->steps - 1, next = b->pieces->count; s >= 0; s--) {
        edge_state *own = &b->edges[plan->taxa + s];
        if (own->closes)
            own->piece = --next;
        b->edges[plan->step[s].near].piece = b->edges[plan->step[s].far].piece = own->piece;
    }
}

static void measure_pieces(const builder *b) {
    phylo_pieces *all = b->pieces;
    for (int edge = 0; edge <= b->plan->edges; edge++) {
        phylo_piece *whole = &b->wholes[b->edges[edge].piece];
        whole->tips += edge < b->plan->taxa;
        whole->steps += edge >= b->plan->taxa;
        whole->edge = edge;
    }
    for (int32_t k = 0, step = 0, matrix = 0; k < all->count; k++) {
        const int32_t steps = b->wholes[k].steps, matrices = b->wholes[k].tips + steps;
        all->piece[k] =
            (phylo_piece){{-1, -1}, b->wholes[k].edge, .first_step = step, .first_matrix = matrix};
        all->max_steps = steps > all->max_steps ? steps : all->max_steps;
        all->max_matrices = matrices > all->max_matrices ? matrices : all->max_matrices;
        step += steps;
        matrix += matrices;
    }
}

// `steps` is the final number of the piece's.
static int32_t place_child(const builder *b, int32_t *edge, int32_t steps, phylo_piece *piece) {
    const edge_state *child = &b->edges[*edge];
    if (*edge < b->plan->taxa) {
        b->pieces->matrix_edges[piece->first_matrix + piece->tips] = *edge;
        return ~piece->tips++;
    }
    if (!child->closes)
        return child->place;
    piece->inputs[piece->inputs[0] >= 0] = child->piece;
    *edge = -1;
    return steps;
}

static void add_step(const builder *b, int s) {
    const phylo_pieces *all = b->pieces;
    edge_state *own = &b->edges[b->plan->taxa + s];
    phylo_piece *piece = &all->piece[own->piece];
    const phylo_piece *whole = &b->wholes[own->piece];
    const phylo_step old = b->plan->step[s];
    const bool swaps = leads_to_inputs(&b->edges[old.far]);
    own->place = piece->steps++;
    piece->side_steps += !own->has_inputs;
    all->matrix_edges[piece->first_matrix + whole->tips + own->place] = b->plan->taxa + s;
    phylo_piece_step *step = &all->step[piece->first_step + own->place];
    step->near_edge = swaps ? old.far : old.near;
    step->far_edge = swaps ? old.near : old.far;
    step->near = place_child(b, &step->near_edge, whole->steps, piece);
    step->far = place_child(b, &step->far_edge, whole->steps, piece);
}

static tb_status build(builder *b, int max_steps, tb_pool *scratch, tb_pool *pool) {
    const phylo_plan *plan = b->plan;
    phylo_pieces *all = b->pieces;
    TB_TRY(tb_pool_take(scratch, plan->edges + 1, sizeof *b->edges, &b->edges));
    grow_pieces(b, max_steps);
    TB_TRY(tb_pool_take(pool, all->count, sizeof *all->piece, &all->piece));
    TB_TRY(tb_pool_take(pool, plan->steps, sizeof *all->step, &all->step));
    TB_TRY(tb_pool_take(pool, plan->edges + 1, sizeof *all->matrix_edges, &all->matrix_edges));
    TB_TRY(tb_pool_take(scratch, all->count, sizeof *b->wholes, &b->wholes));
    measure_pieces(b);
    for (int on_path = 0; on_path < 2; on_path++)
        for (int s = 0; s < plan->steps; s++)
            if (b->edges[plan->taxa + s].has_inputs == on_path)
                add_step(b, s);
    return TB_OK;
}

tb_status phylo_pieces_make(const phylo_plan *plan, int max_steps, tb_pool *pool,
                            phylo_pieces *pieces) {
    *pieces = (phylo_pieces){0};
    tb_pool scratch = {0};
    const tb_status status = build(&(builder){plan, .pieces = pieces}, max_steps, &scratch, pool);
    tb_pool_release(&scratch);
    return status;
}
