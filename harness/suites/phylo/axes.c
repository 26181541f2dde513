#include "harness/suites/phylo/axes.h"

#include <math.h>
#include <sys/stat.h>

#include "datasets/phylo/branch_sets.h"
#include "harness/suites/common.h"

static bool is_simulated(const tb_values *axes) {
    return !tb_has(axes, "alignment");
}

static bool has_random_tree(const tb_values *axes) {
    return !tb_has(axes, "tree");
}

static bool is_paper(const tb_values *axes) {
    return tb_is(axes, "impl", "gpu-paper");
}

static bool is_on_gpu(const tb_values *axes) {
    return is_paper(axes) || tb_is(axes, "impl", "gpu");
}

const tb_axis phylo_model_axis = {
    .name = "model",
    .summary = "such as HKY{2}+F+I{0.1}+G4{0.5}, LG+G4 or GY94{2,0.5}; GTR+G4 for simulated data",
    .kind = TB_TEXTS,
    .role = TB_PROBLEM_AXIS,
    .input_file = phylo_model_file,
};

const tb_axis phylo_alignment_axis = {
    .name = "alignment",
    .summary =
        "FASTA, PHYLIP, Clustal or NEXUS; needs --tree and a model. Without it, data is simulated",
    .kind = TB_FILES,
    .role = TB_PROBLEM_AXIS,
};

const tb_axis phylo_tree_axis = {
    .name = "tree",
    .summary = "Newick or NEXUS, with lengths. Without it, the tree is random",
    .kind = TB_FILES,
    .role = TB_PROBLEM_AXIS,
};

const tb_axis phylo_partitions_axis = {
    .name = "partitions",
    .summary = "a NEXUS or RAxML file that gives each set of the alignment's columns a model",
    .kind = TB_FILES,
    .role = TB_PROBLEM_AXIS,
};

const tb_axis phylo_taxa_axis = {
    .name = "taxa",
    .summary = "of a random tree",
    .kind = TB_INTEGERS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "64",
    .least = 2,
    .most = PHYLO_MAX_TAXA,
    .applies = has_random_tree,
};

const tb_axis phylo_patterns_axis = {
    .name = "patterns",
    .summary = "the distinct columns to simulate",
    .kind = TB_INTEGERS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "1000",
    .least = 1,
    .most = 1e9,
    .applies = is_simulated,
};

const tb_axis phylo_genetic_code_axis = {
    .name = "genetic-code",
    .summary = "of a codon model: standard, vertebrate-mitochondrial or an NCBI table's number",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .fallback = "standard",
};

const tb_axis phylo_stop_codons_axis = {
    .name = "stop-codons",
    .summary = "what one in the alignment counts as",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .fallback = "error",
    .choices = "error,missing",
};

const tb_axis phylo_scale_lengths_axis = {
    .name = "scale-lengths",
    .summary = "multiplies every length; derivatives are by the lengths after that",
    .kind = TB_REALS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "1",
    .most = 1e9,
};

const tb_axis phylo_branch_sets_axis = {
    .name = "branch-sets",
    .summary = "sums of derivatives: all (a strict clock), 'tips;inner', 'clade(A,B),C' or a file",
    .kind = TB_TEXTS,
    .role = TB_PROBLEM_AXIS,
    .input_file = phylo_branch_sets_file,
};

const tb_axis phylo_cbs_axis = {
    .name = "cbs",
    .summary = "gpu-paper's columns a block; by default 16 up to 16 states, and 8 up to 64",
    .kind = TB_INTEGERS,
    .least = 1,
    .most = 64,
    .applies = is_paper,
};

const tb_axis phylo_pbs_axis = {
    .name = "pbs",
    .summary = "gpu-paper's matrix columns staged at once; by default 4 for DNA, or else 8",
    .kind = TB_INTEGERS,
    .least = 1,
    .most = 64,
    .applies = is_paper,
};

const tb_axis phylo_workspace_axis = {
    .name = "workspace-mb",
    .summary = "GPU memory for one batch of columns; by default a quarter of the card's",
    .kind = TB_REALS,
    .least = 1e-3,
    .most = 1e7,
    .applies = is_on_gpu,
};

static phylo_recipe recipe_of(const tb_values *axes) {
    return (phylo_recipe){.alignment = tb_text(axes, "alignment"),
                          .tree = tb_text(axes, "tree"),
                          .taxa = (int)tb_integer(axes, "taxa"),
                          .patterns = tb_integer(axes, "patterns"),
                          .seed = (uint64_t)tb_integer(axes, "seed"),
                          .partitions = tb_text(axes, "partitions"),
                          .model = tb_text(axes, "model"),
                          .genetic_code = tb_text(axes, "genetic-code"),
                          .branch_sets = tb_text(axes, "branch-sets"),
                          .stops_are_missing = tb_is(axes, "stop-codons", "missing"),
                          .length_scale = tb_real(axes, "scale-lengths")};
}

static void set_paper_defaults(tb_values *axes, int states) {
    const int columns = states <= 64 ? 8 : 4;
    suites_set_default(axes, "cbs", states <= 16 ? 16 : columns);
    suites_set_default(axes, "pbs", states <= 4 ? 4 : 8);
}

static tb_status settle_model(tb_values *axes, phylo_parts *parts) {
    const phylo_recipe recipe = recipe_of(axes);
    const phylo_alphabet *alphabet = &parts->model.alphabet;
    phylo_alphabet any_code;
    phylo_model named;
    TB_TRY(phylo_codon_alphabet(recipe.genetic_code, &any_code));
    if (recipe.model)
        TB_TRY(phylo_model_parse(recipe.model, recipe.genetic_code, &parts->pool, &named));
    TB_TRY(phylo_read_models(&recipe, parts));
    if (recipe.model)
        tb_set_text(axes, "model", named.text);
    if (alphabet->type != PHYLO_CODONS)
        tb_unset(axes, "genetic-code");
    if (alphabet->type != PHYLO_CODONS || is_simulated(axes))
        tb_unset(axes, "stop-codons");
    if (is_paper(axes))
        set_paper_defaults(axes, alphabet->states);
    return TB_OK;
}

tb_status phylo_resolve(tb_values *axes, tb_device device) {
    const bool has_model = tb_has(axes, "model") || tb_has(axes, "partitions");
    if (!is_simulated(axes) && !tb_has(axes, "tree"))
        return TB_FAIL(TB_BAD_INPUT, "--alignment needs --tree%s too",
                       has_model ? "" : " and --model");
    if (!is_simulated(axes) && !has_model)
        return TB_FAIL(TB_BAD_INPUT, "--alignment needs --model too, or --partitions");
    if (!has_model)
        tb_set_text(axes, "model", "GTR+G4");
    phylo_parts parts = {0};
    const tb_status status = settle_model(axes, &parts);
    tb_pool_release(&parts.pool);
    return status;
}

tb_status phylo_validate(const tb_values *axes, tb_values *remarks) {
    const phylo_recipe recipe = recipe_of(axes);
    phylo_parts parts = {0};
    const tb_status status = phylo_check_recipe(&recipe, &parts);
    if (*parts.warning)
        tb_set_text(remarks, "warning", parts.warning);
    tb_pool_release(&parts.pool);
    return status;
}

tb_status phylo_build(const tb_values *axes, tb_arrays *problem) {
    const phylo_recipe recipe = recipe_of(axes);
    phylo_parts parts = {0};
    const tb_status status = phylo_make_problem(&recipe, &parts, problem);
    tb_pool_release(&parts.pool);
    return status;
}

static double file_bytes(const char *path) {
    struct stat about;
    return path && stat(path, &about) == 0 ? (double)about.st_size : 0;
}

// A taxon takes about 50 bytes of Newick. The guess is capped, since a file may hold many trees.
phylo_size phylo_size_of(const tb_values *axes) {
    phylo_size size = {4, 1, 1, tb_real(axes, "taxa"), tb_real(axes, "patterns")};
    if (!has_random_tree(axes))
        size.taxa = fmin(1000, 2 + file_bytes(tb_text(axes, "tree")) / 50);
    if (!is_simulated(axes))
        size.patterns = 1 + file_bytes(tb_text(axes, "alignment")) / size.taxa / 3;
    const phylo_recipe recipe = recipe_of(axes);
    phylo_parts parts = {0};
    if (phylo_read_models(&recipe, &parts) == TB_OK) {
        size.states = parts.model.alphabet.states;
        size.categories = parts.model.process_count * parts.model.rate_count;
        size.partitions = recipe.partitions ? parts.partition_file.entries.count : 1;
    }
    tb_pool_release(&parts.pool);
    return size;
}
