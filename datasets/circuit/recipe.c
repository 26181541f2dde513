#include "datasets/circuit/recipe.h"

#include <string.h>

#include "core/circuit/builder.h"
#include "datasets/circuit/data_file.h"

typedef struct {
    tb_pool pool;
    circuit_table tables[2]; // The data and the test data, with no rows unless given.
    circuit_file file;
    circuit_graph built;
} parts;

static tb_status read_table(const char *path, tb_pool *pool, circuit_table *table) {
    tb_source source;
    if (!path)
        return TB_OK;
    TB_TRY(tb_source_read(path, pool, &source));
    return circuit_table_parse(&source, pool, table);
}

// A check has no need of the learnt tree.
static tb_status build_structure(const circuit_recipe *recipe, bool only_checks, parts *p) {
    const bool learns = strcmp(recipe->circuit, "hclt") == 0;
    circuit_structure structure = {learns && only_checks ? "hclt-heap" : recipe->circuit,
                                   recipe->latents,
                                   recipe->variables,
                                   recipe->categories,
                                   {p->tables[0].rows, p->tables[0].values}};
    if (learns && !recipe->data)
        return TB_FAIL(
            TB_BAD_INPUT,
            "--circuit hclt learns its tree from --data; hclt-heap and hclt-comb need none");
    if (recipe->data) {
        structure.variables = p->tables[0].columns;
        structure.categories = 2;
        for (int i = 0; i < TB_COUNT(p->tables); i++)
            if (p->tables[i].categories > structure.categories)
                structure.categories = p->tables[i].categories;
    }
    return circuit_build_structure(&structure, &p->built);
}

static tb_status store(const circuit_recipe *recipe, const parts *p, const circuit_graph *source,
                       tb_arrays *problem) {
    static const char *const names[] = {"data", "test_data"};
    circuit_graph graph;
    TB_TRY(circuit_graph_store(source, problem, &graph));
    if (source->parameters)
        memcpy(graph.parameters, source->parameters,
               (size_t)graph.parameter_count * sizeof(double));
    else
        circuit_draw_parameters(&graph, recipe->seed);
    for (int i = 0; i < (recipe->test_data ? 2 : 1); i++) {
        tb_array array = {
            .type = TB_INT32,
            .shape = {p->tables[i].rows ? p->tables[i].rows : recipe->rows, graph.variables},
            .data = p->tables[i].values};
        snprintf(array.name, sizeof array.name, "%s", names[i]);
        TB_TRY(tb_arrays_add_copy(problem, array));
    }
    if (p->file.underflow_count > 0)
        TB_TRY(tb_arrays_add_copy(problem, (tb_array){"underflows",
                                                      TB_INT64,
                                                      {p->file.underflow_count},
                                                      .data = p->file.underflows}));
    if (!recipe->data)
        circuit_draw_data(&graph, recipe->missing, recipe->seed, recipe->rows,
                          tb_arrays_data(problem, "data"));
    return TB_OK;
}

static tb_status make(const circuit_recipe *recipe, parts *p, tb_arrays *problem) {
    const bool is_file = !tb_listed(CIRCUIT_STRUCTURES, recipe->circuit);
    tb_source source;
    if (is_file) {
        TB_TRY(circuit_source_read(recipe->circuit, &p->pool, &source));
        TB_TRY(circuit_file_parse(&source, &p->pool, &p->file));
    }
    TB_TRY(read_table(recipe->data, &p->pool, &p->tables[0]));
    TB_TRY(read_table(recipe->test_data, &p->pool, &p->tables[1]));
    if (!is_file)
        circuit_table_trim(&p->tables[0], 1);
    if (!is_file)
        TB_TRY(build_structure(recipe, !problem, p));
    const circuit_graph *graph = is_file ? &p->file.graph : &p->built;
    for (int i = 0; i < TB_COUNT(p->tables); i++)
        if (p->tables[i].rows)
            TB_TRY(circuit_table_fit(&p->tables[i], graph->variables, graph->categories));
    return problem ? store(recipe, p, graph, problem) : TB_OK;
}

tb_status circuit_make_problem(const circuit_recipe *recipe, tb_arrays *problem,
                               char warning[600]) {
    parts p = {0};
    const tb_status status = make(recipe, &p, problem);
    snprintf(warning, sizeof p.file.warning, "%s",
             *p.file.warning ? p.file.warning : p.tables[!*p.tables[0].warning].warning);
    circuit_release_built(&p.built);
    tb_pool_release(&p.pool);
    return status;
}
