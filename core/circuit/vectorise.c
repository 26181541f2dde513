#include "core/circuit/vectorise.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"
#include "core/circuit/builder.h"

typedef struct {
    uint64_t scope; // The sum of its variables' hashes.
    int64_t rank;   // How many nodes of the same scope lie below it, at most.
    int64_t variables;
    int64_t family, lane;
    int64_t leader;  // Products and their children lead to one node, as in union-find.
    int64_t seen_by; // The last sum that had it as a child, plus one.
} node;

// The nodes that are to be one vector.
typedef struct {
    int64_t first, width;    // Among the sorted nodes.
    int64_t column, seen_by; // Its first column in the sum vector `seen_by` - 1.
} family;

typedef struct {
    int64_t variables, rank, family, leader, node;
} sort_key;

typedef struct {
    const circuit_graph *graph;
    node *nodes;
    sort_key *sorted;
    family *families;
    int64_t family_count;
    int64_t *owners; // [matrix]: the first vector of `wide` whose first node has it, plus one.
    circuit_graph *wide;
} finder;

static node *child_of(const finder *f, int64_t v, int64_t i) {
    return &f->nodes[f->graph->children[f->graph->vectors[v].first_child + i]];
}

static int64_t leader_of(node *nodes, int64_t v) {
    while (nodes[v].leader != v)
        v = nodes[v].leader = nodes[nodes[v].leader].leader;
    return v;
}

// Returns what its family has in common.
static uint64_t describe_node(const finder *f, int64_t v) {
    const circuit_vector *vector = &f->graph->vectors[v];
    node *own = &f->nodes[v];
    *own = (node){.leader = v};
    uint64_t factors = 0;
    if (vector->kind == CIRCUIT_INPUT)
        *own = (node){tb_scramble((uint64_t)vector->variable), .variables = 1, .leader = v};
    for (int64_t i = 0; i < vector->children; i++) {
        const node *child = child_of(f, v, i);
        if (vector->kind == CIRCUIT_PRODUCT || i == 0) {
            own->scope += child->scope;
            own->variables += child->variables;
        }
        if ((vector->kind == CIRCUIT_SUM || vector->children == 1) && child->rank >= own->rank)
            own->rank = child->rank + 1;
        if (vector->kind == CIRCUIT_PRODUCT) {
            factors += tb_scramble(~(uint64_t)child->family);
            f->nodes[leader_of(f->nodes, v)].leader = leader_of(f->nodes, child - f->nodes);
        }
    }
    return tb_scramble(tb_scramble(own->scope + (uint64_t)own->rank) + factors);
}

static int compare_keys(const void *first, const void *second) {
    const int64_t *a = first, *b = second;
    while (a + 1 < (const int64_t *)((const sort_key *)first + 1) && *a == *b)
        a++, b++;
    return (*a > *b) - (*a < *b);
}

// Sorted by scope and rank, children come before their parents.
static void find_families(finder *f) {
    const int64_t count = f->graph->vector_count;
    tb_map known = {0};
    for (int64_t v = 0; v < count; v++) {
        const uint64_t traits = describe_node(f, v);
        f->nodes[v].family = tb_map_intern(&known, traits, known.count);
    }
    tb_map_release(&known);
    for (int64_t v = 0; v < count; v++)
        f->sorted[v] = (sort_key){f->nodes[v].variables, f->nodes[v].rank, f->nodes[v].family,
                                  leader_of(f->nodes, v), v};
    qsort(f->sorted, (size_t)count, sizeof *f->sorted, compare_keys);
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || f->sorted[i].family != f->sorted[i - 1].family)
            f->families[f->family_count++].first = i;
        f->nodes[f->sorted[i].node].family = f->family_count - 1;
        f->nodes[f->sorted[i].node].lane = f->families[f->family_count - 1].width++;
    }
}

// Whether products are element-wise, and no sum has a child twice.
static bool fits(const finder *f) {
    const int64_t root = f->graph->vector_count - 1;
    for (int64_t v = 0; v <= root; v++)
        for (int64_t i = 0; i < f->graph->vectors[v].children; i++) {
            node *child = child_of(f, v, i);
            const bool aligned =
                child->lane == f->nodes[v].lane &&
                f->families[child->family].width == f->families[f->nodes[v].family].width;
            if (f->graph->vectors[v].kind == CIRCUIT_PRODUCT ? !aligned : child->seen_by == v + 1)
                return false;
            child->seen_by = v + 1;
        }
    return f->sorted[root].node == root && f->nodes[root].lane == 0;
}

static const circuit_block *block_of(const finder *f, int64_t v) {
    return &f->graph->blocks[f->graph->matrices[f->graph->vectors[v].matrix].first_block];
}

static void add_inputs(const finder *f, const family *own) {
    const circuit_vector *first = &f->graph->vectors[f->sorted[own->first].node];
    const int64_t table =
        circuit_add_matrix(f->wide, f->graph->categories[first->variable], own->width, true);
    for (int64_t lane = 0; lane < own->width; lane++) {
        circuit_block block = *block_of(f, f->sorted[own->first + lane].node);
        block.column = lane;
        circuit_add_block(f->wide, block);
    }
    circuit_add_input(f->wide, first->variable, table);
}

// A run of edges to neighbouring columns is one block.
static void add_sums(const finder *f, const family *own) {
    const int64_t matrix = circuit_add_matrix(f->wide, own->width, 0, false);
    for (int64_t lane = 0; lane < own->width; lane++) {
        const int64_t v = f->sorted[own->first + lane].node;
        for (int64_t i = 0, next_column = -1; i < f->graph->vectors[v].children; i++) {
            const node *child = child_of(f, v, i);
            family *theirs = &f->families[child->family];
            if (theirs->seen_by != matrix + 1) {
                theirs->seen_by = matrix + 1;
                theirs->column = f->wide->matrices[matrix].columns;
                f->wide->matrices[matrix].columns += theirs->width;
                circuit_add_child(f->wide, child->family);
            }
            const int64_t column = theirs->column + child->lane;
            if (column != next_column)
                circuit_add_block(f->wide,
                                  (circuit_block){lane, 1, column, 0, block_of(f, v)->offset + i});
            f->wide->blocks[f->wide->block_count - 1].columns++;
            next_column = column + 1;
        }
    }
    circuit_add_sum(f->wide, matrix);
}

static bool are_tied(const circuit_graph *wide, const circuit_vector *a, const circuit_vector *b) {
    const circuit_matrix *own = &wide->matrices[a->matrix], *theirs = &wide->matrices[b->matrix];
    bool same = a->width == b->width && a->children == b->children && own->blocks == theirs->blocks;
    for (int64_t i = 0; same && i < a->children; i++)
        same = circuit_child(wide, a, i)->width == circuit_child(wide, b, i)->width;
    return same && memcmp(wide->blocks + own->first_block, wide->blocks + theirs->first_block,
                          (size_t)own->blocks * sizeof *wide->blocks) == 0;
}

// The latest vector gives up its matrix, if an earlier one has the same parameters in its places.
static void keep_tie(const finder *f, int64_t first_node) {
    circuit_graph *wide = f->wide;
    circuit_vector *own = &wide->vectors[wide->vector_count - 1];
    int64_t *owner = &f->owners[f->graph->vectors[first_node].matrix];
    if (*owner == 0) {
        *owner = wide->vector_count;
    } else if (are_tied(wide, own, &wide->vectors[*owner - 1])) {
        own->matrix = wide->vectors[*owner - 1].matrix;
        wide->block_count = wide->matrices[--wide->matrix_count].first_block;
    }
}

static void build(const finder *f) {
    for (const family *own = f->families; own < f->families + f->family_count; own++) {
        const int64_t v = f->sorted[own->first].node, kind = f->graph->vectors[v].kind;
        for (int64_t i = 0; kind == CIRCUIT_PRODUCT && i < f->graph->vectors[v].children; i++)
            circuit_add_child(f->wide, child_of(f, v, i)->family);
        if (kind == CIRCUIT_PRODUCT) {
            circuit_add_product(f->wide);
        } else {
            (kind == CIRCUIT_INPUT ? add_inputs : add_sums)(f, own);
            keep_tie(f, v);
        }
    }
    circuit_finish_building(f->wide, f->graph->variables);
}

static bool is_node_by_node(const circuit_graph *graph) {
    for (int64_t v = 0; v < graph->vector_count; v++)
        if (graph->vectors[v].width != 1)
            return false;
    return graph->matrix_count == graph->block_count;
}

// A parameter has several places if the vectors have lost one of its ties.
static bool keeps_all_ties(const finder *f) {
    int64_t places = 0;
    for (const circuit_block *b = f->wide->blocks; b < f->wide->blocks + f->wide->block_count; b++)
        places += b->rows * b->columns;
    return places == f->graph->parameter_count;
}

static void release_graph(void *graph, size_t bytes) {
    circuit_release_built(graph);
}

static tb_status find_vectors(finder *f, tb_pool *scratch, circuit_graph *wide) {
    const int64_t count = f->graph->vector_count;
    TB_TRY(tb_pool_take(scratch, count, sizeof *f->nodes, &f->nodes));
    TB_TRY(tb_pool_take(scratch, count, sizeof *f->sorted, &f->sorted));
    TB_TRY(tb_pool_take(scratch, count, sizeof *f->families, &f->families));
    TB_TRY(tb_pool_take(scratch, f->graph->matrix_count, sizeof *f->owners, &f->owners));
    find_families(f);
    if (!fits(f))
        return TB_OK;
    build(f);
    if (!keeps_all_ties(f))
        return TB_OK;
    *wide = *f->wide;
    wide->parameter_count = f->graph->parameter_count;
    wide->parameters = f->graph->parameters;
    return TB_OK;
}

tb_status circuit_vectorise(const circuit_graph *narrow, tb_pool *pool, circuit_graph *wide) {
    *wide = *narrow;
    if (!is_node_by_node(narrow))
        return TB_OK;
    finder f = {.graph = narrow};
    TB_TRY(tb_pool_take(pool, 1, sizeof *f.wide, &f.wide));
    tb_pool_adopt(pool, f.wide, 0, release_graph);
    tb_pool scratch = {0};
    const tb_status status = find_vectors(&f, &scratch, wide);
    tb_pool_release(&scratch);
    return status;
}
