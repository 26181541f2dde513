// What a value in --where stands for.
#include "core/base/json.h"
#include "harness/results/spelling.h"
#include "tests/support/scratch.h"

TestSuite(spelling, .init = scratch_enter, .fini = scratch_leave);

Test(spelling, a_value_means_what_its_option_did) {
    // The axis, its values, the text, what that finds, and the item that finds nothing.
    static const char *const cases[][5] = {
        {"volume", "8x8x8x8 8x8x8x16 16x16x16x16", "8", "8x8x8x8", NULL},
        {"volume", "8x8x8x8 8x8x8x16 16x16x16x16", "8^3x16,16^4", "8x8x8x16 16x16x16x16", NULL},
        {"volume", "8x8x8x8 8x8x8x16 16x16x16x16", "4:16:x2", "8x8x8x8 16x16x16x16", NULL},
        {"volume", "8x8x8x16", "8", "", "8"},
        {"rhs", "1 2 3 4 8", "2:4:2", "2 4", NULL},
        {"tol", "0.0001 1e-06", "1e-4,1E-6", "0.0001 1e-06", NULL},
        {"precision", "double single tf32", "FP32, float64", "single double", NULL},
        {"precision", "double single", "double,singel", "double", "singel"},
        {"model", "GTR{1,2}+G4{0.5} LG+G4{0.5}", "gtr+G", "GTR{1,2}+G4{0.5}", NULL},
        {"model", "JC+G4{1} JC+G4{2} K{1,2}", "K{1,2},JC+G4{2}", "K{1,2} JC+G4{2}", NULL},
        {"const", "N=10 N=20 N=40", "N=20,40", "N=20 N=40", NULL},
        {"const", "K=1,N=2 K=1", "K=1,N=2", "K=1,N=2", NULL},
        {"gauge", "/a/unit /a/b.ildg unit", "unit,b.ildg", "unit /a/b.ildg", NULL},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const tb_value known = tb_texts_value(tb_split(cases[i][1], " "));
        const results_meaning meaning = results_meaning_of(
            cases[i][0], cases[i][2], (tb_value_list){known.items, known.count, 0});
        tb_texts found = {0};
        TB_EACH (value, meaning.values)
            TB_PUSH(&found, tb_show_value(value));
        cr_expect_str_eq(tb_join(found, " "), cases[i][3], "%s", cases[i][2]);
        cr_expect_str_eq(meaning.stray ? meaning.stray : "", cases[i][4] ? cases[i][4] : "");
    }
}
