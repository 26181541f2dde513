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

// P = sum_k Poisson(k; jumps) M^k. `square` is a spare matrix.
static void uniformise(int n, const wide *powers, wide jumps, wide *square, wide *sum) {
    int halvings = 0;
    for (; jumps > max_jumps; halvings++)
        jumps /= 2;
    memset(sum, 0, (size_t)n * n * sizeof *sum);
    wide weight = expl(-jumps);
    for (int k = 0; k < terms_for(jumps, n); k++) {
        for (int i = 0; i < n * n; i++)
            sum[i] += weight * powers[k * n * n + i];
        weight *= jumps / (k + 1);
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
}

// The powers of M = I + Q / mu. Returns mu = max |Q[s][s]|.
static wide take_powers(int n, const wide *q, int terms, wide *powers) {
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
        wide *powers = calloc((size_t)(terms + 1) * n * n, sizeof *powers);
        found = found && powers;
        const wide mu = powers ? take_powers(n, tree->rate_matrices + r * n * n, terms, powers) : 0;
        for (int64_t i = 0; i < tree->branches && powers; i++)
            uniformise(n, powers, mu * tree->rates[r] * lengths[i], powers + terms * n * n,
                       tree->transitions + (i * tree->categories + r) * n * n);
        free(powers);
    }
    return found;
}

// The outcome x < n is that all of some taxa have the state x, and the outcome n that they differ.
// Both arrays are the chances of each. No term is negative, so a short tree loses no digits.
static void join_outcomes(int n, const wide *child, wide *parent) {
    wide differ = 0;
    for (int x = 0; x <= n; x++)
        for (int y = 0; y <= n; y++)
            differ += x != y || x == n ? parent[x] * child[y] : 0;
    for (int x = 0; x < n; x++)
        parent[x] *= child[x];
    parent[n] = differ;
}

// `outcomes` is [node][state][outcome], with one more node to spare.
static wide varying_in_category(const oracle_phylogeny *tree, int r, wide *outcomes, bool *begun) {
    const int n = tree->states, size = n * (n + 1);
    wide *root = outcomes + (int64_t)tree->branches * size, *message = root + size, varying = 0;
    memset(begun, 0, (size_t)tree->branches + 1);
    for (int64_t i = 0; i < tree->branches; i++) {
        const wide *matrix = tree->transitions + (i * tree->categories + r) * n * n;
        wide *own = outcomes + i * size, *parent = outcomes + (int64_t)tree->parents[i] * size;
        for (int j = 0; j < size && tree->node_taxa[i] >= 0; j++)
            own[j] = j / (n + 1) == j % (n + 1);
        for (int j = 0; j < size; j++) {
            message[j] = 0;
            for (int t = 0; t < n; t++)
                message[j] += matrix[j / (n + 1) * n + t] * own[t * (n + 1) + j % (n + 1)];
        }
        for (int s = 0; s < n && begun[tree->parents[i]]; s++)
            join_outcomes(n, message + s * (n + 1), parent + s * (n + 1));
        if (!begun[tree->parents[i]])
            memcpy(parent, message, size * sizeof *parent);
        begun[tree->parents[i]] = true;
    }
    for (int s = 0; s < n; s++)
        varying += tree->frequencies[r * n + s] * root[s * (n + 1) + n];
    return varying;
}

long double oracle_chance_of_varying(const oracle_phylogeny *tree) {
    const size_t nodes = (size_t)tree->branches + 2;
    wide *outcomes = calloc(nodes * tree->states * (tree->states + 1), sizeof *outcomes);
    bool *begun = calloc(nodes, sizeof *begun);
    wide varying = outcomes && begun ? 0 : -1;
    for (int r = 0; r < tree->categories && outcomes && begun; r++)
        varying += tree->weights[r] * varying_in_category(tree, r, outcomes, begun);
    free(begun);
    free(outcomes);
    return varying;
}

// Every state has its own level, so one that many children rule out can come back, and nothing is
// ever rescaled. No chance is above 1.
typedef oracle_chance chance;

enum { LEVEL_BITS = 4096 };
static const wide one_level = 0x1p-4096L;

static inline chance chance_of(wide value, int64_t level) {
    for (; fabsl(value) < one_level && value != 0; level++)
        value /= one_level;
    return (chance){value, level};
}

static inline chance times(chance a, chance b) {
    return chance_of(a.value * b.value, a.level + b.level);
}

// Its value in units of another level, which may be zero or infinite.
static wide at_level(chance x, int64_t level) {
    if (x.level == level)
        return x.value;
    return ldexpl(x.value, LEVEL_BITS * (int)fmax(-8, fmin(8, (double)(level - x.level))));
}

static chance plus(chance a, chance b) {
    if (a.value == 0 || b.value == 0)
        return a.value == 0 ? b : a;
    const int64_t level = a.level < b.level ? a.level : b.level;
    return chance_of(at_level(a, level) + at_level(b, level), level);
}

// The factors are `step` apart. Terms of the first one's level, as nearly all are, add up directly.
static inline chance dot(int n, const wide *factors, int step, const chance *x) {
    wide sum = 0;
    bool level = true;
    for (int t = 0; t < n; t++) {
        sum += factors[t * step] * x[t].value;
        level = level && x[t].level == x[0].level;
    }
    if (level)
        return chance_of(sum, x[0].level);
    chance total = {0, 0};
    for (int t = 0; t < n; t++)
        total = plus(total, chance_of(factors[t * step] * x[t].value, x[t].level));
    return total;
}

// Each is [node][category][state].
typedef struct {
    chance *p, *q;
    chance *message; // P_i p_i
    chance *earlier; // The product of the messages of i's earlier siblings.
} vectors;

size_t oracle_column_room(const oracle_phylogeny *tree) {
    return (size_t)4 * (tree->branches + 1) * tree->categories * tree->states;
}

// p_k = product over the children i of P_i p_i;   L = sum_r w_r pi.p_root
static wide post_order(const oracle_phylogeny *tree, const uint8_t *symbols, const vectors *v) {
    const int n = tree->states, length = tree->categories * n;
    for (int64_t i = 0; i <= tree->branches; i++)
        for (int j = 0, taxon = tree->node_taxa[i]; j < length; j++)
            v->p[i * length + j] =
                (chance){taxon < 0 ? 1 : tree->symbol_states[symbols[taxon] * n + j % n], 0};
    for (int64_t i = 0; i < tree->branches; i++) {
        chance *parent = v->p + (int64_t)tree->parents[i] * length;
        for (int j = 0; j < length; j++) {
            const wide *row = tree->transitions + (i * length + j) * n;
            const chance message = dot(n, row, 1, v->p + i * length + j / n * n);
            v->message[i * length + j] = message;
            v->earlier[i * length + j] = parent[j];
            parent[j] = times(parent[j], message);
        }
    }
    chance likelihood = {0, 0};
    for (int j = 0; j < length; j++) {
        const chance prior = {(wide)tree->weights[j / n] * tree->frequencies[j], 0};
        likelihood = plus(likelihood, times(prior, v->p[(int64_t)tree->branches * length + j]));
    }
    return logl(likelihood.value) + (wide)likelihood.level * logl(one_level);
}

// Eq. 8:   [sum_r w_r g_r q.(Q p)] / [sum_r w_r q.p]
static wide derivative(const oracle_phylogeny *tree, const chance *p, const chance *q) {
    const int n = tree->states;
    chance numerator = {0, 0}, denominator = {0, 0};
    for (int j = 0; j < tree->categories * n; j++) {
        const int r = j / n;
        const chance weighted = chance_of(tree->weights[r] * q[j].value, q[j].level);
        const chance change = dot(n, tree->rate_matrices + j * n, 1, p + r * n);
        const chance term = times(weighted, change);
        numerator = plus(numerator, chance_of(tree->rates[r] * term.value, term.level));
        denominator = plus(denominator, times(weighted, p[j]));
    }
    return at_level(numerator, denominator.level) / denominator.value;
}

// Eq. 4:   q_i = P_i' (q_k * the messages of i's siblings). Siblings come last to first, and each
// leaves its message in q_k for the earlier ones.
static void pre_order(const oracle_phylogeny *tree, const vectors *v, wide *derivatives) {
    const int n = tree->states, length = tree->categories * n;
    for (int j = 0; j < length; j++)
        v->q[(int64_t)tree->branches * length + j] = (chance){tree->frequencies[j], 0};
    for (int64_t i = tree->branches - 1; i >= 0; i--) {
        chance *q = v->q + i * length, *parent = v->q + (int64_t)tree->parents[i] * length;
        chance *above = v->earlier + i * length;
        for (int j = 0; j < length; j++) {
            above[j] = times(above[j], parent[j]);
            parent[j] = times(parent[j], v->message[i * length + j]);
        }
        for (int j = 0; j < length; j++) {
            const int first = j / n * n;
            q[j] = dot(n, tree->transitions + (i * length + first) * n + j % n, n, above + first);
        }
        derivatives[i] = derivative(tree, v->p + i * length, q);
    }
}

long double oracle_column(const oracle_phylogeny *tree, const uint8_t *symbols, oracle_chance *room,
                          long double *derivatives) {
    const size_t part = oracle_column_room(tree) / 4;
    const vectors v = {room, room + part, room + 2 * part, room + 3 * part};
    const wide log_likelihood = post_order(tree, symbols, &v);
    if (derivatives && isinf(log_likelihood))
        memset(derivatives, 0, (size_t)tree->branches * sizeof *derivatives);
    else if (derivatives)
        pre_order(tree, &v, derivatives);
    return log_likelihood;
}
