#include "datasets/lattice/gauge_file.h"

#include <inttypes.h>
#include <string.h>

#include "core/lattice/halo.h"
#include "datasets/lattice/formats.h"

// Far above the rounding of 32-bit files (1e-6), and far below a smeared or misread link.
static const double max_unitarity_error = 1e-4;

// Headers are often computed in single precision, or before the links were rounded to it.
static const double header_leeway = 1e-5;

static const struct {
    bool (*recognises)(tb_bytes file);
    tb_status (*parse)(tb_bytes file, lattice_header *header);
} readers[] = {
    {lattice_is_nersc, lattice_parse_nersc},
    {lattice_is_lime, lattice_parse_lime},
    {lattice_is_milc, lattice_parse_milc},
};

bool lattice_is_gauge_file(tb_bytes bytes) {
    for (int i = 0; i < TB_COUNT(readers); i++)
        if (readers[i].recognises(bytes))
            return true;
    return false;
}

static tb_status parse_header(tb_bytes bytes, lattice_header *header) {
    *header = (lattice_header){.stated = {NAN, NAN}};
    for (int i = 0; i < TB_COUNT(readers); i++)
        if (readers[i].recognises(bytes))
            return readers[i].parse(bytes, header);
    if (bytes.size == 0)
        return TB_FAIL(TB_BAD_INPUT, "the file is empty");
    if (bytes.size >= 2 && bytes.data[0] == 0x1f && bytes.data[1] == 0x8b)
        return TB_FAIL(TB_BAD_INPUT, "compressed with gzip; unpack it first");
    return TB_FAIL(
        TB_BAD_INPUT,
        "not a gauge file: its first bytes are not those of NERSC, ILDG, SciDAC or MILC");
}

static tb_status settle_geometry(lattice_file *file, const char *volume) {
    const int64_t *extent = file->header.extent;
    if (!(extent[0] || extent[1] || extent[2] || extent[3])) {
        if (!volume)
            return TB_FAIL(TB_BAD_INPUT, "the file states no extents; give them with --volume");
        return lattice_geometry_parse(volume, &file->geometry);
    }
    if (lattice_geometry_make(extent, &file->geometry) != TB_OK)
        return TB_FAIL(TB_BAD_INPUT, "by its header, %s", tb_reason());
    lattice_geometry given = file->geometry;
    if (volume)
        TB_TRY(lattice_geometry_parse(volume, &given));
    if (memcmp(given.extent, file->geometry.extent, sizeof given.extent) != 0)
        return TB_FAIL(TB_BAD_INPUT, "the file's volume is %s, but --volume says %s",
                       lattice_geometry_show(&file->geometry).text, volume);
    return TB_OK;
}

static size_t needed_bytes(const lattice_file *file) {
    return (size_t)file->geometry.sites * lattice_site_bytes(file->header.encoding);
}

static tb_status check_size(lattice_file *file) {
    lattice_encoding *encoding = &file->header.encoding;
    const size_t present = file->header.data.size;
    if (encoding->real_bytes == 0) { // Not stated, so the size tells.
        encoding->real_bytes = 4;
        encoding->real_bytes = present > needed_bytes(file) ? 8 : 4;
    }
    if (present == needed_bytes(file))
        return TB_OK;
    return TB_FAIL(TB_BAD_INPUT,
                   "%s: %s sites with %d rows of %d-bit numbers take %zu bytes, and it has %zu",
                   present < needed_bytes(file) ? "cut short" : "too long",
                   lattice_geometry_show(&file->geometry).text, encoding->rows,
                   8 * encoding->real_bytes, needed_bytes(file), present);
}

// How far the first site's links are from SU(3) when they are read in that byte order.
static double first_site_error(const lattice_header *header, bool big_endian) {
    su3 links[LATTICE_DIMENSIONS];
    const lattice_gauge site = {.geometry.sites = 1, .links = links};
    lattice_encoding encoding = header->encoding;
    encoding.big_endian = big_endian;
    lattice_decode_links(header->data.data, encoding, &site);
    int64_t link = 0;
    return lattice_unitarity_error(&site, &link);
}

// Only one order gives unitary links. That also serves a file without a checksum, and where there
// is one, it confirms the choice.
static void settle_byte_order(lattice_header *header) {
    if (header->order_unstated)
        header->encoding.big_endian = !(first_site_error(header, false) <= max_unitarity_error);
}

static tb_status name_file(const lattice_file *file, tb_status status) {
    return status == TB_OK ? status : TB_FAIL(status, "%s: %s", file->path, tb_reason());
}

tb_status lattice_file_open(const char *path, const char *volume, lattice_file *file) {
    *file = (lattice_file){.path = path};
    tb_bytes bytes;
    TB_TRY(tb_map_file(path, &file->mapping, &bytes));
    TB_TRY(name_file(file, parse_header(bytes, &file->header)));
    TB_TRY(name_file(file, settle_geometry(file, volume)));
    TB_TRY(name_file(file, check_size(file)));
    settle_byte_order(&file->header);
    return TB_OK;
}

static tb_status check_checksum(const lattice_file *file) {
    const lattice_header *header = &file->header;
    uint32_t computed[2] = {0, 0};
    header->sum(header->data.data, header->encoding, file->geometry.sites, computed);
    for (int i = 0; i < header->checksum_words; i++)
        if (computed[i] != header->checksum[i])
            return TB_FAIL(TB_BAD_INPUT,
                           "corrupt: the data has the checksum %08" PRIx32
                           ", but the file states %08" PRIx32,
                           computed[i], header->checksum[i]);
    return TB_OK;
}

static tb_status check_unitarity(lattice_file *file, const lattice_gauge *gauge) {
    int64_t link = 0;
    file->unitarity_error = lattice_unitarity_error(gauge, &link);
    if (file->unitarity_error <= max_unitarity_error)
        return TB_OK;
    const lattice_point at = lattice_point_of(
        &file->geometry, lattice_first_site(&gauge->geometry) + link / LATTICE_DIMENSIONS);
    return TB_FAIL(TB_BAD_INPUT,
                   "the links are not unitary with determinant 1: the %c link at site (%d, %d, %d, "
                   "%d) is %.2g from SU(3), and the limit is %g",
                   "xyzt"[link % LATTICE_DIMENSIONS], at.x[0], at.x[1], at.x[2], at.x[3],
                   file->unitarity_error, max_unitarity_error);
}

static tb_status check_stated(const char *name, double measured, double stated, double within) {
    if (isnan(stated) || fabs(measured - stated) <= within + header_leeway)
        return TB_OK;
    return TB_FAIL(TB_BAD_INPUT,
                   "the links have the %s %.10f, but the header states %.10f; are the extents in "
                   "the right order?",
                   name, measured, stated);
}

static tb_status read_links(lattice_file *file, const lattice_gauge *gauge) {
    const lattice_header *header = &file->header;
    TB_TRY(gauge->geometry.communicator->rank == 0 ? check_checksum(file) : TB_OK);
    lattice_decode_links(header->data.data + (size_t)lattice_first_site(&gauge->geometry) *
                                                 lattice_site_bytes(header->encoding),
                         header->encoding, gauge);
    TB_TRY(check_unitarity(file, gauge));
    TB_TRY(lattice_measure_slab(*gauge, &file->measured));
    TB_TRY(check_stated("plaquette", file->measured.plaquette, header->stated.plaquette,
                        header->stated_within.plaquette));
    return check_stated("link trace", file->measured.link_trace, header->stated.link_trace,
                        header->stated_within.link_trace);
}

tb_status lattice_file_read(lattice_file *file, const lattice_gauge *gauge) {
    return name_file(file, read_links(file, gauge));
}

tb_status lattice_file_check_sum(const lattice_file *file) {
    return name_file(file, check_checksum(file));
}

void lattice_file_close(lattice_file *file) {
    tb_pool_release(&file->mapping);
}

typedef struct {
    const char *format;
    const lattice_gauge *gauge;
} write_job;

static tb_status write_gauge(FILE *file, const void *subject) {
    const write_job *job = subject;
    tb_pool pool = {0};
    tb_bytes data;
    TB_TRY(lattice_encode_links(job->gauge, &pool, &data));
    (strcmp(job->format, "ildg") == 0 ? lattice_write_ildg : lattice_write_nersc)(file, job->gauge,
                                                                                  data);
    tb_pool_release(&pool);
    return TB_OK;
}

tb_status lattice_file_write(const char *path, const char *format, const lattice_gauge *gauge) {
    return tb_write_file(path, write_gauge, &(write_job){format, gauge});
}
