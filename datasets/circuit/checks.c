#include "datasets/circuit/checks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A file that was cut at the end of a line is a circuit too, but its last node leaves others out.
static tb_status check_root(const circuit_parsed *parsed) {
    const circuit_graph *graph = parsed->graph;
    bool *reached = memset(tb_resize(NULL, (size_t)(graph->vector_count + graph->variables), 1), 0,
                           (size_t)(graph->vector_count + graph->variables));
    bool *covered = reached + graph->vector_count;
    reached[graph->vector_count - 1] = true;
    for (int64_t v = graph->vector_count - 1; v >= 0; v--) {
        const circuit_vector *vector = &graph->vectors[v];
        for (int64_t i = 0; i < vector->children; i++)
            reached[graph->children[vector->first_child + i]] |= reached[v];
        if (vector->kind == CIRCUIT_INPUT)
            covered[vector->variable] |= reached[v];
    }
    int64_t variable = 0;
    while (variable < graph->variables && (covered[variable] || graph->categories[variable] == 0))
        variable++;
    free(reached);
    return variable == graph->variables
               ? TB_OK
               : TB_FAIL_AT(parsed->source, parsed->lines[graph->vector_count - 1],
                            "the last node must be the root, but it lacks variable %" PRId64
                            "; is the file cut short?",
                            variable + parsed->first_variable);
}

static void check_variables(const circuit_parsed *parsed, char warning[CIRCUIT_WARNING_BYTES]) {
    for (int64_t v = parsed->graph->variables - 1; v >= 0; v--)
        if (parsed->graph->categories[v] == 0)
            snprintf(warning, CIRCUIT_WARNING_BYTES,
                     "%.400s: no input reads variable %" PRId64 ", so column %" PRId64
                     " of any data is ignored",
                     parsed->source->path, v + parsed->first_variable, v + 1);
}

static void check_weights(const circuit_parsed *parsed, char warning[CIRCUIT_WARNING_BYTES]) {
    const circuit_graph *graph = parsed->graph;
    int64_t matrix = 0, v = 0;
    if (circuit_normalisation_error(graph, graph->parameters, &matrix) <= 1e-4)
        return;
    while (graph->vectors[v].matrix != matrix)
        v++;
    double total = 0;
    circuit_node_totals(graph, &graph->matrices[matrix], graph->parameters, &total);
    tb_set_reason_at(
        parsed->source, parsed->lines[v],
        "the weights are not normalised: this node's add up to %.6g. They are used as they are",
        total);
    snprintf(warning, CIRCUIT_WARNING_BYTES, "%s", tb_reason());
}

tb_status circuit_check_parsed(const circuit_parsed *parsed, char warning[CIRCUIT_WARNING_BYTES]) {
    TB_TRY(circuit_check_scopes(parsed));
    TB_TRY(check_root(parsed));
    check_variables(parsed, warning);
    check_weights(parsed, warning);
    return TB_OK;
}
