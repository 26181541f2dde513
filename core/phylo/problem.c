#include "core/phylo/problem.h"

#include <string.h>

static int64_t extent(const tb_arrays *arrays, const char *name, int index) {
    const tb_array *array = tb_arrays_find(arrays, name);
    return array ? array->shape[index] : 0;
}

static void *data_if_any(const tb_arrays *arrays, const char *name) {
    return tb_arrays_find(arrays, name) ? tb_arrays_data(arrays, name) : NULL;
}

phylo_problem phylo_problem_of(const tb_arrays *arrays) {
    phylo_problem problem = {
        .branches = (int)extent(arrays, "parents", 0),
        .taxa = (int)extent(arrays, "tips", 1),
        .parents = tb_arrays_data(arrays, "parents"),
        .node_taxa = tb_arrays_data(arrays, "node_taxa"),
        .lengths = tb_arrays_data(arrays, "lengths"),
        .patterns = extent(arrays, "tips", 0),
        .states = (int)extent(arrays, "symbol_states", 1),
        .symbols = (int)extent(arrays, "symbol_states", 0),
        .tips = tb_arrays_data(arrays, "tips"),
        .symbol_states = tb_arrays_data(arrays, "symbol_states"),
        .counts = tb_arrays_data(arrays, "counts"),
        .categories = (int)extent(arrays, "rates", 0),
        .rate_matrices = tb_arrays_data(arrays, "rate_matrices"),
        .frequencies = tb_arrays_data(arrays, "frequencies"),
        .rates = tb_arrays_data(arrays, "rates"),
        .weights = tb_arrays_data(arrays, "weights"),
        .sets = (int)extent(arrays, "set_members", 0),
        .set_members = data_if_any(arrays, "set_members"),
    };
    while (problem.moving < problem.categories && problem.rates[problem.moving] > 0)
        problem.moving++;
    return problem;
}

phylo_problem phylo_problem_slice(const phylo_problem *problem, int64_t first, int64_t count) {
    phylo_problem slice = *problem;
    slice.patterns = count;
    slice.tips += first * problem->taxa;
    slice.counts += first;
    return slice;
}

bool phylo_same_but_for_lengths(const phylo_problem *a, const phylo_problem *b) {
    if (a->branches != b->branches || a->taxa != b->taxa || a->patterns != b->patterns ||
        a->states != b->states || a->symbols != b->symbols || a->categories != b->categories ||
        a->sets != b->sets)
        return false;
    const size_t rate_bytes = a->categories * sizeof(double);
    const struct {
        const void *a, *b;
        size_t bytes;
    } arrays[] = {
        {a->parents, b->parents, a->branches * sizeof(int32_t)},
        {a->node_taxa, b->node_taxa, a->branches * sizeof(int32_t)},
        {a->tips, b->tips, a->patterns * a->taxa},
        {a->symbol_states, b->symbol_states, a->symbols * a->states},
        {a->counts, b->counts, a->patterns * sizeof(double)},
        {a->rate_matrices, b->rate_matrices, rate_bytes * a->states * a->states},
        {a->frequencies, b->frequencies, rate_bytes * a->states},
        {a->rates, b->rates, rate_bytes},
        {a->weights, b->weights, rate_bytes},
        {a->set_members, b->set_members, (size_t)a->sets * a->branches},
    };
    for (int i = 0; i < TB_COUNT(arrays); i++)
        if (arrays[i].a != arrays[i].b && memcmp(arrays[i].a, arrays[i].b, arrays[i].bytes) != 0)
            return false;
    return true;
}

phylo_output phylo_output_of(const tb_arrays *arrays) {
    return (phylo_output){
        .log_likelihood = data_if_any(arrays, "log_likelihood"),
        .column_log_likelihoods = data_if_any(arrays, "column_log_likelihoods"),
        .gradient = data_if_any(arrays, "gradient"),
        .set_gradient = data_if_any(arrays, "set_gradient"),
        .set_scale_gradient = data_if_any(arrays, "set_scale_gradient"),
        .column_derivatives = data_if_any(arrays, "column_derivatives"),
    };
}
