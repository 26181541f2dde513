#include "tests/support/phylo.h"

#define ROWS "A ACGTACGTAACA\nB ACGTTCGTAGCC\nC ATGTACGAAACT\n"
#define SETS "#NEXUS\nbegin sets;\n"

TestSuite(partitions, .init = scratch_enter, .fini = scratch_leave);

static tb_status try_on(const char *alignment, const char *text, const char *model,
                        const tb_arrays **problem) {
    scratch_write("a", alignment, strlen(alignment));
    scratch_write("t", "(A:0.1,B:0.2,C:0.3);", strlen("(A:0.1,B:0.2,C:0.3);"));
    scratch_write("p", text, strlen(text));
    return test_try_recipe(
        (phylo_recipe){.alignment = "a", .tree = "t", .partitions = "p", .model = model}, problem);
}

static const tb_arrays *arrays_of(const char *text, const char *model) {
    const tb_arrays *problem = NULL;
    cr_assert_eq(try_on("3 12\n" ROWS, text, model, &problem), TB_OK, "%s\n%s", tb_reason(), text);
    return problem;
}

static phylo_problem problem_of(const char *text, const char *model) {
    return phylo_problem_of(arrays_of(text, model));
}

Test(partitions, each_has_its_own_patterns_and_counted_frequencies) {
    const tb_arrays *arrays = arrays_of("JC, late = 7-12\nF81+F+I{0.5}, early = 1-6\n", NULL);
    const phylo_problem p = phylo_problem_of(arrays), early = phylo_problem_part(&p, 1);
    cr_assert(p.partitions == 2 && p.patterns == 12 && early.categories == 2 && early.moving == 1);
    cr_assert_arr_eq(tb_arrays_data(arrays, "site_patterns"),
                     ((int64_t[]){6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 4, 5}), 12 * sizeof(int64_t));
    cr_assert_arr_eq(early.frequencies, ((double[]){5 / 18.0, 5 / 18.0, 3 / 18.0, 5 / 18.0}),
                     4 * sizeof(double));
    cr_assert_eq(early.rates[0], 2);
}

Test(partitions, every_form_reads_alike) {
    const char *const texts[][2] = {
        {"\xef\xbb\xbf# Genes\r\n\r\n hky{1/4}+g2m , one two = 1 - 12 / 3 , 2-12\\3 # first\r\n"
         "JC,third=3-./3;\r\n"},
        {SETS "charset a = 1-.\\3 2-.\\3; charset b = 3-12\\3;\n"
              "charpartition m = HKY{4}+G2: a, JC: b; end;"},
        {"#nexus\n[notes]\nBEGIN SETS;\nCHARSET '1st pos' = DNA, 1-12\\3;\nCharSet 2nd=2,5 8 11;\n"
         "charset unused = 1-5; charset 3rd (CHARACTERS = x) = 3-12\\3 [the rest];\n"
         "charpartition other = JC: unused;\n"
         "charpartition * m =\n HKY{4}+G2 [why]: 1ST_POS 2nd{7} ,\n JC : 3rd { 7 };\nEND;"},
        {SETS "charpartition m = MIX{HKY{4}:1:1}+G2: 1-12\\3 2-12\\3, JC: 3-12\\3;"},
        {"begin sets; charset 1 = 1-.\\3 2-.\\3; charset 2 = 3-12\\3;\n"
         "charpartition m = HKY{4}+G2: 1, JC: 2, ; end;"},
        {"DNA, a = 1-12/3, 2-12/3\nJC, b = 3-12/3", "HKY{4}+G2"},
    };
    const phylo_problem first = problem_of("HKY{4}+G2, a = 1-12/3, 2-12/3\nJC, b = 3-12/3", NULL);
    for (int i = 0; i < TB_COUNT(texts); i++) {
        const phylo_problem other = problem_of(texts[i][0], texts[i][1]);
        cr_assert(phylo_same_but_for_lengths(&first, &other), "%s", texts[i][0]);
    }
}

Test(partitions, those_without_a_model_take_the_given_one) {
    const char *const texts[] = {
        SETS "charset a = 1-4; charset b = 5-12;",
        SETS "charpartition genes = COI: 1-4, ND2: 5-12;", "CHARSET a = 1-4;\nCHARSET b = 5-12;\n",
        "a = 1-4\nb=5-8, 9-12\n",
        "#NEXUS\nbegin mrbayes; charset a = 1-4; charset b = 5-12; charset c = 1-.\\2;\n"
        "partition odd = 2: c, 2-.\\2; partition genes = 2: a, b;\n"
        "set autoclose=yes partition = Genes; end;"};
    const phylo_problem expected = problem_of("TN+F, a = 1-4\nTN+F, b = 5-12", NULL);
    for (int i = 0; i < TB_COUNT(texts); i++) {
        const phylo_problem got = problem_of(texts[i], "TrN+X");
        cr_assert(phylo_same_but_for_lengths(&got, &expected), "%s", texts[i]);
        assert_refused(try_on("3 12\n" ROWS, texts[i], NULL, NULL), "has no model");
    }
}

Test(partitions, no_model_is_dropped_in_silence) {
    const char *const cases[][2] = {
        {SETS "charpartition x = UNREST: 1-4, F84: 5-12;", "UNREST"},
        {SETS "charset a = 1-12; charpartiton x = HKY: a;", "no command 'charpartiton'"},
        {SETS "partition p = 1: 1-12; set partition = q;", "'q', which it does not define"}};
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_refused(try_on("3 12\n" ROWS, cases[i][0], "JC", NULL), cases[i][1]);
    const phylo_problem expected = problem_of("HKY, a = 1-4\nJC, b = 5-12", NULL),
                        got = problem_of(SETS
                                         "charset a = *: 1-4; charpartition x = HKY: a, JC: 5-12;"
                                         "end; begin mrbayes; partition p = 1: 1-12;"
                                         "set partition = p; end;",
                                         "F81");
    cr_assert(phylo_same_but_for_lengths(&got, &expected));
}

Test(partitions, raxml_8_ends_a_matrix_in_f) {
    const tb_arrays *got = NULL, *expected = NULL;
    const char protein[] = "3 4\nA MEFL\nB MEPL\nC WEFI\n";
    assert_ok(try_on(protein, "LGF, a = 1-2\nDAYHOFF, b = 3-4", NULL, &got));
    assert_ok(try_on(protein, "LG+F, a = 1-2\nDayhoff, b = 3-4", NULL, &expected));
    cr_assert_eq(tb_arrays_fingerprint(got), tb_arrays_fingerprint(expected));
}

// IQ-TREE's have the mean 1 over the sites, and RAxML-NG's are as they stand.
Test(partitions, rates_mean_what_their_programs_mean) {
    const double *scaled = problem_of(SETS "charpartition m = JC: 1-3{5}, JC: 4-12;", NULL).rates;
    cr_assert(scaled[0] == 2.5 && scaled[1] == 0.5);
    const double *given = problem_of("JC+BU{5}, a = 1-3\nJC, b = 4-12", NULL).rates;
    cr_assert(given[0] == 5 && given[1] == 1);
}

Test(partitions, excluded_columns_need_none) {
    const char nexus[] = "#NEXUS\nbegin data; dimensions nchar=12; matrix\n" ROWS
                         ";end; begin assumptions; exset * x = 4-7;";
    const tb_arrays *arrays = NULL;
    assert_ok(try_on(nexus, "JC, a = 1-5\nJC, b = 8-12", NULL, &arrays));
    const phylo_problem p = phylo_problem_of(arrays);
    cr_assert_eq(phylo_sites(&p), 8);
    assert_refused(try_on(nexus, "JC, a = 1-3 8-12\nJC, b = 4-7", NULL, NULL),
                   "p:2: partition 'b': the alignment excludes all");
}

Test(partitions, codons_are_counted_in_the_files_columns) {
    const phylo_problem p = problem_of("GY94, a = 4-12\nGY94{3,2}, b = 1-3", NULL);
    cr_assert(p.states == 61 && p.partition[0].patterns == 3 && p.partition[1].patterns == 1);
}

Test(partitions, faults_are_named) {
    const char *const cases[][2] = {
        {"JC, a = 1-7\nJC, b = 5-12",
         "p:2: the partitions 'a' and 'b' overlap: both have columns 5-7"},
        {"JC, a = 1-4\nJC, b = 5-12\nJC, c = 12", "'b' and 'c' overlap: both have column 12"},
        {"JC, a = 1-12/3, 2-12/3", "no partition has columns 3-12\\3, of the alignment's 12"},
        {"JC, a = 2-4, 6-9", "no partition has columns 1, 5, 10-12"},
        {"JC, a = 1-13", "among the columns of 'a', '13' is not a number from 1 to 12"},
        {"JC, a = 12-1", "the range 12-1 runs backwards"},
        {"JC, a = 1-12/0", "'0' is not a number"},
        {"JC, a =\nJC, b = 1-12", "the columns of 'a' are missing"},
        {"JC a = 1-12", "p:1: expected MODEL, NAME = RANGES"},
        {"JC, a = 1-6\nHYK, b = 7-12", "p:2: partition 'b': the model HYK"},
        {"JC, a = 1-6\nLG, b = 7-12", "all partitions must have the same states"},
        {"GY94, a = 1-4\nGY94, b = 5-12", "split the codon in columns 4-6"},
        {"JC+ASC, a = 2 5 8-10 12\nJC, b = 1 3 4 6 7 11", "the same state in column 9;"},
        {"# Nothing\n", "has no partitions"},
        {SETS "charpartition m = JC: a;", "'a' is no number, range or charset"},
        {SETS "charpartition m = JC 1-12;", "expected MODEL: CHARSET"},
        {SETS "charpartition m = JC: 1-12{0};", "a partition's rate is a number from"},
        {SETS "charpartition m = JC: 1-6, HYK: 7-12;", "did you mean 'HKY'"},
        {SETS "charset a = one.phy: 1-12;", "names a file of its own"},
        {SETS "charset a = 1-6; charset A = 7-12; charpartition m = JC: a;", "a second charset"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_refused(try_on("3 12\n" ROWS, cases[i][0], NULL, NULL), cases[i][1]);
}

Test(partitions, asc_names_the_columns_that_may_be_constant) {
    assert_refused(
        test_try_texts(">A\nAARCA-\n>B\nCAGTR-\n>C\nAA-CY-", "(A:1,B:1,C:1);", "JC+ASC", NULL),
        "the same state in columns 2-3, 6;");
    const phylo_problem p = test_simulated("JC+ASC", 3, 60);
    for (int c = 0; c < 60; c++)
        cr_assert(p.tips[3 * c] != p.tips[3 * c + 1] || p.tips[3 * c] != p.tips[3 * c + 2]);
}
