// The sites of a periodic four-dimensional lattice with even extents.
//
// Site x has the index x + Lx (y + Ly (z + Lz t)) and the parity (x + y + z + t) mod 2. Among the
// sites of its parity it has the half index, which is its index divided by two.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/communicator.h"
#include "core/base/text.h"

TB_BEGIN_C

enum { LATTICE_X, LATTICE_Y, LATTICE_Z, LATTICE_T, LATTICE_DIMENSIONS };
enum { LATTICE_EVEN, LATTICE_ODD };
enum { LATTICE_LINK_REALS = 18, LATTICE_SPINOR_REALS = 24 };

typedef struct {
    int extent[LATTICE_DIMENSIONS]; // Of the part that this rank holds.
    int64_t sites;
    const tb_communicator *communicator;
} lattice_geometry;

typedef struct {
    int x[LATTICE_DIMENSIONS];
} lattice_point;

// Refuses extents that are odd or under 2, and lattices of 2^31 sites or more.
tb_status lattice_geometry_make(const int64_t extent[LATTICE_DIMENSIONS],
                                lattice_geometry *geometry);

// Reads "24x24x24x64", "24^3x64", or "24" for 24^4.
bool lattice_parse_extents(const char *text, int64_t extent[LATTICE_DIMENSIONS]);
tb_status lattice_geometry_parse(const char *text, lattice_geometry *geometry);

tb_words lattice_geometry_show(const lattice_geometry *geometry);

// Whether the ranks can each have a slab of an even number of time slices.
static inline bool lattice_can_split(const lattice_geometry *whole, int ranks) {
    return whole->extent[LATTICE_T] % (2 * ranks) == 0;
}

// This rank's slab, which is the whole for a single rank.
static inline lattice_geometry lattice_slab_of(lattice_geometry whole,
                                               const tb_communicator *ranks) {
    whole.extent[LATTICE_T] /= ranks->size;
    whole.sites /= ranks->size;
    whole.communicator = ranks;
    return whole;
}

static inline bool lattice_is_split(const lattice_geometry *geometry) {
    return geometry->communicator->size > 1;
}

// The index in the whole lattice of the slab's first site.
static inline int64_t lattice_first_site(const lattice_geometry *geometry) {
    return geometry->communicator->rank * geometry->sites;
}

static inline int64_t lattice_slice_sites(const lattice_geometry *geometry) {
    return geometry->sites / geometry->extent[LATTICE_T];
}

static inline lattice_point lattice_point_of(const lattice_geometry *geometry, int64_t site) {
    lattice_point point;
    uint32_t rest = (uint32_t)site;
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
        point.x[mu] = (int)(rest % (uint32_t)geometry->extent[mu]);
        rest /= (uint32_t)geometry->extent[mu];
    }
    return point;
}

static inline int64_t lattice_site_at(const lattice_geometry *geometry, lattice_point point) {
    int64_t site = 0;
    for (int mu = LATTICE_T; mu >= 0; mu--)
        site = site * geometry->extent[mu] + point.x[mu];
    return site;
}

static inline int lattice_parity_at(lattice_point point) {
    return (point.x[0] + point.x[1] + point.x[2] + point.x[3]) % 2;
}

// The point `steps` away along mu, where |steps| is at most the extent.
static inline lattice_point lattice_moved(const lattice_geometry *geometry, lattice_point point,
                                          int mu, int steps) {
    const int extent = geometry->extent[mu];
    for (int nu = 0; nu < LATTICE_DIMENSIONS;
         nu++) { // No index by mu, so the point stays in registers.
        const int x = point.x[nu] + steps;
        point.x[nu] = nu != mu ? point.x[nu] : x < 0 ? x + extent : x >= extent ? x - extent : x;
    }
    return point;
}

// The site one step away. Direction 2 mu is forwards along mu, and 2 mu + 1 backwards.
static inline int64_t lattice_neighbour(const lattice_geometry *geometry, int64_t site,
                                        int direction) {
    return lattice_site_at(geometry, lattice_moved(geometry, lattice_point_of(geometry, site),
                                                   direction / 2, direction % 2 ? -1 : 1));
}

// A site's place when the even sites come first.
static inline int64_t lattice_place_by_parity(const lattice_geometry *geometry, int64_t site) {
    return lattice_parity_at(lattice_point_of(geometry, site)) * (geometry->sites / 2) + site / 2;
}

// The site with that parity and half index.
static inline int64_t lattice_site_of(const lattice_geometry *geometry, int parity, int64_t half) {
    return 2 * half + (parity ^ lattice_parity_at(lattice_point_of(geometry, 2 * half)));
}

TB_END_C
