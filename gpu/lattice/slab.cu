// The hops of a lattice that is split among ranks. The two edge slices are packed and sent, the
// interior is computed while they travel, and the edges come last.
#include "gpu/lattice/operands.cuh"
#include "gpu/lattice/stencil.cuh"

namespace lattice {
namespace {

// Time slices first, first + step and so on.
struct Slices {
    gpu::Divisor slice_sites;
    uint32_t first, step, sites;

    Slices(const lattice_operator *op, bool edges)
        : slice_sites(static_cast<int>(lattice_slice_sites(&op->geometry) / 2)) {
        const uint32_t extent = op->geometry.extent[LATTICE_T];
        first = edges ? 0 : 1;
        step = edges ? extent - 1 : 1;
        sites = (edges ? 2 : extent - 2) * slice_sites.value;
    }

    unsigned blocks() const {
        return gpu::blocks_for(sites, block_threads);
    }

    __device__ Site site(const Sweep &sweep, uint32_t turn) const {
        uint32_t rest = slice_sites.split(turn);
        Site at;
        at.x[LATTICE_T] = first + turn * step;
        at.index = rest + at.x[LATTICE_T] * slice_sites.value;
        at.x[LATTICE_X] = sweep.half_x.split(rest);
        at.x[LATTICE_Y] = sweep.y.split(rest);
        at.x[LATTICE_Z] = rest;
        return at;
    }
};

// One slice of a field, and the message for one hop in time: [part][word][site], with the scale of
// 16 bits as the last word.
template <class Number>
struct Face {
    Field<Number> field;
    size_t part_bytes;
    uint32_t first_site;
    uint32_t *message;
};

template <class Number>
struct Faces {
    Face<Number> of_hop[2];
};

// The grid is over sites, parts and the two hops.
template <class Number, bool Packing>
__global__ void move_faces(const Faces<Number> faces, uint32_t sites) {
    using Half = typename Field<Number>::Half;
    const uint32_t i = blockIdx.x * block_threads + threadIdx.x;
    if (i >= sites)
        return;
    const Face<Number> face = blockIdx.z ? faces.of_hop[1] : faces.of_hop[0];
    const Field<Number> field = face.field.moved(blockIdx.y * face.part_bytes);
    const uint32_t site = face.first_site + i, lane = site % LATTICE_GPU_LANES;
    char *record = (blockIdx.z ? field.upper : field.lower) + field.block_of(site);
    uint32_t *words =
        face.message + size_t{blockIdx.y} * (Half::word_count + is_fixed<Number>)*sites + i;
    Half half;
    if constexpr (Packing)
        half = Half::template load<Reuse::again>(record, lane);
    const auto move = [&](uint32_t &own, int k) {
        uint32_t &sent = words[size_t{sites} * k];
        (Packing ? sent : own) = Packing ? own : sent;
    };
    UNROLL
    for (int k = 0; k < Half::word_count; k++)
        move(half.words[k], k);
    if constexpr (is_fixed<Number>)
        move(*reinterpret_cast<uint32_t *>(field.scale_of(site)), Half::word_count);
    if constexpr (!Packing)
        half.template store<Reuse::again>(record, lane);
}

const lattice_gpu_halo &halo_of(const lattice_operator *op) {
    return static_cast<const lattice_gpu_links *>(op->links)->halo;
}

template <class Number>
Field<Number> ghost_of(const lattice_operator *op, int hop, bool adjoint, int part) {
    const lattice_field all = {&halo_of(op).layout, 0, op->max_parts, halo_of(op).ghosts[hop]},
                        one = lattice_field_part(&all, part);
    return Field<Number>(&one, adjoint);
}

template <class Number>
Neighbours<Number> neighbours_of(const lattice_operator *op, int parity, bool adjoint, int part) {
    return {{ghost_of<Number>(op, 0, adjoint, part), ghost_of<Number>(op, 1, adjoint, part)},
            static_cast<const char *>(halo_of(op).entering[parity]),
            {static_cast<RealOf<Number>>(lattice_edge_weight(op, false)),
             static_cast<RealOf<Number>>(lattice_edge_weight(op, true))}};
}

// The previous rank's forward hop reads our first slice, and the next one's backward hop our last.
template <class Number, bool Packing>
tb_status launch_moves(void *stream, const lattice_operator *op, bool adjoint,
                       const lattice_field *in) {
    const lattice_gpu_halo &halo = halo_of(op);
    const auto sites = static_cast<uint32_t>(lattice_slice_sites(&op->geometry) / 2);
    Faces<Number> faces;
    for (int hop = 0; hop < 2; hop++)
        faces.of_hop[hop] =
            Packing ? Face<Number>{Field<Number>(in, adjoint), lattice_field_stride(in->layout),
                                   hop * sites * (op->geometry.extent[LATTICE_T] - 1),
                                   static_cast<uint32_t *>(halo.send[hop])}
                    : Face<Number>{ghost_of<Number>(op, hop, adjoint, 0),
                                   lattice_field_stride(&halo.layout), 0,
                                   static_cast<uint32_t *>(halo.receive[hop])};
    return gpu::launch(
        {stream, dim3(gpu::blocks_for(sites, block_threads), in->count, 2), block_threads},
        move_faces<Number, Packing>, faces, sites);
}

// What `later` gets from now on waits for all that `earlier` has.
tb_status order(const lattice_gpu_halo &halo, void *earlier, void *later) {
    const auto event = static_cast<cudaEvent_t>(halo.event);
    TB_TRY(gpu_check(cudaEventRecord(event, static_cast<cudaStream_t>(earlier)),
                     "to record an event"));
    return gpu_check(cudaStreamWaitEvent(static_cast<cudaStream_t>(later), event),
                     "to order two streams");
}

// `compute` queues the work on some Slices. Once the faces are packed, the last exchange's messages
// and ghosts have been read too, so they may be written again.
template <class Number, class Compute>
tb_status with_exchange(void *stream, const lattice_operator *op, bool adjoint,
                        const lattice_field *in, Compute compute) {
    const lattice_gpu_halo &halo = halo_of(op);
    TB_TRY(order(halo, stream, halo.stream));
    TB_TRY((launch_moves<Number, true>(halo.stream, op, adjoint, in)));
    if (op->geometry.extent[LATTICE_T] > 2)
        TB_TRY(compute(Slices(op, false)));
    TB_TRY(gpu_check(cudaStreamSynchronize(static_cast<cudaStream_t>(halo.stream)), "in a kernel"));
    op->geometry.communicator->start_exchange(halo.send, halo.receive,
                                              in->count * lattice_face_bytes(op));
    op->geometry.communicator->finish_exchange();
    TB_TRY((launch_moves<Number, false>(halo.stream, op, adjoint, in)));
    TB_TRY(order(halo, halo.stream, stream));
    return compute(Slices(op, true));
}

template <class LinkFormat, class Number = typename LinkFormat::Number>
__global__ void __launch_bounds__(block_threads, resident_blocks<LinkFormat>)
    dslash(const Stencil<LinkFormat> stencil, const Slices slices, const Neighbours<Number> beyond,
           const Field<Number> in, const Field<Number> out) {
    const uint32_t turn = blockIdx.x * block_threads + threadIdx.x;
    if (turn >= slices.sites)
        return;
    const Site site = slices.site(stencil.sweep, turn);
    out.store(site.index, stencil.apply(in, site, stencil.load_early(site), beyond));
}

template <class LinkFormat, class Number = typename LinkFormat::Number>
__global__ void __launch_bounds__(block_threads,
                                  sizeof(Number) == 8 ? 2 : resident_blocks<LinkFormat>)
    hop(const Pass pass, unsigned shape, const Stencil<LinkFormat> stencil, const Slices slices,
        const Neighbours<Number> beyond, const Operands<Number> fields) {
    const Site site = slices.site(stencil.sweep, pass.turn());
    if (pass.begin())
        finish_site(pass, shape, fields, site.index,
                    stencil.apply(fields.in, site, stencil.load_early(site), beyond));
}

template <class LinkFormat, class Number = typename LinkFormat::Number>
tb_status launch_dslash(void *stream, const lattice_operator *op, bool adjoint,
                        const lattice_field *in, const lattice_field *out) {
    return with_exchange<Number>(stream, op, adjoint, in, [&](const Slices &slices) {
        for (int part = 0; part < in->count; part++) {
            const lattice_field from = lattice_field_part(in, part),
                                to = lattice_field_part(out, part);
            TB_TRY(gpu::launch({stream, slices.blocks(), block_threads}, dslash<LinkFormat>,
                               Stencil<LinkFormat>(op, out->parity, 1), slices,
                               neighbours_of<Number>(op, out->parity, adjoint, part),
                               Field<Number>(&from, adjoint), Field<Number>(&to, adjoint)));
        }
        return TB_OK;
    });
}

// Each launch's sums are added to the scalars' before the next one overwrites them.
template <class LinkFormat, class Number = typename LinkFormat::Number>
tb_status launch_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                     lattice_control control) {
    void *stream = queue->context->stream;
    const auto compute = [&](const Slices &slices) {
        TB_TRY(gpu::launch({stream, slices.blocks(), block_threads}, hop<LinkFormat>,
                           Pass(queue, control, slices.sites), shape_of(pass, control),
                           Stencil<LinkFormat>(pass->op, pass->out->parity, 1), slices,
                           neighbours_of<Number>(pass->op, pass->out->parity, pass->adjoint, 0),
                           Operands<Number>(pass)));
        return control.sums ? lattice_gpu_advance_alone(
                                  queue, slices.blocks(),
                                  {control.idle_from, control.sums, LATTICE_KEEP_ADDING})
                            : TB_OK;
    };
    TB_TRY(with_exchange<Number>(stream, pass->op, pass->adjoint, pass->in, compute));
    return control.sums ? lattice_gpu_advance_together(queue, control.step) : TB_OK;
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_slab_dslash(const tb_context *context, const lattice_operator *op,
                                  bool adjoint, const lattice_field *in, const lattice_field *out) {
    return lattice::with_format(op, [&](auto format) {
        return lattice::launch_dslash<decltype(format)>(context->stream, op, adjoint, in, out);
    });
}

tb_status lattice_gpu_slab_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                               lattice_control control) {
    return lattice::with_format(pass->op, [&](auto format) {
        return lattice::launch_hop<decltype(format)>(queue, pass, control);
    });
}
