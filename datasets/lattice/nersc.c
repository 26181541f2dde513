// NERSC: lines of KEY = VALUE from BEGIN_HEADER to END_HEADER and one line end, then the data.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "datasets/lattice/formats.h"

enum { MAX_HEADER_LENGTH = 1 << 16 };

static const char first_line[] = "BEGIN_HEADER", last_line[] = "END_HEADER";

bool lattice_is_nersc(tb_bytes file) {
    const size_t leeway = 8; // For a byte-order mark or blank lines.
    const size_t size =
        file.size < sizeof first_line + leeway ? file.size : sizeof first_line + leeway;
    return memmem(file.data, size, first_line, strlen(first_line));
}

// The sum of the data as 32-bit words.
// That of a double's two halves does not depend on their order.
static void sum_words(const unsigned char *data, lattice_encoding encoding, int64_t sites,
                      uint32_t checksum[2]) {
    const int64_t words = sites * (int64_t)lattice_site_bytes(encoding) / 4;
    uint32_t sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (int64_t i = 0; i < words; i++)
        sum += (uint32_t)lattice_read_word(data + 4 * i, 4, encoding.big_endian);
    checksum[0] = sum;
}

static bool same(const char *a, const char *b) {
    return strcasecmp(a, b) == 0;
}

static bool parse_floating_point(const char *value, lattice_header *header) {
    lattice_encoding *encoding = &header->encoding;
    if (strncasecmp(value, "IEEE32", 6) != 0 && strncasecmp(value, "IEEE64", 6) != 0)
        return false;
    const char *order = value + 6;
    encoding->real_bytes = value[4] == '3' ? 4 : 8;
    encoding->big_endian = !same(order, "LITTLE");
    header->order_unstated = same(order, "");
    return same(order, "") || same(order, "BIG") || same(order, "LITTLE");
}

// A stated value counts to its last printed digit.
static bool parse_stated(const char *value, double *number, double *within) {
    const char *point = strchr(value, '.'), *exponent = strpbrk(value, "eE");
    const double decimals = point ? (double)strspn(point + 1, "0123456789") : 0;
    *within = pow(10, (exponent ? strtod(exponent + 1, NULL) : 0) - decimals);
    return tb_parse_real(value, number);
}

// Returns whether the value is one that the key allows. Keys that we have no use for allow any.
static bool parse_entry(const char *key, const char *value, lattice_header *header) {
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        if (same(key, tb_show("DIMENSION_%d", mu + 1).text))
            return tb_parse_integer(value, &header->extent[mu]) && header->extent[mu] > 0;
    if (same(key, "DATATYPE")) {
        header->encoding.rows = same(value, "4D_SU3_GAUGE")       ? 2
                                : same(value, "4D_SU3_GAUGE_3x3") ? 3
                                                                  : 0;
        return header->encoding.rows > 0;
    }
    if (same(key, "FLOATING_POINT"))
        return parse_floating_point(value, header);
    if (same(key, "CHECKSUM")) {
        header->checksum_words = 1;
        return lattice_parse_checksum(value, &header->checksum[0]);
    }
    if (same(key, "PLAQUETTE"))
        return parse_stated(value, &header->stated.plaquette, &header->stated_within.plaquette);
    if (same(key, "LINK_TRACE"))
        return parse_stated(value, &header->stated.link_trace, &header->stated_within.link_trace);
    return true;
}

static tb_status parse_lines(char *text, lattice_header *header) {
    int number = 1;
    for (char *line = NULL; (line = strsep(&text, "\n")); number++) {
        const char *key = tb_trim(strsep(&line, "="));
        const char *value = line ? tb_trim(line) : NULL;
        if (value && !parse_entry(key, value, header))
            return TB_FAIL(TB_BAD_INPUT, "line %d of the NERSC header: %.40s cannot be '%.40s'",
                           number, key, value);
    }
    const int64_t *extent = header->extent;
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        if (!extent[mu] && (extent[0] || extent[1] || extent[2] || extent[3]))
            return TB_FAIL(TB_BAD_INPUT, "the NERSC header lacks DIMENSION_%d", mu + 1);
    return TB_OK;
}

tb_status lattice_parse_nersc(tb_bytes file, lattice_header *header) {
    const size_t searched = file.size < MAX_HEADER_LENGTH ? file.size : MAX_HEADER_LENGTH;
    const unsigned char *last = memmem(file.data, searched, last_line, strlen(last_line));
    const unsigned char *end =
        last ? memchr(last, '\n', searched - (size_t)(last - file.data)) : NULL;
    if (!end)
        return TB_FAIL(TB_BAD_INPUT,
                       "the NERSC header is cut short: no END_HEADER line in the first %zu bytes",
                       searched);
    header->format = "NERSC";
    header->encoding = (lattice_encoding){.real_bytes = 4, .rows = 2, .big_endian = true};
    header->order_unstated = true;
    header->data = (tb_bytes){end + 1, file.size - (size_t)(end + 1 - file.data)};
    header->sum = sum_words;
    char *text = tb_format("%.*s", (int)(last - file.data), (const char *)file.data);
    const tb_status status = parse_lines(text, header);
    free(text);
    return status;
}

void lattice_write_nersc(FILE *file, const lattice_gauge *gauge, tb_bytes data) {
    const lattice_observables measured = lattice_measure(gauge);
    uint32_t checksum[2];
    sum_words(data.data, lattice_written_encoding, gauge->geometry.sites, checksum);
    fprintf(file, "%s\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU3_GAUGE_3x3\nSTORAGE_FORMAT = 1.0\n",
            first_line);
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        fprintf(file, "DIMENSION_%d = %d\n", mu + 1, gauge->geometry.extent[mu]);
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        fprintf(file, "BOUNDARY_%d = PERIODIC\n", mu + 1);
    fprintf(file, "LINK_TRACE = %.12f\nPLAQUETTE = %.12f\nCHECKSUM = %08" PRIx32 "\n",
            measured.link_trace, measured.plaquette, checksum[0]);
    fputs("ENSEMBLE_ID = twinbench\nENSEMBLE_LABEL = twinbench\nSEQUENCE_NUMBER = 1\n", file);
    fprintf(file, "CREATOR = twinbench\nFLOATING_POINT = IEEE64BIG\n%s\n", last_line);
    fwrite(data.data, 1, data.size, file);
}
