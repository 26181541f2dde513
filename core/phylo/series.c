#include "core/phylo/series.h"

#include <string.h>

// The weights of this mean fit in PHYLO_MAX_TERMS.
static const double max_reach = 40;

static void multiply(int states, const double *a, const double *b, double *product) {
#pragma omp parallel for if (states > 100)
    for (int s = 0; s < states; s++) {
        double *row = product + s * states;
        memset(row, 0, (size_t)states * sizeof *row);
        for (int k = 0; k < states; k++)
            for (int t = 0; t < states && a[s * states + k] != 0; t++)
                row[t] += a[s * states + k] * b[k * states + t];
    }
}

// By breadth-first search.
static int farthest_from(int source, int states, const double *rate_matrix) {
    int queue[PHYLO_MAX_STATES] = {source}, visits[PHYLO_MAX_STATES] = {0}, found = 1;
    visits[source] = 1;
    for (int head = 0; head < found; head++)
        for (int t = 0; t < states; t++)
            if (!visits[t] && rate_matrix[queue[head] * states + t] > 0) {
                visits[t] = visits[queue[head]] + 1;
                queue[found++] = t;
            }
    return visits[queue[found - 1]] - 1;
}

static double fastest_exit(int states, const double *rate_matrix) {
    double fastest = 0;
    for (int s = 0; s < states; s++)
        fastest = fmax(fastest, -rate_matrix[s * states + s]);
    return fastest;
}

static void describe_categories(const phylo_problem *problem, phylo_series *series) {
    const int states = series->states, size = states * states;
    for (int r = 0; r < series->categories; r++) {
        const double *rate_matrix = problem->rate_matrices + r * size;
        if (r == 0 || memcmp(rate_matrix, rate_matrix - size, size * sizeof(double)) != 0) {
            series->matrices++;
            for (int s = 0; s < states; s++)
                series->diameter =
                    (int)fmax(series->diameter, farthest_from(s, states, rate_matrix));
        }
        series->category[r] = (phylo_category){
            problem->rates[r] * fastest_exit(states, rate_matrix), series->matrices - 1};
    }
}

static double *powers_of(const phylo_series *series, int category) {
    return series->powers + (int64_t)series->category[category].matrix * series->terms *
                                series->states * series->states;
}

static void take_powers(int states, const double *rate_matrix, int terms, double *powers) {
    const int size = states * states;
    const double mu = fastest_exit(states, rate_matrix);
    for (int i = 0; i < size; i++) {
        powers[i] = i / states == i % states;
        powers[size + i] = powers[i] + rate_matrix[i] / mu;
    }
    for (int k = 2; k < terms; k++)
        multiply(states, powers + size, powers + (k - 1) * size, powers + k * size);
}

tb_status phylo_series_make(const phylo_problem *problem, int categories, double longest,
                            tb_pool *pool, phylo_series *series) {
    const int size = problem->states * problem->states;
    *series = (phylo_series){.states = problem->states, .categories = categories};
    TB_TRY(tb_pool_take(pool, categories, sizeof *series->category, &series->category));
    describe_categories(problem, series);
    for (int r = 0; r < categories; r++)
        series->fastest = fmax(series->fastest, series->category[r].speed);
    series->reach = fmin(max_reach, fmax(1, 2 * longest * series->fastest));
    double weights[PHYLO_MAX_TERMS];
    series->terms = phylo_poisson(series->reach, series->diameter, PHYLO_MAX_TERMS, weights, 1);
    TB_TRY(tb_pool_take(pool, (int64_t)series->matrices * series->terms, size * sizeof(double),
                        &series->powers));
    for (int r = 0; r < categories; r++)
        if (r == 0 || series->category[r].matrix != series->category[r - 1].matrix)
            take_powers(problem->states, problem->rate_matrices + r * size, series->terms,
                        powers_of(series, r));
    return TB_OK;
}

double phylo_longest(const double *lengths, int count) {
    double longest = 0;
#pragma omp simd reduction(max : longest)
    for (int i = 0; i < count; i++)
        longest = lengths[i] > longest ? lengths[i] : longest;
    return longest;
}

static void square(int states, double *matrix, double *spare) {
    multiply(states, matrix, matrix, spare);
    for (int s = 0; s < states; s++)
        phylo_normalise_row(states, spare + s * states, matrix + s * states);
}

void phylo_series_sum(const phylo_series *series, int category, double length, double *matrix,
                      double *spare) {
    const int size = series->states * series->states;
    double mean = length * series->category[category].speed, weights[PHYLO_MAX_TERMS];
    int squarings = phylo_halve(&mean, series->reach);
    const double *powers = powers_of(series, category);
    memset(matrix, 0, size * sizeof *matrix);
    for (int k = phylo_poisson(mean, series->diameter, series->terms, weights, 1); k-- > 0;)
        for (int i = 0; i < size; i++)
            matrix[i] += weights[k] * powers[k * size + i];
    while (squarings-- > 0)
        square(series->states, matrix, spare);
}
