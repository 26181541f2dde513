// Circuits and their data for `twinbench dataset`.
#include <inttypes.h>
#include <string.h>

#include "datasets/circuit/circuit_file.h"
#include "datasets/circuit/data_file.h"
#include "harness/cli/command.h"
#include "harness/cli/dataset.h"

static tb_status describe_circuit(const tb_source *source, tb_pool *pool) {
    circuit_file file;
    int64_t vectors = 0;
    TB_TRY(circuit_file_parse(source, pool, &file));
    TB_TRY(circuit_file_count_vectors(&file, pool, &vectors));
    if (*file.warning)
        tb_say("warning: %s", file.warning);
    const circuit_census census = circuit_take_census(&file.graph);
    cli_print_file_name(source->path);
    printf("format      .%s circuit, smooth and decomposable\nvariables   %" PRId64 "\n",
           file.format, file.graph.variables);
    printf("nodes       %" PRId64 " inputs, %" PRId64 " products and %" PRId64 " sums, in %" PRId64
           " vectors\n",
           census.nodes[CIRCUIT_INPUT], census.nodes[CIRCUIT_PRODUCT], census.nodes[CIRCUIT_SUM],
           vectors);
    printf("sum edges   %" PRId64 "\ndepth       %" PRId64 "\n", census.edges[CIRCUIT_SUM],
           census.depth);
    printf("parameters  %" PRId64 ", where tied ones count once\n", file.graph.parameter_count);
    return TB_OK;
}

static tb_status describe_table(const tb_source *source, tb_pool *pool) {
    circuit_table table;
    TB_TRY(circuit_table_parse(source, pool, &table));
    circuit_table_trim(&table, 1);
    if (*table.warning)
        tb_say("warning: %s", table.warning);
    int64_t missing = 0;
    for (int64_t i = 0; i < table.rows * table.columns; i++)
        missing += table.values[i] < 0;
    cli_print_file_name(source->path);
    printf("format      samples\nrows        %" PRId64 ", of %" PRId64 " variables\n", table.rows,
           table.columns);
    printf("values      from 0 to %" PRId64 ", and %" PRId64 " missing\n", table.categories - 1,
           missing);
    return TB_OK;
}

// Samples have no mark of their own, so they go by their name, or by a first line of separated
// values.
static bool looks_like_table(const tb_source *source) {
    const size_t length = strcspn(source->text, "\n");
    return strstr(source->path, ".csv") || strstr(source->path, ".tsv") ||
           strstr(source->path, ".data") ||
           (strspn(source->text, "0123456789-?NA,; \t") == length &&
            strcspn(source->text, ",;") < length);
}

tb_status cli_describe_circuit(const char *path, const cli_arguments *arguments, tb_pool *pool) {
    tb_source source;
    const tb_status status = circuit_source_read(path, pool, &source);
    if (status != TB_OK)
        return source.is_binary && !strstr(path, ".jpc") ? TB_UNSUPPORTED : status;
    if (circuit_looks_like_file(&source))
        return describe_circuit(&source, pool);
    return looks_like_table(&source) ? describe_table(&source, pool) : TB_UNSUPPORTED;
}
