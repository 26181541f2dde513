// Seeded diagrams against dense arrays. Entries are small whole numbers, so all sums are exact.
#include <math.h>

#include "core/base/random.h"
#include "core/markov/numbering.h"
#include "core/markov/operations.h"
#include "tests/support/markov.h"

enum { BITS = 4, N = 1 << BITS, SEEDS = 200 };

// A vector is a matrix with equal columns.
typedef struct {
    double at[N][N];
    dd f;
} table;

static dd_forest *forest;
static tb_random stream;
static int seed;

static void enter(void) {
    scratch_enter();
    forest = dd_open(scratch_pool(), BITS);
}

TestSuite(diagrams, .init = enter, .fini = scratch_leave);

static bool next_seed(void) {
    stream = tb_random_stream((uint64_t)++seed, 0, 0);
    return seed <= SEEDS;
}

static int below(int limit) {
    return (int)(tb_random_bits(&stream) % (uint64_t)limit);
}

// NOLINTNEXTLINE(misc-no-recursion)
static dd diagram_of(const table *t, int variable, int row, int column) {
    if (variable == 2 * BITS)
        return dd_constant(forest, t->at[row][column]);
    const int bit = N >> (1 + variable / 2), of_column = variable % 2;
    const dd low = diagram_of(t, variable + 1, row, column);
    const dd high = diagram_of(t, variable + 1, row + !of_column * bit, column + of_column * bit);
    return dd_branch(forest, (uint32_t)variable, low, high);
}

static int mostly_ones(void) {
    const int bits = below(N);
    return bits | below(N);
}

// It ignores some bits, so that its diagram skips levels.
static table random_table(bool is_matrix, int least, int most) {
    table t;
    const int rows = mostly_ones(), columns = is_matrix ? mostly_ones() : 0;
    const int rarity = 1 + below(is_matrix ? 24 : 4);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            t.at[i][j] = (i & rows) != i || (j & columns) != j ? t.at[i & rows][j & columns]
                         : below(rarity)                       ? 0
                                                               : least + below(most - least + 1);
    t.f = diagram_of(&t, 0, 0, 0);
    return t;
}

// Equal functions must also be the same node.
static void assert_equal(dd got, const table *expected, const char *what) {
    for (int i = 0; i < N * N; i++) {
        const double a = test_entry(forest, got, (uint64_t)i / N, (uint64_t)i % N);
        const double b = expected->at[i / N][i % N];
        if (a != b && !(isnan(a) && isnan(b)))
            cr_assert_fail("%s, seed %d, entry %d: %g for %g", what, seed, i, a, b);
    }
    cr_assert_eq(got, diagram_of(expected, 0, 0, 0), "%s, seed %d", what, seed);
}

Test(diagrams, operators_work_entry_by_entry) {
    static const dd_operator operators[] = {DD_AND,     DD_UNLESS, DD_PLUS,    DD_MINUS,   DD_TIMES,
                                            DD_DIVIDE,  DD_POWER,  DD_MINIMUM, DD_MAXIMUM, DD_EQUAL,
                                            DD_UNEQUAL, DD_LESS,   DD_AT_MOST, DD_MODULO};
    while (next_seed()) {
        const table s = random_table(true, -3, 3), t = random_table(seed % 2, -3, 3);
        for (int k = 0; k < TB_COUNT(operators); k++) {
            table expected;
            for (int i = 0; i < N * N; i++) {
                const double a = s.at[i / N][i % N], b = t.at[i / N][i % N];
                const double results[] = {a * b,      b == 0 ? a : 0,
                                          a + b,      a - b,
                                          a * b,      a / b,
                                          pow(a, b),  fmin(a, b),
                                          fmax(a, b), a == b,
                                          a != b,     a < b,
                                          a <= b,     a - fabs(b) * floor(a / fabs(b))};
                expected.at[i / N][i % N] = results[k];
            }
            assert_equal(dd_apply(forest, operators[k], s.f, t.f), &expected, "an operator");
        }
    }
}

Test(diagrams, choices_sums_and_products_match) {
    while (next_seed()) {
        const table m = random_table(true, -3, 3), x = random_table(false, -3, 3);
        const table other = random_table(true, 1, 5);
        table chosen, moved, sums = {0}, product = {0};
        double entries = 0;
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) {
                chosen.at[i][j] = m.at[i][j] != 0 ? x.at[i][j] : other.at[i][j];
                moved.at[i][j] = x.at[j][0];
                entries += m.at[i][j] != 0;
                for (int k = 0; k < N; k++) {
                    sums.at[i][j] += m.at[i][k];
                    product.at[i][j] += m.at[i][k] * x.at[k][0];
                }
            }
        assert_equal(dd_choose(forest, m.f, x.f, other.f), &chosen, "a choice");
        assert_equal(dd_as_columns(forest, x.f), &moved, "as columns");
        assert_equal(dd_row_sums(forest, m.f), &sums, "row sums");
        assert_equal(dd_multiply(forest, m.f, x.f), &product, "a product");
        cr_assert_eq(dd_multiply(forest, dd_identity(forest, 0, BITS), x.f), x.f);
        cr_assert_eq(dd_count_entries(forest, m.f), entries);
    }
}

static void add_image(const table *set, const table *m, dd_direction direction, table *to) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            if (set->at[i][0] != 0 && (direction == DD_FORWARD ? m->at[i][j] : m->at[j][i]) != 0)
                for (int k = 0; k < N; k++)
                    to->at[j][k] = 1;
}

Test(diagrams, images_and_closures_match_a_search) {
    while (next_seed()) {
        const table m = random_table(true, 1, 3), set = random_table(false, 0, 1);
        const dd_direction direction = seed % 2 ? DD_FORWARD : DD_BACKWARD;
        table image = {0}, closure = set;
        add_image(&set, &m, direction, &image);
        for (int step = 0; step < N; step++)
            add_image(&closure, &m, direction, &closure);
        assert_equal(dd_image(forest, set.f, m.f, direction), &image, "an image");
        assert_equal(dd_closure(forest, set.f, m.f, direction), &closure, "a closure");
    }
}

Test(diagrams, states_are_numbered_in_order) {
    while (next_seed()) {
        const table x = random_table(false, -9, 9), set = random_table(false, 1, 1);
        double *entries = NULL, range[2], least = INFINITY, most = -INFINITY;
        markov_selection positive;
        int count = 0, selected = 0;
        if (set.f == DD_ZERO)
            continue;
        assert_ok(markov_spell_out(forest, x.f, set.f, scratch_pool(), &entries));
        assert_ok(markov_select(forest, dd_apply(forest, DD_LESS, DD_ZERO, x.f), set.f,
                                scratch_pool(), &positive));
        for (int i = 0; i < N; i++) {
            if (set.at[i][0] == 0)
                continue;
            cr_assert_eq(test_entry(forest, dd_first(forest, set.f), (uint64_t)i, 0), count == 0);
            cr_assert(x.at[i][0] <= 0 || positive.numbers[selected++] == count);
            cr_assert_eq(entries[count++], x.at[i][0]);
            least = fmin(least, x.at[i][0]);
            most = fmax(most, x.at[i][0]);
        }
        dd_range(forest, x.f, set.f, range);
        cr_assert(range[0] == least && range[1] == most && positive.count == selected);
        cr_assert_eq(dd_count_states(forest, set.f), count);
    }
}

Test(diagrams, tidying_keeps_what_is_wanted_and_frees_the_rest) {
    next_seed();
    const table kept = random_table(true, 1, 9);
    dd_keep(forest, kept.f);
    while (next_seed()) {
        const table live = random_table(true, 1, 1000);
        forest->tidy_at = 0;
        dd_tidy(forest, &live.f, 1);
        cr_assert_lt(forest->live, 4 * N * N);
        assert_equal(live.f, &live, "a live diagram");
        assert_equal(kept.f, &kept, "a kept diagram");
    }
    cr_assert_lt(forest->used, 8 * N * N);
}

Test(diagrams, leaves_keep_every_bit_and_masks_beat_nan) {
    cr_assert_eq(dd_constant(forest, -0.0), DD_ZERO);
    cr_assert_neq(dd_constant(forest, 1e-300), DD_ZERO);
    cr_assert_neq(dd_constant(forest, nextafter(1, 2)), DD_ONE);
    cr_assert_eq(dd_and(forest, DD_ZERO, dd_constant(forest, NAN)), DD_ZERO);
    cr_assert_eq(dd_count_states(dd_open(scratch_pool(), 330), DD_ONE), 0x1p330);
}
