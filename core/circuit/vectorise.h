// Finds the vectors in a circuit that is given node by node.
#pragma once

#include "core/circuit/graph.h"

// Inputs and sums over the same variables become one vector, and so do products of the same
// vectors, provided that one order of the nodes makes every product element-wise, and
// that tied nodes make tied vectors.
// `wide` is then a graph over the same parameters, and otherwise `narrow` itself.
tb_status circuit_vectorise(const circuit_graph *narrow, tb_pool *pool, circuit_graph *wide);
