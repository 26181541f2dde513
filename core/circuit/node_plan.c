#include "core/circuit/node_plan.h"

#include <stdlib.h>

#include "core/circuit/planning.h"

// What is known of each vector.
typedef struct {
    bool is_stored; // Or else it is fused.
    int64_t depth;
    int64_t first_node;
    int64_t first_term, terms, span;
    int64_t first_use, uses, use_span;
    int64_t next_tied;
} entry;

// A stored vector's place. Within a layer, those that start with the same child lie together.
typedef struct {
    int64_t layer, first_child, vector;
} place;

typedef struct {
    const tb_context *context;
    const circuit_job *job;
    const circuit_graph *graph;
    tb_pool scratch;
    entry *entries;
    place *places;
    int64_t place_count, node_count, term_count, use_count;
    circuit_node_plan *plan;
} planner;

// The factors of a term, as vectors.
typedef struct {
    int64_t first, second;
} pair;

static void choose_stored(const planner *p) {
    const circuit_graph *graph = p->graph;
    for (int64_t v = graph->vector_count - 1; v >= 0; v--) {
        const circuit_vector *vector = &graph->vectors[v];
        p->entries[v].is_stored |= vector->kind != CIRCUIT_PRODUCT || vector->children > 2 ||
                                   v == graph->vector_count - 1 ||
                                   p->job->settings.path == CIRCUIT_NAIVE;
        for (int64_t i = 0; i < vector->children; i++)
            p->entries[graph->children[vector->first_child + i]].is_stored |=
                vector->kind != CIRCUIT_SUM || vector->width > 1;
    }
}

static int64_t terms_of(const circuit_vector *vector) {
    return vector->kind == CIRCUIT_SUM ? vector->children : (vector->children + 1) / 2;
}

static pair pair_of(const circuit_graph *graph, const circuit_vector *product, int64_t i) {
    const int64_t *factors = graph->children + product->first_child + 2 * i;
    return (pair){factors[0], 2 * i + 1 < product->children ? factors[1] : CIRCUIT_NO_NODE};
}

static pair factors_of(const planner *p, const circuit_vector *vector, int64_t term) {
    if (vector->kind == CIRCUIT_PRODUCT)
        return pair_of(p->graph, vector, term);
    const int64_t child = p->graph->children[vector->first_child + term];
    return p->entries[child].is_stored ? (pair){child, CIRCUIT_NO_NODE}
                                       : pair_of(p->graph, &p->graph->vectors[child], 0);
}

static void note_factor(planner *p, int64_t v, int64_t factor) {
    const circuit_vector *vector = &p->graph->vectors[v];
    entry *own = &p->entries[v], *theirs = &p->entries[factor];
    own->depth = circuit_larger(own->depth, theirs->depth + 1);
    own->span = circuit_larger(own->span, p->graph->vectors[factor].width);
    theirs->use_span =
        circuit_larger(theirs->use_span, vector->kind == CIRCUIT_SUM ? vector->width : 1);
    theirs->uses++;
    p->use_count++;
}

// The naive design has a layer for each kind.
static void describe_vector(planner *p, int64_t v) {
    const circuit_vector *vector = &p->graph->vectors[v];
    entry *own = &p->entries[v];
    own->terms = terms_of(vector);
    for (int64_t i = 0; i < own->terms; i++) {
        const pair factors = factors_of(p, vector, i);
        note_factor(p, v, factors.first);
        if (factors.second >= 0)
            note_factor(p, v, factors.second);
    }
    const int64_t kind = p->job->settings.path == CIRCUIT_NAIVE ? vector->kind : 0;
    p->places[p->place_count++] = (place){own->depth * CIRCUIT_KINDS + kind,
                                          own->terms ? factors_of(p, vector, 0).first : 0, v};
}

static int by_place(const void *first, const void *second) {
    const place *a = first, *b = second;
    return FIRST_SIGN(a->layer - b->layer, a->first_child - b->first_child, a->vector - b->vector);
}

// Gives the vectors their places in all the lists, and links each to the next with its matrix.
static tb_status number_nodes(planner *p) {
    int64_t *later = NULL, uses = 0, widest = 0;
    for (const place *at = p->places; at < p->places + p->place_count; at++) {
        entry *own = &p->entries[at->vector];
        own->first_node = p->node_count;
        own->first_term = p->term_count;
        own->first_use = uses;
        p->node_count += p->graph->vectors[at->vector].width;
        p->term_count += own->terms;
        uses += own->uses;
        widest = circuit_larger(widest,
                                circuit_larger(own->terms * own->span, own->uses * own->use_span));
    }
    if (circuit_larger(widest, circuit_larger(p->node_count, uses)) > INT32_MAX / 2)
        return TB_FAIL(TB_UNSUPPORTED, "the node path takes fewer than 2^30 nodes and children");
    TB_TRY(tb_pool_take(&p->scratch, p->graph->matrix_count, sizeof *later, &later));
    for (int64_t v = 0; v < p->graph->vector_count; v++) {
        const int64_t m = p->graph->vectors[v].matrix;
        if (m < 0)
            continue;
        p->entries[v].next_tied = later[m] - 1;
        later[m] = v + 1;
    }
    return TB_OK;
}

static int32_t first_node_of(const planner *p, int64_t v) {
    return v < 0 ? CIRCUIT_NO_NODE : (int32_t)p->entries[v].first_node;
}

static circuit_node node_of(const planner *p, int64_t v, int32_t lane) {
    const circuit_vector *vector = &p->graph->vectors[v];
    const entry *own = &p->entries[v];
    circuit_node node = {
        0, (int32_t)vector->kind, lane, (int32_t)own->first_term, (int32_t)own->terms,
        1, CIRCUIT_NO_NODE};
    if (vector->kind == CIRCUIT_PRODUCT)
        return node;
    const circuit_panel *panel = &p->job->layout.panels[vector->matrix];
    const bool is_input = vector->kind == CIRCUIT_INPUT;
    node.offset = panel->offset + lane * (is_input ? 1 : panel->columns);
    node.first_term = is_input ? (int32_t)vector->variable : node.first_term;
    node.span = (int32_t)(is_input ? vector->width : own->span);
    node.next_tied = own->next_tied < 0 ? CIRCUIT_NO_NODE : first_node_of(p, own->next_tied) + lane;
    return node;
}

static void list_terms(const planner *p, int64_t v, circuit_node_term *terms) {
    const circuit_vector *vector = &p->graph->vectors[v];
    for (int32_t i = 0, column = 0; i < p->entries[v].terms; column += terms[i++].width) {
        const pair factors = factors_of(p, vector, i);
        const int64_t width =
            vector->kind == CIRCUIT_SUM ? p->graph->vectors[factors.first].width : 1;
        terms[i] = (circuit_node_term){first_node_of(p, factors.first),
                                       first_node_of(p, factors.second), column, (int32_t)width};
    }
}

static tb_status list_nodes(planner *p) {
    circuit_node *nodes = NULL;
    circuit_node_term *terms = NULL;
    TB_TRY(tb_pool_take(&p->scratch, p->node_count, sizeof *nodes, &nodes));
    TB_TRY(tb_pool_take(&p->scratch, p->term_count, sizeof *terms, &terms));
    for (const place *at = p->places; at < p->places + p->place_count; at++) {
        const entry *own = &p->entries[at->vector];
        for (int32_t lane = 0; lane < p->graph->vectors[at->vector].width; lane++)
            nodes[own->first_node + lane] = node_of(p, at->vector, lane);
        list_terms(p, at->vector, terms + own->first_term);
    }
    p->plan->node_count = (int32_t)p->node_count;
    p->plan->root = first_node_of(p, p->graph->vector_count - 1);
    TB_TRY(UPLOAD(p->context, terms, p->term_count, &p->plan->terms));
    return UPLOAD(p->context, nodes, p->node_count, &p->plan->nodes);
}

// `filled` counts each vector's uses so far.
static void add_uses(const planner *p, int64_t v, int64_t *filled, circuit_node_use *uses) {
    const circuit_vector *vector = &p->graph->vectors[v];
    circuit_node_use use = {-1, first_node_of(p, v), .parents = 1};
    if (vector->kind == CIRCUIT_SUM) {
        const circuit_panel *panel = &p->job->layout.panels[vector->matrix];
        use = (circuit_node_use){panel->offset, use.parent, (int32_t)vector->width,
                                 .stride = (int32_t)panel->columns};
    }
    for (int64_t i = 0; i < p->entries[v].terms; i++) {
        const pair both = factors_of(p, vector, i);
        const int64_t factors[] = {both.first, both.second};
        for (int k = 0; k < 2 && factors[k] >= 0; k++) {
            use.sibling = first_node_of(p, factors[!k]);
            uses[p->entries[factors[k]].first_use + filled[factors[k]]++] = use;
        }
        use.offset += vector->kind == CIRCUIT_SUM ? p->graph->vectors[both.first].width : 0;
    }
}

static tb_status list_uses(planner *p) {
    circuit_node_uses *uses_of = NULL;
    circuit_node_use *uses = NULL;
    int64_t *filled = NULL;
    TB_TRY(tb_pool_take(&p->scratch, p->node_count, sizeof *uses_of, &uses_of));
    TB_TRY(tb_pool_take(&p->scratch, p->use_count, sizeof *uses, &uses));
    TB_TRY(tb_pool_take(&p->scratch, p->graph->vector_count, sizeof *filled, &filled));
    for (const place *at = p->places; at < p->places + p->place_count; at++) {
        const entry *own = &p->entries[at->vector];
        for (int32_t lane = 0; lane < p->graph->vectors[at->vector].width; lane++)
            uses_of[own->first_node + lane] = (circuit_node_uses){
                (int32_t)own->first_use, (int32_t)own->uses, (int32_t)own->use_span, lane};
        add_uses(p, at->vector, filled, uses);
    }
    TB_TRY(UPLOAD(p->context, uses, p->use_count, &p->plan->uses));
    return UPLOAD(p->context, uses_of, p->node_count, &p->plan->uses_of);
}

// A large circuit has larger shares, which keeps their list short.
static tb_status list_shares(planner *p) {
    enum { ENOUGH_SHARES = 1 << 20 };
    const int32_t each =
        (int32_t)tb_round_up(1 + p->job->layout.sum_entries / ENOUGH_SHARES, CIRCUIT_SHARE_EDGES);
    circuit_node_share *shares = NULL;
    for (const place *at = p->places; at < p->places + p->place_count; at++) {
        const circuit_vector *vector = &p->graph->vectors[at->vector];
        if (vector->matrix < 0 || p->job->layout.panels[vector->matrix].user != at->vector)
            continue;
        const entry *own = &p->entries[at->vector];
        const int32_t edges = (int32_t)circuit_larger(1, own->terms * own->span);
        for (int32_t lane = 0; lane < vector->width; lane++)
            for (int32_t first = 0; first < edges; first += each)
                APPEND(shares, p->plan->share_count,
                       (circuit_node_share){(int32_t)own->first_node + lane, first,
                                            each < edges - first ? each : edges - first});
    }
    tb_pool_own(&p->scratch, shares);
    return UPLOAD(p->context, shares, p->plan->share_count, &p->plan->shares);
}

static void list_layers(const planner *p) {
    circuit_node_plan *plan = p->plan;
    for (const place *at = p->places; at < p->places + p->place_count; at++) {
        const circuit_vector *vector = &p->graph->vectors[at->vector];
        const entry *own = &p->entries[at->vector];
        if (at == p->places || at->layer != at[-1].layer)
            APPEND(plan->layers, plan->layer_count,
                   (circuit_node_layer){.first = (int32_t)own->first_node});
        circuit_node_layer *layer = &plan->layers[plan->layer_count - 1];
        layer->kind = (circuit_kind)circuit_larger(layer->kind, vector->kind);
        layer->count += (int32_t)vector->width;
        layer->edges[0] += vector->kind == CIRCUIT_SUM ? vector->width * own->terms * own->span : 0;
        layer->edges[1] += vector->width * own->uses * own->use_span;
    }
    tb_pool_own(p->context->host, plan->layers);
}

static tb_status make(planner *p, bool with_uses) {
    TB_TRY(tb_pool_take(&p->scratch, p->graph->vector_count, sizeof *p->entries, &p->entries));
    TB_TRY(tb_pool_take(&p->scratch, p->graph->vector_count, sizeof *p->places, &p->places));
    choose_stored(p);
    for (int64_t v = 0; v < p->graph->vector_count; v++)
        if (p->entries[v].is_stored)
            describe_vector(p, v);
    qsort(p->places, (size_t)p->place_count, sizeof *p->places, by_place);
    TB_TRY(number_nodes(p));
    TB_TRY(list_nodes(p));
    list_layers(p);
    if (!with_uses)
        return TB_OK;
    TB_TRY(list_uses(p));
    return list_shares(p);
}

tb_status circuit_node_plan_make(const tb_context *context, const circuit_job *job, bool with_uses,
                                 circuit_node_plan *plan) {
    planner p = {context, job, &job->layout.graph, .plan = plan};
    *plan = (circuit_node_plan){0};
    const tb_status status = make(&p, with_uses);
    tb_pool_release(&p.scratch);
    return status;
}
