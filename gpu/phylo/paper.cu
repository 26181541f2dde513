// A thread for each state of each column. Matrices pass through shared memory in slices of PBS
// columns.
#include "core/phylo/wide.h"
#include "gpu/phylo/paper.h"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/scale.cuh"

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
    __device__ int32_t &exponent(int r) const {
        return paper.exponents[r * paper.capacity + column];
    }
    __device__ int16_t &step_exponent(int edge, int r) const {
        return paper
            .step_exponents[(int64_t{edge - paper.taxa} * paper.categories + r) * paper.capacity +
                            column];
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

// Divides a category's p by the power of two of its largest entry.
template <class Real, int PAD>
__device__ void divide_post(const Thread<Real, PAD> &thread, int node, int r, Real entry,
                            Real largest) {
    const gpu::Scale<Real> scale(gpu::leading_bits(largest > 0 ? largest : Real(1)));
    thread.post(node, r) = entry * scale.factor;
    if (thread.state > 0)
        return;
    thread.exponent(r) = scale.exponent + (node > thread.paper.taxa ? thread.exponent(r) : 0);
    if (thread.paper.pre)
        thread.step_exponent(node, r) = int16_t(scale.exponent);
}

// Blocks are (column block, pair of categories).
template <class Real, int PAD>
__global__ void __launch_bounds__(max_threads)
    rescale_post(const __grid_constant__ phylo_paper paper, phylo_paper_call call) {
    const Thread<Real, PAD> thread(paper, blockIdx.x);
    const int r = 2 * blockIdx.y;
    const bool has_second = r + 1 < paper.categories;
    const Real entries[2] = {thread.post(call.node, r),
                             has_second ? thread.post(call.node, r + 1) : 0};
    Real largest[2] = {entries[0], entries[1]};
    thread.reduce(largest[0], largest[1], [](Real a, Real b) { return max(a, b); });
    divide_post(thread, call.node, r, entries[0], largest[0]);
    if (has_second)
        divide_post(thread, call.node, r + 1, entries[1], largest[1]);
}

// Makes q fit the product of the children's messages, as it was before p was divided.
template <class Real, int PAD>
__global__ void __launch_bounds__(max_threads)
    rescale_pre(const __grid_constant__ phylo_paper paper, phylo_paper_call call) {
    const Thread<Real, PAD> thread(paper, blockIdx.x);
    for (int r = 0; r < paper.categories; r++)
        thread.pre(call.node, r) =
            scalbn(thread.pre(call.node, r), -thread.step_exponent(call.node, r));
}

template <class Real, int PAD>
__global__ void __launch_bounds__(max_threads)
    root(const __grid_constant__ phylo_paper paper, phylo_paper_call) {
    const Thread<Real, PAD> thread(paper, blockIdx.x);
    const auto frequency = [&](int r) -> Real {
        return thread.state < paper.states ? paper.frequencies[r * paper.states + thread.state] : 0;
    };
    phylo_wide likelihood = phylo_wide_of(0);
    for (int r = 0; r < paper.categories; r++) {
        Real own = frequency(r) * thread.post(paper.edges, r), unused = 0;
        thread.reduce(own, unused, [](Real a, Real b) { return a + b; });
        phylo_wide term = phylo_wide_of(paper.weights[r] * own);
        term.exponent += thread.exponent(r);
        likelihood = phylo_wide_plus(likelihood, term);
        if (paper.pre)
            thread.pre(paper.edges, r) = own > 0 ? frequency(r) : 0;
    }
    for (int r = 0; r < paper.categories && paper.pre; r++) {
        const int64_t exponent =
            thread.exponent(r) - thread.step_exponent(paper.edges, r) - likelihood.exponent;
        Real &q = thread.pre(paper.edges, r);
        if (q > 0 && likelihood.fraction > 0)
            q = scalbn(paper.weights[r] * q, int(exponent));
    }
    if (thread.state == 0 && thread.pattern < paper.patterns)
        paper.log_likelihoods[thread.pattern] = phylo_wide_log(likelihood);
}

// Eq. 8, with p.(Q' q), where q holds the weights. Blocks are edge by edge, and within each column
// block by column block.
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
        const Real q =
            scalbn(thread.pre(edge, r), edge < paper.taxa ? 0 : thread.step_exponent(edge, r));
        const Real *rate_matrix = static_cast<const Real *>(paper.rate_matrices) + r * PAD * PAD;
        denominator += p * q;
        numerator += p * Real(paper.rates[r]) * thread.product(rate_matrix, q);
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
    case PHYLO_RESCALE_POST:
        return launch(rescale_post<Real, PAD>, dim3(blocks, (paper.categories + 1) / 2));
    default:
        return launch(rescale_pre<Real, PAD>, blocks);
    }
}

template <class Real>
tb_status launch_in(const tb_context *context, const phylo_paper &paper, phylo_paper_call call) {
    const unsigned tiles = paper.padded_states / transpose_tile;
    if (call.kernel == PHYLO_TRANSPOSE)
        return gpu::launch({context->stream, dim3(paper.categories * paper.edges, tiles, tiles),
                            dim3(transpose_tile, transpose_tile)},
                           transpose<Real>, paper);
    switch (paper.padded_states) {
    case 4:
        return launch_padded<Real, 4>(context, paper, call);
    case 16:
        return launch_padded<Real, 16>(context, paper, call);
    case 32:
        return launch_padded<Real, 32>(context, paper, call);
    case 64:
        return launch_padded<Real, 64>(context, paper, call);
    case 128:
        return launch_padded<Real, 128>(context, paper, call);
    default:
        return launch_padded<Real, 256>(context, paper, call);
    }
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
