// The loops between the block path's matrix products. Threads take samples.
#pragma once

#include <math.h>
#include <omp.h>

#include "core/base/map.h"
#include "reference/circuit/kernels.h"
#include "reference/vector.h"

// The exponent of a piece that is all zeros.
enum { NO_EXPONENT = INT32_MIN / 4 };

// What would be subnormal is zero.
INLINE real power_of_two(int exponent) {
    const real_bits bits = (real_bits)(exponent > -EXPONENT_BIAS ? exponent + EXPONENT_BIAS : 0)
                           << MANTISSA_BITS;
    real power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

INLINE void scale_run(real *values, int width, real factor) {
#pragma omp simd
    for (int k = 0; k < width; k++)
        values[k] *= factor;
}

INLINE const real *values_of(const circuit_factor *factor, int64_t sample) {
    return (const real *)factor->values +
           (factor->is_input ? factor->index[sample] : sample) * factor->stride;
}

// These two return the exponent that they took out of the product.

INLINE int multiply_few(const circuit_factor *factors, int count, int64_t sample, int width,
                        real *product) {
    int exponent = 0;
    for (int i = 0; i < count; i++) {
        const real *values = values_of(&factors[i], sample);
        real largest = 0;
#pragma omp simd reduction(max : largest)
        for (int k = 0; k < width; k++) {
            product[k] = i ? product[k] * values[k] : values[k];
            largest = product[k] > largest ? product[k] : largest;
        }
        if (largest == 0)
            return NO_EXPONENT;
        if (i == 0 && count > 1)
            continue;
        const int found = ilogb(largest) > -EXPONENT_BIAS ? ilogb(largest) : -EXPONENT_BIAS;
        scale_run(product, width, power_of_two(-found));
        exponent += found;
    }
    return exponent;
}

INLINE int multiply_many(const circuit_factor *factors, int count, int64_t sample, int width,
                         real *product) {
    enum { VECTORS = CIRCUIT_PIECE / LANES };
    vector mantissas[VECTORS];
    vector_bits exponents[VECTORS];
    const int whole = width / LANES, vectors = (width + LANES - 1) / LANES;
    for (int v = 0; v < vectors; v++) {
        mantissas[v] = vector_of(1);
        exponents[v] = (vector_bits){0} - count * EXPONENT_BIAS;
    }
    for (int i = 0; i < count; i++) {
        const real *values = values_of(&factors[i], sample);
        for (int v = 0; v < vectors; v++) {
            vector factor = {0};
            if (v < whole)
                memcpy(&factor, values + v * LANES, sizeof factor);
            else // Widths are multiples of eight, so at most half a vector is left.
                memcpy(&factor, values + v * LANES, sizeof factor / 2);
            mantissas[v] *= factor;
            mantissas[v] *= vector_scale_for(mantissas[v], &exponents[v]);
        }
    }
    int top = NO_EXPONENT;
    for (int k = 0; k < width; k++)
        if (mantissas[k / LANES][k % LANES] > 0 && exponents[k / LANES][k % LANES] > top)
            top = (int)exponents[k / LANES][k % LANES];
    for (int k = 0; k < width; k++) {
        const int below = (int)exponents[k / LANES][k % LANES] - top;
        product[k] = mantissas[k / LANES][k % LANES] * power_of_two(below < 0 ? below : 0);
    }
    return top;
}

// Returns the product's exponent.
INLINE int multiply_factors(const circuit_piece *piece, const circuit_factor *all,
                            int short_product, int64_t sample, real *product) {
    const circuit_factor *factors = all + piece->first_factor;
    int exponent = piece->factors > short_product
                       ? multiply_many(factors, piece->factors, sample, piece->width, product)
                       : multiply_few(factors, piece->factors, sample, piece->width, product);
    for (int i = 0; i < piece->factors && exponent != NO_EXPONENT; i++)
        exponent += factors[i].is_input ? 0 : factors[i].index[sample];
    return exponent;
}

INLINE real *operand_of(const circuit_piece *piece, int64_t sample) {
    return (real *)piece->operand + sample * piece->stride;
}

// A piece that has a larger exponent than all before it scales those down.
INLINE void gather_sample(const circuit_piece *pieces, int count, const circuit_factor *factors,
                          int short_product, int64_t sample) {
    int top = NO_EXPONENT;
    for (const circuit_piece *piece = pieces; piece < pieces + count && piece->width; piece++) {
        const int exponent =
            multiply_factors(piece, factors, short_product, sample, operand_of(piece, sample));
        if (exponent < top)
            scale_run(operand_of(piece, sample), piece->width, power_of_two(exponent - top));
        for (const circuit_piece *earlier = pieces; earlier < piece && exponent > top; earlier++)
            scale_run(operand_of(earlier, sample), earlier->width, power_of_two(top - exponent));
        top = exponent > top ? exponent : top;
    }
    pieces->exponents[sample] = top == NO_EXPONENT ? 0 : top;
}

static void gather(const circuit_job *job, const circuit_gathering *work) {
#pragma omp parallel for collapse(2) schedule(static)
    for (int64_t sum = 0; sum < work->sums; sum++)
        for (int64_t sample = 0; sample < job->settings.batch; sample++)
            gather_sample(work->piece + sum * work->pieces, work->pieces, work->factors,
                          job->short_product, sample);
}

static void check_values(const circuit_job *job, const circuit_value_check *work) {
    const int32_t *counts = job->rows + job->layout.graph.variables * job->settings.batch;
    const real least = (real)job->range.least_value;
    int32_t too_small = 0;
#pragma omp parallel for collapse(2) schedule(static) reduction(| : too_small)
    for (int i = 0; i < work->sums; i++)
        for (int64_t sample = 0; sample < job->settings.batch; sample++) {
            const real *values = (const real *)work->sum[i].values + sample * work->sum[i].stride;
            for (int k = 0; k < work->sum[i].width; k++)
                too_small |= counts[sample] & (values[k] < least);
        }
    *job->out_of_range |= too_small;
}

// A value this small beside its vector's largest has no flow that could matter.
INLINE real ratio(real flow, real value) {
    const real least = (real)(BITS == 64 ? 1e-290 : 1e-33);
    return flow / (value > least ? value : (real)INFINITY);
}

static void read_root(const circuit_job *job, const circuit_root *root) {
    const int32_t *counts = job->rows + job->layout.graph.variables * job->settings.batch;
    for (int64_t sample = 0; sample < job->settings.batch; sample++) {
        const real value = ((const real *)root->values)[sample * CIRCUIT_BLOCK_PADDING];
        job->log_likelihoods[sample] = log(value) + M_LN2 * root->exponents[sample];
        if (root->ratios)
            ((real *)root->ratios)[sample * CIRCUIT_BLOCK_PADDING] =
                ratio((real)counts[sample], value);
    }
}

// Adds a sample's flow in one use to `flows`, or overwrites them.
INLINE void take_flow(const circuit_use *use, int64_t sample, int column, int width, bool adds,
                      real *flows) {
    const real *operand = (const real *)use->operand + sample * use->stride + column;
    const real *adjoint = (const real *)use->adjoint + sample * use->stride + column;
#pragma omp simd
    for (int k = 0; k < width; k++)
        flows[k] = operand[k] * adjoint[k] + (adds ? flows[k] : 0);
}

INLINE void collect_sample(const circuit_target *target, const circuit_use *uses, int64_t sample) {
    const int64_t row = sample * target->stride;
    real *flows = (real *)target->flows + row;
    for (int i = 0; i < target->uses; i++)
        take_flow(&uses[target->first_use + i], sample, target->column, target->width,
                  i > 0 || target->accumulates, flows);
    if (!target->values)
        return;
#pragma omp simd
    for (int k = 0; k < target->width; k++)
        flows[k] = ratio(flows[k], ((const real *)target->values)[row + k]);
}

static void collect(const circuit_job *job, const circuit_collection *work) {
#pragma omp parallel for collapse(2) schedule(static)
    for (int i = 0; i < work->targets; i++)
        for (int64_t sample = 0; sample < job->settings.batch; sample++)
            collect_sample(&work->target[i], work->uses, sample);
}

// Samples and inputs may share a row of a table, so each row belongs to one thread.
static void count(const circuit_job *job, const circuit_counting *work) {
#pragma omp parallel
    {
        const uint32_t threads = (uint32_t)omp_get_num_threads(),
                       thread = (uint32_t)omp_get_thread_num();
        for (const circuit_tally *t = work->table; t < work->table + work->tables; t++) {
            const uint32_t first_owner = (uint16_t)tb_scramble((uint64_t)(t - work->table));
            const circuit_use *first = work->uses + t->first_use;
            for (const circuit_use *use = first; use < first + t->uses; use++)
                for (int64_t sample = 0; sample < job->settings.batch; sample++)
                    if ((first_owner + use->index[sample]) % threads == thread)
                        take_flow(use, sample, 0, t->width, true,
                                  (real *)t->flows + (int64_t)use->index[sample] * t->width);
        }
    }
}
