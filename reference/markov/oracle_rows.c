// States are arrays of bits here, and a state's number is its rank in a set.
#include "reference/markov/oracle.h"

enum { MAX_BITS = 4096 };

typedef struct {
    const markov_oracle_chain *chain;
    int64_t *sizes; // For the nodes of the set: the states from the node's own bit on.
    int32_t set;
} ranking;

static int bit_of(const markov_oracle_chain *c, int32_t node) {
    return c->nodes[node][0] < 0 ? c->bits : c->nodes[node][0] / 2;
}

static int32_t child(const markov_oracle_chain *c, int32_t node, int variable, int value) {
    return c->nodes[node][0] == variable ? c->nodes[node][1 + value] : node;
}

static double evaluate(const markov_oracle_chain *c, int32_t node, const bool *state) {
    while (c->nodes[node][0] >= 0)
        node = c->nodes[node][1 + state[c->nodes[node][0] / 2]];
    return c->values[c->nodes[node][1]];
}

static int64_t size_from(const ranking *r, int32_t node, int bit) {
    return node == 0 ? 0 : r->sizes[node] << (bit_of(r->chain, node) - bit);
}

static void measure(const ranking *r, int32_t node) { // NOLINT(misc-no-recursion)
    const int32_t *parts = r->chain->nodes[node];
    if (parts[0] < 0)
        r->sizes[node] = 1;
    for (int i = 1; i <= 2 && r->sizes[node] == 0; i++)
        measure(r, parts[i]);
    if (r->sizes[node] == 0)
        r->sizes[node] =
            size_from(r, parts[1], parts[0] / 2 + 1) + size_from(r, parts[2], parts[0] / 2 + 1);
}

static tb_status rank_set(const markov_oracle_chain *chain, int32_t set, tb_pool *pool,
                          ranking *r) {
    *r = (ranking){.chain = chain, .set = set};
    TB_TRY(tb_pool_take(pool, chain->node_count, sizeof *r->sizes, &r->sizes));
    measure(r, set);
    return TB_OK;
}

static void state_at(const ranking *r, int64_t rank, bool *state) {
    for (int32_t node = r->set, bit = 0; bit < r->chain->bits; bit++) {
        const int64_t low = size_from(r, child(r->chain, node, 2 * bit, 0), bit + 1);
        state[bit] = rank >= low;
        rank -= state[bit] ? low : 0;
        node = child(r->chain, node, 2 * bit, state[bit]);
    }
}

// Or -1, outside the set.
static int64_t rank_of(const ranking *r, const bool *state) {
    int64_t rank = 0;
    int32_t node = r->set;
    for (int bit = 0; bit < r->chain->bits; bit++) {
        rank += state[bit] ? size_from(r, child(r->chain, node, 2 * bit, 0), bit + 1) : 0;
        node = child(r->chain, node, 2 * bit, state[bit]);
    }
    return node == 0 ? -1 : rank;
}

// A walk to every neighbour of a state.
typedef struct {
    const ranking *ranking;
    bool state[MAX_BITS], other[MAX_BITS];
    bool backward;
    int64_t count; // Of the others, or with `columns` of those in the set, which are listed.
    int32_t *columns;
    double *weights;
    long double loop, exit, certain;
} walker;

static void meet(walker *w, double weight, bool is_itself) {
    const markov_oracle_chain *c = w->ranking->chain;
    *(is_itself ? &w->loop : &w->exit) += weight;
    if (is_itself || evaluate(c, w->ranking->set, w->other) == 0) {
        w->certain += weight * evaluate(c, c->certain, w->other);
        return;
    }
    if (w->columns) {
        w->columns[w->count] = (int32_t)rank_of(w->ranking, w->other);
        w->weights[w->count] = weight;
    }
    w->count++;
}

static void walk(walker *w, int32_t node, int bit, bool is_itself) { // NOLINT(misc-no-recursion)
    const markov_oracle_chain *c = w->ranking->chain;
    if (bit == c->bits)
        meet(w, c->values[c->nodes[node][1]], is_itself);
    for (int other = 0; other < 2 && bit < c->bits; other++) {
        const int from = w->backward ? other : w->state[bit],
                  to = w->backward ? w->state[bit] : other;
        const int32_t next = child(c, child(c, node, 2 * bit, from), 2 * bit + 1, to);
        w->other[bit] = other;
        if (next != 0)
            walk(w, next, bit + 1, is_itself && other == w->state[bit]);
    }
}

static void start_walk(walker *w, bool backward, int32_t *columns, double *weights) {
    w->backward = backward;
    w->columns = columns;
    w->weights = weights;
    w->loop = w->exit = w->certain = 0;
    w->count = 0;
    if (w->ranking->chain->matrix != 0)
        walk(w, w->ranking->chain->matrix, 0, true);
}

static void read_row(walker *w, bool transposed, const markov_oracle_rows *rows, int64_t i) {
    const markov_oracle_chain *c = w->ranking->chain;
    start_walk(w, transposed, rows->columns + rows->starts[i], rows->weights + rows->starts[i]);
    if (transposed)
        start_walk(w, false, NULL, NULL);
    rows->loops[i] = (double)w->loop;
    rows->exits[i] = (double)w->exit;
    rows->constants[i] = (double)(w->certain + evaluate(c, c->reward, w->state));
}

// Counts each row's entries into the next row's start, or with room for them reads the rows.
static void visit_rows(const ranking *r, bool transposed, const int64_t *sample,
                       const markov_oracle_rows *rows) {
#pragma omp parallel
    {
        walker w = {.ranking = r};
#pragma omp for schedule(dynamic, 256)
        for (int64_t i = 0; i < rows->count; i++) {
            state_at(r, sample ? sample[i] : i, w.state);
            if (rows->columns) {
                read_row(&w, transposed, rows, i);
            } else {
                start_walk(&w, transposed, NULL, NULL);
                rows->starts[i + 1] = w.count;
            }
        }
    }
}

tb_status markov_oracle_read_rows(const markov_oracle_chain *chain, int32_t set, bool transposed,
                                  const int64_t *sample, int64_t count, tb_pool *pool,
                                  markov_oracle_rows *rows) {
    ranking r;
    *rows = (markov_oracle_rows){.count = count};
    TB_TRY(rank_set(chain, set, pool, &r));
    TB_TRY(tb_pool_take(pool, count + 1, sizeof *rows->starts, &rows->starts));
    visit_rows(&r, transposed, sample, rows);
    for (int64_t i = 0; i < count; i++) {
        rows->longest = rows->starts[i + 1] > rows->longest ? rows->starts[i + 1] : rows->longest;
        rows->starts[i + 1] += rows->starts[i];
    }
    TB_TRY(tb_pool_take(pool, rows->starts[count], sizeof *rows->columns, &rows->columns));
    TB_TRY(tb_pool_take(pool, rows->starts[count], sizeof(double), &rows->weights));
    TB_TRY(tb_pool_take(pool, count, sizeof(double), &rows->loops));
    TB_TRY(tb_pool_take(pool, count, sizeof(double), &rows->exits));
    TB_TRY(tb_pool_take(pool, count, sizeof(double), &rows->constants));
    visit_rows(&r, transposed, sample, rows);
    return TB_OK;
}

tb_status markov_oracle_read_vector(const markov_oracle_chain *chain, int32_t vector, int64_t count,
                                    tb_pool *pool, double **entries) {
    ranking r;
    TB_TRY(rank_set(chain, chain->states, pool, &r));
    TB_TRY(tb_pool_take(pool, count, sizeof **entries, entries));
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < count; i++) {
        bool state[MAX_BITS];
        state_at(&r, i, state);
        (*entries)[i] = evaluate(chain, vector, state);
    }
    return TB_OK;
}

double markov_oracle_jacobi(const markov_oracle_rows *rows, int64_t row, bool has_constant,
                            const double *x) {
    long double sum = has_constant ? rows->constants[row] : 0;
    for (int64_t k = rows->starts[row]; k < rows->starts[row + 1]; k++)
        sum += (long double)rows->weights[k] * x[rows->columns[k]];
    return (double)(rows->exits[row] > 0 ? sum / rows->exits[row] : sum);
}
