// Every back end's sweep, at every level, against sums over a list of transitions.
#include <math.h>

#include "core/base/random.h"
#include "core/markov/graph.h"
#include "core/markov/system.h"
#include "gpu/markov/backend.h"
#include "gpu/markov/terms.h"
#include "gpu/runtime/device.h"
#include "reference/markov/backend.h"
#include "tests/support/markov.h"

typedef enum { ALONE, BANDS, FEW_VALUES, MANY_VALUES, HUBS, ALL_DISTINCT, SHAPES } shape;

typedef struct {
    int states, count;
    test_transition *list;
    double *x;
    markov_chain chain;
} sample;

static test_device device;

static void leave(void) {
    test_device_close(&device);
    scratch_leave();
}

TestSuite(sweeps, .init = scratch_enter, .fini = leave);

static test_transition transition_of(shape s, int states, int from, int k, tb_random *random) {
    const int anywhere = (int)(tb_random_bits(random) % (uint64_t)states);
    if (s == BANDS || (s == HUBS && k > 1))
        return (test_transition){from, (from + 1 + 37 * k * k) % states, 1 + k % 3};
    if (s == HUBS)
        return (test_transition){k ? from : 200, k ? 5 : from, 0.5 + from % 7};
    return (test_transition){from, anywhere,
                             s == FEW_VALUES ? 1 + k % 2 : 0.1 + tb_random_uniform(random)};
}

// Some states have no way out.
static sample sample_of(shape s) {
    static const int sizes[SHAPES][2] = {{1, 1},   {1301, 40}, {700, 4},
                                         {333, 5}, {650, 3},   {69000, 1}};
    tb_random random = tb_random_stream(s, 0, 0);
    sample m = {.states = sizes[s][0]};
    m.list = scratch_take((int64_t)m.states * sizes[s][1], sizeof *m.list);
    m.x = scratch_take(m.states, sizeof *m.x);
    for (int from = 0; from < m.states; from++) {
        m.x[from] = (float)(0.01 + tb_random_uniform(&random));
        for (int k = 0; k < sizes[s][1] && from % 500 != 499; k++)
            m.list[m.count++] = transition_of(s, m.states, from, k, &random);
    }
    test_write_transitions("c.tra", true, m.states, m.list, m.count);
    m.chain = test_problem("c.tra", NULL, NULL).chain;
    return m;
}

// M x, and the sums of M's rows, off its diagonal.
static double *multiply(const sample *m, bool transposed, double *exits) {
    double *sums = scratch_take(m->states, sizeof *sums);
    for (const test_transition *t = m->list; t < m->list + m->count; t++)
        if (t->from != t->to) {
            sums[transposed ? t->to : t->from] += t->weight * m->x[transposed ? t->from : t->to];
            exits[t->from] += t->weight;
        }
    return sums;
}

// With x itself as the constant.
static double *expected_sweep(const sample *m, markov_iteration iteration, double rate) {
    double *exits = scratch_take(m->states, sizeof *exits);
    double *next = multiply(m, iteration == MARKOV_BALANCE, exits);
    for (int i = 0; i < m->states; i++)
        next[i] = iteration == MARKOV_STEP
                      ? (2 - exits[i] / rate) * m->x[i] + next[i] / rate
                      : m->x[i] + 0.75 * next[i] / (exits[i] > 0 ? exits[i] : 1);
    return next;
}

static void check_sweep(const sample *m, const markov_method *method, markov_iteration iteration) {
    const double tolerance = 64 * tb_unit_roundoff(method->precision);
    double *got = scratch_take(m->states, sizeof *got), *norms = NULL, seen[] = {1, 0, 1}, norm = 0;
    markov_system system;
    assert_ok(markov_system_open(&system, &device.context, method, &m->chain, m->chain.states,
                                 iteration));
    markov_sweep sweep = system.sweep;
    assert_ok(markov_system_vector(&system, m->x, (void **)&sweep.in));
    assert_ok(markov_system_vector(&system, NULL, &sweep.out));
    assert_ok(tb_device_copy(&system.context, seen, 3, sizeof *seen, &norms));
    sweep.constant = sweep.in;
    sweep.relative = iteration == MARKOV_JACOBI;
    for (int i = 0; i < 3; i++)
        sweep.norms[i] = norms + i;
    assert_ok(method->backend->sweep(&system.context, system.matrix, &sweep));
    assert_ok(markov_system_read(&system, sweep.out, 0, m->states, got));
    assert_ok(tb_device_memory(&system.context)->copy(seen, norms, sizeof seen));
    const double *expected = expected_sweep(m, iteration, system.rate);
    for (int i = 0; i < m->states; i++) {
        if (!(fabs(got[i] - expected[i]) <= tolerance * expected[i]))
            cr_assert_fail("%d states, level %d, row %d: %.17g for %.17g", m->states,
                           system.figures.level, i, got[i], expected[i]);
        norm = fmax(norm, fabs(got[i] - m->x[i]) / (sweep.relative ? got[i] : 1));
    }
    cr_assert(fabs(seen[1] - norm) <= tolerance * norm && seen[2] == 0, "%g for %g", seen[1], norm);
    markov_system_close(&system);
}

// The large shape is slow to label, and takes one level.
static void check_shape(const sample *m, const markov_backend *backend) {
    const int last = m->states > 10000 ? MARKOV_AUTO_LEVEL : m->chain.forest->bits;
    for (int level = MARKOV_AUTO_LEVEL; level <= last; level++) {
        const markov_method method = {backend, level & 1 ? TB_DOUBLE : TB_SINGLE, level, 0.75,
                                      false};
        check_sweep(m, &method, (markov_iteration)((level + 1) % 3));
    }
}

ParameterizedTestParameters(sweeps, match_the_transitions) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, sweeps, match_the_transitions) {
    test_device_open(&device, name->name);
    for (shape s = 0; s < (device.is_gpu || *name->name == 'p' ? SHAPES : ALL_DISTINCT); s++) {
        const sample m = sample_of(s);
        check_shape(&m, test_markov_backend(&device));
        check_shape(&m, device.is_gpu ? GPU_ONLY(markov_paper_backend) : &markov_hybrid_backend);
        if (device.is_gpu && s != ALONE)
            check_shape(&m, GPU_ONLY(markov_cusparse_backend));
    }
}

ParameterizedTestParameters(sweeps, show_a_nan_and_go_on_after_it) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, sweeps, show_a_nan_and_go_on_after_it) {
    test_device_open(&device, name->name);
    const sample m = sample_of(FEW_VALUES);
    const markov_method method = {test_markov_backend(&device), TB_DOUBLE, 2, 1, false};
    double seen[] = {INFINITY, 0, 0, 0}, *norms = NULL;
    markov_system system;
    assert_ok(markov_system_open(&system, &device.context, &method, &m.chain, m.chain.states,
                                 MARKOV_JACOBI));
    markov_sweep sweep = system.sweep;
    m.x[123] = NAN;
    sweep.relative = true;
    sweep.stop_at = 1e300;
    assert_ok(markov_system_vector(&system, m.x, (void **)&sweep.in));
    assert_ok(markov_system_vector(&system, NULL, &sweep.out));
    assert_ok(tb_device_copy(&system.context, seen, 4, sizeof *seen, &norms));
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < 3; i++)
            sweep.norms[i] = norms + k + i;
        assert_ok(method.backend->sweep(&system.context, system.matrix, &sweep));
    }
    assert_ok(tb_device_memory(&system.context)->copy(seen, norms, sizeof seen));
    cr_assert(isnan(seen[1]) && isnan(seen[2]));
    markov_system_close(&system);
}

static markov_labelled labelled(const markov_chain *chain) {
    markov_labelled diagram;
    assert_ok(markov_label(chain->forest, markov_moves(chain), chain->states, false, scratch_pool(),
                           &diagram));
    return diagram;
}

Test(sweeps, the_automatic_cut_of_a_regular_chain_is_far_smaller_than_a_vector) {
    const markov_chain chain = test_problem("factory", "B=15", NULL).chain;
    const markov_labelled diagram = labelled(&chain);
    markov_layout layout;
    assert_ok(markov_inject(&diagram, markov_cheapest_level(&diagram, &markov_cpu_backend.costs),
                            scratch_pool(), &layout));
    cr_assert_eq(diagram.rows, 8 << 16);
    cr_assert_lt(16 * layout.instance_count + 4 * layout.entry_count, 8 * diagram.rows / 10);
}

#if TB_HAVE_CUDA
// What terms.h says of a term's entry for one place of its tile.
static double term_product(const markov_terms *t, markov_gpu_term term, int place,
                           const double *values, const double *x) {
    const markov_term_kind kind = term.instance_and_kind % (1 << MARKOV_KIND_BITS);
    const int at = place % 32 * MARKOV_LANE_ROWS + place / 32;
    if (kind == MARKOV_RUN)
        return values[term.value] * x[place];
    const uint32_t *words = (const uint32_t *)(t->words + (size_t)term.unit * MARKOV_UNIT_BYTES);
    if (kind == MARKOV_NARROW) {
        const uint16_t column = ((const uint16_t *)words)[at];
        return column == UINT16_MAX ? 0 : values[term.value] * x[column];
    }
    return words[at] == UINT32_MAX ? 0
           : kind == MARKOV_PACKED
               ? values[words[at] % (1U << t->value_bits)] * x[words[at] >> t->value_bits]
               : values[words[MARKOV_TILE_ROWS + at]] * x[words[at]];
}

// Returns a bit for each kind of term that it met.
static unsigned add_terms(const markov_terms *t, const double *values, const double *x,
                          double *sums) {
    unsigned kinds = 0;
    for (const markov_gpu_tile *tile = t->tiles; tile < t->tiles + t->tile_count; tile++)
        for (uint32_t k = 0; k < tile->terms_and_rows >> MARKOV_ROWS_BITS; k++) {
            const markov_gpu_term term = t->terms[tile->first_term + k];
            const uint32_t instance = term.instance_and_kind >> MARKOV_KIND_BITS;
            const uint32_t kind = term.instance_and_kind - (instance << MARKOV_KIND_BITS);
            const int rows = (int)(tile->terms_and_rows % (1 << MARKOV_ROWS_BITS));
            for (int r = 0; r < (kind == MARKOV_SPILL ? MARKOV_TILE_ROWS : rows); r++)
                sums[tile->row + (kind == MARKOV_SPILL ? (int)term.value : r)] +=
                    term_product(t, term, r, values,
                                 x + t->columns[tile->first_instance + instance] + term.column);
            kinds |= 1U << kind;
        }
    return kinds;
}

Test(sweeps, the_terms_for_a_gpu_hold_the_matrix) {
    unsigned kinds = 0;
    test_device_open(&device, "plain");
    for (shape s = 0; s < SHAPES; s++) {
        const sample m = sample_of(s);
        const markov_labelled diagram = labelled(&m.chain);
        const double *expected = multiply(&m, false, scratch_take(m.states, sizeof(double)));
        for (int level = 0; level <= (s == ALL_DISTINCT ? 0 : diagram.bits); level++) {
            markov_layout layout;
            markov_terms terms = {0};
            double *sums = scratch_take(m.states, sizeof *sums);
            assert_ok(markov_inject(&diagram, level, &device.host, &layout));
            assert_ok(markov_place_instances(&layout, &device.host));
            assert_ok(markov_make_terms(&device.context, &layout, &terms, &(markov_bytes){0}));
            kinds |= add_terms(&terms, diagram.values, m.x, sums);
            cr_assert(s == ALONE ? *sums == 0
                                 : test_relative_error(sums, expected, m.states) < 1e-14,
                      "shape %d, level %d", s, level);
        }
    }
    cr_assert_eq(kinds, (2U << MARKOV_SPILL) - 1);
}
#endif
