#include "core/phylo/contraction.h"

// A piece, with those that it has taken in.
typedef struct {
    phylo_operand value;
    int32_t inputs[2];
    int32_t changed; // In this round, from 1.
    bool is_taken;
} node;

typedef struct {
    node *nodes;
    int32_t *waiting, waiting_count; // The maps that are left, children first.
    int map_vectors;
    phylo_contraction *made;
} builder;

static void add_join(const builder *b, node *upper, const node *known, node *lower) {
    phylo_contraction *made = b->made;
    phylo_round *round = &made->round[made->rounds - 1];
    const bool composes = lower->value.bottom >= 0;
    const phylo_operand result = {upper->value.top, lower->value.bottom, made->vectors};
    phylo_join *last = &made->join[made->joins++];
    phylo_join *own = composes ? &made->join[round->first + round->composing++] : last;
    *last = *own;
    *own = (phylo_join){upper->value, known->value, lower->value, result};
    round->count++;
    made->vectors += composes ? b->map_vectors : 1;
    *upper = (node){result, {lower->inputs[0], lower->inputs[1]}, .changed = made->rounds};
    lower->is_taken = true;
}

// A node that has changed in this round must wait for the next.
static void try_to_join(const builder *b, node *upper) {
    const bool second_is_map = b->nodes[upper->inputs[1]].value.bottom >= 0;
    node *lower = &b->nodes[upper->inputs[second_is_map]];
    const node *known = &b->nodes[upper->inputs[!second_is_map]];
    const bool are_ready = known->changed < b->made->rounds && lower->changed < b->made->rounds;
    if (are_ready && known->value.bottom < 0)
        add_join(b, upper, known, lower);
}

static void add_round(builder *b) {
    b->made->round[b->made->rounds++].first = b->made->joins;
    for (int i = 0; i < b->waiting_count; i++)
        try_to_join(b, &b->nodes[b->waiting[i]]);
    int32_t left = 0;
    for (int i = 0; i < b->waiting_count; i++) {
        const node *own = &b->nodes[b->waiting[i]];
        if (own->value.bottom >= 0 && !own->is_taken)
            b->waiting[left++] = b->waiting[i];
    }
    b->waiting_count = left;
}

// The node before the first stands for an input that a piece does not have.
static tb_status build(const phylo_pieces *pieces, builder *b, tb_pool *scratch) {
    TB_TRY(tb_pool_take(scratch, pieces->count + 1, sizeof *b->nodes, &b->nodes));
    TB_TRY(tb_pool_take(scratch, pieces->count, sizeof *b->waiting, &b->waiting));
    b->nodes++->value = (phylo_operand){-1, -1, -1};
    for (int k = 0; k < pieces->count; k++) {
        const int32_t *inputs = pieces->piece[k].inputs;
        b->nodes[k] = (node){{k, inputs[0] < 0 ? -1 : k, -1}, .inputs = {inputs[0], inputs[1]}};
        if (inputs[0] >= 0)
            b->waiting[b->waiting_count++] = k;
    }
    while (b->waiting_count > 0)
        add_round(b);
    b->made->root = b->nodes[pieces->count - 1].value;
    return TB_OK;
}

tb_status phylo_contraction_make(const phylo_pieces *pieces, int map_vectors, tb_pool *pool,
                                 phylo_contraction *contraction) {
    *contraction = (phylo_contraction){0};
    TB_TRY(tb_pool_take(pool, pieces->count, sizeof(phylo_round), &contraction->round));
    TB_TRY(tb_pool_take(pool, pieces->count, sizeof(phylo_join), &contraction->join));
    tb_pool scratch = {0};
    const tb_status status =
        build(pieces, &(builder){.map_vectors = map_vectors, .made = contraction}, &scratch);
    tb_pool_release(&scratch);
    return status;
}
