#include <math.h>
#include <stdlib.h>

#include "datasets/circuit/structures.h"

// Beyond these, neighbouring categories share a bin, and rows are taken at even steps.
enum { BINS = 16, MAX_ROWS = 20000 };

// Over the rows that have both. The last bin is for missing values.
static double mutual_information(const uint8_t *a, const uint8_t *b, int64_t rows) {
    int32_t both[BINS + 1][BINS + 1] = {{0}};
    double of_a[BINS] = {0}, of_b[BINS] = {0}, total = 0, information = 0;
    for (int64_t row = 0; row < rows; row++)
        both[a[row]][b[row]]++;
    for (int i = 0; i < BINS; i++)
        for (int j = 0; j < BINS; j++) {
            of_a[i] += both[i][j];
            of_b[j] += both[i][j];
            total += both[i][j];
        }
    for (int i = 0; i < BINS; i++)
        for (int j = 0; j < BINS; j++)
            if (both[i][j] > 0)
                information += both[i][j] / total * log(both[i][j] * total / (of_a[i] * of_b[j]));
    return information;
}

// Prim's algorithm, from variable 0. `best` is infinite for a variable that is in the tree.
static void span(const uint8_t *bins, int64_t variables, int64_t rows, int64_t *parents) {
    double *best = tb_resize(NULL, (size_t)variables, sizeof *best);
    for (int64_t v = 0; v < variables; v++)
        best[v] = (double)(parents[v] = -1);
    for (int64_t latest = 0; latest >= 0;) {
        best[latest] = INFINITY;
#pragma omp parallel for schedule(dynamic, 4)
        for (int64_t v = 0; v < variables; v++) {
            const double information =
                isinf(best[v]) ? 0
                               : mutual_information(bins + v * rows, bins + latest * rows, rows);
            parents[v] = information > best[v] ? latest : parents[v];
            best[v] = fmax(best[v], information);
        }
        latest = -1;
        for (int64_t v = 0; v < variables; v++)
            latest = !isinf(best[v]) && (latest < 0 || best[v] > best[latest]) ? v : latest;
    }
    free(best);
}

static void root_at(int64_t *parents, int64_t root) {
    for (int64_t v = root, previous = -1; v >= 0;) {
        const int64_t next = parents[v];
        parents[v] = previous;
        previous = v;
        v = next;
    }
}

static int64_t deepest(const int64_t *parents, int64_t variables, int64_t *depth) {
    int64_t found = 0;
    *depth = 0;
    for (int64_t v = 0; v < variables; v++) {
        int64_t own = 0;
        for (int64_t above = parents[v]; above >= 0; above = parents[above])
            own++;
        found = own > *depth ? v : found;
        *depth = own > *depth ? own : *depth;
    }
    return found;
}

// The centre is half way along a longest path.
static void root_at_centre(int64_t *parents, int64_t variables) {
    int64_t depth = 0;
    root_at(parents, deepest(parents, variables, &depth));
    int64_t centre = deepest(parents, variables, &depth);
    for (int64_t i = 0; i < depth / 2; i++)
        centre = parents[centre];
    root_at(parents, centre);
}

void circuit_learn_tree(const circuit_structure *s, int64_t *parents) {
    const int64_t rows = s->data.rows < MAX_ROWS ? s->data.rows : MAX_ROWS;
    const int64_t span_of_bins = s->categories > BINS ? s->categories : BINS;
    uint8_t *bins = tb_resize(NULL, (size_t)(s->variables * rows), 1);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t v = 0; v < s->variables; v++) {
            const int64_t value = s->data.values[row * s->data.rows / rows * s->variables + v];
            bins[v * rows + row] = (uint8_t)(value < 0 ? BINS : value * BINS / span_of_bins);
        }
    span(bins, s->variables, rows, parents);
    root_at_centre(parents, s->variables);
    free(bins);
}
