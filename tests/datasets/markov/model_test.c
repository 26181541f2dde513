// The PRISM language: what a model means, and how a faulty one is refused.
#include <math.h>

#include "core/base/text.h"
#include "tests/support/markov.h"

#define ONE_MODULE(commands) "ctmc\nmodule m\nx : [0..2];\n" commands "\nendmodule\n"
#define COUNTER ONE_MODULE("[go] x < 2 -> (x' = x + 1);")

TestSuite(prism, .init = scratch_enter, .fini = scratch_leave);

static double weight(const markov_chain *chain, uint64_t from, uint64_t to) {
    return test_entry(chain->forest, chain->matrix, from, to);
}

Test(prism, operators_bind_as_documented) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"1 + 2 * 3 - 4 / 8", 6.5},
                 {"10 - 3 - 2", 5},
                 {"2 ^ 3 ^ 2", 512},
                 {"-2 ^ 2", 4},
                 {"(!1 = 2 ? 3 : 4)", 3},
                 {"(false ? 1 : true ? 2 : 3)", 2},
                 {"(false => false => false ? 1 : 2)", 1},
                 {"(true | false & false ? 1 : 2)", 1},
                 {"(false <=> false | true ? 1 : 2)", 2},
                 {"(1 < 2 = 3 >= 4 ? 1 : 2)", 2},
                 {"mod(-7, 5) + min(4, 2, 3) + func(max, 1, 7)", 12},
                 {"floor(2.7) + ceil(2.1) + round(2.5) + round(-0.5)", 8},
                 {"floor(log(1000, 10)) + pow(2, -1.0) + 1e-1 + .4", 4}};
    for (int i = 0; i < TB_COUNT(cases); i++) {
        char model[256];
        sprintf(model, ONE_MODULE("[] x = 0 -> %s : (x' = 1);"), cases[i].text);
        const markov_chain chain = test_problem(model, NULL, NULL).chain;
        cr_expect_float_eq(weight(&chain, 0, 1), cases[i].value, 1e-15, "%s", cases[i].text);
    }
}

// x + 0 takes the general path.
Test(prism, a_variable_compares_like_any_other_term) {
    static const char *const signs[] = {"=", "!=", "<", "<=", ">", ">="}, *const numbers[] = {
                                                                              "-3",  "-2",  "0.5",
                                                                              "1",   "3",   "3.5",
                                                                              "1/0", "-1/0"};
    for (int i = 0; i < TB_COUNT(signs) * TB_COUNT(numbers); i++) {
        const char *sign = signs[i % TB_COUNT(signs)], *number = numbers[i / TB_COUNT(signs)];
        char model[256];
        sprintf(model,
                "ctmc module m x : [-2..3]; endmodule "
                "init (x %s %s) = (x + 0 %s %s) & (%s %s x) = (%s %s x + 0) endinit",
                sign, number, sign, number, number, sign, number, sign);
        const markov_chain chain = test_problem(model, NULL, NULL).chain;
        cr_expect_eq(markov_count_chain(&chain).states, 6, "x %s %s", sign, number);
    }
}

// A state's code is the digits of the first two modules, in base 4, and then a bit.
static const char shared_action[] =
    "module a x : [0..2];\n"
    "[s] x = 0 -> 0.25 : (x' = 1) + 0.75 : (x' = 2);\n"
    "[s] x = 0 -> (x' = 2); endmodule\n"
    "module b y : [-1..1]; [s] y < 0 -> 0.5 : (y' = 0) + 0.5 : (y' = x + 1); endmodule\n"
    "module c z : bool; [] !z & x = 0 -> (z' = true); endmodule\n"
    "rewards [s] true : 6; [] true : 3; x = 0 : 1; true : 0.5; endrewards\n";

Test(prism, shared_actions_multiply_and_a_dtmc_shares_among_choices) {
    for (int choices = 1; choices <= 3; choices += 2) {
        char model[1024];
        sprintf(model, "%s%s", shared_action, choices == 1 ? "stochastic" : "probabilistic");
        const markov_problem p = test_problem(model, NULL, "R=? [ S ]");
        cr_assert_float_eq(weight(&p.chain, 0, 8 + 2), 0.125 / choices, 1e-16);
        cr_assert_float_eq(weight(&p.chain, 0, 16 + 4), 0.875 / choices, 1e-16);
        cr_assert_float_eq(weight(&p.chain, 0, 1), 1.0 / choices, 1e-16);
        cr_assert_float_eq(test_entry(p.chain.forest, p.reward, 0, 0), 1.5 + 15.0 / choices, 1e-14);
        const markov_counts counts = markov_count_chain(&p.chain);
        cr_assert(counts.states == 10 && counts.deadlocks == 8 && counts.transitions == 17);
        const markov_problem instant = test_problem(model, NULL, "R=? [ I=1 ]");
        cr_assert_eq(test_entry(instant.chain.forest, instant.reward, 0, 0), 1.5);
    }
}

Test(prism, formulas_are_expanded_before_names_are_swapped_all_at_once) {
    const markov_chain chain =
        test_problem(
            "ctmc formula behind = x <= y; global g : bool; const double k = 2; const l = 5;"
            "module b = a [x = y, y = x, k = l] endmodule\n"
            "module a x : [0..1]; [] behind & x = 0 -> k / (1 - x) : (x' = 1) & (g' = !g); "
            "endmodule",
            NULL, NULL)
            .chain;
    cr_assert(weight(&chain, 0, 4 + 1) == 2 && weight(&chain, 0, 4 + 2) == 5);
    cr_assert(weight(&chain, 4 + 1, 3) == 5 && weight(&chain, 4 + 2, 3) == 2);
}

Test(prism, the_built_in_models_have_their_stated_sizes) {
    const double sizes[] = {8 * pow(501, 4), 61.0 * 62 * 63 * 64 / 24, pow(31, 3), 201 * 201};
    static const char *const models[][2] = {
        {"factory", "B=500"}, {"network", "N=60"}, {"repair", "N=30"}, {"walk", "N=100"}};
    for (int i = 0; i < TB_COUNT(models); i++) {
        const markov_chain chain = test_problem(models[i][0], models[i][1], NULL).chain;
        cr_assert_eq(markov_count_chain(&chain).states, sizes[i], "%s", models[i][0]);
    }
}

Test(prism, an_init_block_admits_states_in_range_only) {
    const markov_chain chain = test_problem(COUNTER "init x != 1 endinit", NULL, NULL).chain;
    cr_assert_eq(markov_count_chain(&chain).initial, 2);
}

Test(prism, a_fault_that_no_path_reaches_is_none) {
    const markov_chain chain =
        test_problem(
            ONE_MODULE("[] x = 2 -> -1 : (x' = 7); [a] true -> (x' = 9);") "module n [a] false -> "
                                                                           "true; endmodule",
            NULL, NULL)
            .chain;
    cr_assert_eq(markov_count_chain(&chain).states, 1);
}

Test(prism, an_undefined_operand_that_does_not_count_is_no_fault) {
    static const char *const targets[] = {
        "x > 0 & mod(3, x) = 1",     "mod(3, x) = 1 & x > 0",       "!(x = 0 | mod(3, x) = 0)",
        "!(x > 0 => mod(3, x) = 0)", "(x = 0 ? 0 : mod(3, x)) = 1", "min(1, 1 / x) < 1"};
    for (int i = 0; i < TB_COUNT(targets); i++) {
        const markov_problem p =
            test_problem(COUNTER, NULL, tb_show("P=? [ F %s ]", targets[i]).text);
        for (uint64_t x = 0; x < 3; x++)
            cr_assert_eq(test_entry(p.chain.forest, p.target, x, 0), x == 2, "%s", targets[i]);
    }
}

Test(prism, a_reward_must_be_defined_where_it_is_earned) {
    const markov_problem p =
        test_problem(COUNTER "rewards x > 0 : mod(3, x); endrewards", NULL, "R=? [ S ]");
    cr_assert_eq(test_entry(p.chain.forest, p.reward, 2, 0), 1);
    assert_refused(test_follow(COUNTER "rewards mod(3, x) = 1 : 1; endrewards", NULL, "R=? [ S ]",
                               &(markov_problem){0}),
                   "this mod is by zero");
}

Test(prism, a_copy_may_rename_a_function) {
    const markov_chain chain =
        test_problem("ctmc formula f = min(2, 5); module a x : [0..1]; [] x = 0 -> f + floor(0.5) "
                     ": (x' = 1); endmodule\n"
                     "module b = a [x = y, min = max, floor = ceil] endmodule",
                     NULL, NULL)
            .chain;
    cr_assert(weight(&chain, 0, 2) == 2 && weight(&chain, 0, 1) == 6);
}

Test(prism, rate_and_prob_declare_doubles_and_are_names_too) {
    const markov_chain chain =
        test_problem("rate r = 1.5; prob p; const rate s = 0.5; const rate = 3;" ONE_MODULE(
                         "[] x = 0 -> r * p + s + rate : (x' = 1);"),
                     "p=0.5", NULL)
            .chain;
    cr_assert_eq(weight(&chain, 0, 1), 4.25);
}

Test(prism, faults_of_a_model_are_named_with_their_place) {
    static const char *const cases[][2] = {
        {ONE_MODULE("[] x < 2 -> (x' = x + 1)"), "m:5:1: expected ';', but found 'endmodule'"},
        {ONE_MODULE("[] x -> true;"), "m:4:4: a guard must be a bool, but is an int"},
        {ONE_MODULE("[] true -> (x' = x / 1);"), "must be an int, but is a double"},
        {ONE_MODULE("[] y > 0 -> true;"), "m:4:4: there is no variable, constant or formula 'y'"},
        {ONE_MODULE("[] true -> (x' = x + 1);"),
         "sets x to 3, outside its range [0..2], in the state (x=2)"},
        {ONE_MODULE("[] x < 2 -> 0.5 - x : (x' = x + 1);"),
         "the rate is -0.5, but must be finite and not negative, in the state (x=1)"},
        {ONE_MODULE("[] true -> 0 / x : true;"), "m:4:14: this divides zero by zero"},
        {ONE_MODULE("[] true -> 1 / x : true;"), "the rate is inf"},
        {ONE_MODULE("[a] mod(4, x) = 0 -> true;"), "m:4:5: this mod is by zero"},
        {ONE_MODULE("[] x / x < 2 -> true;"),
         "zero by zero, or infinity by infinity, in the state (x=0)"},
        {ONE_MODULE("[] log(x - 1, 2) > 0 -> true;"), "this logarithm is of a negative number"},
        {ONE_MODULE("[] log(2, x + 1) > 0 -> true;"), "its base is 1"},
        {ONE_MODULE("[] pow(x - 1, 0.5) > 0 -> true;"), "a root of a negative number"},
        {ONE_MODULE("[] floor(1 / x) > 0 -> true;"), "this rounds an infinity"},
        {ONE_MODULE("[] x * (1 / x) > 0 -> true;"), "zero times infinity"},
        {ONE_MODULE("[] mod(3 ^ (40 + x), 2) = 1 -> true;"), "no exact int"},
        {ONE_MODULE("[] true -> (x' = mod(1, x) = 0 ? 1 : 2);"), "this mod is by zero"},
        {ONE_MODULE("[] true -> (mod(1, x) = 0 ? 1 : 2) : true;"), "this mod is by zero"},
        {ONE_MODULE("[] true -> 1e-400 : true;"), "the number 1e-400 is too small"},
        {COUNTER "init mod(2, x) = 0 endinit", "this mod is by zero"},
        {COUNTER "const k = mod(1, 0);", "this mod is by zero"},
        {ONE_MODULE("[] min(x, 1) = 0 -> true;") "module n = m [x = y, min = ceil] endmodule",
         "renames min to ceil, which is no function of two"},
        {ONE_MODULE("[] true -> (x' = 0) & (x' = 1);"), "sets x twice"},
        {ONE_MODULE("y : int;"), "unbounded int"},
        {ONE_MODULE("y : [3..1];"), "is empty"},
        {ONE_MODULE("y : [0..1] init 2;"), "y starts at 2"},
        {ONE_MODULE("x : bool;"), "m:4:1: the name 'x' is already taken"},
        {ONE_MODULE("[] x ≤ 1 -> true;"), "m:4:6: '≤' (U+2264) is not part of the language"},
        {ONE_MODULE("[] x\xc2\xa0= 1 -> true;"), "m:4:5: a no-break space is not part"},
        {ONE_MODULE("[] x \xe9 1 -> true;"), "m:4:6: the byte 0xe9 is not part"},
        {ONE_MODULE("[] x # 1 -> true;"), "m:4:6: '#' is not part of the language"},
        {"dtmc module m x : bool; [] true -> 0.5 : true + 0.4 : true; endmodule",
         "add up to 0.9 and not to 1, in the state (x=false)"},
        {"mdp module m endmodule", "m:1:1: 'mdp' models are not supported"},
        {"module m endmodule", "makes it an mdp"},
        {COUNTER "system m endsystem", "'system' blocks are not supported"},
        {COUNTER "const N; const double p;", "the constants N,p have no value"},
        {COUNTER "const k = pow(2, -1);", "the value of k must be an int, but is 0.5"},
        {COUNTER "formula f = g; formula g = f + 1;", "is defined in terms of itself"},
        {COUNTER "module n [] true -> (x' = 0); endmodule", "may not write x, which belongs to m"},
        {COUNTER "global g : bool; module n [a] true -> (g' = true); endmodule",
         "only a command without an action"},
        {COUNTER "module n = m [go = stop] endmodule", "must rename the variable x"},
        {COUNTER "module n = n [x = y] endmodule", "a copy of itself"},
        {COUNTER "rewards [og] true : 1; endrewards", "no command has the action 'og'"},
        {COUNTER "init x > 2 endinit", "no state meets the init block"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_refused(test_follow(cases[i][0], NULL, NULL, &(markov_problem){0}), cases[i][1]);
}

Test(prism, faults_of_properties_and_constants_are_named) {
    static const char *const cases[][3] = {
        {"N=2.5", NULL, "the value of N must be an int"},
        {"N=2,p=0.5", NULL, "p already has a value"},
        {"N", NULL, "expected '='"},
        {"N=2", "P=? [ F \"both\" ]", "--property:1:9: there is no label 'both'"},
        {"N=2", "P=? [ F<=T x = 0 ]", "no variable, constant or formula 'T'"},
        {"N=2", "P=? [ F<=1.5 x = 0 ]", "1.5 is not whole"},
        {"N=2", "P=? [ F[3,2] x = 0 ]", "no time lies within this bound"},
        {"N=2", "P=? [ G F x > 0 ]", "needs an operator of its own"},
        {"N=2", "P=? [ x > 0 ]", "expected 'U', 'W' or 'R'"},
        {"N=2", "P=? [ F P=? [ F x = 0 ] ]", "a set of states must be a bool, but is a double"},
        {"N=2", "1 + P>0 [ F x = 0 ]", "this operand of '+' must be a number"},
        {"N=2", "\"a\": 1 + \"a\" * S=? [ x = 0 ]", "refers to itself"},
        {"N=2", "filter(count, S=? [ x = 0 ])", "needs a property with a bound"},
        {"N=2", "filter(store, S=? [ x = 0 ])", "the filter 'store' is not supported"},
        {"N=2", "1 + filter(print, S=? [ x = 0 ])", "so it must be outermost"},
        {"N=2", "filter(state, S=? [ x = 0 ], x = 1)", "several states pass"},
        {"N=2", "1 - filter(range, S=? [ x = 0 ])", "must be outermost"},
        {"N=2", "P=? [ F mod(4, x) = 0 ]", "this mod is by zero"},
        {"N=2", "P>2 [ F x = 0 ]", "not a probability"},
        {"N=2", "R{\"time\"}=? [ S ]", "no rewards \"time\"; it has bets"},
        {"N=2", "filter(min, S=? [ x = 0 ], x > 9)", "no reachable state passes"},
        {"N=2", "none.pctl", "none.pctl"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_refused(test_follow("walk", cases[i][0], cases[i][1], &(markov_problem){0}),
                       cases[i][2]);
}

Test(prism, a_model_may_name_its_variables_as_operators_are) {
    const markov_problem p =
        test_problem("dtmc const R = 1; module m S : [0..2]; P : bool; [] S < 2 -> (S' = S + 1); "
                     "endmodule",
                     NULL, "P=? [ S<=R & !P U S>R ]");
    cr_assert_eq(p.formula.count, 0);
    cr_assert_eq(test_entry(p.chain.forest, p.target, 4, 0), 1);
}

Test(prism, operators_nest_only_so_deep) {
    char text[512] = "", *at = text;
    for (int i = 0; i < 13; i++)
        at = stpcpy(at, "P>0 [ (");
    assert_refused(test_follow(COUNTER, NULL, text, &(markov_problem){0}), "nested over 12");
}

Test(prism, deep_nesting_is_refused_quickly) {
    enum { DEPTH = 1000000 };
    char *text = scratch_take(2 * DEPTH + 32, 1), *at = text + sprintf(text, "ctmc const N = ");
    memset(at, '(', DEPTH);
    assert_refused(test_follow(text, NULL, NULL, &(markov_problem){0}), "nested over");
    for (int i = 0; i < DEPTH; i++)
        at = stpcpy(at, "1+");
    assert_refused(test_follow(text, NULL, NULL, &(markov_problem){0}), "operations deep");
}

// `item` comes 5,000 times, with '@' for its number and '$' for the next.
static const char *repeat(const char *before, const char *item, const char *after) {
    tb_string text = {0};
    tb_append(&text, before);
    for (int i = 0; i < 5000; i++)
        for (const char *c = item; *c; c++)
            tb_append(&text,
                      strchr("@$", *c) ? tb_show("%d", i + (*c == '$')).text : (char[]){*c, '\0'});
    tb_append(&text, after);
    tb_pool_own(scratch_pool(), text.text);
    return text.text;
}

Test(prism, long_lists_meet_their_limits) {
    static const char *const cases[][4] = {
        {"ctmc ", "module m@ endmodule ", "", "over 4096 modules"},
        {"ctmc module m ", "x@ : [0..0]; ", "endmodule", "over 4096 variables"},
        {"ctmc module m ", "[a@] true -> true; ", "endmodule", "over 4096 actions"},
        {COUNTER "module n = m [", "a@ = b@, ", "x = y] endmodule", "over 4096 renamings"},
        {COUNTER, "const c@; ", "", "c38,c39 have no value"}};
    markov_problem unused;
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_refused(
            test_follow(repeat(cases[i][0], cases[i][1], cases[i][2]), NULL, NULL, &unused),
            cases[i][3]);
    char *copies =
        (char *)repeat("ctmc module m0 endmodule ", "module m$ = m@ [a = b] endmodule ", "");
    *strstr(copies, "module m100 ") = '\0';
    assert_refused(test_follow(copies, NULL, NULL, &unused), "over 64 deep");
    const char *properties = repeat("", "P=? [ F x = @ ]\n", "");
    scratch_write("many.props", properties, strlen(properties));
    assert_refused(test_follow(COUNTER, NULL, "many.props", &unused), "over 1000 properties");
}
