// Smoothness and decomposability. A scope is known by the sum of its variables' hashes, so its set
// of bits is made, and its factors checked, only once.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"
#include "datasets/circuit/circuit_file.h"

typedef struct {
    const circuit_graph *graph;
    int64_t words;
    uint64_t *hashes; // [vector]
    tb_map known;     // From a hash to its place in `sets`.
    uint64_t *sets;
} checker;

static const uint64_t *set_of_child(const checker *c, const circuit_vector *vector, int64_t i) {
    return c->sets +
           c->words * tb_map_get(&c->known, c->hashes[c->graph->children[vector->first_child + i]]);
}

// A variable that the first child has and another lacks, or the other way round, or else -1.
static int64_t find_unshared(const checker *c, const circuit_vector *sum) {
    const uint64_t *first = set_of_child(c, sum, 0);
    for (int64_t i = 1; i < sum->children; i++) {
        const uint64_t *other = set_of_child(c, sum, i);
        for (int64_t w = 0; w < c->words && other != first; w++)
            if (first[w] != other[w])
                return 64 * w + __builtin_ctzll(first[w] ^ other[w]);
    }
    return -1;
}

// Returns a variable that two children have, or else -1.
static int64_t add_scope(checker *c, const circuit_vector *vector, uint64_t hash) {
    if (tb_map_get(&c->known, hash) >= 0)
        return -1;
    c->sets = tb_grow(c->sets, c->known.count, (size_t)c->words * sizeof *c->sets);
    uint64_t *set = memset(c->sets + c->words * c->known.count, 0, (size_t)c->words * sizeof *set);
    if (vector->kind == CIRCUIT_INPUT)
        set[vector->variable / 64] = UINT64_C(1) << vector->variable % 64;
    for (int64_t i = 0; i < vector->children; i++) {
        const uint64_t *child = set_of_child(c, vector, i);
        for (int64_t w = 0; w < c->words; w++) {
            if (set[w] & child[w])
                return 64 * w + __builtin_ctzll(set[w] & child[w]);
            set[w] |= child[w];
        }
    }
    tb_map_intern(&c->known, hash, c->known.count);
    return -1;
}

static int64_t check_vector(checker *c, int64_t v) {
    const circuit_vector *vector = &c->graph->vectors[v];
    const int64_t *children = c->graph->children + vector->first_child;
    c->hashes[v] = vector->kind == CIRCUIT_INPUT ? tb_scramble((uint64_t)vector->variable) : 0;
    for (int64_t i = 0; i < (vector->kind == CIRCUIT_SUM ? 1 : vector->children); i++)
        c->hashes[v] += c->hashes[children[i]];
    return vector->kind == CIRCUIT_SUM ? find_unshared(c, vector)
                                       : add_scope(c, vector, c->hashes[v]);
}

tb_status circuit_check_scopes(const circuit_graph *graph, const tb_source *source,
                               const char *const *lines, int first_variable) {
    checker c = {graph, (graph->variables + 63) / 64,
                 .hashes = tb_resize(NULL, (size_t)graph->vector_count, sizeof(uint64_t))};
    int64_t v = -1, culprit = -1;
    while (culprit < 0 && ++v < graph->vector_count)
        culprit = check_vector(&c, v);
    tb_map_release(&c.known);
    free(c.sets);
    free(c.hashes);
    if (culprit < 0)
        return TB_OK;
    return TB_FAIL_AT(source, lines[v], "the circuit is not %s variable %" PRId64,
                      graph->vectors[v].kind == CIRCUIT_SUM
                          ? "smooth: only some children of this sum have"
                          : "decomposable: two children of this product have",
                      culprit + first_variable);
}
