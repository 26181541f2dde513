// The compiler of the node path: every node on its own, in layers by depth.
#pragma once

#include "core/circuit/job.h"

TB_BEGIN_C

// A sum with at least so many children is in a group whose work is split among several threads.
enum { CIRCUIT_MANY_CHILDREN = 32 };

// Child j of a product is children[first_child + j] + lane, and that of a sum has lane 0 and the
// weight `offset` + j. An input's table is at `offset`, and has rows of `children` entries.
typedef struct {
    int64_t offset;
    int32_t node, first_child, children;
    int32_t lane; // For an input, its variable.
} circuit_node;

// Nodes of one kind that do not depend on each other.
typedef struct {
    circuit_kind kind;
    bool has_many_children;
    int64_t first, count;
} circuit_node_group;

typedef struct {
    int64_t node_count, group_count;
    circuit_node_group *groups; // On the host. Children come before their parents.
    const circuit_node *nodes;  // On the device, group by group. The root's number is the last.
    const int32_t *children;
} circuit_node_plan;

// The job's padding must be 1.
tb_status circuit_node_plan_make(const tb_context *context, const circuit_job *job,
                                 circuit_node_plan *plan);

TB_END_C
