#include "tests/support/phylo.h"

tb_status test_try_recipe(phylo_recipe recipe, const tb_arrays **problem) {
    tb_arrays *arrays = scratch_arrays();
    phylo_parts parts = {0};
    recipe.length_scale = recipe.length_scale == 0 ? 1 : recipe.length_scale;
    const tb_status status = phylo_make_problem(&recipe, &parts, arrays);
    tb_pool_release(&parts.pool);
    if (problem)
        *problem = arrays;
    return status;
}

const tb_arrays *test_recipe(phylo_recipe recipe) {
    const tb_arrays *problem = NULL;
    assert_ok(test_try_recipe(recipe, &problem));
    return problem;
}

tb_status test_try_texts(const char *alignment, const char *tree, const char *model,
                         const tb_arrays **problem) {
    scratch_write("a", alignment, strlen(alignment));
    scratch_write("t", tree, strlen(tree));
    return test_try_recipe((phylo_recipe){.alignment = "a", .tree = "t", .model = model}, problem);
}

phylo_problem test_texts(const char *alignment, const char *tree, const char *model) {
    const tb_arrays *problem = NULL;
    cr_assert_eq(test_try_texts(alignment, tree, model, &problem), TB_OK, "%s\n%s\n%s", tb_reason(),
                 alignment, tree);
    return phylo_problem_of(problem);
}

phylo_problem test_ladder(const char *model, int taxa, int64_t patterns) {
    FILE *file = fopen("ladder", "w");
    for (int t = 1; t < taxa; t++)
        fputc('(', file);
    fputs("t0", file);
    for (int t = 1; t < taxa; t++)
        fprintf(file, ":0.%03d,t%d:0.%03d)", t % 97 + 10, t, t % 599 + 300);
    fclose(file);
    return phylo_problem_of(
        test_recipe((phylo_recipe){.tree = "ladder", .patterns = patterns, .model = model}));
}

phylo_problem test_simulated(const char *model, int taxa, int64_t patterns) {
    return phylo_problem_of(
        test_recipe((phylo_recipe){.taxa = taxa, .patterns = patterns, .seed = 1, .model = model}));
}
