// A state's number is its rank in a set.
#include "reference/markov/oracle.h"

#include <stdlib.h>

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

// Another state as far as its bits are known, and the nodes that those lead to.
typedef struct {
    int32_t matrix, set, certain;
    bool is_itself;
    int64_t rank; // Of the first state of the set that starts so.
} neighbour;

// The states that start with some bits of the walker's, and where their neighbours are listed.
typedef struct {
    int32_t set, reward;
    int64_t first_rank, end_rank;
    int64_t first, end;
} prefix;

// It finds a state's neighbours bit by bit, from the longest prefix that the last state shares.
typedef struct {
    const ranking *ranking;
    bool backward;
    int known; // The bits of the last prefix.
    prefix *prefixes;
    neighbour *neighbours;
    int64_t room;
} walker;

static walker start_walker(const ranking *r, bool backward) {
    const markov_oracle_chain *c = r->chain;
    const walker w = {r,
                      backward,
                      0,
                      tb_resize(NULL, (size_t)c->bits + 1, sizeof(prefix)),
                      tb_resize(NULL, 1, sizeof(neighbour)),
                      1};
    w.prefixes[0] = (prefix){r->set, c->reward, 0, size_from(r, r->set, 0), 0, c->matrix != 0};
    w.neighbours[0] = (neighbour){c->matrix, r->set, c->certain, true, 0};
    return w;
}

static void stop_walker(const walker *w) {
    free(w->prefixes);
    free(w->neighbours);
}

// Lists what a neighbour becomes with one more bit, where the walker's own is `own`.
static void extend(walker *w, neighbour n, int bit, int own, prefix *next) {
    const markov_oracle_chain *c = w->ranking->chain;
    for (int value = 0; value < 2; value++) {
        const int from = w->backward ? value : own, to = w->backward ? own : value;
        const int32_t matrix = child(c, child(c, n.matrix, 2 * bit, from), 2 * bit + 1, to);
        if (matrix != 0)
            w->neighbours[next->end++] = (neighbour){
                matrix, child(c, n.set, 2 * bit, value), child(c, n.certain, 2 * bit, value),
                n.is_itself && value == own,
                n.rank + (value ? size_from(w->ranking, child(c, n.set, 2 * bit, 0), bit + 1) : 0)};
    }
}

// Returns the prefix that is the whole state of that rank.
static prefix walk_to(walker *w, int64_t rank) {
    const markov_oracle_chain *c = w->ranking->chain;
    while (rank < w->prefixes[w->known].first_rank || rank >= w->prefixes[w->known].end_rank)
        w->known--;
    for (; w->known < c->bits; w->known++) {
        const int bit = w->known;
        const prefix p = w->prefixes[bit];
        const int64_t middle =
            p.first_rank + size_from(w->ranking, child(c, p.set, 2 * bit, 0), bit + 1);
        const int own = rank >= middle;
        prefix next = {child(c, p.set, 2 * bit, own),
                       child(c, p.reward, 2 * bit, own),
                       own ? middle : p.first_rank,
                       own ? p.end_rank : middle,
                       p.end,
                       p.end};
        if (3 * p.end > w->room)
            w->neighbours =
                tb_resize(w->neighbours, (size_t)(w->room = 6 * p.end), sizeof(neighbour));
        for (int64_t k = p.first; k < p.end; k++)
            extend(w, w->neighbours[k], bit, own, &next);
        w->prefixes[bit + 1] = next;
    }
    return w->prefixes[c->bits];
}

static double value_of(const markov_oracle_chain *c, int32_t leaf) {
    return c->values[c->nodes[leaf][1]];
}

// The other states of the set, which it counts, and lists if the rows have room for them.
static int64_t read_entries(walker *w, int64_t rank, const markov_oracle_rows *rows, int64_t i) {
    const prefix p = walk_to(w, rank);
    int64_t count = 0;
    for (const neighbour *n = w->neighbours + p.first; n < w->neighbours + p.end; n++) {
        if (n->is_itself || n->set == 0)
            continue;
        if (rows->columns) {
            rows->columns[rows->starts[i] + count] = (int32_t)n->rank;
            rows->weights[rows->starts[i] + count] = value_of(w->ranking->chain, n->matrix);
        }
        count++;
    }
    return count;
}

static void read_sums(walker *forward, int64_t rank, const markov_oracle_rows *rows, int64_t i) {
    const markov_oracle_chain *c = forward->ranking->chain;
    const prefix p = walk_to(forward, rank);
    long double exit = 0, constant = value_of(c, p.reward);
    for (const neighbour *n = forward->neighbours + p.first; n < forward->neighbours + p.end; n++) {
        const double weight = value_of(c, n->matrix);
        if (n->is_itself)
            rows->loops[i] = weight;
        else
            exit += weight;
        if (n->set == 0)
            constant += weight * value_of(c, n->certain);
    }
    rows->exits[i] = (double)exit;
    rows->constants[i] = (double)constant;
}

// Counts each row's entries into the next row's start, or with room for them reads the rows.
static void visit_rows(const ranking *r, bool transposed, const int64_t *sample,
                       const markov_oracle_rows *rows) {
#pragma omp parallel
    {
        walker forward = start_walker(r, false), backward = start_walker(r, true);
#pragma omp for schedule(dynamic, 256)
        for (int64_t i = 0; i < rows->count; i++) {
            const int64_t rank = sample ? sample[i] : i;
            const int64_t count = read_entries(transposed ? &backward : &forward, rank, rows, i);
            if (rows->columns)
                read_sums(&forward, rank, rows, i);
            else
                rows->starts[i + 1] = count;
        }
        stop_walker(&forward);
        stop_walker(&backward);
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

// NOLINTNEXTLINE(misc-no-recursion): each call goes one bit down.
static void spell_out(const ranking *r, int32_t set, int32_t vector, int bit, double *entries) {
    const markov_oracle_chain *c = r->chain;
    const bool is_leaf = c->nodes[vector][0] < 0;
    for (int64_t i = 0, count = is_leaf ? size_from(r, set, bit) : 0; i < count; i++)
        entries[i] = value_of(c, vector);
    for (int value = 0; value < 2 && !is_leaf && set != 0; value++) {
        const int32_t half = child(c, set, 2 * bit, value);
        spell_out(r, half, child(c, vector, 2 * bit, value), bit + 1, entries);
        entries += size_from(r, half, bit + 1);
    }
}

tb_status markov_oracle_read_vector(const markov_oracle_chain *chain, int32_t vector, int64_t count,
                                    tb_pool *pool, double **entries) {
    ranking r;
    TB_TRY(rank_set(chain, chain->states, pool, &r));
    TB_TRY(tb_pool_take(pool, count, sizeof **entries, entries));
    spell_out(&r, chain->states, vector, 0, *entries);
    return TB_OK;
}

double markov_oracle_jacobi(const markov_oracle_rows *rows, int64_t row, bool has_constant,
                            const double *x) {
    long double sum = has_constant ? rows->constants[row] : 0;
    for (int64_t k = rows->starts[row]; k < rows->starts[row + 1]; k++)
        sum += (long double)rows->weights[k] * x[rows->columns[k]];
    return (double)(rows->exits[row] > 0 ? sum / rows->exits[row] : sum);
}
