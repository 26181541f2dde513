// The axes of the phylo suite, and the problems that they describe.
#pragma once

#include "datasets/phylo/recipe.h"
#include "harness/api/benchmark.h"

extern const tb_axis phylo_alignment_axis, phylo_tree_axis, phylo_taxa_axis, phylo_patterns_axis,
    phylo_model_axis, phylo_partitions_axis, phylo_genetic_code_axis, phylo_stop_codons_axis,
    phylo_scale_lengths_axis, phylo_branch_sets_axis, phylo_cbs_axis, phylo_pbs_axis,
    phylo_workspace_axis;

#define PHYLO_PROBLEM_AXES                                                                         \
    &phylo_model_axis, &phylo_alignment_axis, &phylo_tree_axis, &phylo_partitions_axis,            \
        &phylo_taxa_axis, &phylo_patterns_axis, &phylo_genetic_code_axis, &phylo_stop_codons_axis, \
        &phylo_scale_lengths_axis
#define PHYLO_VARIANT_AXES                                                                         \
    &tb_precision_axis, &phylo_cbs_axis, &phylo_pbs_axis, &phylo_workspace_axis

#define PHYLO_VALIDATION_AXES                                                                      \
    "model,taxa,patterns,genetic-code,stop-codons,scale-lengths,branch-sets"

tb_status phylo_resolve(tb_values *axes, tb_device device);
tb_status phylo_validate(const tb_values *axes, tb_values *remarks);
tb_status phylo_build(const tb_values *axes, tb_arrays *problem);

// Known before any large file is read. For files, the taxa and patterns are rough guesses.
typedef struct {
    int states, categories, partitions; // The categories are those of the widest.
    double taxa, patterns;
} phylo_size;

// For axes that have been resolved.
phylo_size phylo_size_of(const tb_values *axes);
