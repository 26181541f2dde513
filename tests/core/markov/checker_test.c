// The model checker against closed forms, and against the oracle on seeded chains.
#include "core/markov/checker.h"

#include <math.h>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/markov/graph.h"
#include "harness/suites/markov/proofs.h"
#include "tests/support/markov.h"

enum { SEEDS = 60 };

static test_device device;
static markov_settings settings;

static void open_device(const char *name) {
    test_device_open(&device, name);
    settings = test_markov_settings(&device, 1e-9);
}

static void leave(void) {
    test_device_close(&device);
    scratch_leave();
}

TestSuite(checker, .init = scratch_enter, .fini = leave);

static markov_result check(const markov_problem *problem) {
    markov_result result;
    markov_certificate certificate = {0};
    assert_ok(markov_check(&device.context, &settings, problem, &certificate, &result));
    markov_certificate_release(&certificate);
    return result;
}

static markov_result ask(const char *chain, const char *constants, const char *property) {
    const markov_problem problem = test_problem(chain, constants, property);
    return check(&problem);
}

static bool holds(markov_result r, double value) {
    return r.lower <= value * (1 + 1e-14) && value * (1 - 1e-14) <= r.upper;
}

static void assert_value(const char *chain, const char *constants, const char *property,
                         double value) {
    const markov_result r = ask(chain, constants, property);
    const bool is_sound = settings.stop == MARKOV_BY_INTERVAL;
    cr_assert(r.converged && (is_sound ? holds(r, value) : fabs(r.lower - value) <= 1e-6 * value),
              "%s: [%.17g, %.17g] for %.17g", property, r.lower, r.upper, value);
    cr_assert(r.lower == r.upper || r.upper - r.lower <= settings.epsilon * value);
}

// Buzen's convolution gives the normalising constants for N jobs and for one fewer.
static double network_throughput(int jobs) {
    const double loads[] = {1 / 2.0, 0.4 / 1, 0.4 / 1.25, 0.6 / 1.5, 0.6 / 1};
    double constants[32] = {1};
    for (int station = 0; station < TB_COUNT(loads); station++)
        for (int n = 1; n <= jobs; n++)
            constants[n] += loads[station] * constants[n - 1];
    return constants[jobs - 1] / constants[jobs];
}

// The chance that one of a site's machines is down, or its integral up to that time.
static double down(double fail, double time, bool integral) {
    const double rate = fail + 1, risen = -expm1(-rate * time);
    return fail / rate * (integral ? time - risen / rate : risen);
}

static double all_down(double time, bool integral) {
    return down(0.1, time, integral) + down(0.25, time, integral) + down(0.5, time, integral);
}

static void assert_unbounded_closed_forms(void) {
    const double r = 0.51 / 0.49, rich = 1 / (1 + pow(r, 5));
    assert_value("network", "N=6", "R{\"throughput\"}=? [ S ]", network_throughput(6));
    assert_value("repair", "N=3", "S=? [ \"perfect\" ]", pow(1.1 * 1.25 * 1.5, -3));
    assert_value("walk", "N=5", "P=? [ F \"both_rich\" ]", rich * rich);
    assert_value("walk", "N=5", "S=? [ x = 0 ]", 1 - rich);
    assert_value("walk", "N=5", "R=? [ F \"deadlock\" ]", 2 * (5 - 10 * rich) / 0.02);
}

ParameterizedTestParameters(checker, meets_closed_forms) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, checker, meets_closed_forms) {
    open_device(name->name);
    assert_value("repair", "N=4", "R=? [ I=0.7 ]", 4 * all_down(0.7, false));
    assert_value("repair", "N=4", "R=? [ C<=200 ]", 4 * all_down(200, true));
    assert_value("repair", "N=9", "P=? [ F=0.001 down1 = N ]", pow(down(0.1, 0.001, false), 9));
    assert_value("repair", "N=4", "P=? [ F<=0.1 !\"perfect\" ]", -expm1(-0.34));
    assert_value("walk", "N=5", "P=? [ y = N U<=5 x = 0 ]", pow(0.51 / 2, 5));
    assert_value("walk", "N=5", "R=? [ F \"both_rich\" ]", INFINITY);
    settings.is_automatic = true;
    assert_unbounded_closed_forms();
    settings.is_automatic = false;
    for (int way = 0; way < (device.is_gpu ? 3 : 6); way++) {
        settings.stop = (markov_stop)(way % 3);
        settings.epsilon = settings.stop == MARKOV_BY_INTERVAL ? 1e-9 : 1e-12;
        settings.method.gauss_seidel = way >= 3;
        assert_unbounded_closed_forms();
    }
    settings.method = (markov_method){settings.method.backend, TB_SINGLE, 3, 0.9, false};
    settings.stop = MARKOV_BY_INTERVAL;
    settings.epsilon = 2e-2;
    assert_unbounded_closed_forms();
}

// The first six states lead anywhere, and the others stay in threes. Some have no command.
static char *random_model(tb_random *random, bool continuous) {
    char *text = scratch_take(8192, 1), *at = text;
    at += sprintf(at, "%s module m s : [0..11];\n", continuous ? "ctmc" : "dtmc");
    for (int from = 0; from < 12; from++)
        for (int k = (int)(tb_random_bits(random) % 7 + 2) / 3 + (from == 0); k > 0; k--) {
            const int span = from < 6 ? 12 : 3, first = from < 6 ? 0 : from - from % 3;
            at += sprintf(at, "[%s] s=%d -> %g : (s'=%d);\n", k == 1 ? "a" : "", from,
                          continuous ? 0.1 + tb_random_uniform(random) : 1,
                          first + (int)(tb_random_bits(random) % (uint64_t)span));
        }
    sprintf(at,
            "[a] false -> true; endmodule rewards mod(s, 3) = 1 : s; [a] s > 2 : 0.5; endrewards "
            "label \"a\" = mod(s + %d, 5) > 0; label \"b\" = mod(s + %d, 4) = 0;",
            (int)(tb_random_bits(random) % 5), (int)(tb_random_bits(random) % 4));
    return text;
}

static void assert_as_oracle(const char *model, const char *property) {
    const markov_problem p = test_problem(model, NULL, property);
    tb_arrays *arrays = scratch_arrays();
    double ends[4] = {-INFINITY, INFINITY, -INFINITY, INFINITY};
    assert_ok(markov_problem_store(&p, arrays));
    assert_ok(markov_narrow_ends(arrays, (markov_oracle_task){.visits = 1e9}, ends));
    const markov_result r = check(&p);
    cr_assert(r.converged && r.lower <= ends[1] && r.upper >= ends[2] &&
                  !(r.lower < ends[0] - 2e-9 * fabs(ends[0]) - 1e-300) &&
                  !(r.upper > ends[3] + 2e-9 * fabs(ends[3])),
              "%s\n%s: [%.17g, %.17g] for [%.17g, %.17g]", model, property, r.lower, r.upper,
              ends[0], ends[3]);
}

Test(checker, agrees_with_the_oracle_on_seeded_chains) {
    static const char *const properties[] = {"P=? [ \"a\" U \"b\" ]",
                                             "P=? [ \"a\" U<=3 \"b\" ]",
                                             "P=? [ \"a\" U>=2 \"b\" ]",
                                             "P=? [ \"a\" U[1,4] \"b\" ]",
                                             "P=? [ F=3 \"b\" ]",
                                             "P=? [ X \"b\" ]",
                                             "P=? [ G \"a\" ]",
                                             "P=? [ G<=3 \"a\" ]",
                                             "P=? [ G>=2 \"a\" ]",
                                             "P=? [ \"a\" W \"b\" ]",
                                             "P=? [ \"a\" W[1,3] \"b\" ]",
                                             "P=? [ \"b\" R<=2 \"a\" ]",
                                             "P=? [ \"b\" R>=1 \"a\" ]",
                                             "P=? [ \"b\" R=2 \"a\" ]",
                                             "S=? [ \"b\" ]",
                                             "R=? [ S ]",
                                             "R=? [ F s > 5 | \"deadlock\" ]",
                                             "R=? [ C<=5 ]",
                                             "R=? [ I=4 ]"};
    open_device("plain");
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        tb_random random = tb_random_stream(seed, 0, 0);
        const char *model = random_model(&random, seed % 2);
        settings.method.gauss_seidel = seed % 3 == 2;
        settings.is_automatic = seed % 3 == 0;
        for (int i = 0; i < TB_COUNT(properties); i++)
            assert_as_oracle(model, seed % 4 < 2
                                        ? properties[i]
                                        : tb_show("filter(range, %s, s < 6)", properties[i]).text);
    }
}

Test(checker, agrees_with_the_oracle_on_formulas) {
    static const char *const properties[] = {
        "S=? [ P>0.4321 [ F<=2 \"b\" ] ]",
        "P=? [ P>=1 [ X \"a\" ] U S>0.1234 [ \"b\" ] & s > 2 ]",
        "R=? [ F P>=1 [ G<=2 \"a\" ] | P<=0 [ F[1,2] \"b\" ] | s > 5 | \"deadlock\" ]",
        "filter(count, P>=1 [ G[1,3] \"a\" ] | P<1 [ \"a\" U>=1 \"b\" ] & R>2.345 [ S ])",
        "filter(sum, R=? [ C<=2 ] + s * P=? [ G \"a\" ], \"a\")",
        "filter(avg, -pow(P=? [ F \"b\" ] + 1, 2), P>0 [ F s >= 0 ])",
        "filter(max, s > 3 ? R=? [ I=1 ] : 1 / (1 + S=? [ \"a\" ]))",
        "filter(first, R=? [ C<=1 ], filter(argmax, s + P=? [ F \"b\" ] / 2))",
        "2 + filter(min, P=? [ X \"a\" ]) - filter(state, S=? [ \"b\" ], \"init\")",
        "filter(exists, P>0.321 [ F \"b\" ], s > 3) => filter(forall, S<0.987 [ \"b\" ])"};
    open_device("plain");
    settings.is_automatic = true;
    for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
        tb_random random = tb_random_stream(seed, 0, 0);
        const char *model = random_model(&random, seed % 2);
        for (int i = 0; i < TB_COUNT(properties); i++)
            assert_as_oracle(model, properties[i]);
    }
}

Test(checker, globally_weak_until_and_release_are_the_failures_of_untils) {
    static const char *const pairs[][2] = {
        {"G%s \"a\"", "F%s !\"a\""},
        {"\"b\" R%s \"a\"", "!\"b\" U%s !\"a\""},
        {"\"a\" W%s \"b\"", "\"a\" & !\"b\" U%s !\"a\" & !\"b\""}};
    static const char *const times[] = {"", "<=2", ">=1", "[1,3]"};
    open_device("plain");
    for (uint64_t seed = 0; seed < 10; seed++) {
        tb_random random = tb_random_stream(seed, 0, 0);
        const char *model = random_model(&random, seed % 2);
        for (int i = 0; i < TB_COUNT(pairs) * TB_COUNT(times); i++) {
            tb_words paths[2];
            for (int k = 0; k < 2; k++) {
                const char *path = pairs[i / 4][k], *gap = strchr(path, '%');
                paths[k] = tb_show("%.*s%s%s", (int)(gap - path), path, times[i % 4], gap + 2);
            }
            assert_value(
                model, NULL,
                tb_show("filter(avg, P=? [%s] + P=? [%s])", paths[0].text, paths[1].text).text, 1);
        }
    }
}

Test(checker, a_small_chance_of_never_failing_keeps_its_digits) {
    open_device("plain");
    assert_value("repair", "N=4", "P=? [ G<=20 \"perfect\" ]", exp(-68));
    assert_value("dtmc module m x : bool; [] true -> 0.5 : (x' = true) + 0.5 : true; endmodule",
                 NULL, "P=? [ G<=200 !x ]", pow(0.5, 200));
}

// The chain stays in x = 1 or x = 2 with the chances 0.3 and 0.7.
static const char two_ends[] =
    "dtmc module m x : [0..2]; [] x = 0 -> 0.15 : (x' = 1) + 0.35 : (x' = 2) "
    "+ 0.5 : true; endmodule";

Test(checker, filters_and_names_give_their_values) {
    static const struct {
        const char *property;
        double value;
    } cases[] = {{"filter(count, P>0.2 [ F x = 1 ])", 2},
                 {"filter(count, x > 0, x > 5)", 0},
                 {"filter(sum, P=? [ F x = 1 ])", 1.3},
                 {"filter(+, x, x > 0)", 3},
                 {"filter(avg, P=? [ F x = 2 ], x != 1)", 0.85},
                 {"filter(first, P=? [ F x = 1 ], x > 0)", 1},
                 {"filter(state, x, filter(argmin, P=? [ F x = 1 ]))", 2},
                 {"P=? [ F x = 2 {x < 2}{max} ]", 0.7},
                 {"P=? [ F x = 2 {x = 2} ]", 1},
                 {"filter(exists, P>=1 [ F x = 1 ]) & !filter(&, P>0 [ F x = 1 ]) ? 5 : 6", 5},
                 {"floor(10 * P=? [ F x = 1 ] + 0.5)", 3},
                 {"p.props#odds", 3 / 7.0}};
    static const char file[] = "\"one\": P=? [ F x = 1 ]\n\"odds\": \"one\" / \"two\"\n"
                               "\"two\": 1 - \"one\";";
    open_device("plain");
    scratch_write("p.props", file, strlen(file));
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_value(two_ends, NULL, cases[i].property, cases[i].value);
}

Test(checker, a_close_call_is_refined_and_a_tie_encloses_both_outcomes) {
    open_device("plain");
    settings.epsilon = 1e-3;
    for (int i = 0; i < 2; i++) {
        const double rich = 1 / (1 + pow(0.51 / 0.49, 5));
        settings.is_automatic = i;
        assert_value("walk", "N=5", tb_show("P=? [ F<=0 P>%.17g [ F x = 10 ] ]", rich - 1e-8).text,
                     1);
        assert_value("walk", "N=5", tb_show("P=? [ F x = 10 ] - %.17g", rich - 1e-7).text,
                     rich - (rich - 1e-7));
        const markov_result tie = ask(two_ends, NULL, "P=? [ X P>=0.3 [ F x = 1 ] ]");
        cr_assert(!tie.converged && holds(tie, 0.15) && holds(tie, 0.65) && tie.lower > 0.149 &&
                  tie.upper < 0.651);
        cr_assert_eq(ask(two_ends, NULL, "P>0.1 [ X P>=0.3 [ F x = 1 ] ]").truth, MARKOV_TRUE);
        cr_assert_eq(ask(two_ends, NULL, "P>0.5 [ X P>=0.3 [ F x = 1 ] ]").truth, MARKOV_UNDECIDED);
    }
}

// From the middle, each side is a ladder that is easily fallen from. The answer is 0.7.
static const char ladders[] =
    "dtmc const N; module m x : [-N..N] init 0;\n"
    "[] x = 0 -> 0.7 : (x' = 1) + 0.3 : (x' = -1);\n"
    "[] x != 0 & x > -N & x < N -> 0.5 : (x' = x > 0 ? x + 1 : x - 1) + 0.5 : (x' = 0); endmodule";

Test(checker, an_interval_holds_where_the_usual_rule_misleads) {
    open_device("plain");
    settings.epsilon = 1e-3;
    settings.max_iterations = 5000;
    const markov_result capped = ask(ladders, "N=60", "P=? [ F x = N ]");
    cr_assert(!capped.converged && holds(capped, 0.7) && capped.tally.iterations == 5000);
    settings.stop = MARKOV_BY_RELATIVE_STEP;
    const markov_result misled = ask(ladders, "N=20", "P=? [ F x = N ]");
    cr_assert(misled.converged && misled.upper < 0.07);
}

// States 0 and 1 take a few steps to leave. States 4 and 5 would take millions.
Test(checker, states_that_cannot_be_reached_cost_nothing) {
    const test_transition list[] = {{0, 1, 0.5},      {0, 2, 0.5}, {1, 0, 0.5},      {1, 3, 0.5},
                                    {2, 2, 1},        {3, 3, 1},   {4, 5, 1 - 1e-7}, {4, 2, 1e-7},
                                    {5, 4, 1 - 1e-7}, {5, 3, 1e-7}};
    test_write_transitions("apart.tra", false, 6, list, TB_COUNT(list));
    const markov_problem problem = test_problem("apart.tra", NULL, "P=? [ F x = 2 ]");
    const markov_chain *chain = &problem.chain;
    const dd unknown = markov_partition_until(chain, chain->states, problem.target).unknown;
    cr_assert(!markov_is_entered(chain, unknown) && markov_is_entered(chain, problem.target));
    open_device("plain");
    const markov_result r = check(&problem);
    cr_assert(r.converged && holds(r, 2.0 / 3) && r.tally.figures.entries == 2);
}

Test(checker, relaxation_cures_a_periodic_chain_and_gauss_seidel_saves_iterations) {
    static const char cycle[] =
        "ctmc module m s : [0..2]; [] true -> s + 1 : (s' = mod(s + 1, 3)); endmodule";
    open_device("plain");
    assert_value(cycle, NULL, "S=? [ s = 0 ]", 6.0 / 11);
    const int64_t jacobi = ask("walk", "N=9", "P=? [ F x = 0 ]").tally.iterations;
    settings.method.gauss_seidel = true;
    cr_assert_lt(ask("walk", "N=9", "P=? [ F x = 0 ]").tally.iterations, 7 * jacobi / 10);
    settings.method = (markov_method){settings.method.backend, TB_DOUBLE, 0, 1, false};
    settings.max_iterations = 300;
    const markov_result plain = ask(cycle, NULL, "S=? [ s = 0 ]");
    cr_assert(!plain.converged && holds(plain, 6.0 / 11));
}

Test(checker, a_capped_time_bound_still_holds_its_value) {
    open_device("plain");
    for (settings.max_iterations = 1; settings.max_iterations < 90; settings.max_iterations += 11) {
        cr_assert(holds(ask("repair", "N=4", "R=? [ I=5 ]"), 4 * all_down(5, false)));
        cr_assert(holds(ask("repair", "N=4", "R=? [ C<=5 ]"), 4 * all_down(5, true)));
        cr_assert(holds(ask("repair", "N=4", "P=? [ F<=1 !\"perfect\" ]"), -expm1(-3.4)));
    }
}

Test(checker, an_interval_allows_for_long_rows_of_equal_weights) {
    static const char dice[] = "dtmc module a x : [0..3]; [t] true -> 1/3 : (x' = 1) + 1/3 : (x' = "
                               "2) + 1/3 : (x' = 3); endmodule\n"
                               "module b = a [x = y] endmodule module c = a [x = z] endmodule "
                               "module d = a [x = u] endmodule\n"
                               "module e = a [x = v] endmodule module f = a [x = w] endmodule "
                               "rewards true : 1; endrewards";
    open_device("plain");
    assert_as_oracle(dice, "R=? [ I=3 ]");
    settings.method.precision = TB_SINGLE;
    cr_assert(holds(ask(dice, NULL, "P=? [ F=2 x + y + z + u + v + w > 6 ]"), 728.0 / 729));
}

Test(checker, an_interval_allows_for_underflow) {
    static const char queue[] = "ctmc const K; const double r; module m n : [0..K];\n"
                                "[] n < K -> r : (n' = n + 1); [] n > 0 -> (n' = n - 1); endmodule";
    open_device("plain");
    const markov_result lost = ask(queue, "K=40,r=1e-9", "S=? [ n = K ]");
    cr_assert(lost.lower == 0 && lost.upper > 0 && lost.upper < 1e-290 && !lost.converged);
    cr_assert_lt(lost.tally.iterations, 10000);
    cr_assert_eq(ask("walk", "N=5", "P=? [ (F<=4 x = 0) ]").upper, 0);
    settings.method.precision = TB_SINGLE;
    settings.epsilon = 0.05;
    cr_assert(holds(ask(queue, "K=133,r=0.5", "S=? [ n = K ]"), 0x1p-134));
    const markov_problem tiny = test_problem(queue, "K=2,r=1e-46", "S=? [ n = K ]");
    cr_assert_eq(markov_check(&device.context, &settings, &tiny, &(markov_certificate){0},
                              &(markov_result){0}),
                 TB_UNSUPPORTED);
}

// The last state is reached at step 40, and left at once.
Test(checker, only_the_graph_makes_a_value_within_steps_zero) {
    static const char rare[] =
        "dtmc module m x : [0..41]; [] x < 40 -> 1e-10 : (x' = x + 1) + 1 - 1e-10 : (x' = 41);\n"
        "[] x >= 40 -> (x' = 41); endmodule rewards x = 40 : 1; endrewards";
    static const char *const properties[][2] = {
        {"P=? [ F<=40 x = 40 ]", "P=? [ F<=39 x = 40 ]"},
        {"P=? [ F[38,40] x = 40 ]", "P=? [ F[41,900] x = 40 ]"},
        {"P=? [ F>=40 x = 40 ]", "P=? [ F>=41 x = 40 ]"},
        {"R=? [ I=40 ]", "R=? [ I=4100 ]"},
        {"R=? [ C<=41 ]", "R=? [ C<=40 ]"}};
    open_device("plain");
    for (int i = 0; i < 2 * TB_COUNT(properties); i++) {
        settings.method.precision = i % 2 ? TB_SINGLE : TB_DOUBLE;
        const markov_result tiny = ask(rare, NULL, properties[i / 2][0]),
                            zero = ask(rare, NULL, properties[i / 2][1]);
        cr_assert(tiny.lower == 0 && tiny.upper > 0 && tiny.upper < 1e-30, "%s",
                  properties[i / 2][0]);
        cr_assert(zero.upper == 0 && zero.converged, "%s", properties[i / 2][1]);
    }
    cr_assert_eq(ask(rare, NULL, "R>0 [ I=40 ]").truth, MARKOV_TRUE);
    cr_assert_gt(
        ask("ctmc module m x : [0..1]; [] x = 0 -> 1e-200 : (x' = 1) + 1e200 : true; endmodule",
            NULL, "P=? [ X x = 1 ]")
            .upper,
        0);
}

Test(checker, bounds_of_0_and_1_are_decided_by_the_graph) {
    static const struct {
        const char *property;
        markov_truth truth;
    } cases[] = {{"P>=1 [ F \"deadlock\" ]", MARKOV_TRUE},
                 {"P>=1 [ F x = N ]", MARKOV_FALSE},
                 {"P>0 [ F<=60 x = N ]", MARKOV_TRUE},
                 {"P>0 [ F<60 x = N ]", MARKOV_FALSE},
                 {"S<=0 [ x = 0 ]", MARKOV_TRUE}};
    open_device("plain");
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const markov_result r = ask(ladders, "N=60", cases[i].property);
        cr_assert(r.truth == cases[i].truth && r.tally.iterations == 0, "%s", cases[i].property);
    }
    cr_assert_eq(ask(ladders, "N=4", "P>0.69 [ F x = N ]").truth, MARKOV_TRUE);
    cr_assert_eq(ask(ladders, "N=4", "P>0.71 [ F x = N ]").truth, MARKOV_FALSE);
    cr_assert_eq(ask(ladders, "N=4", "P>0.7 [ F x = N ]").truth, MARKOV_UNDECIDED);
}
