// Where a site's neighbours and links are. Hop 2 mu comes from x + mu, and 2 mu + 1 from x - mu.
#pragma once

#include "gpu/lattice/storage.cuh"
#include "gpu/lattice/sweep.cuh"

namespace lattice {

constexpr int hops = 2 * LATTICE_DIMENSIONS;

__host__ __device__ constexpr int direction(int hop) {
    return hop / 2;
}

__host__ __device__ constexpr bool is_forward(int hop) {
    return hop % 2 == 0;
}

template <class Stored, Reuse Use>
__device__ Stored load_record(const char *records, uint32_t at) {
    return Stored::template load<Use>(records + size_t{at / LATTICE_GPU_LANES} * Stored::bytes,
                                      at % LATTICE_GPU_LANES);
}

class Neighbourhood {
  public:
    Sweep sweep;

    // For writing that parity of so many fields.
    Neighbourhood(const lattice_operator *op, int parity, int fields)
        : sweep(op, fields), parity(parity) {
        const auto *stored = static_cast<const lattice_gpu_links *>(op->links);
        for (int hop = 0; hop < hops; hop++)
            links[hop] = static_cast<const char *>(
                stored->records[is_forward(hop) ? parity : 1 - parity][direction(hop)]);
    }

    __device__ bool at_edge(const Site &site, int hop) const {
        return site.along(direction(hop)) ==
               (is_forward(hop) ? sweep.extent[direction(hop)] - 1 : 0);
    }

    __device__ uint32_t neighbour(const Site &site, int hop) const {
        const int mu = direction(hop);
        uint32_t offset = at_edge(site, hop) ? 1 - sweep.extent[mu] : 1;
        if (mu != LATTICE_X)
            offset *= sweep.stride[mu];
        else if ((site.x[1] + site.x[2] + site.x[3] + parity) % 2 != is_forward(hop))
            offset = 0; // One of the two neighbours along x has the site's own half index.
        return is_forward(hop) ? site.index + offset : site.index - offset;
    }

    // In the temporal gauge, the time links are stored `from_last_slice` on.
    template <class Stored, Reuse Use>
    __device__ Stored stored_link(const Site &site, int hop, bool from_last_slice) const {
        uint32_t at = is_forward(hop) ? site.index : neighbour(site, hop);
        if (from_last_slice)
            at -= sweep.sites - sweep.stride[LATTICE_T];
        return load_record<Stored, Use>(links[hop], at);
    }

  private:
    const char *links[hops];
    uint32_t parity;
};

} // namespace lattice
