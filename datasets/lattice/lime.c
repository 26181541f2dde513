// ILDG and SciDAC files: LIME records, each a big-endian header and a payload padded to 8 bytes.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "datasets/lattice/formats.h"
#include "datasets/lattice/xml.h"

enum {
    MAGIC = 0x456789ab,
    VERSION_AT = 4,
    FLAGS_AT = 6,
    LENGTH_AT = 8,
    TYPE_AT = 16,
    HEADER_BYTES = 144
};
enum { MESSAGE_BEGINS = 0x8000, MESSAGE_ENDS = 0x4000 };

enum {
    ILDG_FORMAT,
    ILDG_DATA,
    ILDG_NAME,
    SCIDAC_FILE,
    SCIDAC_RECORD,
    SCIDAC_DATA,
    SCIDAC_CHECKSUM,
    KNOWN_TYPES
};

static const char *const types[KNOWN_TYPES] = {
    [ILDG_FORMAT] = "ildg-format",
    [ILDG_DATA] = "ildg-binary-data",
    [ILDG_NAME] = "ildg-data-lfn",
    [SCIDAC_FILE] = "scidac-private-file-xml",
    [SCIDAC_RECORD] = "scidac-private-record-xml",
    [SCIDAC_DATA] = "scidac-binary-data",
    [SCIDAC_CHECKSUM] = "scidac-checksum",
};

bool lattice_is_lime(tb_bytes file) {
    return file.size >= 4 && lattice_read_word(file.data, 4, true) == MAGIC;
}

static size_t padding(uint64_t length) {
    return (8 - length % 8) % 8;
}

// Each site's CRC-32, rotated left by its index mod 29 and mod 31, goes into an exclusive-or.
static void sum_sites(const unsigned char *data, lattice_encoding encoding, int64_t sites,
                      uint32_t checksum[2]) {
    const size_t site_bytes = lattice_site_bytes(encoding);
    uint32_t suma = 0, sumb = 0;
#pragma omp parallel for schedule(static) reduction(^ : suma, sumb)
    for (int64_t i = 0; i < sites; i++) {
        const uint32_t crc = (uint32_t)crc32(0, data + (size_t)i * site_bytes, (uInt)site_bytes);
        suma ^= lattice_rotate_left(crc, i % 29);
        sumb ^= lattice_rotate_left(crc, i % 31);
    }
    checksum[0] = suma;
    checksum[1] = sumb;
}

// Finds the first record of each known type.
static tb_status find_records(tb_bytes file, tb_bytes records[KNOWN_TYPES]) {
    for (size_t at = 0; at < file.size;) {
        const unsigned char *header = file.data + at;
        if (file.size - at < HEADER_BYTES)
            return TB_FAIL(TB_BAD_INPUT, "cut short inside the LIME header at byte %zu", at);
        if (lattice_read_word(header, 4, true) != MAGIC)
            return TB_FAIL(TB_BAD_INPUT, "corrupt: no LIME record starts at byte %zu", at);
        const uint64_t length = lattice_read_word(header + LENGTH_AT, 8, true);
        at += HEADER_BYTES;
        if (length > file.size - at)
            return TB_FAIL(TB_BAD_INPUT,
                           "cut short: the LIME record at byte %zu has %" PRIu64
                           " bytes, and only %zu are left",
                           at - HEADER_BYTES, length, file.size - at);
        for (int type = 0; type < KNOWN_TYPES; type++)
            if (!records[type].data &&
                strncmp((const char *)header + TYPE_AT, types[type], HEADER_BYTES - TYPE_AT) == 0)
                records[type] = (tb_bytes){file.data + at, length};
        at += length + padding(length);
    }
    return TB_OK;
}

// An element's text, or "" if the record or the element is absent.
static tb_status element(const tb_bytes records[], int type, const char *name, tb_words *text) {
    *text = (tb_words){""};
    const tb_status status =
        records[type].data ? lattice_xml_text(records[type], name, text) : TB_OK;
    return status == TB_OK ? status
                           : TB_FAIL(status, "the %s record: %s", types[type], tb_reason());
}

static tb_status bad_element(int type, const char *name, const char *text) {
    return TB_FAIL(TB_BAD_INPUT, "the %s record: <%s> cannot be '%s'", types[type], name, text);
}

static tb_status read_ildg_format(const tb_bytes records[], lattice_header *header) {
    tb_words text;
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
        const char name[] = {'l', "xyzt"[mu], '\0'};
        TB_TRY(element(records, ILDG_FORMAT, name, &text));
        if (!tb_parse_integer(text.text, &header->extent[mu]))
            return bad_element(ILDG_FORMAT, name, text.text);
    }
    TB_TRY(element(records, ILDG_FORMAT, "field", &text));
    if (*text.text && strcmp(text.text, "su3gauge") != 0)
        return TB_FAIL(TB_BAD_INPUT, "holds the field '%s', not su3gauge", text.text);
    TB_TRY(element(records, ILDG_FORMAT, "rows", &text));
    header->encoding.rows = strcmp(text.text, "2") == 0 ? 2 : 3;
    TB_TRY(element(records, ILDG_FORMAT, "precision", &text));
    if (!tb_listed("32,64", text.text))
        return bad_element(ILDG_FORMAT, "precision", text.text);
    header->encoding.real_bytes = *text.text == '3' ? 4 : 8;
    return TB_OK;
}

// Whatever is not stated stays zero.
static tb_status read_scidac_format(const tb_bytes records[], lattice_header *header) {
    tb_words text;
    TB_TRY(element(records, SCIDAC_FILE, "dims", &text));
    char *at = text.text;
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        header->extent[mu] = strtoll(at, &at, 10);
    if (*at)
        return bad_element(SCIDAC_FILE, "dims", text.text);
    TB_TRY(element(records, SCIDAC_RECORD, "datatype", &text));
    if (strstr(text.text, "Fermion") || strstr(text.text, "Propagator") ||
        strstr(text.text, "Vector"))
        return TB_FAIL(TB_BAD_INPUT, "holds a %s, not a gauge field", text.text);
    TB_TRY(element(records, SCIDAC_RECORD, "precision", &text));
    header->encoding.real_bytes = *text.text == 'F' ? 4 : *text.text == 'D' ? 8 : 0;
    return TB_OK;
}

static tb_status read_checksum(const tb_bytes records[], lattice_header *header) {
    static const char *const names[] = {"suma", "sumb"};
    header->checksum_words = records[SCIDAC_CHECKSUM].data ? 2 : 0;
    for (int i = 0; i < TB_COUNT(names) && header->checksum_words > 0; i++) {
        tb_words text;
        TB_TRY(element(records, SCIDAC_CHECKSUM, names[i], &text));
        if (!lattice_parse_checksum(text.text, &header->checksum[i]))
            return bad_element(SCIDAC_CHECKSUM, names[i], text.text);
    }
    return TB_OK;
}

tb_status lattice_parse_lime(tb_bytes file, lattice_header *header) {
    tb_bytes records[KNOWN_TYPES] = {{0}};
    TB_TRY(find_records(file, records));
    header->format = records[ILDG_DATA].data ? "ILDG" : "SciDAC";
    header->data = records[records[ILDG_DATA].data ? ILDG_DATA : SCIDAC_DATA];
    if (!header->data.data)
        return TB_FAIL(TB_BAD_INPUT,
                       "a LIME file without links: it has no %s or %s record, and may be cut short",
                       types[ILDG_DATA], types[SCIDAC_DATA]);
    header->encoding = (lattice_encoding){.rows = 3, .big_endian = true};
    header->sum = sum_sites;
    TB_TRY(records[ILDG_FORMAT].data ? read_ildg_format(records, header)
                                     : read_scidac_format(records, header));
    return read_checksum(records, header);
}

static void write_record(FILE *file, int type, int flags, const void *payload, size_t length) {
    unsigned char header[HEADER_BYTES] = {0};
    lattice_write_big_endian(header, 4, MAGIC);
    lattice_write_big_endian(header + VERSION_AT, 2, 1);
    lattice_write_big_endian(header + FLAGS_AT, 2, (uint64_t)flags);
    lattice_write_big_endian(header + LENGTH_AT, 8, length);
    snprintf((char *)header + TYPE_AT, HEADER_BYTES - TYPE_AT, "%s", types[type]);
    fwrite(header, 1, sizeof header, file);
    fwrite(payload, 1, length, file);
    fwrite((char[8]){0}, 1, padding(length), file);
}

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"

void lattice_write_ildg(FILE *file, const lattice_gauge *gauge, tb_bytes data) {
    const int *extent = gauge->geometry.extent;
    uint32_t sums[2];
    sum_sites(data.data, lattice_written_encoding, gauge->geometry.sites, sums);
    char *format = tb_format(
        XML_DECLARATION
        "<ildgFormat "
        "xmlns=\"http://www.lqcd.org/ildg\"><version>1.0</version><field>su3gauge</"
        "field><precision>64</precision><lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></ildgFormat>",
        extent[0], extent[1], extent[2], extent[3]);
    char *checksum =
        tb_format(XML_DECLARATION "<scidacChecksum><version>1.0</version><suma>%" PRIx32
                                  "</suma><sumb>%" PRIx32 "</sumb></scidacChecksum>",
                  sums[0], sums[1]);
    const tb_words name = tb_show("lfn://twinbench/%08" PRIx32 "%08" PRIx32, sums[0], sums[1]);
    write_record(file, ILDG_FORMAT, MESSAGE_BEGINS, format, strlen(format));
    write_record(file, ILDG_DATA, 0, data.data, data.size);
    write_record(file, ILDG_NAME, 0, name.text, strlen(name.text));
    write_record(file, SCIDAC_CHECKSUM, MESSAGE_ENDS, checksum, strlen(checksum));
    free(checksum);
    free(format);
}
