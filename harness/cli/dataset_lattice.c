// Gauge files for `twinbench dataset`.
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "datasets/lattice/gauge_file.h"
#include "datasets/lattice/generate.h"
#include "harness/cli/command.h"
#include "harness/cli/dataset.h"

static tb_status allocate_links(tb_pool *pool, lattice_gauge *gauge) {
    return tb_pool_take(pool, gauge->geometry.sites * LATTICE_DIMENSIONS, sizeof(su3),
                        &gauge->links);
}

static void print_description(const lattice_file *file) {
    const lattice_header *header = &file->header;
    cli_print_file_name(file->path);
    printf("format      %s gauge field, %d rows of %d-bit %s-endian numbers\n", header->format,
           header->encoding.rows, 8 * header->encoding.real_bytes,
           header->encoding.big_endian ? "big" : "little");
    printf("volume      %s\nchecksum    ", lattice_geometry_show(&file->geometry).text);
    for (int i = 0; i < header->checksum_words; i++)
        printf("%08" PRIx32 " ", header->checksum[i]);
    puts(header->checksum_words ? "(matches the data)" : "none stated");
    printf("plaquette   %.12f\nlink trace  %.12f\n", file->measured.plaquette,
           file->measured.link_trace);
    printf("unitarity   every link is within %.1e of SU(3)\n", file->unitarity_error);
}

static tb_status describe(const char *path, const char *volume, lattice_file *file, tb_pool *pool) {
    TB_TRY(lattice_file_open(path, volume, file));
    lattice_gauge gauge = {.geometry = file->geometry};
    TB_TRY(allocate_links(pool, &gauge));
    TB_TRY(lattice_file_read(file, &gauge));
    print_description(file);
    return TB_OK;
}

tb_status cli_describe_gauge(const char *path, const cli_arguments *arguments, tb_pool *pool) {
    tb_bytes bytes;
    TB_TRY(tb_map_file(path, pool, &bytes));
    if (!lattice_is_gauge_file(bytes))
        return TB_UNSUPPORTED;
    lattice_file file;
    const tb_status status = describe(path, cli_text(arguments, "volume", NULL), &file, pool);
    lattice_file_close(&file);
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

tb_status cli_generate_gauge(const char *path, const cli_arguments *arguments, tb_pool *pool) {
    if (!cli_has(arguments, "volume"))
        return TB_FAIL(TB_BAD_INPUT, "dataset generate --gauge needs --volume");
    const char *format = format_for(path), *kind = NULL;
    double beta = 6;
    uint64_t seed = 0;
    lattice_gauge gauge = {0};
    TB_TRY(cli_choice(arguments, "gauge", LATTICE_GENERATED_GAUGES, &kind));
    TB_TRY(cli_choice(arguments, "format", LATTICE_WRITTEN_FORMATS, &format));
    TB_TRY(cli_real(arguments, "beta", 0, 1e6, &beta));
    TB_TRY(cli_read_seed(arguments, &seed));
    TB_TRY(lattice_geometry_parse(cli_text(arguments, "volume", NULL), &gauge.geometry));
    TB_TRY(tb_check_new_file(path));
    if (cli_has(arguments, "beta") && strcmp(kind, "quenched") != 0)
        tb_say("warning: --beta applies only to a quenched field");
    TB_TRY(allocate_links(pool, &gauge));
    TB_TRY(lattice_generate_gauge(kind, beta, seed, &gauge));
    TB_TRY(lattice_file_write(path, format, &gauge));
    tb_pool_release(pool);
    return cli_describe_dataset(path, arguments);
}
