#include "harness/suites/circuit/axes.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/circuit/builder.h"
#include "datasets/circuit/recipe.h"
#include "harness/suites/common.h"

static bool is_structure(const tb_values *axes) {
    return tb_listed(CIRCUIT_STRUCTURES, tb_text(axes, "circuit"));
}

static bool has_random_data(const tb_values *axes) {
    return !tb_has(axes, "data");
}

static bool has_free_shape(const tb_values *axes) {
    return is_structure(axes) && has_random_data(axes);
}

static bool is_compiled(const tb_values *axes) {
    return tb_is(axes, "impl", "cpu") || tb_is(axes, "impl", "gpu");
}

static const tb_axis circuit = {
    "circuit",
    "a structure with random weights, or .psdd, .jpc or .spn; hclt learns its tree from --data",
    TB_FILES,
    TB_PROBLEM_AXIS,
    "hclt-heap",
    .choices = CIRCUIT_STRUCTURES};

static const tb_axis data = {"data", "samples as CSV. Without it, they are uniformly random",
                             TB_FILES, .role = TB_PROBLEM_AXIS};

static const tb_axis latents = {"latents",
                                "the nodes in each vector of a structure",
                                TB_INTEGERS,
                                TB_PROBLEM_AXIS,
                                "32",
                                .least = 1,
                                .most = 1 << 16,
                                .applies = is_structure};

static const tb_axis variables = {"variables",
                                  "of a structure; by default 32 for hmm, or else 784",
                                  TB_INTEGERS,
                                  TB_PROBLEM_AXIS,
                                  .least = 1,
                                  .most = CIRCUIT_MAX_VARIABLES,
                                  .applies = has_free_shape};

static const tb_axis categories = {"categories",
                                   "of each of those; by default 10000 for hmm, or else 256",
                                   TB_INTEGERS,
                                   TB_PROBLEM_AXIS,
                                   .least = 2,
                                   .most = CIRCUIT_MAX_CATEGORIES,
                                   .applies = has_free_shape};

static const tb_axis batch = {"batch",        "the samples that go through the circuit together",
                              TB_INTEGERS,    TB_PROBLEM_AXIS,
                              "512",          .least = 1,
                              .most = 1 << 24};

static const tb_axis rows = {"rows",
                             "of random data; by default one batch, or four for EM",
                             TB_INTEGERS,
                             TB_PROBLEM_AXIS,
                             .least = 1,
                             .most = 1e9,
                             .applies = has_random_data};

static const tb_axis missing = {"missing",
                                "the share of random data that is summed out",
                                TB_REALS,
                                TB_PROBLEM_AXIS,
                                "0",
                                .most = 1,
                                .applies = has_random_data};

static const tb_axis test_data = {"test-data", "samples to evaluate after training", TB_FILES,
                                  .role = TB_PROBLEM_AXIS};

static const tb_axis update = {"update", "after each batch, or once an epoch (full-batch EM)",
                               TB_NAMES, TB_PROBLEM_AXIS,
                               "batch",  .choices = "batch,epoch"};

static const tb_axis epochs = {"epochs",    "to train for; the first is the one that is timed",
                               TB_INTEGERS, TB_PROBLEM_AXIS,
                               "1",         .least = 1,
                               .most = 1e6};

static const tb_axis step = {"step", "of an update; by default 0.1, or 1 with --update epoch",
                             TB_REALS, TB_PROBLEM_AXIS, .most = 1};

static const tb_axis pseudocount = {
    "pseudocount", "added to each node's flow, and spread over its parameters",
    TB_REALS,      TB_PROBLEM_AXIS,
    "0.1",         .most = 1e12};

static const tb_axis save_circuit = {
    "save-circuit", "a new .jpc file, for the first case that passes to write", .kind = TB_TEXTS};

static const tb_axis path = {
    "path",
    "matrix products, or node by node; auto goes by the circuit and the data",
    TB_NAMES,
    TB_VARIANT_AXIS,
    "auto",
    "auto,blocks,nodes",
    .applies = is_compiled};

static const tb_axis products = {
    "products",
    "for the backward pass; auto keeps them, which is faster, if they fit",
    TB_NAMES,
    TB_VARIANT_AXIS,
    "auto",
    "auto,kept,recomputed",
    .applies = is_compiled};

#define PROBLEM_AXES &circuit, &data, &latents, &variables, &categories, &batch, &rows, &missing

const tb_axis *const circuit_forward_axes[] = {PROBLEM_AXES, &tb_precision_axis, &path, NULL};

const tb_axis *const circuit_flows_axes[] = {PROBLEM_AXES, &tb_precision_axis, &path, &products,
                                             NULL};

const tb_axis *const circuit_em_axes[] = {
    PROBLEM_AXES,       &test_data, &update,   &epochs,       &step, &pseudocount,
    &tb_precision_axis, &path,      &products, &save_circuit, NULL};

tb_status circuit_resolve(tb_values *axes, tb_device device) {
    const bool trains = tb_has(axes, "update"), is_hmm = tb_is(axes, "circuit", "hmm");
    const char *name = tb_text(axes, "circuit");
    if (!is_structure(axes) && access(name, F_OK) != 0)
        return TB_FAIL(TB_BAD_INPUT, "--circuit %s is no file, nor one of " CIRCUIT_STRUCTURES "%s",
                       name, tb_suggest(CIRCUIT_STRUCTURES, name).text);
    if (has_free_shape(axes)) {
        suites_set_default(axes, "variables", is_hmm ? 32 : 784);
        suites_set_default(axes, "categories", is_hmm ? 10000 : 256);
    }
    if (has_random_data(axes))
        suites_set_default(axes, "rows", (trains ? 4 : 1) * tb_integer(axes, "batch"));
    if (trains && !tb_has(axes, "step"))
        tb_set_real(axes, "step", tb_is(axes, "update", "epoch") ? 1 : 0.1);
    return TB_OK;
}

static circuit_recipe recipe_of(const tb_values *axes) {
    return (circuit_recipe){tb_text(axes, "circuit"),          tb_text(axes, "data"),
                            tb_text(axes, "test-data"),        tb_integer(axes, "latents"),
                            tb_integer(axes, "variables"),     tb_integer(axes, "categories"),
                            tb_integer(axes, "rows"),          tb_real(axes, "missing"),
                            (uint64_t)tb_integer(axes, "seed")};
}

tb_status circuit_validate(const tb_values *axes, tb_values *remarks) {
    const circuit_recipe recipe = recipe_of(axes);
    char warning[600];
    TB_TRY(circuit_make_problem(&recipe, NULL, warning));
    if (*warning)
        tb_set_text(remarks, "warning", warning);
    const char *saved = tb_text(axes, "save-circuit"), *ending = saved ? strrchr(saved, '.') : NULL;
    if (ending && tb_listed(".psdd,.spn", ending))
        return TB_FAIL(TB_BAD_INPUT, "--save-circuit %s: circuits are saved as .jpc", saved);
    return saved ? tb_check_new_text_file(saved) : TB_OK;
}

tb_status circuit_build(const tb_values *axes, tb_arrays *problem) {
    const circuit_recipe recipe = recipe_of(axes);
    char warning[600];
    return circuit_make_problem(&recipe, problem, warning);
}

tb_status circuit_vary(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                       tb_arrays *varied) {
    const circuit_graph graph = circuit_graph_of(problem);
    const circuit_data given = circuit_data_of(problem, "data");
    int32_t *values = NULL;
    TB_TRY(tb_arrays_add(varied, *tb_arrays_find(problem, "data"), &values));
    if (has_random_data(axes))
        circuit_draw_data(&graph, tb_real(axes, "missing"), seed, given.rows, values);
    else
        circuit_resample_data(&graph, given, seed, values);
    return TB_OK;
}

// Under a wide circuit with random weights, bf16 can hardly tell one random row from another.
// A missing value moves a row's likelihood far, and costs a forward pass nothing.
tb_status circuit_vary_forward(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                               tb_arrays *varied) {
    TB_TRY(circuit_vary(axes, problem, seed, varied));
    const tb_array *table = tb_arrays_find(varied, "data");
    circuit_hide_values(table->shape[0], table->shape[1], seed, table->data);
    return TB_OK;
}

// What comes from a file is in proportion to it, and is not counted.
tb_needs circuit_needs(const tb_values *axes, tb_device device) {
    const tb_precision precision = tb_precision_of(axes);
    const circuit_recipe recipe = recipe_of(axes);
    circuit_graph graph = {0};
    circuit_census census = {0};
    const circuit_structure structure = {recipe.circuit, recipe.latents, recipe.variables,
                                         .categories = recipe.categories};
    if (has_free_shape(axes) && !tb_is(axes, "circuit", "hclt") &&
        circuit_build_structure(&structure, &graph) == TB_OK)
        census = circuit_take_census(&graph);
    circuit_release_built(&graph);
    const double parameters = (double)(census.weights + census.table_entries);
    const double cells = 4 * (double)recipe.rows * (double)recipe.variables;
    const double values =
        (double)census.nodes[CIRCUIT_SUM] * fmin(tb_real(axes, "batch"), (double)recipe.rows);
    const double on_device = cells + (parameters + values) * (double)tb_precision_bytes(precision);
    const bool has_ceiling = precision != TB_HALF && (device == TB_GPU || precision == TB_DOUBLE);
    return (tb_needs){.host_bytes =
                          cells + 8 * parameters + on_device * (device == TB_CPU ? 1 : 0.5),
                      .device_bytes = on_device,
                      .rate_kernel = "gemm",
                      .rate_precision = has_ceiling ? precision : TB_SINGLE};
}

static circuit_path path_of(const tb_values *axes) {
    if (tb_is(axes, "path", "blocks"))
        return CIRCUIT_BLOCKS;
    return tb_is(axes, "path", "nodes") ? CIRCUIT_NODES : CIRCUIT_ANY_PATH;
}

static circuit_products products_of(const tb_values *axes) {
    if (tb_is(axes, "products", "kept"))
        return CIRCUIT_KEPT;
    return tb_is(axes, "products", "recomputed") ? CIRCUIT_RECOMPUTED : CIRCUIT_KEPT_IF_ROOM;
}

circuit_settings circuit_settings_of(const tb_values *axes, int64_t row_count) {
    const int64_t asked = tb_integer(axes, "batch");
    return (circuit_settings){
        .precision = tb_precision_of(axes),
        .batch = asked < row_count ? asked : row_count,
        .path = path_of(axes),
        .products = products_of(axes),
        .step = tb_real(axes, "step"),
        .pseudocount = tb_real(axes, "pseudocount"),
        .full_batch = tb_is(axes, "update", "epoch"),
        .epochs = tb_integer(axes, "epochs"),
        .rows = row_count,
    };
}
