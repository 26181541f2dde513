// A gauge field on the host, what can be measured on it, and its temporal gauge.
#pragma once

#include "core/base/memory.h"
#include "core/lattice/geometry.h"
#include "core/lattice/su3.h"

typedef struct lattice_gauge {
    lattice_geometry geometry;
    su3 *links; // [site][mu]: U_mu(x), on the edge from x to x + mu. No boundary sign is stored.
    // NULL, or g(x) for each site. The field then stands for g(x) U_mu(x) g(x + mu)', in which
    // every time link is 1 except on the last slice.
    const su3 *temporal_frame;
    // For a slab with a halo: the time links that end on its first slice, as lattice_link gives
    // them.
    const su3 *entering;
} lattice_gauge;

typedef struct {
    double plaquette;  // The mean of Re tr / 3 over sites and the six planes.
    double link_trace; // The mean of Re tr U / 3.
} lattice_observables;

static inline su3 *lattice_stored_link(const lattice_gauge *gauge, lattice_point point, int mu) {
    return &gauge->links[lattice_site_at(&gauge->geometry, point) * LATTICE_DIMENSIONS + mu];
}

// U_mu(x), in the temporal gauge if the field has that frame.
su3 lattice_link(const lattice_gauge *gauge, lattice_point point, int mu);

// The same for U_mu(x - mu).
su3 lattice_link_before(const lattice_gauge *gauge, lattice_point point, int mu);

// The next point along mu, forwards or backwards. From a slab's edge, that is in its halo.
static inline lattice_point lattice_next_point(const lattice_gauge *gauge, lattice_point point,
                                               int mu, int step) {
    if (mu != LATTICE_T || !gauge->entering)
        return lattice_moved(&gauge->geometry, point, mu, step);
    point.x[mu] += step;
    return point;
}

// Measures the stored links. The result is the same at any thread count.
lattice_observables lattice_measure(const lattice_gauge *gauge);

// Returns the largest distance of a stored link from SU(3), infinite for a NaN, and its index.
double lattice_unitarity_error(const lattice_gauge *gauge, int64_t *worst_link);

void lattice_reunitarise(const lattice_gauge *gauge);

// Gives a field of unitary links its temporal frame. The stored links stay as they are.
tb_status lattice_fix_temporal_gauge(lattice_gauge *gauge, tb_pool *pool);
