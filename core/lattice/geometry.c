#include "core/lattice/geometry.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

tb_status lattice_geometry_make(const int64_t extent[LATTICE_DIMENSIONS],
                                lattice_geometry *geometry) {
    double sites = 1;
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
        if (extent[mu] < 2 || extent[mu] % 2 != 0)
            return TB_FAIL(TB_BAD_INPUT,
                           "the %c extent is %" PRId64
                           ", but every extent must be even and at least 2",
                           "xyzt"[mu], extent[mu]);
        sites *= (double)extent[mu];
    }
    if (sites > INT32_MAX)
        return TB_FAIL(TB_NO_MEMORY,
                       "a lattice of %.3g sites needs %s of memory for its links alone; the limit "
                       "is 2^31 - 1 sites",
                       sites,
                       tb_show_bytes(sites * LATTICE_DIMENSIONS * LATTICE_LINK_REALS * 8).text);
    *geometry = (lattice_geometry){.sites = (int64_t)sites, .communicator = &tb_single_rank};
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        geometry->extent[mu] = (int)extent[mu];
    return TB_OK;
}

// Returns how many extents the text holds, or 0 if it is malformed.
static int parse_extents(const char *text, int64_t extent[LATTICE_DIMENSIONS]) {
    for (int count = 0; isdigit((unsigned char)*text); text++) {
        char *end = NULL;
        const int64_t value = strtoll(text, &end, 10);
        const long repeats = *end == '^' ? strtol(end + 1, &end, 10) : 1;
        if (repeats < 1 || repeats > LATTICE_DIMENSIONS - count)
            return 0;
        for (long i = 0; i < repeats; i++)
            extent[count++] = value;
        text = end;
        if (tolower((unsigned char)*text) != 'x')
            return *text ? 0 : count;
    }
    return 0;
}

bool lattice_parse_extents(const char *text, int64_t extent[LATTICE_DIMENSIONS]) {
    const int count = parse_extents(text, extent);
    if (count == 1)
        extent[1] = extent[2] = extent[3] = extent[0];
    return count == 1 || count == LATTICE_DIMENSIONS;
}

tb_status lattice_geometry_parse(const char *text, lattice_geometry *geometry) {
    int64_t extent[LATTICE_DIMENSIONS] = {0};
    if (!lattice_parse_extents(text, extent))
        return TB_FAIL(
            TB_BAD_INPUT,
            "'%s' is no volume: write four extents, as in 24x24x24x64 or 24^3x64, or one for all",
            text);
    const tb_status status = lattice_geometry_make(extent, geometry);
    return status == TB_OK ? status : TB_FAIL(status, "volume %s: %s", text, tb_reason());
}

tb_words lattice_geometry_show(const lattice_geometry *geometry) {
    const int *extent = geometry->extent;
    return tb_show("%dx%dx%dx%d", extent[0], extent[1], extent[2], extent[3]);
}
