// Smoothness and decomposability, in linear time. A scope, with any repeats in it, is known by its
// size and the sum of its variables' hashes. Once all sums are smooth, a repeat anywhere below the
// root is one in the root's scope, which a single walk through one child of each sum finds.
#include <inttypes.h>
#include <string.h>

#include "core/base/map.h"
#include "datasets/circuit/checks.h"

typedef struct {
    uint64_t hash;
    int64_t size;
} scope;

typedef struct {
    int64_t vector, next_child, inputs_before;
} step;

typedef struct {
    circuit_parsed parsed;
    scope *scopes;      // [vector]
    step *path;         // Of a walk, from its top down.
    int64_t *places[2]; // [variable], for two walks: where each met it, from 1, or 0.
} checker;

static int64_t child_of(const checker *c, int64_t vector, int64_t i) {
    return c->parsed.graph->children[c->parsed.graph->vectors[vector].first_child + i];
}

// The children whose scopes make up the vector's.
static int64_t count_parts(const circuit_vector *vector) {
    return vector->kind == CIRCUIT_SUM ? 1 : vector->children;
}

static tb_status refuse(const checker *c, int64_t vector, int64_t variable) {
    return TB_FAIL_AT(c->parsed.source, c->parsed.lines[vector],
                      "the circuit is not %s variable %" PRId64,
                      c->parsed.graph->vectors[vector].kind == CIRCUIT_SUM
                          ? "smooth: only some children of this sum have"
                          : "decomposable: two children of this product have",
                      variable + c->parsed.first_variable);
}

// Fills `places` with the scope of `top`. A variable that it meets twice is the fault of the lowest
// product on the path that was entered before the first time.
static tb_status walk(const checker *c, int64_t top, int64_t *places) {
    memset(places, 0, (size_t)c->parsed.graph->variables * sizeof *places);
    c->path[0] = (step){.vector = top};
    for (int64_t depth = 0, inputs = 0; depth >= 0;) {
        step *here = &c->path[depth];
        const circuit_vector *vector = &c->parsed.graph->vectors[here->vector];
        if (vector->kind == CIRCUIT_INPUT && places[vector->variable]) {
            while (here->inputs_before >= places[vector->variable])
                here--;
            return refuse(c, here->vector, vector->variable);
        }
        if (vector->kind == CIRCUIT_INPUT)
            places[vector->variable] = ++inputs;
        if (here->next_child < count_parts(vector))
            c->path[++depth] = (step){child_of(c, here->vector, here->next_child++), 0, inputs};
        else
            depth--;
    }
    return TB_OK;
}

// For a sum whose child `odd` has another scope than its first.
static tb_status explain_difference(const checker *c, int64_t sum, int64_t odd) {
    TB_TRY(walk(c, child_of(c, sum, 0), c->places[0]));
    TB_TRY(walk(c, child_of(c, sum, odd), c->places[1]));
    int64_t variable = 0;
    while (!c->places[0][variable] == !c->places[1][variable])
        variable++;
    return refuse(c, sum, variable);
}

static tb_status check_vector(const checker *c, int64_t v) {
    const circuit_vector *vector = &c->parsed.graph->vectors[v];
    scope *own = &c->scopes[v];
    if (vector->kind == CIRCUIT_INPUT)
        *own = (scope){tb_scramble((uint64_t)vector->variable), 1};
    for (int64_t i = 0; i < vector->children; i++) {
        const scope child = c->scopes[child_of(c, v, i)];
        if (i < count_parts(vector))
            *own = (scope){own->hash + child.hash, own->size + child.size};
        else if (child.hash != own->hash || child.size != own->size)
            return explain_difference(c, v, i);
    }
    const bool must_repeat = own->size > c->parsed.graph->variables;
    return must_repeat || v == c->parsed.graph->vector_count - 1 ? walk(c, v, c->places[0]) : TB_OK;
}

static tb_status check_all(checker *c, tb_pool *pool) {
    const circuit_graph *graph = c->parsed.graph;
    TB_TRY(tb_pool_take(pool, graph->vector_count, sizeof *c->scopes, &c->scopes));
    TB_TRY(tb_pool_take(pool, graph->vector_count, sizeof *c->path, &c->path));
    for (int i = 0; i < TB_COUNT(c->places); i++)
        TB_TRY(tb_pool_take(pool, graph->variables, sizeof *c->places[i], &c->places[i]));
    for (int64_t v = 0; v < graph->vector_count; v++)
        TB_TRY(check_vector(c, v));
    return TB_OK;
}

tb_status circuit_check_scopes(const circuit_parsed *parsed) {
    tb_pool pool = {0};
    const tb_status status = check_all(&(checker){.parsed = *parsed}, &pool);
    tb_pool_release(&pool);
    return status;
}
