// The second kernel of piece_walk.h. A block takes all the categories of a few columns through the
// rounds of the contraction.
#include "gpu/phylo/piece_rows.cuh"

namespace {

using namespace phylo;

// Each column stands for itself times 2 to its exponent.
template <class Real, int N>
struct Map {
    using Vector = SmallVector<Real, N>;
    SmallMatrix<Real, N> matrix;
    int exponents[N];

    __device__ Map(const PieceRows<Real, N> &rows, int first) {
        UNROLL
        for (int t = 0; t < N; t++) {
            matrix.columns[t] = rows.get(first + t);
            exponents[t] = rows.exponent(first + t);
        }
    }

    // Adds the exponent that it takes out.
    __device__ Vector times(Vector p, int &exponent) const {
        exponent += p.rescale(exponents);
        return matrix.times(p);
    }

    __device__ Vector transposed_times(const Vector &u) const {
        Vector q = matrix.transposed_times(u);
        q.rescale(exponents);
        return q;
    }
};

// What a block needs to know of the contraction. It is copied to shared memory if it fits there, so
// that each round waits only for its vectors.
struct Directions {
    const phylo_round *rounds;
    const phylo_join *joins;
    const int32_t *class_rows; // Of the block's first column.

    static size_t bytes(const phylo_piece_walk &all) {
        return all.contraction.rounds * sizeof(phylo_round) +
               all.contraction.joins * sizeof(phylo_join) +
               sizeof(int32_t) * all.pieces * all.link_columns;
    }

    template <class T>
    __device__ static void move(const T *&from, int count, int32_t *&room) {
        const int words = count * (sizeof(T) / sizeof(int32_t));
        for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < words;
             i += blockDim.x * blockDim.y)
            room[i] = reinterpret_cast<const int32_t *>(from)[i];
        from = reinterpret_cast<const T *>(room);
        room += words;
    }

    __device__ Directions(const phylo_walk &walk, const phylo_piece_walk &all, int32_t *room)
        : rounds(all.contraction.round), joins(all.contraction.join),
          class_rows(all.class_rows + blockIdx.x * all.link_columns * all.pieces) {
        if (!room)
            return;
        const int columns =
            min(all.link_columns, int(walk.columns - blockIdx.x * all.link_columns));
        move(rounds, all.contraction.rounds, room);
        move(joins, all.contraction.joins, room);
        move(class_rows, columns * all.pieces, room);
        __syncthreads();
    }
};

// A thread has one column and category. Beyond the columns, it only waits with the others.
template <class Real, int N>
struct Linker : PieceRows<Real, N> {
    int column;
    const int32_t *class_rows;

    __device__ bool has_column() const {
        return column < this->walk.columns;
    }

    // The first row of a message or a map.
    __device__ int first_of(const phylo_operand &operand) const {
        if (operand.place < 0)
            return class_rows[operand.top];
        return operand.place * this->walk.columns + column * (operand.bottom < 0 ? 1 : N);
    }

    // Shares out the numbers below `count`, and waits for the block.
    template <class Work>
    __device__ void share_out(int count, Work work) const {
        for (int k = threadIdx.y; k < count && has_column(); k += blockDim.y)
            work(k);
        __syncthreads();
    }
};

// Makes the result's message, or column t of its map.
template <class Real, int N>
__device__ void pass_up(const Linker<Real, N> &rows, phylo_join join, int t) {
    const bool has_known = join.known.top >= 0;
    const int upper = rows.first_of(join.upper), lower = rows.first_of(join.lower) + t;
    const int known = has_known ? rows.first_of(join.known) : lower;
    const int result = rows.first_of(join.result) + t;
    const Map<Real, N> map(rows, upper);
    const auto other = rows.get(known);
    auto p = rows.get(lower);
    int exponent = rows.exponent(lower) + has_known * rows.exponent(known);
    if (has_known)
        p = p * other;
    rows.put(result, map.times(p, exponent));
    rows.exponent(result) = exponent;
}

// From the result's u and inputs to those of its parts.
template <class Real, int N>
__device__ void pass_down(const Linker<Real, N> &rows, phylo_join join) {
    const int column = rows.column;
    using Vector = SmallVector<Real, N>;
    const bool has_known = join.known.top >= 0;
    const int upper = rows.first_of(join.upper), first = rows.first_of(join.lower);
    const Vector known = has_known ? rows.get(rows.first_of(join.known)) : Vector::all(1);
    const Vector u = rows.get(rows.above(join.upper.top, column));
    int unused = 0;
    const Vector lower = join.lower.bottom < 0
                             ? rows.get(first)
                             : Map<Real, N>(rows, first)
                                   .times(rows.get(rows.inputs(join.lower.bottom, column)), unused);
    Vector p = known * lower, q = Map<Real, N>(rows, upper).transposed_times(u);
    q = q * Real(term_factor(1, q.dot(p)));
    p.rescale();
    rows.put(rows.inputs(join.upper.bottom, column), p);
    rows.put(rows.above(join.lower.top, column), q * known);
    if (has_known)
        rows.put(rows.above(join.known.top, column), q * lower);
}

// Also starts the way down, which needs no weights: the expansion applies them.
template <class Real, int N>
__device__ void mix_at_root(const Linker<Real, N> &rows) {
    __shared__ double values[PHYLO_LINK_THREADS];
    __shared__ int32_t exponents[PHYLO_LINK_THREADS];
    const phylo_walk &walk = rows.walk;
    const phylo_operand root = rows.all.contraction.root;
    rows.share_out(1, [&](int) {
        values[threadIdx.x] = rows.get(rows.first_of(root)).at[0];
        exponents[threadIdx.x] = rows.exponent(rows.first_of(root));
        if (walk.gradient)
            rows.put(rows.above(root.top, rows.column), SmallVector<Real, N>::unit(0));
    });
    if (threadIdx.y < blockDim.y - 1 || rows.category > 0 || !rows.has_column())
        return;
    partial(walk, phylo_last_sum(&walk), rows.column) =
        mix_column(walk, rows.column, values + threadIdx.x, exponents + threadIdx.x);
    for (int r = 0; r < walk.categories; r++)
        walk.weights[rows.column * walk.categories + r] = values[threadIdx.x + r];
}

template <class Real, int N>
__global__ void __launch_bounds__(PHYLO_LINK_THREADS, N == 4 ? 3 : 1)
    link_pieces(const __grid_constant__ phylo_walk walk,
                const __grid_constant__ phylo_piece_walk all, bool has_room) {
    extern __shared__ __align__(16) int32_t shared[];
    const Directions directions(walk, all, has_room ? shared : nullptr);
    const int own = threadIdx.x / walk.categories;
    const Linker<Real, N> rows{{walk, all, threadIdx.x % walk.categories},
                               int(blockIdx.x * all.link_columns + own),
                               directions.class_rows + own * all.pieces};
    gpu::follow_previous_kernel();
    for (int i = 0; i < all.contraction.rounds; i++) {
        const phylo_round round = directions.rounds[i];
        rows.share_out(round.count + (N - 1) * round.composing, [&](int k) {
            const bool composes = k < N * round.composing;
            const int join = composes ? k / N : k - (N - 1) * round.composing;
            pass_up(rows, directions.joins[round.first + join], composes ? k % N : 0);
        });
    }
    mix_at_root(rows);
    for (int i = all.contraction.rounds - 1; i >= 0 && walk.gradient; i--) {
        const phylo_round round = directions.rounds[i];
        rows.share_out(round.count,
                       [&](int k) { pass_down(rows, directions.joins[round.first + k]); });
    }
}

} // namespace

tb_status phylo_launch_links(const tb_context *context, const phylo_walk *walk,
                             const phylo_piece_walk *pieces) {
    const unsigned blocks = gpu::blocks_for(walk->columns, pieces->link_columns);
    const dim3 threads(pieces->link_columns * walk->categories, pieces->link_joins);
    const size_t bytes = Directions::bytes(*pieces);
    const bool has_room = bytes <= 32 << 10;
    return with_small_vector(walk->single, pieces->padded_states, [&](auto real, auto states) {
        return gpu::launch({context->stream, blocks, threads, true, has_room ? bytes : 0},
                           link_pieces<decltype(real), decltype(states)::value>, *walk, *pieces,
                           has_room);
    });
}
