#include "tests/fuzz/targets.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/npy.h"
#include "core/base/text.h"
#include "harness/cli/command.h"
#include "harness/suites/suites.h"

enum { MAX_WORDS = 32 };

#define CHECK(benchmark) "verify " benchmark " --dry-run --impl cpu --precision double "
#define SMALL_TREE CHECK("phylo/gradient") "--taxa 20 --patterns 2 "

const fuzz_target fuzz_targets[] = {
    {"gauge", "field", "dataset info field"},
    {"alignment", "data,tree,model",
     "dataset info data;" CHECK("phylo/gradient") "--alignment data --tree tree --model @model"},
    {"tree", "tree", "dataset info tree"},
    {"substitution", "model,code", SMALL_TREE "--model @model --genetic-code @code"},
    {"matrix", "matrix.dat", SMALL_TREE "--model matrix.dat"},
    {"branches", "sets", SMALL_TREE "--model JC --branch-sets @sets"},
    {"partitions", "data,tree,parts",
     CHECK("phylo/gradient") "--alignment data --tree tree --partitions parts"},
    {"circuit", "circuit.jpc", "dataset info circuit.jpc"},
    {"samples", "data.csv", "dataset info data.csv"},
    {"prism", "chain.sm", "dataset info chain.sm"},
    {"property", "chain.props,constants",
     CHECK("markov/check") "--chain factory --property chain.props --const @constants"},
    {"explicit", "chain.tra,chain.sta,chain.lab", "dataset info chain.tra"},
    {"axes", "volume,rhs,anisotropy,recon,shard",
     CHECK("lattice/dslash") "--volume @volume --rhs @rhs --anisotropy @anisotropy --recon @recon "
                             "--shard @shard"},
    {"report", "results.jsonl",
     "report .;report . --format csv;report . --format latex;report . --format junit;"
     "report . --format csv --per round;report . --format latex --across impl;"
     "report . --format gbench;plot . --out charts"},
    {"compare", "results.jsonl,new/results.jsonl",
     "compare results.jsonl new/results.jsonl --out charts;history . --out charts"},
    {"merge", "a.jsonl,b.jsonl", "merge a.jsonl b.jsonl --out charts"},
    {"recipe", "my.recipe,results.jsonl",
     "figures ./my.recipe --dry-run;figures ./my.recipe --from . --out charts"},
    {"npy", "array.npy", NULL},
    {0},
};

static void write_part(const char *path, tb_bytes part) {
    remove(path);
    if (!part.data)
        return;
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(part.data, 1, part.size, file) != part.size || fclose(file) != 0)
        abort();
}

static void write_parts(const char *files, tb_bytes rest) {
    char *names = tb_copy(files), *later = names;
    for (const char *name = NULL; (name = strsep(&later, ","));) {
        const unsigned char *cut = later && rest.data ? memchr(rest.data, '\f', rest.size) : NULL;
        const size_t size = cut ? (size_t)(cut - rest.data) : rest.size;
        write_part(name, (tb_bytes){rest.data, size});
        rest = cut ? (tb_bytes){cut + 1, rest.size - size - 1} : (tb_bytes){0};
    }
    free(names);
}

// Without its last line end, as a shell's $(cat FILE) would give it.
static char *text_of(const char *path, tb_pool *pool) {
    tb_bytes bytes;
    if (tb_map_file(path, pool, &bytes) != TB_OK || bytes.size == 0)
        return "";
    char *text = tb_format("%.*s", (int)bytes.size - (bytes.data[bytes.size - 1] == '\n'),
                           (const char *)bytes.data);
    tb_pool_own(pool, text);
    return text;
}

static int run_command(char *command) {
    char *words[MAX_WORDS] = {"twinbench"};
    tb_pool pool = {0};
    int count = 1;
    for (char *word = NULL; (word = strsep(&command, " "));)
        words[count++] = *word == '@' ? text_of(word + 1, &pool) : word;
    const int status = cli_main(&suites_catalogue, count, words);
    tb_pool_release(&pool);
    return status;
}

// No command takes arrays from a user; one worker leaves them for the next.
static int map_arrays(void) {
    tb_arrays arrays = {0};
    const tb_status status = tb_arrays_map(&arrays, ".");
    tb_arrays_release(&arrays);
    return status == TB_OK ? CLI_PASSED : CLI_BAD_INPUT;
}

int fuzz_feed(const fuzz_target *target, tb_bytes input) {
    tb_make_folder("new");
    write_parts(target->files, input);
    if (!target->commands)
        return map_arrays();
    char *commands = tb_copy(target->commands), *later = commands;
    int highest = CLI_PASSED;
    for (char *command = NULL; (command = strsep(&later, ";"));) {
        const int status = run_command(command);
        highest = status > highest ? status : highest;
    }
    free(commands);
    tb_remove_folder("charts");
    return highest;
}
