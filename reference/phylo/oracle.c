#include "reference/phylo/oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef long double wide;

// A branch that expects more jumps than this is halved, and its matrix squared.
static const wide max_jumps = 16;

// Beyond so many, Poisson(k; jumps) is negligible even beside the chance of the rarest change.
static int terms_for(wide jumps, int states) {
    return (int)(jumps + 12 * sqrtl(jumps)) + 24 + states / 4;
}

static void multiply(int n, const wide *a, const wide *b, wide *product) {
    memset(product, 0, (size_t)n * n * sizeof *product);
    for (int s = 0; s < n; s++)
        for (int k = 0; k < n; k++)
            for (int t = 0; t < n && a[s * n + k] != 0; t++)
                product[s * n + t] += a[s * n + k] * b[k * n + t];
}

// P = sum_k Poisson(k; jumps) M^k. `room` is for two matrices.
static void uniformise(int n, const wide *powers, wide jumps, wide *room, double *transition) {
    wide *sum = room, *square = room + n * n;
    int halvings = 0;
    for (; jumps > max_jumps; halvings++)
        jumps /= 2;
    memset(sum, 0, (size_t)n * n * sizeof *sum);
    wide chance = expl(-jumps);
    for (int k = 0; k < terms_for(jumps, n); k++) {
        for (int i = 0; i < n * n; i++)
            sum[i] += chance * powers[k * n * n + i];
        chance *= jumps / (k + 1);
    }
    for (; halvings > 0; halvings--) {
        multiply(n, sum, sum, square);
        for (int s = 0; s < n; s++) {
            wide row = 0;
            for (int t = 0; t < n; t++)
                row += square[s * n + t];
            for (int t = 0; t < n; t++)
                sum[s * n + t] = square[s * n + t] / row;
        }
    }
    for (int i = 0; i < n * n; i++)
        transition[i] = (double)sum[i];
}

// The powers of M = I + Q / mu. Returns mu = max |Q[s][s]|.
static wide take_powers(int n, const double *q, int terms, wide *powers) {
    wide mu = 0;
    for (int s = 0; s < n; s++)
        mu = fmaxl(mu, -q[s * n + s]);
    for (int i = 0; i < n * n; i++) {
        powers[i] = i % (n + 1) == 0;
        powers[n * n + i] = powers[i] + q[i] / mu;
    }
    for (int k = 2; k < terms; k++)
        multiply(n, powers + n * n, powers + (k - 1) * n * n, powers + k * n * n);
    return mu;
}

bool oracle_find_transitions(const oracle_phylogeny *tree, const double *lengths) {
    const int n = tree->states, terms = terms_for(max_jumps, n);
    bool found = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : found)
    for (int r = 0; r < tree->categories; r++) {
        wide *powers = calloc((size_t)(terms + 2) * n * n, sizeof *powers);
        found = found && powers;
        const wide mu = powers ? take_powers(n, tree->rate_matrices + r * n * n, terms, powers) : 0;
        for (int64_t i = 0; i < tree->branches && powers; i++)
            uniformise(n, powers, mu * tree->rates[r] * lengths[i], powers + terms * n * n,
                       tree->transitions + (i * tree->categories + r) * n * n);
        free(powers);
    }
    return found;
}

// Each is [node][category][state]. Their range lets a state that many children rule out come back.
typedef struct {
    wide *p, *q;
    wide *message; // P_i p_i
    wide *elders;  // The product of the messages of i's earlier siblings.
} vectors;

size_t oracle_column_room(const oracle_phylogeny *tree) {
    return (size_t)4 * (tree->branches + 1) * tree->categories * tree->states;
}

// Divides a node's vectors by their largest entry, and returns it.
static wide rescale(wide *vector, int length) {
    wide largest = 0;
    for (int i = 0; i < length; i++)
        largest = vector[i] > largest ? vector[i] : largest;
    for (int i = 0; i < length && largest > 0; i++)
        vector[i] /= largest;
    return largest;
}

// p_k = product over the children i of P_i p_i;   L = sum_r w_r pi.p_root
static double post_order(const oracle_phylogeny *tree, const uint8_t *symbols, const vectors *v) {
    const int n = tree->states, length = tree->categories * n;
    for (int64_t i = 0; i <= tree->branches; i++)
        for (int j = 0, taxon = tree->node_taxa[i]; j < length; j++)
            v->p[i * length + j] = taxon < 0 ? 1 : tree->symbol_states[symbols[taxon] * n + j % n];
    wide log_scale = 0, likelihood = 0;
    for (int64_t i = 0; i < tree->branches; i++) {
        wide *parent = v->p + (int64_t)tree->parents[i] * length;
        for (int j = 0; j < length; j++) {
            const double *row = tree->transitions + (i * length + j) * n;
            const wide *child = v->p + i * length + j / n * n;
            wide message = 0;
            for (int t = 0; t < n; t++)
                message += row[t] * child[t];
            v->message[i * length + j] = message;
            v->elders[i * length + j] = parent[j];
            parent[j] *= message;
        }
        log_scale += logl(rescale(parent, length));
    }
    for (int j = 0; j < length; j++)
        likelihood += (wide)tree->weights[j / n] * tree->frequencies[j] *
                      v->p[(int64_t)tree->branches * length + j];
    return (double)(logl(likelihood) + log_scale);
}

// Eq. 8:   [sum_r w_r g_r q.(Q p)] / [sum_r w_r q.p]
static double derivative(const oracle_phylogeny *tree, const wide *p, const wide *q) {
    const int n = tree->states;
    wide numerator = 0, denominator = 0;
    for (int j = 0; j < tree->categories * n; j++) {
        const int r = j / n;
        wide change = 0;
        for (int t = 0; t < n; t++)
            change += tree->rate_matrices[j * n + t] * p[r * n + t];
        numerator += (wide)tree->weights[r] * tree->rates[r] * q[j] * change;
        denominator += (wide)tree->weights[r] * q[j] * p[j];
    }
    return (double)(numerator / denominator);
}

// Eq. 4:   q_i = P_i' (q_k * the messages of i's siblings). Siblings come last to first, and each
// leaves its message in q_k for the earlier ones.
static void pre_order(const oracle_phylogeny *tree, const vectors *v, double *derivatives) {
    const int n = tree->states, length = tree->categories * n;
    for (int j = 0; j < length; j++)
        v->q[(int64_t)tree->branches * length + j] = tree->frequencies[j];
    for (int64_t i = tree->branches - 1; i >= 0; i--) {
        wide *q = v->q + i * length, *parent = v->q + (int64_t)tree->parents[i] * length;
        wide *above = v->elders + i * length;
        for (int j = 0; j < length; j++) {
            above[j] *= parent[j];
            parent[j] *= v->message[i * length + j];
        }
        for (int j = 0; j < length; j++) {
            const int first = j / n * n;
            const double *column = tree->transitions + (i * length + first) * n + j % n;
            wide sum = 0;
            for (int s = 0; s < n; s++)
                sum += column[s * n] * above[first + s];
            q[j] = sum;
        }
        rescale(parent, length);
        rescale(q, length);
        derivatives[i] = derivative(tree, v->p + i * length, q);
    }
}

double oracle_column(const oracle_phylogeny *tree, const uint8_t *symbols, long double *room,
                     double *derivatives) {
    const size_t part = oracle_column_room(tree) / 4;
    const vectors v = {room, room + part, room + 2 * part, room + 3 * part};
    const double log_likelihood = post_order(tree, symbols, &v);
    if (derivatives && isinf(log_likelihood))
        memset(derivatives, 0, (size_t)tree->branches * sizeof *derivatives);
    else if (derivatives)
        pre_order(tree, &v, derivatives);
    return log_likelihood;
}
