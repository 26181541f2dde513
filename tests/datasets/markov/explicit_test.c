// Chains given transition by transition.
#include "tests/support/markov.h"

#define MARKET "%%MatrixMarket matrix coordinate "

TestSuite(explicit_chains, .init = scratch_enter, .fini = scratch_leave);

static void write_text(const char *path, const char *text) {
    scratch_write(path, text, strlen(text));
}

Test(explicit_chains, every_spelling_gives_one_matrix) {
    static const char *const spellings[] = {
        "3 3\n0 1 2\n1 0 2\n2 2 0.5\n",
        "\xef\xbb\xbf# rates\r\n3 4\r\n\r\n2\t2\t1/2 stay\r\n1 0 2e0\r\n0 1 1.5 a\r\n0 1 0.5 b",
        MARKET "real general\n% rates\n3 3 3\n1 2 2\n2 1 2\n3 3 .5\n",
        MARKET "REAL Symmetric\n3 3 3\n1 1 -2\n2 1 2\n3 3 0.5\n"};
    for (int i = 0; i < TB_COUNT(spellings); i++) {
        const markov_chain c = test_problem(spellings[i], NULL, NULL).chain;
        const markov_counts counts = markov_count_chain(&c);
        cr_assert(c.continuous && counts.states == 3 && counts.transitions == 3, "%d", i);
        cr_assert(test_entry(c.forest, c.matrix, 0, 1) == 2 &&
                      test_entry(c.forest, c.matrix, 1, 0) == 2 &&
                      test_entry(c.forest, c.matrix, 2, 2) == 0.5,
                  "%d", i);
    }
}

Test(explicit_chains, rows_that_add_up_to_one_are_a_dtmc_unless_the_file_says_otherwise) {
    cr_assert_not(test_problem("2 2\n0 0 0.5\n0 1 0.5\n", NULL, NULL).chain.continuous);
    cr_assert(test_problem("# Transitions (CTMC)\n2 1\n0 1 1\n", NULL, NULL).chain.continuous);
}

Test(explicit_chains, variables_and_labels_come_from_the_files_beside_it) {
    write_text("c.tra", "3 2\n2 1 1\n1 0 1\n");
    write_text("c.sta", "(n,on)\n0:(-1,false)\n1:(-1,true)\n2:(1,false)\n");
    write_text("c.lab", "0=\"init\" 1=\"deadlock\" 2=\"low one\"\n0: 2\n1: 2\n2: 0\n");
    const markov_problem p = test_problem("c.tra", NULL, "P=? [ \"low one\" U on & n < 0 ]");
    const markov_chain *c = &p.chain;
    for (uint64_t code = 0; code < 8; code++) {
        cr_assert_eq(test_entry(c->forest, c->initial, code, 0), code == 4);
        cr_assert_eq(test_entry(c->forest, c->deadlocks, code, 0), code == 0);
        cr_assert_eq(test_entry(c->forest, p.hold, code, 0), code < 2);
        cr_assert_eq(test_entry(c->forest, p.target, code, 0), code == 1);
    }
    cr_assert_eq(test_entry(c->forest, c->matrix, 4, 1), 1);
}

Test(explicit_chains, the_files_beside_it_may_have_endings_in_capitals) {
    write_text("C.TRA", "2 2\n0 1 1\n1 0 1\n");
    write_text("C.Sta", "(n)\n0:(5)\n1:(6)\n");
    write_text("C.LAB", "0=\"init\"\n1: 0\n");
    const markov_problem p = test_problem("C.TRA", NULL, "P=? [ X n = 6 ]");
    cr_assert_eq(p.chain.initial, p.target);
}

Test(explicit_chains, faults_are_named_with_their_place) {
    static const char *const cases[][4] = {
        {"2 2\n0 1 1\n", NULL, NULL, "announces 2 transitions, but the file has 1"},
        {"2 1\n0 1 1\n1 0 1\n", NULL, NULL, "c.tra:3:1: the header announces 1"},
        {"2 1\n0 2 1\n", NULL, NULL, "c.tra:2:3: a state's number must be from 0 to 1, but is 2"},
        {"2 1\n0 1 -1\n", NULL, NULL, "the weight -1 is negative"},
        {"2 1\n0 1 0,5\n", NULL, NULL, "c.tra:2:5: expected a finite weight, but found '0,5'"},
        {"2 2 2\n0 0 1 1\n", NULL, NULL, "an mdp's"},
        {"2 99999999999\n", NULL, NULL, "too short"},
        {"# (DTMC)\n2 1\n0 1 0.5\n", NULL, NULL, "out of state 0 add up to 0.5 and not to 1"},
        {"2 2\n0 0 0.3333\n0 1 0.6666\n", NULL, NULL,
         "0.9999, which is nearly 1; give --chain-type"},
        {MARKET "complex general\n1 1 0\n", NULL, NULL, "must be a real"},
        {MARKET "real general\n2 3 0\n", NULL, NULL, "the number of columns"},
        {"2 1\n0 1 1\n", "c.lab", "0=\"init\"\n0: 1\n",
         "c.lab:2:4: the first line names no label 1"},
        {"2 1\n0 1 1\n", "c.sta", "(x)\n0:(1)\n", "ends after 1 of 2 states"},
        {"2 1\n0 1 1\n", "c.sta", "(x)\n0:(1)\n1:(1)\n", "two states have the same values"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        write_text("c.tra", cases[i][0]);
        if (cases[i][1])
            write_text(cases[i][1], cases[i][2]);
        assert_refused(test_follow("c.tra", NULL, NULL, &(markov_problem){0}), cases[i][3]);
    }
}

static const char retry[] = "3 4\n0 1 1\n1 0 0.75\n1 2 0.25\n2 2 1\n";

static double reward_in(const char *property, uint64_t state) {
    const markov_problem p = test_problem("c.tra", NULL, property);
    return test_entry(p.chain.forest, p.reward, state, 0);
}

Test(explicit_chains, rewards_come_from_the_files_beside_it) {
    write_text("c.tra", retry);
    write_text("c.TREW", "# Reward structure \"cost\"\r\n3 2\r\n\r\n1\t0\t2\r\n0 1 0");
    cr_assert_eq(reward_in("R=? [ S ]", 1), 1.5);
    write_text("c.srew", "3 2\n0 1\n1 3\n");
    cr_assert(reward_in("R{\"cost\"}=? [ S ]", 1) == 4.5 && reward_in("R{1}=? [ S ]", 0) == 1);
    cr_assert_eq(reward_in("R=? [ I=1 ]", 1), 3);
    assert_refused(test_follow("c.tra", NULL, "R{\"time\"}=? [ S ]", &(markov_problem){0}),
                   "no rewards \"time\"; it has cost");
}

Test(explicit_chains, faults_of_rewards_are_named) {
    static const char *const cases[][3] = {
        {"c.txt", "", "no .srew or .trew file"},
        {"c.srew", "4 1\n0 1\n", "c.srew:1:1: these rewards are for 4 states, and the chain has 3"},
        {"c.srew", "3 1\n0 -1\n", "c.srew:2:2: the reward -1 is negative"},
        {"c.srew", "3 1\n0 1 2\n", "too many numbers for 'state reward'"},
        {"c.srew", "3 2\n0 1\n", "announces 2 rewards, but the file has 1"},
        {"c.srew", "3 2\n0 1\n0 1\n", "gives a state two rewards"},
        {"c.trew", "3 1\n0 2 5\n", "transitions that the chain lacks earn 5, in the state (x=0)"}};
    write_text("c.tra", retry);
    for (int i = 0; i < TB_COUNT(cases); i++) {
        write_text(cases[i][0], cases[i][1]);
        assert_refused(test_follow("c.tra", NULL, "R=? [ S ]", &(markov_problem){0}), cases[i][2]);
        assert_ok(test_follow("c.tra", NULL, "S=? [ x = 0 ]", &(markov_problem){0}));
        remove(cases[i][0]);
    }
}
