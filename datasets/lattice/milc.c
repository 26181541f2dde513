// MILC: a header of 96 bytes, then 32-bit floats. The magic number tells the byte order.
#include "datasets/lattice/formats.h"

enum { MAGIC = 20103, EXTENTS_AT = 4, ORDER_AT = 84, CHECKSUMS_AT = 88, HEADER_BYTES = 96 };

static bool has_magic(tb_bytes file, bool big_endian) {
    return file.size >= 4 && lattice_read_word(file.data, 4, big_endian) == MAGIC;
}

bool lattice_is_milc(tb_bytes file) {
    return has_magic(file, true) || has_magic(file, false);
}

// Word i, rotated left by i mod 29 and by i mod 31, goes into an exclusive-or.
static void sum_words(const unsigned char *data, lattice_encoding encoding, int64_t sites,
                      uint32_t checksum[2]) {
    const int64_t words = sites * (int64_t)lattice_site_bytes(encoding) / 4;
    uint32_t sum29 = 0, sum31 = 0;
#pragma omp parallel for schedule(static) reduction(^ : sum29, sum31)
    for (int64_t i = 0; i < words; i++) {
        const uint32_t word = (uint32_t)lattice_read_word(data + 4 * i, 4, encoding.big_endian);
        sum29 ^= lattice_rotate_left(word, i % 29);
        sum31 ^= lattice_rotate_left(word, i % 31);
    }
    checksum[0] = sum29;
    checksum[1] = sum31;
}

tb_status lattice_parse_milc(tb_bytes file, lattice_header *header) {
    if (file.size < HEADER_BYTES)
        return TB_FAIL(TB_BAD_INPUT, "cut short: a MILC header has %d bytes, and the file %zu",
                       HEADER_BYTES, file.size);
    const bool big_endian = has_magic(file, true);
    if (lattice_read_word(file.data + ORDER_AT, 4, big_endian) != 0)
        return TB_FAIL(
            TB_BAD_INPUT,
            "a MILC checkpoint, whose sites are not in natural order; save it with save_serial");
    header->format = "MILC";
    header->encoding = (lattice_encoding){.real_bytes = 4, .rows = 3, .big_endian = big_endian};
    for (ptrdiff_t mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        header->extent[mu] =
            (int32_t)lattice_read_word(file.data + EXTENTS_AT + 4 * mu, 4, big_endian);
    header->checksum_words = 2;
    for (ptrdiff_t i = 0; i < 2; i++)
        header->checksum[i] =
            (uint32_t)lattice_read_word(file.data + CHECKSUMS_AT + 4 * i, 4, big_endian);
    header->sum = sum_words;
    header->data = (tb_bytes){file.data + HEADER_BYTES, file.size - HEADER_BYTES};
    return TB_OK;
}
