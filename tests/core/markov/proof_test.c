// The solvers that end in a proof, and the oracle's check of their certificates.
#include <math.h>

#include "core/base/random.h"
#include "core/markov/checker.h"
#include "harness/suites/markov/proofs.h"
#include "tests/support/markov.h"

static test_device device;
static markov_settings settings;

static void open_device(const char *name) {
    test_device_open(&device, name);
    settings = test_markov_settings(&device, 1e-8);
    settings.is_automatic = true;
}

static void leave(void) {
    test_device_close(&device);
    scratch_leave();
}

TestSuite(proofs, .init = scratch_enter, .fini = leave);

typedef struct {
    markov_result result;
    tb_arrays *arrays;
    int64_t states;
    double *certificate;
} solution;

static solution solve(const char *chain, const char *constants, const char *property) {
    const markov_problem problem = test_problem(chain, constants, property);
    markov_certificate certificate = {0};
    solution s = {.arrays = scratch_arrays(),
                  .states = (int64_t)markov_count_chain(&problem.chain).states};
    s.certificate = scratch_take(2 * s.states * markov_slot_count(&problem), sizeof(double));
    assert_ok(markov_problem_store(&problem, s.arrays));
    assert_ok(markov_check(&device.context, &settings, &problem, &certificate, &s.result));
    assert_ok(
        markov_certificate_read(&certificate, &device.context, &problem.chain, s.certificate));
    markov_certificate_release(&certificate);
    return s;
}

typedef struct {
    double lower, upper;
} interval;

// The oracle may not iterate, so the certificate is all that it has.
static interval proven_by(const solution *s) {
    double ends[4] = {-INFINITY, INFINITY, -INFINITY, INFINITY};
    assert_ok(
        markov_narrow_ends(s->arrays, (markov_oracle_task){.certificate = s->certificate}, ends));
    return (interval){ends[0], ends[3]};
}

static bool holds(interval i, double value) {
    return i.lower <= value * (1 + 1e-13) && value * (1 - 1e-13) <= i.upper;
}

// `solvers` is 0 for any.
static solution assert_proven(const char *chain, const char *constants, const char *property,
                              double value, unsigned solvers) {
    const solution s = solve(chain, constants, property);
    const interval own = {s.result.lower, s.result.upper}, proven = proven_by(&s);
    cr_assert_gt(s.states, MARKOV_ORACLE_MAX_ELIMINATED);
    cr_assert(s.result.converged && holds(own, value), "%s: [%.17g, %.17g] for %.17g", property,
              own.lower, own.upper, value);
    cr_assert(holds(proven, value) && proven.upper - proven.lower <= settings.epsilon * value,
              "%s: proven [%.17g, %.17g] for %.17g", property, proven.lower, proven.upper, value);
    cr_assert(!solvers || s.result.tally.used == solvers, "%s: by %u", property,
              s.result.tally.used);
    return s;
}

// The chance that one of the gamblers of the model `walk` gets rich.
static double rich(int n) {
    return 1 / (1 + pow(0.51 / 0.49, n));
}

// The sites of the model `repair` fail at these rates, and are mended at the rate 1.
static double machines_down(int n) {
    return n * (0.1 / 1.1 + 0.25 / 1.25 + 0.5 / 1.5);
}

// A coin decides between two rings, on which a step forward is twice as quick as one back.
static const char rings[] =
    "ctmc module m side : [0..2]; x : [0..39]; y : [0..39];\n"
    "[] side = 0 & y < 39 -> (y' = y + 1); [] side = 0 & x < 39 -> (x' = x + 1);\n"
    "[] side = 0 & x + y = 78 -> 1 : (side' = 1) + 3 : (side' = 2);\n"
    "[] side > 0 -> 2 : (x' = mod(x + 1, 40)) + 1 : (x' = mod(x - 1, 40)) + 1 : (y' = mod(y + 7, "
    "40));\n"
    "endmodule";

ParameterizedTestParameters(proofs, hold_closed_forms) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, proofs, hold_closed_forms) {
    open_device(name->name);
    assert_proven("walk", "N=21", "P=? [ F \"both_rich\" ]", pow(rich(21), 2),
                  MARKOV_USED_BICGSTAB);
    assert_proven("walk", "N=21", "P=? [ G x > 0 ]", rich(21), MARKOV_USED_BICGSTAB);
    assert_proven("walk", "N=21", "S=? [ x = 0 ]", 1 - rich(21), MARKOV_USED_BICGSTAB);
    assert_proven("walk", "N=21", "R=? [ F \"deadlock\" ]", 2 * (21 - 42 * rich(21)) / 0.02,
                  MARKOV_USED_BICGSTAB);
    assert_proven("walk", "N=21", "P=? [ F \"both_rich\" ] / P=? [ G x > 0 ]", rich(21), 0);
    const solution s =
        assert_proven("repair", "N=15", "R=? [ S ]", machines_down(15), MARKOV_USED_BICGSTAB);
    const markov_figures *f = &s.result.tally.figures;
    cr_assert_leq(s.result.tally.peak_bytes, 10.5 * 8 * (double)s.states + f->bytes.submatrices +
                                                 f->bytes.instances + f->bytes.slices + 3e4);
    assert_proven(rings, NULL, "S=? [ x < 10 * side ]", 0.25 * 0.25 + 0.75 * 0.5, 0);
}

// Each of 200 rounds is lost with the chance 1/4, after a toss that may have to be made again. The
// rounds count up or down, in eight lanes that never meet.
static const char rounds[] =
    "dtmc const bool up; const double again; formula done = r = (up ? 200 : 0);\n"
    "module m r : [0..200]; tossing : bool; lost : bool; lane : [0..7];\n"
    "[] !lost & !done & tossing != up -> (tossing' = up);\n"
    "[] !lost & tossing = up -> again : (tossing' = !up) + (1 - again) / 4 : (lost' = true) +\n"
    "(1 - again) * 3 / 4 : (tossing' = !up) & (r' = up ? r + 1 : r - 1); endmodule\n"
    "init r = (up ? 0 : 200) & !lost & tossing != up endinit";

ParameterizedTestParameters(proofs, take_components_in_order) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, proofs, take_components_in_order) {
    static const char *const constants[] = {"up=true,again=0", "up=false,again=0",
                                            "up=true,again=0.5", "up=false,again=0.5"};
    open_device(name->name);
    markov_backend backend = *settings.method.backend;
    settings.method.backend = &backend;
    for (int i = 0; i < 3 * TB_COUNT(constants); i++) {
        settings.method.level = i % 3 == 0 ? 8 : 9;
        backend.busy_tiles = i % 3 == 2 ? 16 : 1;
        const solution s = assert_proven(rounds, constants[i / 3], "P=? [ F done ]", pow(0.75, 200),
                                         MARKOV_USED_TOPOLOGICAL);
        cr_assert(i >= 6 || s.result.tally.sweeps <= (i % 3 ? 4.001 : 10), "%d", i);
    }
}

// A queue that drains through 4,000 places. Its length is geometric.
static const char queue[] =
    "ctmc module m n : [0..4000]; [] n < 4000 -> (n' = n + 1); [] n > 0 -> 9 : (n' = n - 1);\n"
    "endmodule";

ParameterizedTestParameters(proofs, fall_back_on_jacobi) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, proofs, fall_back_on_jacobi) {
    open_device(name->name);
    settings.epsilon = 1e-5;
    settings.max_iterations = 60000;
    assert_proven(queue, NULL, "S=? [ n > 0 ]", 1 / 9.0, 0);
    assert_proven(queue, NULL, "filter(max, P=? [ n < 4000 U n = 0 ], n = 3999)", 8 / 9.0, 0);
    assert_proven(queue, NULL, "filter(max, P=? [ n > 0 U n = 4000 ], n = 3900)", pow(9, -100),
                  MARKOV_USED_JACOBI);
    const solution tiny = solve("repair", "N=12", "S=? [ down1 = N & down2 = N ]");
    cr_assert(tiny.result.converged && tiny.result.tally.used == MARKOV_USED_JACOBI);
    cr_assert(holds((interval){tiny.result.lower, tiny.result.upper}, pow(55, -12)));
    settings.certifies_rare_events = true;
    assert_proven("repair", "N=12", "S=? [ down1 = N & down2 = N ]", pow(55, -12),
                  MARKOV_USED_JACOBI);
    assert_proven(queue, NULL, "S=? [ n >= 200 ]", pow(9, -200), MARKOV_USED_JACOBI);
}

// Eleven coins, all tossed in every step until they all show heads.
static const char coins[] =
    "dtmc formula done = a0 & a1 & a2 & a3 & a4 & a5 & a6 & a7 & a8 & a9 & a10;\n"
    "module m0 a0 : bool; [t] true -> 0.7 : (a0' = true) + 0.3 : (a0' = false); endmodule\n"
    "rewards true : 1; endrewards";

ParameterizedTestParameters(proofs, take_dense_rows) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, proofs, take_dense_rows) {
    char model[2048];
    int length = sprintf(model, "%s", coins);
    open_device(name->name);
    for (int i = 1; i <= 10; i++)
        length += sprintf(model + length, " module m%d = m0 [a0 = a%d] endmodule", i, i);
    const solution s =
        assert_proven(model, NULL, "R=? [ F done ]", pow(0.7, -11), MARKOV_USED_BICGSTAB);
    cr_assert_lt(s.result.tally.sweeps, 40);
}

static void assert_wrong_entries_only_widen(const char *chain, const char *constants,
                                            const char *property, double value) {
    static const double changes[] = {1e-5, -1e-5, 0.3, -3, 1e9, -1e300, INFINITY, NAN};
    const solution s = assert_proven(chain, constants, property, value, 0);
    const interval right = proven_by(&s);
    tb_random random = tb_random_stream(1, 0, 0);
    for (int i = 0; i < 4 * TB_COUNT(changes); i++) {
        const bool is_long_run = strstr(property, "[ S ]");
        const int64_t row = is_long_run ? 1 : i % 2;
        double *entry = NULL;
        while (!entry || *entry == 0)
            entry = s.certificate + row * s.states + tb_random_bits(&random) % (uint64_t)s.states;
        const double kept = *entry, change = changes[i / 4];
        *entry += change;
        const interval wrong = proven_by(&s);
        *entry = kept;
        cr_assert(holds(wrong, value), "%s, %g: [%.17g, %.17g]", property, change, wrong.lower,
                  wrong.upper);
        const bool only_scales = row == 1 && !is_long_run && fabs(change) < 1e3;
        cr_assert(only_scales || wrong.upper - wrong.lower > 10 * (right.upper - right.lower),
                  "%s, row %d, %g", property, (int)row, change);
    }
}

Test(proofs, one_wrong_entry_widens_the_interval_and_never_moves_it_off_the_truth) {
    open_device("plain");
    settings.epsilon = 1e-9;
    assert_wrong_entries_only_widen("walk", "N=21", "P=? [ F \"both_rich\" ]", pow(rich(21), 2));
    assert_wrong_entries_only_widen("walk", "N=21", "R=? [ F \"deadlock\" ]",
                                    2 * (21 - 42 * rich(21)) / 0.02);
    assert_wrong_entries_only_widen("repair", "N=11", "R=? [ S ]", machines_down(11));
}

Test(proofs, a_certificate_of_another_problem_proves_nothing_false) {
    open_device("plain");
    solution s = solve("walk", "N=21", "P=? [ F x = 0 ]");
    s.certificate = solve("walk", "N=21", "P=? [ F x = 2 * N ]").certificate;
    const interval proven = proven_by(&s);
    cr_assert(holds(proven, 1 - rich(21)) && proven.upper - proven.lower > 0.1);
}

// The oracle has no certificate, and may not iterate.
static interval eliminated(const char *chain, const char *constants, const char *property,
                           double visits) {
    const markov_problem problem = test_problem(chain, constants, property);
    const markov_oracle_task task = {.answer_visits = visits, .eliminates = true, .epsilon = 1e-11};
    tb_arrays *arrays = scratch_arrays();
    double ends[4] = {-INFINITY, INFINITY, -INFINITY, INFINITY};
    cr_assert_gt(markov_count_chain(&problem.chain).states, MARKOV_ORACLE_MAX_ELIMINATED);
    assert_ok(markov_problem_store(&problem, arrays));
    assert_ok(markov_narrow_ends(arrays, task, ends));
    return (interval){ends[0], ends[3]};
}

static void assert_eliminated(const char *chain, const char *constants, const char *property,
                              double value) {
    const interval i = eliminated(chain, constants, property, 1e9);
    cr_assert(holds(i, value) && i.upper - i.lower < 1e-11 * value, "%s: [%.17g, %.17g] for %.17g",
              property, i.lower, i.upper, value);
}

// Two wells, between which the chain passes once in 2^N steps. The right one has twice the weight.
static const char wells[] =
    "ctmc const N; module m x : [-N..N] init 0; [] x < N -> (x < 0 ? 1 : (x = 0 ? 4 : 2)) : "
    "(x' = x + 1); [] x > -N -> (x > 0 ? 1 : 2) : (x' = x - 1); endmodule";

Test(proofs, elimination_holds_closed_forms) {
    open_device("plain");
    assert_eliminated("walk", "N=21", "P=? [ F \"both_rich\" ]", pow(rich(21), 2));
    assert_eliminated("walk", "N=21", "R=? [ F \"deadlock\" ]", 2 * (21 - 42 * rich(21)) / 0.02);
    assert_eliminated(rings, NULL, "S=? [ x < 10 * side ]", 0.25 * 0.25 + 0.75 * 0.5);
    assert_eliminated(queue, NULL, "S=? [ n >= 200 ]", pow(9, -200));
    assert_eliminated(wells, "N=20000", "S=? [ x > 0 ]", 2 / 3.0);
    assert_eliminated(wells, "N=20000", "P=? [ x > -N U x = N ]", 2 / 3.0);
}

Test(proofs, elimination_gives_up_where_it_fills_in) {
    open_device("plain");
    const interval i = eliminated("repair", "N=15", "R=? [ S ]", 0);
    cr_assert(holds(i, machines_down(15)) && i.upper - i.lower > 1);
}

Test(proofs, a_capped_solver_keeps_to_the_cap_and_holds_the_value) {
    open_device("plain");
    for (settings.max_iterations = 1; settings.max_iterations < 600; settings.max_iterations *= 3) {
        const markov_result results[] = {solve("walk", "N=21", "P=? [ F x = 0 ]").result,
                                         solve("repair", "N=30", "R=? [ S ]").result};
        const double values[] = {1 - rich(21), machines_down(30)};
        for (int i = 0; i < 2; i++)
            cr_assert(holds((interval){results[i].lower, results[i].upper}, values[i]) &&
                      (results[i].converged
                           ? results[i].tally.iterations <= settings.max_iterations
                           : results[i].tally.iterations == settings.max_iterations));
    }
}

Test(proofs, each_bottom_component_has_the_whole_cap) {
    static const char pairs[] =
        "ctmc module m k : [1..64]; on : bool; [] true -> (on ? k : 1) : (on' = !on); endmodule\n"
        "init true endinit";
    open_device("plain");
    settings.max_iterations = 400;
    for (int i = 0; i < 2; i++) {
        settings.is_automatic = i;
        const markov_result r = solve(pairs, NULL, "filter(min, S=? [ on ], \"init\")").result;
        cr_assert(r.converged && holds((interval){r.lower, r.upper}, 1 / 65.0));
    }
}
