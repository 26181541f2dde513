// A vector of a few states in one thread's registers.
#pragma once

#include "gpu/phylo/walk.cuh"

namespace phylo {

template <class Real, int N>
struct SmallVector {
    static constexpr int words = N / 2;
    Real at[N];

    __device__ static SmallVector all(Real value) {
        SmallVector vector;
        UNROLL
        for (Real &x : vector.at)
            x = value;
        return vector;
    }

    __device__ static SmallVector unit(int state) {
        SmallVector vector;
        UNROLL
        for (int s = 0; s < N; s++)
            vector.at[s] = s == state;
        return vector;
    }

    __device__ Two<Real> word(int i) const {
        return {at[2 * i], at[2 * i + 1]};
    }

    __device__ void set_word(int i, Two<Real> two) {
        at[2 * i] = two.x;
        at[2 * i + 1] = two.y;
    }

    __device__ static SmallVector load(const Two<Real> *from) {
        SmallVector vector;
        UNROLL
        for (int i = 0; i < words; i++)
            vector.set_word(i, from[i]);
        return vector;
    }

    __device__ void store(Two<Real> *to) const {
        UNROLL
        for (int i = 0; i < words; i++)
            to[i] = word(i);
    }

    template <class Other>
    __device__ SmallVector<Other, N> as() const {
        SmallVector<Other, N> converted;
        UNROLL
        for (int s = 0; s < N; s++)
            converted.at[s] = Other(at[s]);
        return converted;
    }

    __device__ SmallVector operator*(const SmallVector &b) const {
        SmallVector product;
        UNROLL
        for (int s = 0; s < N; s++)
            product.at[s] = at[s] * b.at[s];
        return product;
    }

    __device__ SmallVector operator*(Real factor) const {
        return *this * all(factor);
    }

    __device__ void add(const SmallVector &b, Real factor) {
        UNROLL
        for (int s = 0; s < N; s++)
            at[s] += b.at[s] * factor;
    }

    __device__ Real dot(const SmallVector &b) const {
        Real sum = at[0] * b.at[0];
        UNROLL
        for (int s = 1; s < N; s++)
            sum += at[s] * b.at[s];
        return sum;
    }

    __device__ Scale<Real> scale() const {
        int top = leading_bits(at[0]);
        UNROLL
        for (int s = 1; s < N; s++)
            top = max(top, leading_bits(at[s]));
        return Scale<Real>(top);
    }

    // Returns the exponent that it took out.
    __device__ int rescale() {
        const Scale<Real> found = scale();
        *this = *this * found.factor;
        return found.exponent;
    }

    // The same, where each state stands for itself times 2 to an exponent of its own.
    __device__ int rescale(const int (&exponents)[N]) {
        int own[N], top = INT32_MIN;
        UNROLL
        for (int s = 0; s < N; s++) {
            const Scale<Real> found(leading_bits(at[s]));
            own[s] = exponents[s] + found.exponent;
            top = at[s] > 0 ? max(top, own[s]) : top;
            at[s] *= found.factor;
        }
        top = top == INT32_MIN ? 0 : top;
        UNROLL
        for (int s = 0; s < N; s++)
            at[s] *= gpu::power_of_two<Real>(min(own[s] - top, 0));
        return top;
    }
};

template <class Real, int N>
struct SmallMatrix {
    using Vector = SmallVector<Real, N>;
    Vector columns[N];

    __device__ static SmallMatrix load(const Two<Real> *from) {
        SmallMatrix matrix;
        UNROLL
        for (int t = 0; t < N; t++)
            matrix.columns[t] = Vector::load(from + t * Vector::words);
        return matrix;
    }

    __device__ Vector times(const Vector &p) const {
        Vector product = columns[0] * p.at[0];
        UNROLL
        for (int t = 1; t < N; t++)
            product.add(columns[t], p.at[t]);
        return product;
    }

    // The same as if p had been rescaled, whose exponent it adds. The product need not wait for
    // that.
    __device__ Vector rescaled_times(const Vector &p, int &exponent) const {
        const Scale<Real> scale = p.scale();
        exponent += scale.exponent;
        return times(p) * scale.factor;
    }

    __device__ Vector transposed_times(const Vector &u) const {
        Vector product;
        UNROLL
        for (int t = 0; t < N; t++)
            product.at[t] = columns[t].dot(u);
        return product;
    }
};

// Calls `launch` with a number of the type, and with the padded states as a constant.
template <class Launcher>
tb_status with_small_vector(bool single, int states, Launcher launch) {
    const auto with_states = [&](auto real) {
        if (states == 4)
            return launch(real, std::integral_constant<int, 4>{});
        return states == 6 ? launch(real, std::integral_constant<int, 6>{})
                           : launch(real, std::integral_constant<int, 8>{});
    };
    return single ? with_states(float{}) : with_states(double{});
}

} // namespace phylo
