// Markov chains for `twinbench dataset`.

#include "datasets/markov/recipe.h"
#include "harness/cli/command.h"
#include "harness/cli/dataset.h"

static tb_words show_count(double count) {
    return tb_show(count < 0x1p53 ? "%.0f" : "%.6g", count);
}

static void print_chain(const char *path, const markov_parts *parts) {
    const markov_chain *chain = &parts->problem.chain;
    const markov_counts counts = markov_count_chain(chain);
    if (*parts->warning.text)
        tb_say("warning: %s", parts->warning.text);
    cli_print_file_name(path);
    printf("format      %s of a %s\nvariables   %d, in %d bits\n", parts->format,
           chain->continuous ? "CTMC" : "DTMC", parts->scope->variable_count, chain->forest->bits);
    printf("states      %s, of which %s initial and %s deadlocked\n",
           show_count(counts.states).text, show_count(counts.initial).text,
           show_count(counts.deadlocks).text);
    printf("transitions %s\n", show_count(counts.transitions).text);
}

tb_status cli_describe_chain(const char *path, const cli_arguments *arguments, tb_pool *pool) {
    tb_source source;
    if (tb_source_read(path, pool, &source) != TB_OK || !markov_looks_like_chain(&source))
        return TB_UNSUPPORTED;
    markov_parts parts = {0};
    const markov_recipe recipe = {path, cli_text(arguments, "const", NULL),
                                  .type = cli_text(arguments, "chain-type", NULL)};
    tb_status status = markov_follow_recipe(&recipe, true, &parts);
    tb_pool_release(&parts.pool);
    if (status == TB_OK)
        status = markov_follow_recipe(&recipe, false, &parts);
    if (status == TB_OK)
        print_chain(path, &parts);
    tb_pool_release(&parts.pool);
    return status;
}
