#include "reference/lattice/backend.h"

#include "core/base/processor.h"
#include "core/lattice/compression.h"
#include "reference/lattice/kernels.h"
#include "reference/lattice/lanes.h"

// `sites` are those of one block.
static lattice_hop plan_hop(const lattice_operator *op, int parity, const int32_t *sites,
                            int direction) {
    const lattice_geometry *geometry = &op->geometry;
    const int mu = direction / 2, step = direction % 2 ? -1 : 1, lanes = op->layout.lanes;
    const lattice_point from =
        lattice_moved(geometry, lattice_point_of(geometry, sites[0]), mu, step);
    const int64_t slot = lattice_slot(&op->layout, 1 - parity, lattice_site_at(geometry, from) / 2);
    lattice_hop hop = {.block = (int32_t)(slot / lanes), .flip = (uint16_t)(slot % lanes)};
    for (int lane = 0; lane < lanes && mu == LATTICE_T; lane++) {
        const int t = lattice_point_of(geometry, sites[lane]).x[mu] + step;
        if (t < 0 || t == geometry->extent[mu])
            hop.crossing |= (uint16_t)(1 << lane);
    }
    return hop;
}

// Returns how many records of links the hops use.
static int32_t plan_hops(const lattice_operator *op, int parity, const int32_t *sites,
                         lattice_hop *hops) {
    int32_t records = 0;
    for (int64_t i = 0; i < op->layout.blocks * LATTICE_HOPS; i++) {
        const int direction = (int)(i % LATTICE_HOPS);
        hops[i] = plan_hop(op, parity, sites + i / LATTICE_HOPS * op->layout.lanes, direction);
        const bool unit = op->temporal_gauge && direction / 2 == LATTICE_T && !hops[i].crossing;
        hops[i].link = unit ? -1 : records++;
    }
    return records;
}

static void pack_links(const lattice_gauge *gauge, const lattice_operator *op, const int32_t *sites,
                       const lattice_hop *hops, void *records) {
    const int lanes = op->layout.lanes;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < op->layout.blocks * LATTICE_HOPS; i++) {
        const int mu = (int)(i % LATTICE_HOPS / 2);
        for (int lane = 0; lane < lanes && hops[i].link >= 0; lane++) {
            const lattice_point point =
                lattice_point_of(&op->geometry, sites[i / LATTICE_HOPS * lanes + lane]);
            lattice_put_link(&op->layout, op->recon, records, (int64_t)hops[i].link * lanes + lane,
                             (i % 2 ? lattice_link_before : lattice_link)(gauge, point, mu));
        }
    }
}

static tb_status load_parity(const tb_context *context, const lattice_gauge *gauge,
                             const lattice_operator *op, int parity, lattice_cpu_links *links) {
    const int32_t *sites = op->layout.sites[parity];
    // One block more, since the kernels look ahead.
    TB_TRY(tb_pool_take(context->host, (op->layout.blocks + 1) * LATTICE_HOPS, sizeof(lattice_hop),
                        &links->hops[parity]));
    const int32_t records = plan_hops(op, parity, sites, links->hops[parity]);
    const size_t record_bytes =
        (size_t)(op->layout.lanes * op->recon) * tb_precision_bytes(op->precision);
    TB_TRY(tb_pool_take(context->host, records, record_bytes, &links->records[parity]));
    pack_links(gauge, op, sites, links->hops[parity], links->records[parity]);
    links->exceeds_cache = (double)records * (double)record_bytes > tb_cache_bytes();
    return TB_OK;
}

// Lists the blocks that one hop in time reaches over the slab's edge.
static tb_status plan_face(tb_pool *pool, const lattice_operator *op,
                           const lattice_cpu_links *links, int parity, int backward) {
    lattice_cpu_halo *halo = links->halo;
    TB_TRY(tb_pool_take(pool, op->layout.blocks, sizeof(lattice_face_block),
                        &halo->faces[parity][backward]));
    TB_TRY(
        tb_pool_take(pool, op->layout.blocks, sizeof(int32_t), &halo->ghost_of[parity][backward]));
    halo->count = 0;
    for (int64_t block = 0; block < op->layout.blocks; block++) {
        const lattice_hop hop =
            links->hops[parity][block * LATTICE_HOPS + 2 * LATTICE_T + backward];
        lattice_face_block face = {.block = hop.block};
        for (int lane = 0; lane < op->layout.lanes; lane++)
            face.lanes |= (uint16_t)((hop.crossing >> lane & 1) << (lane ^ hop.flip));
        halo->ghost_of[parity][backward][block] = halo->count;
        if (hop.crossing)
            halo->faces[parity][backward][halo->count++] = face;
    }
    return TB_OK;
}

static tb_status plan_halo(tb_pool *pool, const lattice_operator *op, lattice_cpu_links *links) {
    TB_TRY(tb_pool_take(pool, 1, sizeof *links->halo, &links->halo));
    lattice_cpu_halo *halo = links->halo;
    for (int backward = 0; backward < 2; backward++) {
        for (int parity = 0; parity < 2; parity++)
            if (op->writes[parity])
                TB_TRY(plan_face(pool, op, links, parity, backward));
        TB_TRY(tb_pool_take(pool, op->max_parts, lattice_face_bytes(op), &halo->send[backward]));
        TB_TRY(tb_pool_take(pool, op->max_parts, lattice_face_bytes(op), &halo->receive[backward]));
        TB_TRY(tb_pool_take(pool, (int64_t)op->max_parts * halo->count * op->layout.lanes,
                            lattice_spinor_bytes(op->precision), &halo->ghosts[backward]));
    }
    return TB_OK;
}

static tb_status load(const tb_context *context, const lattice_gauge *gauge, lattice_operator *op) {
    lattice_cpu_links *links = NULL;
    TB_TRY(tb_pool_take(context->host, 1, sizeof *links, &links));
    op->links = links;
    links->kernels = lattice_cpu_kernels_for(op->precision, lattice_max_lanes(&op->geometry));
    // In 16 bits a lane's 32 bits hold one complex number.
    op->layout = (lattice_layout){.precision = op->precision,
                                  .lanes = links->kernels->lanes,
                                  .chunk = op->precision == TB_HALF ? 2 : 1};
    tb_mark(context, "pack");
    TB_TRY(lattice_assign_lanes(&op->geometry, context->host, &op->layout));
    for (int parity = 0; parity < 2; parity++)
        if (op->writes[parity])
            TB_TRY(load_parity(context, gauge, op, parity, links));
    tb_mark(context, NULL);
    return lattice_is_split(&op->geometry) ? plan_halo(context->host, op, links) : TB_OK;
}

static tb_status dslash(const tb_context *context, const lattice_operator *op, bool adjoint,
                        const lattice_field *in, const lattice_field *out) {
    ((const lattice_cpu_links *)op->links)->kernels->dslash(op, adjoint, in, out);
    return TB_OK;
}

const lattice_backend lattice_cpu_backend = {
    .load = load,
    .dslash = dslash,
    .free_bytes = tb_available_bytes,
    .passes = &lattice_cpu_passes,
    .multigrid = &lattice_cpu_multigrid,
};
