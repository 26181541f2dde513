#include "core/phylo/problem.h"

#include <string.h>

static int64_t extent(const tb_arrays *arrays, const char *name, int index) {
    const tb_array *array = tb_arrays_find(arrays, name);
    return array ? array->shape[index] : 0;
}

static void *data_if_any(const tb_arrays *arrays, const char *name) {
    return tb_arrays_find(arrays, name) ? tb_arrays_data(arrays, name) : NULL;
}

static int count_moving(const phylo_problem *problem) {
    int moving = 0;
    while (moving < problem->categories && problem->rates[moving] > 0)
        moving++;
    return moving;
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
        .partition = data_if_any(arrays, "partitions"),
        .set_run_count = extent(arrays, "set_runs", 0),
        .set_runs = data_if_any(arrays, "set_runs"),
    };
    problem.moving = count_moving(&problem);
    problem.partitions = problem.partition ? (int)extent(arrays, "partitions", 0) : 1;
    problem.sets = problem.set_runs ? problem.set_runs[problem.set_run_count - 1].set + 1 : 0;
    return problem;
}

phylo_problem phylo_problem_part(const phylo_problem *problem, int partition) {
    phylo_problem part = *problem;
    if (!problem->partition)
        return part;
    const phylo_partition *own = &problem->partition[partition];
    part.partition = NULL;
    part.partitions = 1;
    part.variable_only = own->variable_only;
    part.patterns = own->patterns;
    part.tips += own->first_pattern * part.taxa;
    part.counts += own->first_pattern;
    part.categories = (int)own->categories;
    part.rate_matrices += own->first_category * part.states * part.states;
    part.frequencies += own->first_category * part.states;
    part.rates += own->first_category;
    part.weights += own->first_category;
    part.moving = count_moving(&part);
    return part;
}

int64_t phylo_first_pattern(const phylo_problem *problem, int partition) {
    return problem->partition ? problem->partition[partition].first_pattern : 0;
}

void phylo_tips_by_taxon(const phylo_problem *problem, int64_t columns, uint8_t *tips) {
    enum { BAND = 128 }; // So many columns stay in the cache while they are turned.
#pragma omp parallel for
    for (int64_t first = 0; first < problem->patterns; first += BAND)
        for (int t = 0; t < problem->taxa; t++)
            for (int64_t c = first; c < first + BAND && c < problem->patterns; c++)
                tips[t * columns + c] = problem->tips[c * problem->taxa + t];
}

double phylo_sites(const phylo_problem *problem) {
    double sites = 0;
    for (int64_t c = 0; c < problem->patterns; c++)
        sites += problem->counts[c];
    return sites;
}

bool phylo_same_but_for_lengths(const phylo_problem *a, const phylo_problem *b) {
    if (a->branches != b->branches || a->taxa != b->taxa || a->patterns != b->patterns ||
        a->states != b->states || a->symbols != b->symbols || a->categories != b->categories ||
        a->partitions != b->partitions || !a->partition != !b->partition ||
        a->set_run_count != b->set_run_count)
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
        {a->partition, b->partition, a->partition ? a->partitions * sizeof *a->partition : 0},
        {a->set_runs, b->set_runs, a->set_run_count * sizeof *a->set_runs},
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
