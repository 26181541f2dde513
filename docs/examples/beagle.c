// BEAGLE's SSE code on one thread, rescaled, as an implementation of phylo/likelihood.
//
//     flags=$(pkg-config --cflags --libs twinbench hmsbeagle-1)
//     cc -O3 -shared -fPIC beagle.c -o beagle.so $flags -lm
//     twinbench bench phylo/likelihood --plugin beagle.so --impl cpu,beagle --threads 1
//
// BEAGLE's own transition matrices come from eigenvectors, which lose the digits of small entries,
// and fail the check. So each run sums them from a series without negative terms, and hands them
// over.
#include <libhmsbeagle/beagle.h>
#include <math.h>
#include <string.h>
#include <twinbench.h>

// A tip's buffer is its taxon. Operation k writes buffer taxa + k, and scale k; the scale after
// the last is their sum. The matrix after the branches' is of length 0.
typedef struct {
    const tb_arrays *problem;
    tb_pool *pool;
    bool is_open;
    int instance, taxa, branches, states, patterns, categories, operation_count;
    BeagleOperation *operations;
    double rate; // Of the uniformisation: the fastest at which a state is left.

    double *powers;   // [term][from][to], of I + Q / rate.
    double *matrices; // [category][from][to], of one branch.
    double log_likelihood;
} engine;

static tb_status check(int code) {
    return code >= 0 ? TB_OK : TB_FAIL(TB_SYSTEM_ERROR, "BEAGLE failed with code %d", code);
}

static tb_status supports(const tb_values *axes) {
    return tb_precision_of(axes) == TB_DOUBLE && tb_integer(axes, "threads") == 1
               ? TB_OK
               : TB_FAIL(TB_UNSUPPORTED, "it runs in double, with --threads 1");
}

// BEAGLE joins two children at a time, so further ones are joined over branches of length 0.
static tb_status plan_operations(engine *e) {
    const int32_t *parents = tb_arrays_data(e->problem, "parents"),
                  *taxa = tb_arrays_data(e->problem, "node_taxa");
    struct {
        int children, buffer, matrix;
    } *nodes = NULL;
    TB_TRY(tb_pool_take(e->pool, e->branches + 1, sizeof *nodes, &nodes));
    TB_TRY(tb_pool_take(e->pool, e->taxa, sizeof *e->operations, &e->operations));
    for (int node = 0; node < e->branches; node++) {
        const int parent = parents[node], k = e->operation_count,
                  buffer = taxa[node] >= 0 ? taxa[node] : nodes[node].buffer;
        if (nodes[node].children == 1 || (node == e->branches - 1 && nodes[parent].children == 0))
            return TB_FAIL(TB_UNSUPPORTED, "the tree has a node with one child");
        const bool is_first = nodes[parent].children++ == 0;
        if (!is_first)
            e->operations[e->operation_count++] = (BeagleOperation){
                e->taxa + k, k,   BEAGLE_OP_NONE, nodes[parent].buffer, nodes[parent].matrix,
                buffer,      node};
        nodes[parent].buffer = is_first ? buffer : e->taxa + k;
        nodes[parent].matrix = is_first ? node : e->branches;
    }
    return TB_OK;
}

// Plain states are BEAGLE's fast path. A taxon with an ambiguous symbol needs whole vectors.
static tb_status set_tip(const engine *e, int taxon, int *states, double *vectors) {
    const uint8_t *tips = tb_arrays_data(e->problem, "tips"),
                  *allowed = tb_arrays_data(e->problem, "symbol_states");
    bool is_plain = true;
    for (int64_t c = 0; c < e->patterns; c++) {
        const int64_t symbol = tips[c * e->taxa + taxon];
        states[c] = symbol < e->states ? (int)symbol : e->states;
        is_plain &=
            symbol < e->states || !memchr(allowed + symbol * e->states, 0, (size_t)e->states);
        for (int s = 0; s < e->states; s++)
            vectors[c * e->states + s] = allowed[symbol * e->states + s];
    }
    return check(is_plain ? beagleSetTipStates(e->instance, taxon, states)
                          : beagleSetTipPartials(e->instance, taxon, vectors));
}

static int terms_for(double jumps) {
    return (int)(jumps + 9 * sqrt(jumps)) + 12;
}

static double largest(const tb_arrays *problem, const char *name, double sign) {
    const tb_array *array = tb_arrays_find(problem, name);
    double found = 0;
    for (int64_t i = 0; i < tb_array_length(array); i++)
        found = fmax(found, sign * ((const double *)array->data)[i]);
    return found;
}

static tb_status set_model(engine *e) {
    const int64_t n = e->states, square = n * n;
    const double *q = tb_arrays_data(e->problem, "rate_matrices");
    e->rate = largest(e->problem, "rate_matrices", -1);
    const double jumps =
        e->rate * largest(e->problem, "rates", 1) * largest(e->problem, "lengths", 1);
    if (jumps > 600 ||
        memcmp(q, q + square, (size_t)((e->categories - 1) * square) * sizeof *q) != 0)
        return TB_FAIL(TB_UNSUPPORTED, "it takes one rate matrix, and at most 600 jumps a branch");
    const int terms = terms_for(jumps);
    TB_TRY(tb_pool_take(e->pool, terms * square, sizeof *e->powers, &e->powers));
    TB_TRY(tb_pool_take(e->pool, e->categories * square, sizeof *e->matrices, &e->matrices));
    for (int64_t i = 0; i < n; i++)
        e->powers[i * n + i] = 1;
    for (int64_t at = square; at < terms * square; at++)
        for (int64_t k = 0, to = at % n; k < n; k++)
            e->powers[at] +=
                e->powers[at - square - to + k] * ((k == to) + q[k * n + to] / e->rate);
    TB_TRY(check(
        beagleSetStateFrequencies(e->instance, 0, tb_arrays_data(e->problem, "frequencies"))));
    return check(beagleSetCategoryWeights(e->instance, 0, tb_arrays_data(e->problem, "weights")));
}

static tb_status set_matrices(const engine *e, int number, double length) {
    const int64_t square = (int64_t)e->states * e->states;
    const double *rates = tb_arrays_data(e->problem, "rates");
    memset(e->matrices, 0, (size_t)(e->categories * square) * sizeof *e->matrices);
    for (int r = 0; r < e->categories; r++) {
        const double jumps = e->rate * rates[r] * length;
        double chance = exp(-jumps);
        for (int k = 0, terms = terms_for(jumps); k < terms; chance *= jumps / ++k)
            for (int64_t i = 0; i < square; i++)
                e->matrices[r * square + i] += chance * e->powers[k * square + i];
    }
    return check(beagleSetTransitionMatrix(e->instance, number, e->matrices, 1));
}

static tb_status set_data(engine *e) {
    int *states = NULL;
    double *vectors = NULL;
    TB_TRY(tb_pool_take(e->pool, e->patterns, sizeof *states, &states));
    TB_TRY(tb_pool_take(e->pool, (int64_t)e->patterns * e->states, sizeof *vectors, &vectors));
    for (int taxon = 0; taxon < e->taxa; taxon++)
        TB_TRY(set_tip(e, taxon, states, vectors));
    TB_TRY(set_matrices(e, e->branches, 0));
    return check(beagleSetPatternWeights(e->instance, tb_arrays_data(e->problem, "counts")));
}

static int extent(const tb_arrays *problem, const char *name, int index) {
    return (int)tb_arrays_find(problem, name)->shape[index];
}

static tb_status setup(const tb_context *context, void *state, const tb_values *axes,
                       const tb_arrays *problem) {
    engine *e = state;
    if (tb_arrays_find(problem, "partitions"))
        return TB_FAIL(TB_UNSUPPORTED, "it takes neither partitions nor +ASC");
    *e = (engine){problem,
                  context->host,
                  .taxa = extent(problem, "tips", 1),
                  .patterns = extent(problem, "tips", 0),
                  .branches = extent(problem, "lengths", 0),
                  .states = extent(problem, "symbol_states", 1),
                  .categories = extent(problem, "rates", 0)};
    TB_TRY(plan_operations(e));
    BeagleInstanceDetails details;
    const long flags = BEAGLE_FLAG_PROCESSOR_CPU | BEAGLE_FLAG_PRECISION_DOUBLE |
                       BEAGLE_FLAG_VECTOR_SSE | BEAGLE_FLAG_SCALING_MANUAL;
    e->instance =
        beagleCreateInstance(e->taxa, e->taxa + e->operation_count, e->taxa, e->states, e->patterns,
                             1, e->branches + 1, e->categories, e->operation_count + 1, NULL, 0,
                             BEAGLE_FLAG_THREADING_NONE, flags, &details);
    TB_TRY(check(e->instance));
    e->is_open = true;
    TB_TRY(set_model(e));
    return set_data(e);
}

static tb_status poison(const tb_context *context, void *state) {
    ((engine *)state)->log_likelihood = NAN;
    return TB_OK;
}

static tb_status run(const tb_context *context, void *state) {
    engine *e = state;
    const int zero = 0, total = e->operation_count, root = e->taxa + total - 1;
    const double *lengths = tb_arrays_data(e->problem, "lengths");
    for (int branch = 0; branch < e->branches; branch++)
        TB_TRY(set_matrices(e, branch, lengths[branch]));
    TB_TRY(check(beagleResetScaleFactors(e->instance, total)));
    TB_TRY(check(beagleUpdatePartials(e->instance, e->operations, e->operation_count, total)));
    return check(beagleCalculateRootLogLikelihoods(e->instance, &root, &zero, &zero, &total, 1,
                                                   &e->log_likelihood));
}

static tb_status fetch(const tb_context *context, void *state, const tb_arrays *output,
                       tb_values *answer) {
    const engine *e = state;
    *(double *)tb_arrays_data(output, "log_likelihood") = e->log_likelihood;
    return check(
        beagleGetSiteLogLikelihoods(e->instance, tb_arrays_data(output, "column_log_likelihoods")));
}

static void teardown(void *state) {
    if (((engine *)state)->is_open)
        beagleFinalizeInstance(((engine *)state)->instance);
}

static const tb_implementation beagle = {
    .name = "beagle",
    .summary = "BEAGLE's SSE code, rescaled",
    .state_bytes = sizeof(engine),
    .supports = supports,
    .setup = setup,
    .poison = poison,
    .run = run,
    .fetch = fetch,
    .teardown = teardown,
};

const tb_plugin twinbench_plugin = {
    TB_API_VERSION, .additions = (const tb_addition[]){{"phylo/likelihood", &beagle}, {0}}};
