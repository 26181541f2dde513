#include "reference/markov/oracle_certificates.h"

#include <math.h>

typedef struct {
    long double low, high;
} enclosure;

// constant + the sum of weight_ij (v_j - v_i), where v is 0 outside the part. Each term is rounded
// twice and each addition once, and the constant may be a rounded double.
static enclosure drift(const markov_oracle_rows *rows, markov_oracle_part part, int32_t state,
                       double constant, const double *v) {
    const int64_t first = rows->starts[state], end = rows->starts[state + 1];
    long double sum = constant, size = constant;
    for (int64_t k = first; k < end; k++) {
        const int32_t other = rows->columns[k];
        const long double there = part.places[other] < 0 ? 0 : v[other];
        const long double term = rows->weights[k] * (there - v[state]);
        sum += term;
        size += fabsl(term);
    }
    const long double error = size * (long double)(end - first + 4) * LDBL_EPSILON +
                              (constant > 0 ? DBL_EPSILON * (long double)constant + DBL_MIN : 0);
    return (enclosure){sum - error, sum + error};
}

static double rounded_down(long double x) {
    return nextafter((double)x, -INFINITY);
}

static double rounded_up(long double x) {
    return nextafter((double)x, INFINITY);
}

void markov_oracle_certify_values(const markov_oracle_rows *rows, markov_oracle_part part,
                                  const double *b, const double *x, const double *t,
                                  double *const ends[2]) {
    long double least = INFINITY, greatest = -INFINITY;
    bool holds = true;
#pragma omp parallel for schedule(dynamic, 1024) reduction(min : least) reduction(max : greatest) \
    reduction(&& : holds)
    for (int64_t i = 0; i < part.count; i++) {
        const int32_t state = part.states[i];
        const enclosure r = drift(rows, part, state, b[state], x);
        const enclosure rise = drift(rows, part, state, 0, t), d = {-rise.high, -rise.low};
        const long double low = r.low / (r.low < 0 ? d.low : d.high);
        const long double high = r.high / (r.high > 0 ? d.low : d.high);
        holds = holds && t[state] >= 0 && d.low > 0 && isfinite(d.high) && isfinite(high - low);
        least = low < least ? low : least;
        greatest = high > greatest ? high : greatest;
    }
    for (int64_t i = 0; i < part.count && holds; i++) {
        const int32_t state = part.states[i];
        const long double down = t[state] * least, up = t[state] * greatest;
        const long double error = 4 * LDBL_EPSILON * (fabs(x[state]) + fabsl(down) + fabsl(up));
        ends[0][state] = fmax(ends[0][state], rounded_down(x[state] + down - error));
        ends[1][state] = fmin(ends[1][state], rounded_up(x[state] + up + error));
    }
}

void markov_oracle_certify_average(const markov_oracle_rows *rows, markov_oracle_part part,
                                   const double *reward, const double *h, double ends[2]) {
    long double least = INFINITY, greatest = -INFINITY;
    bool holds = true;
#pragma omp parallel for schedule(dynamic, 1024) reduction(min : least) reduction(max : greatest) \
    reduction(&& : holds)
    for (int64_t i = 0; i < part.count; i++) {
        const enclosure gain = drift(rows, part, part.states[i], reward[part.states[i]], h);
        holds = holds && isfinite(gain.high - gain.low);
        least = gain.low < least ? gain.low : least;
        greatest = gain.high > greatest ? gain.high : greatest;
    }
    if (holds) {
        ends[0] = fmax(ends[0], rounded_down(least));
        ends[1] = fmin(ends[1], rounded_up(greatest));
    }
}
