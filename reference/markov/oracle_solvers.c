#include "reference/markov/oracle_solvers.h"

#include <math.h>
#include <string.h>

enum { MAX_ELIMINATED = MARKOV_ORACLE_MAX_ELIMINATED, SWEEPS_AT_ONCE = 16 };

// A row of Gauss-Seidel waits for the division of the one before, which takes so many visits.
enum { ROW_VISITS = 8 };

// Iterations add longer rows in extended precision, which takes twice as long.
enum { MAX_SHORT_ROW = 16 };

static const double narrow = 1e-13, relaxation = 0.95;

// Nothing is subtracted anywhere, so each step adds a few roundings to the relative error, and one
// for each term of a row.
static double rounding_of(const markov_oracle_matrix *m, double steps) {
    const double terms = (double)m->rows.longest;
    return (DBL_EPSILON * (4 + fmin(terms, MAX_SHORT_ROW) / 2) + (double)LDBL_EPSILON * terms) *
           (steps + 4);
}

// Elimination is all in extended precision.
static double elimination_rounding(const markov_oracle_matrix *m, int64_t states) {
    return DBL_EPSILON * (double)(states + 4) +
           (double)LDBL_EPSILON * (double)(states * m->rows.longest);
}

static bool is_short(const markov_oracle_rows *rows, int64_t row) {
    return rows->starts[row + 1] - rows->starts[row] <= MAX_SHORT_ROW;
}

// Grassmann, Taksar and Heyman's elimination: a state's exit weight is summed afresh from what is
// left of its row. Row i of `a` has n weights, then the weight of leaving, then two right sides.
// Eliminates the states from the last down to number `kept`.
static void eliminate(long double *a, int64_t n, int64_t kept) {
    const int64_t width = n + 3;
    for (int64_t k = n - 1; k >= kept; k--) {
        long double *row = a + k * width, exit = row[n];
        int32_t filled[MAX_ELIMINATED + 3], count = 0;
        for (int64_t j = 0; j < k; j++)
            exit += row[j];
        for (int32_t j = 0; j < width; j++) {
            row[j] = j < k || j >= n ? row[j] / exit : 0;
            if (row[j] != 0)
                filled[count++] = j;
        }
#pragma omp parallel for schedule(static) if (k * count > 65536)
        for (int64_t i = 0; i < k; i++) {
            const long double weight = a[i * width + k];
            for (int32_t j = 0; j < count && weight != 0; j++)
                a[i * width + filled[j]] += weight * row[filled[j]];
        }
    }
}

// An interval that the graph has given may lie a rounding away, and stays. A NaN changes nothing.
static void narrow_to(double lower, double upper, double *low, double *high) {
    *low = fmin(*high, fmax(*low, lower));
    *high = fmax(*low, fmin(*high, upper));
}

// The right sides are b and 1.
static tb_status write_densely(markov_oracle_matrix *m, markov_oracle_part part, const double *b,
                               tb_pool *pool, long double **a) {
    const int64_t n = part.count;
    TB_TRY(tb_pool_take(pool, n * (n + 3), sizeof **a, a));
    for (int64_t i = 0; i < n; i++) {
        long double *row = *a + i * (n + 3);
        const int32_t state = part.states[i];
        for (int64_t k = m->rows.starts[state]; k < m->rows.starts[state + 1]; k++) {
            const int32_t place = part.places[m->rows.columns[k]];
            row[place < 0 ? n : place] += m->rows.weights[k];
        }
        row[n + 1] = b[state];
        row[n + 2] = 1;
    }
    return TB_OK;
}

static tb_status absorb_directly(markov_oracle_matrix *m, markov_oracle_part part, const double *b,
                                 tb_pool *pool, double *const ends[2]) {
    const int64_t n = part.count, width = n + 3;
    long double *a = NULL;
    TB_TRY(write_densely(m, part, b, pool, &a));
    eliminate(a, n, 0);
    for (int64_t k = 0; k < n; k++) {
        long double *x = &a[k * width + n + 1];
        for (int64_t j = 0; j < k; j++)
            *x += a[k * width + j] * a[j * width + n + 1];
        const double value = markov_oracle_rounded(*x), rounding = elimination_rounding(m, n);
        narrow_to(value * (1 - rounding), value * (1 + rounding), &ends[0][part.states[k]],
                  &ends[1][part.states[k]]);
    }
    return TB_OK;
}

// Adds a long row's products with two vectors over the part to `sums`.
static void add_long_row(const markov_oracle_rows *rows, markov_oracle_part part, int32_t state,
                         double (*v)[2], double sums[2]) {
    for (int j = 0; j < 2; j++) {
        long double sum = sums[j];
        for (int64_t k = rows->starts[state]; k < rows->starts[state + 1]; k++)
            if (part.places[rows->columns[k]] >= 0)
                sum += (long double)rows->weights[k] * v[part.places[rows->columns[k]]][j];
        sums[j] = (double)sum;
    }
}

// One Gauss-Seidel sweep over two vectors. The constants may be NULL.
static void relax(markov_oracle_matrix *m, markov_oracle_part part, double omega,
                  const double *first, double second, double (*v)[2]) {
    const markov_oracle_rows *rows = &m->rows;
    for (int64_t i = part.count - 1; i >= 0; i--) {
        const int32_t state = part.states[i];
        double sums[2] = {first ? first[state] : 0, second};
        if (is_short(rows, state))
            for (int64_t k = rows->starts[state]; k < rows->starts[state + 1]; k++) {
                const int32_t place = part.places[rows->columns[k]];
                for (int j = 0; j < 2 && place >= 0; j++)
                    sums[j] += rows->weights[k] * v[place][j];
            }
        else
            add_long_row(rows, part, state, v, sums);
        for (int j = 0; j < 2; j++)
            v[i][j] = (1 - omega) * v[i][j] + omega * sums[j] / rows->exits[state];
        m->visits -= (double)(rows->starts[state + 1] - rows->starts[state] + ROW_VISITS);
    }
}

// v holds what has been earned so far, and the chance of still being in the part.
static bool enclose(markov_oracle_part part, double (*v)[2], double rounding, const double *wanted,
                    double *const ends[2]) {
    double greatest = 0;
    bool is_narrow = true;
    for (int64_t i = 0; i < part.count; i++)
        greatest = fmax(greatest, v[i][1] < 0.999 ? 1.001 * v[i][0] / (1 - v[i][1]) : INFINITY);
    for (int64_t i = 0; i < part.count; i++) {
        const double more = v[i][1] > 0 ? v[i][1] * greatest : 0;
        narrow_to(v[i][0] * (1 - rounding), (v[i][0] + more) * (1 + rounding),
                  &ends[0][part.states[i]], &ends[1][part.states[i]]);
        is_narrow &= wanted[part.states[i]] == 0 || more <= narrow * v[i][0];
    }
    return is_narrow;
}

static tb_status absorb_by_sweeps(markov_oracle_matrix *m, markov_oracle_part part, const double *b,
                                  const double *wanted, tb_pool *pool, double *const ends[2]) {
    double(*v)[2] = NULL;
    TB_TRY(tb_pool_take(pool, part.count, sizeof *v, &v));
    for (int64_t i = 0; i < part.count; i++)
        v[i][1] = 1;
    for (int64_t sweeps = 0;
         !enclose(part, v, rounding_of(m, (double)sweeps), wanted, ends) && m->visits > 0;)
        for (int i = 0; i < SWEEPS_AT_ONCE && m->visits > 0; i++, sweeps++)
            relax(m, part, 1, b, 0, v);
    return TB_OK;
}

tb_status markov_oracle_absorb(markov_oracle_matrix *m, markov_oracle_part part, const double *b,
                               const double *wanted, double *const ends[2]) {
    tb_pool pool = {0};
    tb_status status = TB_OK;
    if (part.count <= MAX_ELIMINATED)
        status = absorb_directly(m, part, b, &pool, ends);
    else if (m->iterates)
        status = absorb_by_sweeps(m, part, b, wanted, &pool, ends);
    tb_pool_release(&pool);
    return status;
}

// The average is what is earned between two visits to a state, over the time between them.
static tb_status average_directly(markov_oracle_matrix *m, markov_oracle_part part,
                                  const double *reward, tb_pool *pool, double ends[2]) {
    const int64_t n = part.count;
    long double *a = NULL;
    TB_TRY(write_densely(m, part, reward, pool, &a));
    eliminate(a, n, 1);
    const double value = markov_oracle_rounded(a[n + 1] / a[n + 2]);
    const double rounding = elimination_rounding(m, n);
    narrow_to(value * (1 - rounding), value * (1 + rounding), &ends[0], &ends[1]);
    return TB_OK;
}

// Sweeps make every state's quotient of the two approach it.
static tb_status average_by_sweeps(markov_oracle_matrix *m, markov_oracle_part part,
                                   const double *reward, tb_pool *pool, double ends[2]) {
    double(*v)[2] = NULL, rounding = 0, least = 0, greatest = 0;
    int64_t steps = 0;
    TB_TRY(tb_pool_take(pool, part.count, sizeof *v, &v));
    relax(m, part, relaxation, reward, 1, v);
    do {
        for (int i = 0; i < SWEEPS_AT_ONCE && m->visits > 0; i++, steps++)
            relax(m, part, relaxation, NULL, 0, v);
        rounding = rounding_of(m, (double)steps);
        least = greatest = v[0][0] / v[0][1];
        for (int64_t i = 1; i < part.count; i++) {
            least = fmin(least, v[i][0] / v[i][1]);
            greatest = fmax(greatest, v[i][0] / v[i][1]);
        }
    } while (greatest - least > rounding * least && m->visits > 0);
    narrow_to(least * (1 - rounding), greatest * (1 + rounding), &ends[0], &ends[1]);
    return TB_OK;
}

tb_status markov_oracle_average(markov_oracle_matrix *m, markov_oracle_part part,
                                const double *reward, double ends[2]) {
    tb_pool pool = {0};
    tb_status status = TB_OK;
    if (part.count <= MAX_ELIMINATED)
        status = average_directly(m, part, reward, &pool, ends);
    else if (m->iterates)
        status = average_by_sweeps(m, part, reward, &pool, ends);
    tb_pool_release(&pool);
    return status;
}

// The weight of each power of the step: P(N = k), or P(N > k) / rate, for the count N of steps.
static void weigh_steps(bool continuous, double rate, double time, bool cumulative, int64_t last,
                        double *weights) {
    const long double mean = (long double)rate * time;
    long double beyond = 0;
    for (int64_t k = last; k >= 0; k--) {
        const bool is_near = continuous && mean > 0 && k >= mean - 40 * sqrtl(mean);
        const long double exactly =
            is_near ? expl(k * logl(mean) - mean - lgammal(k + 1)) : k == mean;
        weights[k] = (double)(cumulative ? beyond / rate : exactly);
        beyond += exactly;
    }
}

// A sum that may have underflowed is made again in extended precision too.
static double step_row(const markov_oracle_matrix *m, int64_t i, double rate, const double *in) {
    const markov_oracle_rows *rows = &m->rows;
    const double stay = m->continuous ? rate - rows->exits[i] : rows->loops[i];
    if (is_short(rows, i)) {
        double sum = stay * in[i];
        for (int64_t k = rows->starts[i]; k < rows->starts[i + 1]; k++)
            sum += rows->weights[k] * in[rows->columns[k]];
        if (sum >= DBL_MIN && sum / rate >= DBL_MIN)
            return sum / rate;
    }
    long double sum = (long double)stay * in[i];
    for (int64_t k = rows->starts[i]; k < rows->starts[i + 1]; k++)
        sum += (long double)rows->weights[k] * in[rows->columns[k]];
    return markov_oracle_rounded(sum / rate);
}

static void step(const markov_oracle_matrix *m, const double *moving, double rate, const double *in,
                 double *out) {
#pragma omp parallel for schedule(static) if (m->rows.count > 5000)
    for (int64_t i = 0; i < m->rows.count; i++)
        out[i] = moving[i] != 0 ? step_row(m, i, rate, in) : in[i];
}

tb_status markov_oracle_evolve(markov_oracle_matrix *m, const double *moving, double time,
                               bool cumulative, double *const ends[2]) {
    const int64_t n = m->rows.count;
    const size_t bytes = (size_t)n * sizeof(double);
    const int vectors = memcmp(ends[0], ends[1], bytes) == 0 ? 1 : 2;
    double rate = m->continuous ? DBL_MIN : 1, *weights = NULL, *powers[2];
    for (int64_t i = 0; i < n && m->continuous; i++)
        rate = fmax(rate, 1.05 * m->rows.exits[i]);
    // Beyond that many, under 1e-300 of the Poisson mass is left.
    const double steps = m->continuous ? rate * time + 40 * sqrt(rate * time) + 250 : time;
    if ((m->visits -= steps * vectors * (double)(m->rows.starts[n] + n + 600) / 2) < 0) {
        for (int64_t i = 0; i < n; i++)
            ends[0][i] = 0, ends[1][i] = INFINITY;
        return TB_OK;
    }
    TB_TRY(tb_pool_take(&m->pool, (int64_t)steps + 1, sizeof *weights, &weights));
    weigh_steps(m->continuous, rate, time, cumulative, (int64_t)steps, weights);
    for (int i = 0; i < 2; i++)
        TB_TRY(tb_pool_take(&m->pool, 1, bytes, &powers[i]));
    for (int end = 0; end < vectors; end++) {
        memcpy(powers[0], ends[end], bytes);
        memset(ends[end], 0, bytes);
        for (int64_t k = 0; k <= (int64_t)steps; k++) {
            for (int64_t i = 0; i < n && weights[k] > 0; i++)
                ends[end][i] += weights[k] * powers[k % 2][i];
            step(m, moving, rate, powers[k % 2], powers[1 - k % 2]);
        }
    }
    for (int64_t i = 0; i < n; i++) {
        ends[1][i] = ends[vectors - 1][i] * (1 + rounding_of(m, steps));
        ends[0][i] *= 1 - rounding_of(m, steps);
    }
    return TB_OK;
}
