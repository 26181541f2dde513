// The binary data that NERSC, LIME and MILC files have in common: sites in index order, and for
// each the links x, y, z, t as rows of complex numbers.
#pragma once

#include "core/base/files.h"
#include "core/lattice/gauge.h"

typedef struct {
    int real_bytes; // 4 or 8.
    int rows;       // 3, or 2 if the third is to be rebuilt.
    bool big_endian;
} lattice_encoding;

// What a file's header says, and where its data lies.
typedef struct {
    const char *format;
    int64_t extent[LATTICE_DIMENSIONS]; // Zeros if the file states none.
    lattice_encoding encoding;
    bool order_unstated; // Of the bytes. The data then tells.
    tb_bytes data; // From the first link on. It may be shorter or longer than the extents imply.
    int checksum_words; // 0 if the file states no checksum.
    uint32_t checksum[2];
    // Computes the format's checksum of `sites` sites.
    void (*sum)(const unsigned char *data, lattice_encoding encoding, int64_t sites,
                uint32_t checksum[2]);
    lattice_observables stated, stated_within; // NaN where not stated.
} lattice_header;

// The form in which we write.
static const lattice_encoding lattice_written_encoding = {
    .real_bytes = 8, .rows = 3, .big_endian = true};

static inline size_t lattice_site_bytes(lattice_encoding encoding) {
    return (size_t)encoding.real_bytes * (size_t)encoding.rows * 6 * LATTICE_DIMENSIONS;
}

// An unsigned integer of 2, 4 or 8 bytes.
static inline uint64_t lattice_read_word(const unsigned char *bytes, int size, bool big_endian) {
    uint64_t word = 0;
    for (int i = 0; i < size; i++)
        word = word << 8 | bytes[big_endian ? i : size - 1 - i];
    return word;
}

static inline void lattice_write_big_endian(unsigned char *bytes, int size, uint64_t word) {
    for (int i = 0; i < size; i++)
        bytes[i] = (unsigned char)(word >> 8 * (size - 1 - i));
}

static inline uint32_t lattice_rotate_left(uint32_t word, int64_t bits) {
    return word << bits | word >> ((32 - bits) % 32);
}

void lattice_decode_links(const unsigned char *data, lattice_encoding encoding,
                          const lattice_gauge *gauge);

// The links in lattice_written_encoding, in memory from the pool.
tb_status lattice_encode_links(const lattice_gauge *gauge, tb_pool *pool, tb_bytes *data);

// Whether the whole of `text` is a hexadecimal number of 32 bits.
bool lattice_parse_checksum(const char *text, uint32_t *checksum);
