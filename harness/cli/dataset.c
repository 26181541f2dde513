// twinbench dataset
#include "harness/cli/dataset.h"

#include <math.h>
#include <string.h>

#include "core/base/hash.h"
#include "datasets/lattice/gauge_file.h"
#include "datasets/lattice/generate.h"
#include "harness/cli/command.h"
#include "harness/report/escape.h"

static const cli_option options[] = {
    {"out", "FILE", "the file to write, which must not exist"},
    {"seed", "N", "the seed (default 1); the same as bench's gives the same data"},
    {"gauge", "KIND", "generate a gauge field, one of " LATTICE_GENERATED_GAUGES},
    {"volume", "EXTENTS", "as in 24x24x24x64; for info, only if the file states none"},
    {"beta", "X", "the coupling of a quenched field (default 6)"},
    {"format", "FORMAT",
     "one of " LATTICE_WRITTEN_FORMATS " (default: ildg for *.ildg and *.lime, or else nersc)"},
    {"model", "TEXT", "generate an alignment in FASTA, and beside it its tree as *.nwk"},
    {"taxa", "N", "of the random tree (default 64)"},
    {"tree", "FILE", "simulate along this tree instead"},
    {"patterns", "N", "the distinct columns (default 1000)"},
    {"genetic-code", "CODE", "of a codon model (default standard)"},
    {"const", "VALUES", "for info on a PRISM model, as in N=16,p=0.5"},
    {"chain-type", "TYPE", "for info on a list of transitions: dtmc or ctmc"},
    {0},
};

tb_status cli_read_seed(const cli_arguments *arguments, uint64_t *seed) {
    double number = 1;
    if (cli_real(arguments, "seed", 0, 0x1p53, &number) != TB_OK || number != floor(number))
        return TB_FAIL(TB_BAD_INPUT, "--seed %s: give a whole number from 0 to 2^53",
                       cli_text(arguments, "seed", ""));
    *seed = (uint64_t)number;
    return TB_OK;
}

void cli_print_file_name(const char *path) {
    fputs("file        ", stdout);
    report_put_plain(stdout, path);
    putchar('\n');
}

tb_status cli_describe_dataset(const char *path, const cli_arguments *arguments) {
    tb_pool pool = {0};
    tb_status status = cli_describe_gauge(path, arguments, &pool);
    if (status == TB_UNSUPPORTED)
        status = cli_describe_chain(path, arguments, &pool);
    if (status == TB_UNSUPPORTED)
        status = cli_describe_circuit(path, arguments, &pool);
    if (status == TB_UNSUPPORTED)
        status = cli_describe_phylo(path, arguments, &pool);
    tb_pool_release(&pool);
    if (status == TB_UNSUPPORTED)
        return TB_FAIL(
            TB_BAD_INPUT,
            "%s: not a gauge file (NERSC, ILDG, SciDAC or MILC, not gzipped), an alignment "
            "(FASTA, PHYLIP or NEXUS), a tree (Newick or NEXUS), a PAML matrix, a circuit (.psdd, "
            ".jpc or .spn), samples (.csv) or a Markov chain (a PRISM model, .tra or .mtx)",
            path);
    TB_TRY(status);
    tb_words hash;
    TB_TRY(tb_sha256_of_file(path, &hash));
    printf("sha256      %s\n", hash.text);
    return TB_OK;
}

static tb_status generate(const cli_arguments *arguments) {
    const char *path = cli_text(arguments, "out", NULL);
    if (!path || cli_has(arguments, "gauge") == cli_has(arguments, "model"))
        return TB_FAIL(TB_BAD_INPUT, "dataset generate needs --out, and either --gauge or --model");
    tb_pool pool = {0};
    const tb_status status =
        (cli_has(arguments, "gauge") ? cli_generate_gauge : cli_generate_alignment)(path, arguments,
                                                                                    &pool);
    tb_pool_release(&pool);
    return status;
}

static tb_status run_dataset(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    const int count = arguments->operands.count;
    const char *verb = count ? arguments->operands.items[0] : "";
    if (strcmp(verb, "generate") == 0 && count == 1)
        return generate(arguments);
    if (strcmp(verb, "info") != 0 || count < 2)
        return TB_FAIL(TB_BAD_INPUT,
                       "write 'dataset info FILE', or 'dataset generate' with options");
    for (int i = 1; i < count; i++) {
        fputs(i > 1 ? "\n" : "", stdout);
        const tb_status status = cli_describe_dataset(arguments->operands.items[i], arguments);
        if (status != TB_OK) {
            tb_say("%s", tb_reason());
            *exit_status = status == TB_BAD_INPUT ? CLI_BAD_INPUT : CLI_NOT_RUN;
        }
    }
    return TB_OK;
}

const cli_command cli_dataset = {
    .name = "dataset",
    .operands = "info FILE... | generate (--gauge KIND --volume EXTENTS | --model TEXT) --out FILE",
    .summary = "describe and validate an input file, or generate one",
    .options = (const cli_option *const[]){options, NULL},
    .run = run_dataset,
};
