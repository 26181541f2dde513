// A thread for each state of each column. Matrices pass through shared memory in slices of PBS
// columns.
#include "gpu/phylo/paper.h"
#include "gpu/runtime/launch.cuh"

namespace {

constexpr int max_threads = 1024, transpose_tile = 16, reducing_threads = 128;

template <class Real, int PAD>
struct Thread {
    const phylo_paper &paper;
    int state;
    int64_t column, pattern;
    Real *vectors[2], *slices[2]; // In shared memory. The vectors are those of this column.

    __device__ Thread(const phylo_paper &p, unsigned block) : paper(p), state(threadIdx.x % PAD) {
        extern __shared__ double shared[];
        column = int64_t{block} * p.block_columns + threadIdx.x / PAD;
        pattern = p.first + column;
        for (int i = 0; i < 2; i++) {
            Real *start = reinterpret_cast<Real *>(shared);
            vectors[i] = start + i * blockDim.x + threadIdx.x - state;
            slices[i] = start + 2 * blockDim.x + i * p.staged_columns * PAD;
        }
    }

    __device__ Real &entry(void *buffer, int64_t node, int r) const {
        const int64_t vector = (node * paper.categories + r) * paper.capacity + column;
        return static_cast<Real *>(buffer)[vector * PAD + state];
    }

    __device__ Real &post(int edge, int r) const {
        return entry(paper.post, edge - paper.taxa, r);
    }
    __device__ Real &pre(int edge, int r) const {
        return entry(paper.pre, edge, r);
    }
    __device__ int symbol(int tip) const {
        return paper.tips[tip * paper.padded_patterns + pattern];
    }

    __device__ const Real *matrix(int edge, int r) const {
        return static_cast<const Real *>(paper.matrices) +
               (int64_t{r} * paper.edges + edge) * paper.matrix_entries;
    }

    // A tip needs no product: its symbol picks a column of the matrix.
    __device__ Real tip_message(int tip, int r) const {
        const int k = symbol(tip);
        return matrix(tip, r)[(k < paper.states ? k : PAD + k - paper.states) * PAD + state];
    }

    // COUNT independent products, each of a matrix and the vector of which `inputs` has an entry.
    // A matrix of four states can be turned as it is loaded.
    template <int COUNT, bool TURNED = false>
    __device__ void multiply(const Real *const (&matrices)[COUNT], Real (&inputs)[COUNT]) const {
        Real sums[COUNT] = {};
        for (int first = 0; first < PAD; first += paper.staged_columns) {
            const int count = min(paper.staged_columns, PAD - first);
            __syncthreads();
            UNROLL
            for (int m = 0; m < COUNT; m++) {
                if (first == 0)
                    vectors[m][state] = inputs[m];
                for (int i = threadIdx.x; i < count * PAD; i += blockDim.x)
                    slices[m][i] =
                        matrices[m][TURNED ? i % PAD * PAD + first + i / PAD : first * PAD + i];
            }
            __syncthreads();
#pragma unroll 4
            for (int t = 0; t < count; t++)
                for (int m = 0; m < COUNT; m++)
                    sums[m] += slices[m][t * PAD + state] * vectors[m][first + t];
        }
        UNROLL
        for (int m = 0; m < COUNT; m++)
            inputs[m] = sums[m];
    }

    template <bool TURNED = false>
    __device__ Real product(const Real *matrix, Real input) const {
        Real inputs[1] = {input};
        multiply<1, TURNED>({matrix}, inputs);
        return inputs[0];
    }

    __device__ Real message(int edge, int r) const {
        return edge < paper.taxa ? tip_message(edge, r) : product(matrix(edge, r), post(edge, r));
    }

    // Tree-reduces both values over the column's states. Every thread gets the results.
    template <class Operation>
    __device__ void reduce(Real &a, Real &b, Operation join) const {
        __syncthreads();
        vectors[0][state] = a;
        vectors[1][state] = b;
        UNROLL
        for (int half = PAD / 2; half > 0; half /= 2) {
            __syncthreads();
            for (int i = 0; i < 2 && state < half; i++)
                vectors[i][state] = join(vectors[i][state], vectors[i][state + half]);
        }
        __syncthreads();
        a = vectors[0][0];
        b = vectors[1][0];
    }
};

// Blocks are (column block, category).
template <class Real, int PAD>
__global__ void __launch_bounds__(max_threads)
    post_order(const __grid_constant__ phylo_paper paper, phylo_paper_call call) {
    const Thread<Real, PAD> thread(paper, blockIdx.x);
    const int r = blockIdx.y;
    Real messages[2];
    if (call.first >= paper.taxa && call.second >= paper.taxa) {
        messages[0] = thread.post(call.first, r);
        messages[1] = thread.post(call.second, r);
        thread.template multiply<2>({thread.matrix(call.first, r), thread.matrix(call.second, r)},
                                    messages);
    } else {
        messages[1] = thread.tip_message(call.second, r);
        messages[0] = thread.message(call.first, r);
    }
    thread.post(call.node, r) = messages[0] * messages[1];
}

template <class Real, int PAD>
__global__ void __launch_bounds__(max_threads)
    pre_order(const __grid_constant__ phylo_paper paper, phylo_paper_call call) {
    const Thread<Real, PAD> thread(paper, blockIdx.x);
    const int r = blockIdx.y;
    const Real parent = thread.pre(call.first, r);
    const Real above = parent * thread.message(call.second, r);
    const Real *transpose = static_cast<const Real *>(paper.transposes) +
                            (int64_t{r} * paper.edges + call.node) * PAD * PAD;
    thread.pre(call.node, r) = thread.template product<PAD == 4>(
        PAD == 4 ? thread.matrix(call.node, r) : transpose, above);
}

// Divides a column's vectors by the power of two of their largest entry in any category.
template <class Real, int PAD>
__global__ void __launch_bounds__(max_threads)
    rescale(const __grid_constant__ phylo_paper paper, phylo_paper_call call) {
    const Thread<Real, PAD> thread(paper, blockIdx.x);
    const bool upward = call.kernel == PHYLO_RESCALE_POST;
    const auto entry = [&](int r) -> Real & {
        return upward ? thread.post(call.node, r) : thread.pre(call.node, r);
    };
    Real largest = 0, unused = 0;
    for (int r = 0; r < paper.categories; r++)
        largest = max(largest, entry(r));
    thread.reduce(largest, unused, [](Real a, Real b) { return max(a, b); });
    const int exponent = largest > 0 ? ilogb(largest) : 0;
    for (int r = 0; r < paper.categories; r++)
        entry(r) = scalbn(entry(r), -exponent);
    if (upward && thread.state == 0)
        paper.exponents[thread.column] =
            exponent + (call.node > paper.taxa ? paper.exponents[thread.column] : 0);
}

template <class Real, int PAD>
__global__ void __launch_bounds__(max_threads)
    root(const __grid_constant__ phylo_paper paper, phylo_paper_call) {
    const Thread<Real, PAD> thread(paper, blockIdx.x);
    Real likelihood = 0, unused = 0;
    for (int r = 0; r < paper.categories; r++) {
        const Real frequency =
            thread.state < paper.states ? paper.frequencies[r * paper.states + thread.state] : 0;
        likelihood += Real(paper.weights[r]) * frequency * thread.post(paper.edges, r);
        if (paper.pre)
            thread.pre(paper.edges, r) = frequency;
    }
    thread.reduce(likelihood, unused, [](Real a, Real b) { return a + b; });
    if (thread.state == 0 && thread.pattern < paper.patterns)
        paper.log_likelihoods[thread.pattern] =
            log(double{likelihood}) + M_LN2 * paper.exponents[thread.column];
}

// Eq. 8, with p.(Q' q). Blocks are edge by edge, and within each column block by column block.
template <class Real, int PAD>
__global__ void __launch_bounds__(max_threads)
    derivatives(const __grid_constant__ phylo_paper paper, phylo_paper_call) {
    const unsigned blocks = paper.columns / paper.block_columns;
    const Thread<Real, PAD> thread(paper, blockIdx.x % blocks);
    const int edge = blockIdx.x / blocks;
    const bool allowed = edge < paper.taxa && thread.state < paper.states &&
                         paper.symbol_states[thread.symbol(edge) * paper.states + thread.state];
    Real numerator = 0, denominator = 0;
    for (int r = 0; r < paper.categories; r++) {
        const Real p = edge < paper.taxa ? Real(allowed) : thread.post(edge, r);
        const Real q = thread.pre(edge, r), weighted = Real(paper.weights[r]) * p;
        const Real *rate_matrix = static_cast<const Real *>(paper.rate_matrices) + r * PAD * PAD;
        denominator += weighted * q;
        numerator += weighted * Real(paper.rates[r]) * thread.product(rate_matrix, q);
    }
    thread.reduce(numerator, denominator, [](Real a, Real b) { return a + b; });
    if (thread.state == 0)
        paper.derivatives[edge * paper.capacity + thread.column] =
            denominator > 0 ? double{numerator} / denominator : 0;
}

// Blocks are (matrix, tile row, tile column).
template <class Real>
__global__ void transpose(const __grid_constant__ phylo_paper paper) {
    __shared__ Real tile[transpose_tile][transpose_tile + 1];
    const int pad = paper.padded_states, x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * transpose_tile, column = blockIdx.z * transpose_tile;
    const int64_t matrix = blockIdx.x;
    tile[y][x] = static_cast<const Real *>(
        paper.matrices)[matrix * paper.matrix_entries + (row + y) * pad + column + x];
    __syncthreads();
    static_cast<Real *>(paper.transposes)[(matrix * pad + column + y) * pad + row + x] = tile[x][y];
}

// A block for each edge, and the last for lnL.
__global__ void reduce_columns(const __grid_constant__ phylo_paper paper, double *totals,
                               double *sums) {
    const bool last = blockIdx.x == gridDim.x - 1;
    const int edge = last ? paper.edges : blockIdx.x;
    const double *values =
        last ? paper.log_likelihoods + paper.first : paper.derivatives + edge * paper.capacity;
    const int64_t count = min(paper.columns, paper.patterns - paper.first);
    double sum = 0;
#pragma unroll 8
    for (int64_t c = threadIdx.x; c < count; c += reducing_threads)
        sum += paper.counts[paper.first + c] * values[c];
    for (int64_t c = threadIdx.x; c < count && paper.terms && !last; c += reducing_threads)
        paper.terms[edge * paper.patterns + paper.first + c] =
            paper.counts[paper.first + c] * values[c];
    sum = gpu::block_sum(sum);
    if (threadIdx.x == 0)
        sums[edge] = totals[edge] = sum + (paper.first > 0 ? totals[edge] : 0);
}

template <class Real, int PAD>
tb_status launch_padded(const tb_context *context, const phylo_paper &paper,
                        phylo_paper_call call) {
    const unsigned blocks = paper.columns / paper.block_columns,
                   threads = paper.block_columns * PAD;
    const auto launch = [&](auto kernel, dim3 grid) {
        const size_t bytes = 2 * (threads + paper.staged_columns * PAD) * sizeof(Real);
        return gpu::launch({context->stream, grid, threads, false, bytes}, kernel, paper, call);
    };
    switch (call.kernel) {
    case PHYLO_POST_ORDER:
        return launch(post_order<Real, PAD>, dim3(blocks, paper.categories));
    case PHYLO_PRE_ORDER:
        return launch(pre_order<Real, PAD>, dim3(blocks, paper.categories));
    case PHYLO_ROOT:
        return launch(root<Real, PAD>, blocks);
    case PHYLO_DERIVATIVES:
        return launch(derivatives<Real, PAD>, blocks * paper.edges);
    default:
        return launch(rescale<Real, PAD>, blocks);
    }
}

template <class Real>
tb_status launch_in(const tb_context *context, const phylo_paper &paper, phylo_paper_call call) {
    const unsigned tiles = paper.padded_states / transpose_tile;
    if (call.kernel == PHYLO_TRANSPOSE)
        return gpu::launch({context->stream, dim3(paper.categories * paper.edges, tiles, tiles),
                            dim3(transpose_tile, transpose_tile)},
                           transpose<Real>, paper);
    const int pad = paper.padded_states;
    return (pad == 4     ? launch_padded<Real, 4>
            : pad == 16  ? launch_padded<Real, 16>
            : pad == 32  ? launch_padded<Real, 32>
            : pad == 64  ? launch_padded<Real, 64>
            : pad == 128 ? launch_padded<Real, 128>
                         : launch_padded<Real, 256>)(context, paper, call);
}

} // namespace

tb_status phylo_paper_launch(const tb_context *context, const phylo_paper *paper,
                             phylo_paper_call call) {
    return paper->single ? launch_in<float>(context, *paper, call)
                         : launch_in<double>(context, *paper, call);
}

tb_status phylo_paper_reduce(const tb_context *context, const phylo_paper *paper,
                             const phylo_common_buffers *common) {
    const unsigned blocks = paper->pre ? paper->edges + 1 : 1;
    return gpu::launch({context->stream, blocks, reducing_threads}, reduce_columns, *paper,
                       common->totals, common->sums);
}
