// From files or a seed to a problem.
#pragma once

#include "core/base/arrays.h"
#include "datasets/phylo/model_parser.h"
#include "datasets/phylo/partitions.h"
#include "datasets/phylo/tree.h"

// A text that is NULL was not given.
typedef struct {
    const char *alignment; // Without one, `patterns` are simulated,
    const char *tree;      // and without this, along a random tree of `taxa`.
    int taxa;
    int64_t patterns;
    uint64_t seed;
    const char *partitions; // With this file, `model` is for the partitions that have none.
    const char *model, *genetic_code, *branch_sets;
    bool stops_are_missing;
    double length_scale; // Applied after any simulation.
} phylo_recipe;

// What a problem is made from. A zeroed one is empty.
typedef struct {
    tb_pool pool;
    phylo_model model; // With partitions, the one that has the most categories.
    phylo_partition_file partition_file;
    phylo_tree tree;
    phylo_patterns patterns;
    phylo_partitioning partitioning;
    char warning[1024]; // About what the files hold and the problem leaves out.
} phylo_parts;

// Adds the arrays of core/phylo/problem.h, and two for messages: "first_sites" of each pattern, and
// "taxon_names", each ended by a zero. A file also gives "site_patterns". The caller releases the
// parts' pool, whatever this returns.
tb_status phylo_make_problem(const phylo_recipe *recipe, phylo_parts *parts, tb_arrays *problem);

// Only the parts' model and partition file, for which no alignment is read.
tb_status phylo_read_models(const phylo_recipe *recipe, phylo_parts *parts);

// Finds what phylo_make_problem would refuse, without a long simulation.
tb_status phylo_check_recipe(const phylo_recipe *recipe, phylo_parts *parts);

// A tip's branch is its taxon, and any other "stem(A,B)". The caller frees the name.
char *phylo_branch_name(const tb_arrays *problem, int branch);

// For tb_write_file: a phylo_parts' simulated columns, each pattern as often as it was drawn.
tb_status phylo_fasta_write(FILE *file, const void *subject);
