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
