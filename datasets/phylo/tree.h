// Trees: Newick and NEXUS files, and random ones.
#pragma once

#include <stdio.h>

#include "datasets/phylo/scanner.h"

typedef struct {
    int32_t parent;
    int32_t taxon; // -1 for an inner node.
    int32_t first; // The first node of its subtree.
    double length;
    char *name;     // Of a tip.
    const char *at; // Its place in the file.
} phylo_node;

// Nodes and taxa are numbered as in core/phylo/problem.h.
typedef struct {
    tb_source source; // Zeroed for a random tree.
    int nodes, taxa;
    phylo_node *node;
    bool has_counts; // A line of counts comes first, as in PAML's files.
    bool has_others; // The file goes on with more trees.
} phylo_tree;

// The first tree of a file. A length on the root is ignored, as are the labels of inner nodes.
tb_status phylo_tree_parse(const tb_source *source, tb_pool *pool, phylo_tree *tree);

// From the scanner's place to the ';', which is not taken.
tb_status phylo_newick_parse(phylo_scanner *scanner, phylo_tree *tree);

// The length of a tip's name without PAML's mark, such as #1 or $1, if it ends in one.
size_t phylo_unmarked_length(const char *name);

// A rooted Yule tree with exponential lengths of mean 0.1, and taxa named t1, t2 and so on.
tb_status phylo_tree_generate(int taxa, uint64_t seed, tb_pool *pool, phylo_tree *tree);

// For tb_write_file: a phylo_tree.
tb_status phylo_newick_write(FILE *file, const void *subject);
