// The compiler of the node path: every node on its own. A product of two factors that only single
// sums read is not a node, but is fused into their edges.
#pragma once

#include "core/circuit/job.h"

TB_BEGIN_C

enum { CIRCUIT_NO_NODE = -1 };

// One child vector of a sum: edge j leads to the product of the nodes first + j and second + j, and
// has the weight in column + j. A product has its factors in such pairs, and j is its own lane.
typedef struct {
    int32_t first, second;
    int32_t column, width;
} circuit_node_term;

// A sum's weights are from `offset` on. So is an input's table, with rows of `span` entries.
typedef struct {
    int64_t offset;
    int32_t kind;
    int32_t lane;                    // Within its vector.
    int32_t first_term, terms, span; // An input's first_term is its variable, and a sum's span is
                                     // its widest term's width.
    int32_t next_tied;               // A node with the same parameters.
} circuit_node;

// A term, seen from one of its factors. Lane j of that is read by `parents` nodes from `parent` on,
// with weights `stride` apart from offset + j on. For a product, the offset is -1, and only the
// node parent + j reads it.
typedef struct {
    int64_t offset;
    int32_t parent, parents, stride;
    int32_t sibling; // The other factor.
} circuit_node_use;

typedef struct {
    int32_t first, count;
    int32_t span; // The most parents of one.
    int32_t lane;
} circuit_node_uses;

// Some edges of a sum, numbered term x span + j, or an input's table. It stands for those of all
// the nodes that are tied to it.
typedef struct {
    int32_t node, first_edge, edges;
} circuit_node_share;

enum { CIRCUIT_SHARE_EDGES = 4 };

// Nodes that do not depend on each other.
typedef struct {
    circuit_kind kind; // The last kind among them.
    int32_t first, count;
    int64_t edges[2]; // To their children, and from their parents.
} circuit_node_layer;

// Children come before their parents.
typedef struct {
    int32_t node_count, root, layer_count;
    circuit_node_layer *layers; // On the host.
    const circuit_node *nodes;
    const circuit_node_term *terms;

    // For a backward pass in which each node collects its own flow.
    const circuit_node_uses *uses_of; // [node]
    const circuit_node_use *uses;
    const circuit_node_share *shares;
    int32_t share_count;
} circuit_node_plan;

// The job's padding must be 1. The uses and the shares are listed only if they are asked for.
tb_status circuit_node_plan_make(const tb_context *context, const circuit_job *job, bool with_uses,
                                 circuit_node_plan *plan);

TB_END_C
