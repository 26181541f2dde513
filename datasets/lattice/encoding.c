#include "datasets/lattice/encoding.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static double decode_real(const unsigned char *bytes, lattice_encoding encoding) {
    if (encoding.real_bytes == 4) {
        const uint32_t bits = (uint32_t)lattice_read_word(bytes, 4, encoding.big_endian);
        float value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    const uint64_t bits = lattice_read_word(bytes, 8, encoding.big_endian);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void lattice_decode_links(const unsigned char *data, lattice_encoding encoding,
                          const lattice_gauge *gauge) {
    const int reals = encoding.rows * 6;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < gauge->geometry.sites * LATTICE_DIMENSIONS; i++) {
        double numbers[LATTICE_LINK_REALS] = {0};
        for (int k = 0; k < reals; k++)
            numbers[k] = decode_real(data + (i * reals + k) * encoding.real_bytes, encoding);
        memcpy(&gauge->links[i], numbers, sizeof numbers);
        if (encoding.rows == 2)
            gauge->links[i] = su3_completed(gauge->links[i]);
    }
}

tb_status lattice_encode_links(const lattice_gauge *gauge, tb_pool *pool, tb_bytes *data) {
    const int64_t reals = gauge->geometry.sites * LATTICE_DIMENSIONS * LATTICE_LINK_REALS;
    unsigned char *bytes = NULL;
    TB_TRY(tb_pool_take(pool, reals, sizeof(double), &bytes));
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < reals; i++) {
        uint64_t bits;
        memcpy(&bits, (const double *)gauge->links + i, sizeof bits);
        lattice_write_big_endian(bytes + 8 * i, 8, bits);
    }
    *data = (tb_bytes){bytes, (size_t)reals * sizeof(double)};
    return TB_OK;
}

bool lattice_parse_checksum(const char *text, uint32_t *checksum) {
    char *end = NULL;
    const unsigned long long value = strtoull(text, &end, 16);
    *checksum = (uint32_t)value;
    return isxdigit((unsigned char)*text) && *end == '\0' && value <= UINT32_MAX;
}
