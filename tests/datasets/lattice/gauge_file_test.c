#include <stdlib.h>

#include "datasets/lattice/gauge_file.h"
#include "tests/support/lattice.h"

TestSuite(gauge_file, .init = scratch_enter, .fini = scratch_leave);

enum { LINKS = 4 * 2 * 4 * 2 * 6 };

static lattice_gauge original(void) {
    return test_gauge("random", "2x4x2x6");
}

// Reads the file "f", and gives its links' largest distance from the original's.
static tb_status read_back(const char *volume, double *distance) {
    lattice_file file;
    tb_status status = lattice_file_open("f", volume, &file);
    const lattice_gauge read = {.geometry = file.geometry,
                                .links = scratch_take(4 * file.geometry.sites, sizeof(su3))},
                        expected = original();
    if (status == TB_OK)
        status = lattice_file_read(&file, &read);
    lattice_file_close(&file);
    for (int i = 0; i < LINKS && status == TB_OK && distance; i++)
        *distance = fmax(i ? *distance : 0, su3_distance(read.links[i], expected.links[i]));
    return status;
}

static void assert_reads_within(const char *volume, double limit) {
    double distance = INFINITY;
    assert_ok(read_back(volume, &distance));
    cr_assert_leq(distance, limit);
}

static void put_word(FILE *file, uint64_t word, int size, bool big_endian) {
    for (int i = 0; i < size; i++)
        fputc((int)(word >> 8 * (big_endian ? size - 1 - i : i) & 255), file);
}

// The original's numbers as floats, by their bits.
static uint32_t *float_words(int rows) {
    const lattice_gauge gauge = original();
    uint32_t *words = scratch_take(LINKS * 6 * rows, sizeof *words);
    for (int i = 0; i < LINKS * 6 * rows; i++)
        memcpy(&words[i], &(float){(float)((double *)&gauge.links[i / (6 * rows)])[i % (6 * rows)]},
               4);
    return words;
}

static void finish_with_floats(FILE *file, int rows, bool big_endian) {
    const uint32_t *words = float_words(rows);
    for (int i = 0; i < LINKS * 6 * rows; i++)
        put_word(file, words[i], 4, big_endian);
    fclose(file);
}

static void write_nersc(const char *entries, int rows, bool big_endian) {
    FILE *file = fopen("f", "wb");
    fprintf(file, "BEGIN_HEADER\n%sEND_HEADER\n", entries);
    finish_with_floats(file, rows, big_endian);
}

static void write_milc(bool big_endian, uint32_t order) {
    const uint32_t *words = float_words(3);
    uint32_t header[24] = {20103, 2, 4, 2, 6, [21] = order};
    for (int i = 0; i < LINKS * 18; i++) {
        const uint64_t doubled = (uint64_t)words[i] << 32 | words[i];
        header[22] ^= (uint32_t)(doubled >> (32 - i % 29));
        header[23] ^= (uint32_t)(doubled >> (32 - i % 31));
    }
    FILE *file = fopen("f", "wb");
    for (int i = 0; i < 24; i++)
        put_word(file, header[i], 4, big_endian);
    finish_with_floats(file, 3, big_endian);
}

static void put_lime_header(FILE *file, const char *type, size_t length) {
    char padded[128] = {0};
    snprintf(padded, sizeof padded, "%s", type);
    put_word(file, 0x456789ab00010000, 8, true);
    put_word(file, length, 8, true);
    fwrite(padded, 1, sizeof padded, file);
}

static void write_scidac(const char *type, const char *xml) {
    FILE *file = fopen("f", "wb");
    put_lime_header(file, type, strlen(xml) + 1);
    fputs(xml, file);
    put_word(file, 0, (int)(8 - strlen(xml) % 8), true);
    put_lime_header(file, "scidac-binary-data", LINKS * 18 * 4);
    finish_with_floats(file, 3, true);
}

#define EXTENTS "DIMENSION_1 = 2\nDIMENSION_2 = 4\nDIMENSION_3 = 2\nDIMENSION_4 = 6\n"

Test(gauge_file, written_files_read_back_exactly_and_any_damage_is_refused) {
    const lattice_gauge gauge = original();
    for (int i = 0; i < 2; i++) {
        assert_ok(lattice_file_write("f", i ? "ildg" : "nersc", &gauge));
        assert_reads_within(NULL, 0);
        size_t size = 0;
        char *bytes = scratch_read("f", &size);
        for (size_t kept = 0; kept < size - 400; kept += kept < 600 ? 7 : 4001) {
            scratch_write("f", bytes, kept);
            cr_assert_eq(read_back(NULL, NULL), TB_BAD_INPUT, "%zu bytes", kept);
        }
        scratch_write("f", bytes, size / 2);
        assert_refused(read_back(NULL, NULL), "cut short");
        bytes[size / 2] ^= 4;
        scratch_write("f", bytes, size);
        assert_refused(read_back(NULL, NULL), "checksum");
    }
}

Test(gauge_file, nersc_defaults_to_two_rows_of_big_endian_floats) {
    write_nersc(EXTENTS, 2, true);
    assert_reads_within(NULL, 3e-7);
    assert_refused(read_back("2x4x2x8", NULL), "--volume says");
}

Test(gauge_file, nersc_headers_may_be_untidy) {
    uint32_t sum = 0;
    const uint32_t *words = float_words(3);
    for (int i = 0; i < LINKS * 18; i++)
        sum += words[i];
    char *entries = tb_format("\r\nfloating_point=IEEE32LITTLE \r\nCHECKSUM\t= %X\nNOTE = a = "
                              "b\nDATATYPE = 4D_SU3_GAUGE_3X3\n" EXTENTS,
                              sum);
    write_nersc(entries, 3, false);
    free(entries);
    assert_reads_within(NULL, 2e-7);
}

Test(gauge_file, a_bad_nersc_header_is_refused_by_its_cause) {
    static const char *const cases[][2] = {
        {EXTENTS "DATATYPE = 4D_SU2_GAUGE\n", "line 6"},
        {EXTENTS "FLOATING_POINT = IEEE32LITTLE\n", "not unitary"},
        {EXTENTS "FLOATING_POINT = IEEE64BIG\n", "cut short"},
        {EXTENTS "PLAQUETTE = 0.593700\n", "plaquette"},
        {EXTENTS "CHECKSUM = xyz\n", "CHECKSUM cannot be"},
        {EXTENTS "DIMENSION_4 = 4\n", "too long"},
        {EXTENTS "DIMENSION_4 = 5\n", "even"},
        {EXTENTS "DIMENSION_4 = 2000000000\n", "limit"},
        {"DIMENSION_1 = 2\n", "lacks DIMENSION_2"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        write_nersc(cases[i][0], 2, true);
        assert_refused(read_back(NULL, NULL), cases[i][1]);
    }
}

Test(gauge_file, links_outside_su3_are_refused_with_their_place) {
    const lattice_gauge gauge = original();
    su3 *link = lattice_stored_link(&gauge, (lattice_point){{1, 2, 0, 3}}, LATTICE_Z);
    for (int i = 0; i < 2; i++) {
        link->e[2][1] = i ? NAN : 1.01 * link->e[2][1];
        assert_ok(lattice_file_write("f", "ildg", &gauge));
        assert_refused(read_back(NULL, NULL), "the z link at site (1, 2, 0, 3)");
    }
}

Test(gauge_file, milc_files_are_read_in_both_byte_orders) {
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        write_milc(big_endian, 0);
        assert_reads_within(NULL, 2e-7);
    }
    size_t size = 0;
    char *bytes = scratch_read("f", &size);
    bytes[size - 1] ^= 1;
    scratch_write("f", bytes, size);
    assert_refused(read_back(NULL, NULL), "checksum");
    write_milc(true, 1);
    assert_refused(read_back(NULL, NULL), "natural order");
}

Test(gauge_file, scidac_extents_come_from_the_xml_or_the_user) {
    write_scidac("scidac-private-file-xml",
                 "\n<?xml version=\"1.0\"?><scidacFile><dims>2 4 2 6 </dims></scidacFile>");
    assert_reads_within(NULL, 2e-7);
    write_scidac("scidac-private-file-xml", "<scidacFile><dims>2 4");
    assert_refused(read_back(NULL, NULL), "bad XML");
    write_scidac("some-other-record", "anything");
    assert_refused(read_back(NULL, NULL), "--volume");
    assert_reads_within("2x4x2x6", 2e-7);
}

Test(gauge_file, an_unstated_byte_order_is_told_from_the_data) {
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        write_nersc(EXTENTS "FLOATING_POINT = IEEE32\n", 2, big_endian);
        assert_reads_within(NULL, 3e-7);
    }
}

Test(gauge_file, sloppy_xml_is_read_where_its_values_are_whole) {
    write_scidac(
        "ildg-format",
        "<?xml version=\"1.0?><ildgFormat xmlns=\"http://www.lqcd.org/ildg><!-- <lx>8</lx> -->"
        "<precision> 32 </precision>a & b<LX>2</LX><ly>4</ly><i:lz>2</i:lz><lt>6</lt>");
    assert_reads_within(NULL, 2e-7);
}

Test(gauge_file, written_files_have_the_entries_that_grid_needs) {
    const lattice_gauge gauge = original();
    for (int i = 0; i < 2; i++) {
        const char *entry = i ? "ildg-data-lfn" : "SEQUENCE_NUMBER = 1\n";
        size_t size = 0;
        assert_ok(lattice_file_write("f", i ? "ildg" : "nersc", &gauge));
        const char *bytes = scratch_read("f", &size);
        cr_assert_not_null(memmem(bytes, size, entry, strlen(entry)));
    }
}

Test(gauge_file, other_files_are_refused) {
    assert_refused(read_back(NULL, NULL), "No such file");
    scratch_write("f", "plaquette,0.59\n", 15);
    assert_refused(read_back(NULL, NULL), "not a gauge file");
}
