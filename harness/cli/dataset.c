// twinbench dataset
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "datasets/lattice/gauge_file.h"
#include "datasets/lattice/generate.h"
#include "harness/cli/command.h"
#include "harness/report/escape.h"
#include "harness/run/hash.h"

static const cli_option options[] = {
    {"volume", "EXTENTS", "as in 24x24x24x64; for info, only if the file states none"},
    {"gauge", "KIND", "the field to generate, one of " LATTICE_GENERATED_GAUGES},
    {"beta", "X", "the coupling of a quenched field (default 6)"},
    {"seed", "N", "the seed (default 1); the same as bench's gives the same field"},
    {"format", "FORMAT",
     "one of " LATTICE_WRITTEN_FORMATS " (default: ildg for *.ildg and *.lime, or else nersc)"},
    {"out", "FILE", "the file to write, which must not exist"},
    {0},
};

static tb_status allocate_links(tb_pool *pool, lattice_gauge *gauge) {
    return tb_pool_take(pool, gauge->geometry.sites * LATTICE_DIMENSIONS, sizeof(su3),
                        &gauge->links);
}

static void print_description(const lattice_file *file, const char *hash) {
    const lattice_header *header = &file->header;
    fputs("file        ", stdout);
    report_put_plain(stdout, file->path);
    printf("\nformat      %s gauge field, %d rows of %d-bit %s-endian numbers\n", header->format,
           header->encoding.rows, 8 * header->encoding.real_bytes,
           header->encoding.big_endian ? "big" : "little");
    printf("volume      %s\nchecksum    ", lattice_geometry_show(&file->geometry).text);
    for (int i = 0; i < header->checksum_words; i++)
        printf("%08" PRIx32 " ", header->checksum[i]);
    puts(header->checksum_words ? "(matches the data)" : "none stated");
    printf("plaquette   %.12f\nlink trace  %.12f\n", file->measured.plaquette,
           file->measured.link_trace);
    printf("unitarity   every link is within %.1e of SU(3)\nsha256      %s\n",
           file->unitarity_error, hash);
}

static tb_status describe(const char *path, const char *volume, lattice_file *file, tb_pool *pool) {
    TB_TRY(lattice_file_open(path, volume, file));
    lattice_gauge gauge = {.geometry = file->geometry};
    tb_words hash;
    TB_TRY(allocate_links(pool, &gauge));
    TB_TRY(lattice_file_read(file, &gauge));
    TB_TRY(run_sha256_of_file(path, &hash));
    print_description(file, hash.text);
    return TB_OK;
}

static tb_status info(const char *path, const char *volume) {
    lattice_file file;
    tb_pool pool = {0};
    const tb_status status = describe(path, volume, &file, &pool);
    tb_pool_release(&pool);
    lattice_file_close(&file);
    return status;
}

static tb_status check_destination(const char *path) {
    if (access(path, F_OK) == 0)
        return TB_FAIL(TB_BAD_INPUT, "%s exists, and will not be overwritten", path);
    char *copy = tb_format("%s", path);
    const tb_status status = tb_make_folder(dirname(copy));
    free(copy);
    return status;
}

// Names that promise a format which we do not write give that format, and are then refused.
static const char *format_for(const char *path) {
    static const char *const formats[][2] = {
        {".ildg", "ildg"}, {".lime", "ildg"}, {".milc", "milc"}, {".scidac", "scidac"}};
    const char *extension = strrchr(path, '.');
    for (int i = 0; i < TB_COUNT(formats) && extension; i++)
        if (strcasecmp(extension, formats[i][0]) == 0)
            return formats[i][1];
    return "nersc";
}

static tb_status generate(const cli_arguments *arguments, tb_pool *pool) {
    const char *path = cli_text(arguments, "out", NULL), *kind = NULL;
    if (!path || !cli_has(arguments, "gauge") || !cli_has(arguments, "volume"))
        return TB_FAIL(TB_BAD_INPUT, "dataset generate needs --gauge, --volume and --out");
    const char *format = format_for(path);
    double beta = 6;
    int seed = 1;
    lattice_gauge gauge = {0};
    TB_TRY(cli_choice(arguments, "gauge", LATTICE_GENERATED_GAUGES, &kind));
    TB_TRY(cli_choice(arguments, "format", LATTICE_WRITTEN_FORMATS, &format));
    TB_TRY(cli_real(arguments, "beta", 0, 1e6, &beta));
    TB_TRY(cli_integer(arguments, "seed", 0, INT32_MAX, &seed));
    TB_TRY(lattice_geometry_parse(cli_text(arguments, "volume", NULL), &gauge.geometry));
    TB_TRY(check_destination(path));
    if (cli_has(arguments, "beta") && strcmp(kind, "quenched") != 0)
        cli_say("warning: --beta applies only to a quenched field");
    TB_TRY(allocate_links(pool, &gauge));
    TB_TRY(lattice_generate_gauge(kind, beta, (uint64_t)seed, &gauge));
    TB_TRY(lattice_file_write(path, format, &gauge));
    tb_pool_release(pool);
    return info(path, NULL);
}

static tb_status run_dataset(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    const size_t count = json_array_size(arguments->operands);
    const char *verb = count ? json_string_value(json_array_get(arguments->operands, 0)) : "";
    if (strcmp(verb, "generate") == 0 && count == 1) {
        tb_pool pool = {0};
        const tb_status status = generate(arguments, &pool);
        tb_pool_release(&pool);
        return status;
    }
    if (strcmp(verb, "info") != 0 || count < 2)
        return TB_FAIL(TB_BAD_INPUT, "write 'dataset info FILE', or 'dataset generate --gauge KIND "
                                     "--volume EXTENTS --out FILE'");
    for (size_t i = 1; i < count; i++) {
        fputs(i > 1 ? "\n" : "", stdout);
        const tb_status status = info(json_string_value(json_array_get(arguments->operands, i)),
                                      cli_text(arguments, "volume", NULL));
        if (status != TB_OK) {
            cli_say("%s", tb_reason());
            *exit_status = status == TB_BAD_INPUT ? CLI_BAD_INPUT : CLI_NOT_RUN;
        }
    }
    return TB_OK;
}

const cli_command cli_dataset = {
    .name = "dataset",
    .operands = "info FILE... | generate --gauge KIND --volume EXTENTS --out FILE",
    .summary = "describe and validate an input file, or generate one",
    .options = (const cli_option *const[]){options, NULL},
    .run = run_dataset,
};
