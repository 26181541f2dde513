#include <stdlib.h>

#include "tests/support/phylo.h"

#define ALIGNMENT ">A\nA\n>it's B\nC\n>C\nG\n>D\nT\n"
#define TREE "((A:0.1,'it''s B':0):0.3,C:4e-1,D:.5);"

TestSuite(tree, .init = scratch_enter, .fini = scratch_leave);

Test(tree, every_spelling_reads_alike) {
    const char *const texts[] = {
        TREE,
        "(((A:0.1,it's_B:0):0.3,C:0.4,D:0.5));",
        "((A#1:0.1,'it''s B'#2:-1.2e-16)#1:0.3,C$1:0.4,D '#1':0.5);",
        "4 1\n((1:0.1,2#1:-0.000001):0.3,3 #1:0.4,D:0.5);",
        ("#NEXUS\nbegin trees; translate 4 A, 3 it's_B, 2 C, 1 D; tree "
         "t=((4#1:0.1,3:0):0.3,2:0.4,1#1:0.5); end;"),
        "  4  1\r\n\r\n((A: 0.1 #1, it's B $2 : 0.0) #1 : 0.3,\r\n C:0.4, D:0.5); // note",
        "[&U] ((A[&x={1,2},y=\"(\"]:[&r=1]0.1,\"it's B\":-0)88.2/1:0.3[95],C:0.4,D:0.5)root:0.0",
        ("#NEXUS\nbegin trees; translate 1 A, 2 'it''s B',\n3 C, 4 D;\n"
         "tree * 'a = b' [&lnP=-1] = [&R] ((1:0.1,2:0)'x,y':0.3,3:0.4,4:0.5);\ntree b = "
         "(1,2);\nend;"),
        ("#NEXUS\nbegin taxa; taxlabels D C it's_B A; end;\n"
         "begin trees; tree t=((4:0.1,3:0):0.3,C:0.4,1:0.5); end;"),
    };
    for (int i = 0; i < TB_COUNT(texts); i++) {
        const phylo_problem p = test_texts(ALIGNMENT, texts[i], "JC");
        cr_assert_eq(p.branches, 5, "%s", texts[i]);
        for (int k = 0; k < 5; k++) {
            cr_assert_eq(p.parents[k], ((int[]){2, 2, 5, 5, 5})[k], "%s", texts[i]);
            cr_assert_eq(p.lengths[k], ((double[]){0.1, 0, 0.3, 0.4, 0.5})[k], "%s", texts[i]);
        }
        cr_assert_arr_eq(p.tips, ((uint8_t[]){0, 1, 2, 3}), 4, "%s", texts[i]);
    }
}

Test(tree, faults_are_named_with_their_line) {
    const char *const cases[][2] = {
        {"(A:1,\nC:-0.5);", "t:2: the branch length -0.5 is negative"},
        {"(A:1e-6,C:-1e-7);", "the branch length -1e-07 is negative"},
        {"((1:1,2:1):1,3:1,5:1);", "1 only in the tree: '5'"},
        {"(A:1,\n\nC);", "t:3: the branch above 'C' has no length"},
        {"((A:1,D:1),C:1);", "above a clade that starts with 'A' has no length"},
        {"(A:0,1,C:0,2);", "write a decimal point"},
        {"(A:1x,C:1);", "'1x' is not a branch length"},
        {"(A:nan,C:1);", "'nan' is not a branch length"},
        {"(A:1e99,C:1);", "over the limit"},
        {"((A:1,C:1):1;", "1 '(' not closed"},
        {"(A:1,C:1));", "expected ';', and found ')'"},
        {"(A:1,:1);", "a tip has no name"},
        {"(A:1,\nA:1);", "t:2: duplicate name"},
        {"('A:1,C:1);", "this quote is never closed"},
        {"(A:1);", "at least two taxa"},
        {">A\nACGT", "not a tree"},
        {"#NEXUS\nbegin data; end;", "has no tree"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_refused(test_try_texts(ALIGNMENT, cases[i][0], "JC", NULL), cases[i][1]);
}

Test(tree, a_rows_own_name_is_no_mark_and_no_number) {
    const phylo_problem marked =
        test_texts(">x\nA\n>x#1\nC\n>x#2\nG", "(x#2:1,x#1:1,x#3:1);", "JC");
    cr_assert_arr_eq(marked.tips, ((uint8_t[]){2, 1, 0}), 3);
    cr_assert_arr_eq(test_texts(">2\nA\n>1\nC", "(1:1,2:1);", "JC").tips, ((uint8_t[]){1, 0}), 2);
    assert_refused(test_try_texts(">2\nA\n>3\nC", "(1:1,2:1);", "JC", NULL), "different taxa");
}

Test(tree, depth_takes_no_stack) {
    enum { DEPTH = 500000 };
    FILE *file = fopen("t", "w");
    for (int i = 0; i < DEPTH; i++)
        fputc('(', file);
    fputs("A:1,B:1", file);
    for (int i = 0; i < DEPTH; i++)
        fputs("):1", file);
    fclose(file);
    const tb_arrays *problem =
        test_recipe((phylo_recipe){.tree = "t", .patterns = 1, .model = "JC"});
    cr_assert_eq(phylo_problem_of(problem).branches, DEPTH + 1);
}

Test(tree, branch_sets_pick_their_branches) {
    test_texts(ALIGNMENT, TREE, "JC");
    scratch_write("sets", "all\n[a note]\nD, #2-3\n\n", 22);
    const char *const cases[][2] = {
        {"tips; inner", "1101100100"},
        {"stem(A,'it''s B');clade(it's_B,A),D", "0010011101"},
        {"clade(A,D)", "11111"},
        {"sets", "1111101101"},
    };
    phylo_recipe recipe = {.alignment = "a", .tree = "t", .model = "JC"};
    for (int i = 0; i < TB_COUNT(cases); i++) {
        recipe.branch_sets = cases[i][0];
        const tb_arrays *arrays = test_recipe(recipe);
        const phylo_problem p = phylo_problem_of(arrays);
        const uint8_t *members = tb_arrays_data(arrays, "set_members");
        cr_assert_eq((size_t)p.sets * 5, strlen(cases[i][1]));
        for (int k = 0; k < p.sets * 5; k++)
            cr_assert_eq(members[k], cases[i][1][k] - '0', "%s", cases[i][0]);
    }
    char *name = phylo_branch_name(test_recipe(recipe), 2);
    cr_assert_str_eq(name, "stem(A,it's B)");
    free(name);
    const char *const faults[][2] = {
        {"tip", "did you mean 'tips'"}, {"#6", "from 1 to 5"}, {"stem(A,D)", "is the root"}};
    for (int i = 0; i < TB_COUNT(faults); i++) {
        recipe.branch_sets = faults[i][0];
        assert_refused(test_try_recipe(recipe, NULL), faults[i][1]);
    }
}

Test(tree, many_branch_sets_take_no_more_than_their_runs) {
    enum { TAXA = 20000 };
    FILE *file = fopen("sets", "w");
    for (int t = 1; t <= TAXA; t++)
        fprintf(file, "t%d\n", t);
    fputs("#9-20,#3-8,#15,all\n#7,#3-5,#4", file);
    fclose(file);
    const tb_arrays *arrays = test_recipe(
        (phylo_recipe){.taxa = TAXA, .patterns = 1, .model = "JC", .branch_sets = "sets"});
    const phylo_problem p = phylo_problem_of(arrays);
    const phylo_set_run last[] = {{TAXA, 0, p.branches}, {TAXA + 1, 2, 3}, {TAXA + 1, 6, 1}};
    cr_assert(p.sets == TAXA + 2 && p.set_run_count == TAXA + 3);
    cr_assert_arr_eq(p.set_runs + TAXA, last, sizeof last);
    cr_assert_lt(arrays->pool.bytes, 2000000);
}
