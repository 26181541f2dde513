#include "core/circuit/node_plan.h"

#include <stdlib.h>

typedef struct {
    int64_t group; // Sorts by depth, kind, and whether it has many children.
    int64_t vector, depth, first_node, first_child, children;
} entry;

static int by_group(const void *first, const void *second) {
    const entry *a = first, *b = second;
    const int64_t order = a->group != b->group         ? a->group - b->group
                          : a->children != b->children ? b->children - a->children
                                                       : a->vector - b->vector;
    return (order > 0) - (order < 0);
}

// Returns the length of the list of children.
static int64_t describe_vectors(const circuit_job *job, entry *entries, circuit_node_plan *plan) {
    const circuit_graph *graph = &job->layout.graph;
    int64_t links = 0;
    for (int64_t v = 0; v < graph->vector_count; v++) {
        const circuit_vector *vector = &graph->vectors[v];
        entry own = {.vector = v, .first_node = plan->node_count, .first_child = links};
        for (int64_t i = 0; i < vector->children; i++) {
            const int64_t below = entries[graph->children[vector->first_child + i]].depth;
            own.depth = below >= own.depth ? below + 1 : own.depth;
            own.children +=
                vector->kind == CIRCUIT_SUM ? circuit_child(graph, vector, i)->width : 1;
        }
        const bool split = job->settings.path != CIRCUIT_NAIVE && vector->kind == CIRCUIT_SUM &&
                           own.children >= CIRCUIT_MANY_CHILDREN;
        own.group = (own.depth * CIRCUIT_KINDS + vector->kind) * 2 + split;
        entries[v] = own;
        plan->node_count += vector->width;
        links += own.children;
    }
    return links;
}

static void list_children(const circuit_graph *graph, const entry *entries, int32_t *children) {
    for (const circuit_vector *v = graph->vectors; v < graph->vectors + graph->vector_count; v++)
        for (int64_t i = 0; i < v->children; i++) {
            const int64_t child = graph->children[v->first_child + i];
            const int64_t lanes = v->kind == CIRCUIT_SUM ? graph->vectors[child].width : 1;
            for (int64_t lane = 0; lane < lanes; lane++)
                *children++ = (int32_t)(entries[child].first_node + lane);
        }
}

static circuit_node node_of(const circuit_layout *layout, const entry *e, int64_t lane) {
    const circuit_vector *vector = &layout->graph.vectors[e->vector];
    circuit_node node = {0, (int32_t)(e->first_node + lane), (int32_t)e->first_child,
                         (int32_t)e->children, (int32_t)lane};
    if (vector->kind == CIRCUIT_SUM) {
        node.offset = layout->panels[vector->matrix].offset + lane * e->children;
        node.lane = 0;
    } else if (vector->kind == CIRCUIT_INPUT) {
        node.offset = layout->panels[vector->matrix].offset + lane;
        node.children = (int32_t)vector->width;
        node.lane = (int32_t)vector->variable;
    }
    return node;
}

static void list_nodes(const circuit_layout *layout, const entry *sorted, circuit_node *nodes,
                       circuit_node_plan *plan) {
    int64_t count = 0;
    for (const entry *e = sorted; e < sorted + layout->graph.vector_count; e++) {
        const circuit_vector *vector = &layout->graph.vectors[e->vector];
        if (e == sorted || e->group != e[-1].group)
            plan->groups[plan->group_count++] =
                (circuit_node_group){(circuit_kind)vector->kind, e->group % 2, count, 0};
        for (int64_t lane = 0; lane < vector->width; lane++)
            nodes[count++] = node_of(layout, e, lane);
        plan->groups[plan->group_count - 1].count += vector->width;
    }
}

static tb_status make(const tb_context *context, const circuit_job *job, tb_pool *scratch,
                      circuit_node_plan *plan) {
    const circuit_graph *graph = &job->layout.graph;
    entry *entries = NULL;
    int32_t *children = NULL;
    circuit_node *nodes = NULL;
    TB_TRY(tb_pool_take(scratch, graph->vector_count, sizeof *entries, &entries));
    const int64_t links = describe_vectors(job, entries, plan);
    if (links > INT32_MAX || plan->node_count > INT32_MAX)
        return TB_FAIL(TB_UNSUPPORTED, "the node path takes fewer than 2^31 nodes and children");
    TB_TRY(tb_pool_take(scratch, links, sizeof *children, &children));
    TB_TRY(tb_pool_take(scratch, plan->node_count, sizeof *nodes, &nodes));
    TB_TRY(tb_pool_take(context->host, graph->vector_count, sizeof *plan->groups, &plan->groups));
    list_children(graph, entries, children);
    qsort(entries, (size_t)graph->vector_count, sizeof *entries, by_group);
    list_nodes(&job->layout, entries, nodes, plan);
    TB_TRY(tb_device_copy(context, children, links, sizeof *children, &plan->children));
    return tb_device_copy(context, nodes, plan->node_count, sizeof *nodes, &plan->nodes);
}

tb_status circuit_node_plan_make(const tb_context *context, const circuit_job *job,
                                 circuit_node_plan *plan) {
    tb_pool scratch = {0};
    *plan = (circuit_node_plan){0};
    const tb_status status = make(context, job, &scratch, plan);
    tb_pool_release(&scratch);
    return status;
}
