#include <math.h>
#include <stdlib.h>

#include "datasets/phylo/protein.h"
#include "tests/support/phylo.h"

TestSuite(model, .init = scratch_enter, .fini = scratch_leave);

static phylo_problem with_model(const char *model) {
    return test_simulated(model, 3, 1);
}

static void assert_same_rates(const char *first, const char *second) {
    const phylo_problem a = with_model(first), b = with_model(second);
    cr_assert(a.categories == b.categories && a.states == b.states, "%s", first);
    for (int i = 0; i < a.categories * a.states * a.states; i++)
        cr_assert_float_eq(a.rate_matrices[i] * a.rates[i / a.states / a.states],
                           b.rate_matrices[i] * b.rates[i / a.states / a.states], 1e-14, "%s",
                           first);
}

// The means are Yang's (1994). With the shape 1, the lower half has the mean 1 - ln 2.
Test(model, gamma_rates_are_the_means_of_their_stretches) {
    const double means[] = {0.03338775, 0.25191592, 0.82026848, 2.89442785};
    const phylo_problem p = with_model("JC+I{0.25}+G4{0.5}");
    cr_assert(p.categories == 5 && p.moving == 4 && p.weights[4] == 0.25);
    for (int k = 0; k < 4; k++) {
        cr_assert_float_eq(p.rates[k], means[k] / 0.75, 1e-8);
        cr_assert_float_eq(p.weights[k], 0.1875, 1e-16);
    }
    cr_assert_float_eq(with_model("JC+G2{1}").rates[0], 1 - log(2), 1e-15);
    cr_assert_float_eq(with_model("JC+G4{0.001}").rates[2], 4, 1e-12);
    cr_assert_float_eq(with_model("JC+G2{1e5}").rates[1], 1 + sqrt(2 / M_PI / 1e5), 1e-7);
}

Test(model, rate_matrices_are_reversible_and_expect_one_change) {
    const char *const models[] = {"GTR+F{1,2,3,4}", "LG", "WAG",
                                  "GY94+F3X4{1,2,3,4,4,3,2,1,1,1,2,2}"};
    for (int m = 0; m < TB_COUNT(models); m++) {
        const phylo_problem p = with_model(models[m]);
        const int n = p.states;
        double changes = 0;
        for (int s = 0; s < n; s++) {
            double row = 0;
            for (int t = 0; t < n; t++) {
                row += p.rate_matrices[s * n + t];
                cr_assert_float_eq(p.frequencies[s] * p.rate_matrices[s * n + t],
                                   p.frequencies[t] * p.rate_matrices[t * n + s], 1e-16);
            }
            cr_assert_float_eq(row, 0, 1e-15);
            changes -= p.frequencies[s] * p.rate_matrices[s * n + s];
        }
        cr_assert_float_eq(changes, 1, 1e-15, "%s", models[m]);
    }
}

// From AAA (Lys): AAC is Asn by a transversion, AAG Lys by a transition, ACC two steps away, and
// AGA Arg by a transition.
Test(model, codons_change_one_base_at_a_time) {
    const double *row = with_model("GY94{3,0.1}").rate_matrices;
    cr_assert_float_eq(row[2] / row[1], 30, 1e-13);
    cr_assert_float_eq(row[8] / row[1], 3, 1e-14);
    cr_assert_eq(row[5], 0);
    const struct {
        const char *code;
        int states;
    } codes[] = {
        {"standard", 61}, {"vertebrate-mitochondrial", 60}, {"5", 62}, {"6", 63}, {"27", 64}};
    phylo_alphabet alphabet;
    for (int i = 0; i < TB_COUNT(codes); i++) {
        assert_ok(phylo_codon_alphabet(codes[i].code, &alphabet));
        cr_assert_eq(alphabet.states, codes[i].states);
    }
    assert_refused(phylo_codon_alphabet("7", &alphabet), "NCBI");
}

Test(model, spellings_of_one_model_agree) {
    assert_same_rates("HKY{4}+F{.1,.2,.3,.4}", "gtr{1/4/1/1/4}+FU{1/2/3/4}");
    assert_same_rates("JC+G", "K80{1} +FQ +G4m{0.5}");
    assert_same_rates("MULTI4_GTR{1,2,3,4,5,6}", "GTR{1,2,3,4,5,6}");
    assert_same_rates("MIX{JC:1:3,JC:4}", "JC+R2{0.75,0.5,0.25,2}");
    assert_same_rates("GY94+F1X4{1,2,3,4}", "GY+F3X4{1,2,3,4,1,2,3,4,1,2,3,4}");
    assert_same_rates("GY94{4,0.2}", "gy{0.2,4}");
    scratch_write("my+lg.dat", phylo_protein_named("lg"), strlen(phylo_protein_named("lg")));
    assert_same_rates("my+lg.dat+G2", "LG+G2");
}

// IQ-TREE's numbers, RAxML-NG's, and the six that both stand for.
Test(model, every_named_dna_model_ties_its_rates) {
    const char *const cases[][3] = {
        {"F81", "000000", "GTR{1,1,1,1,1,1}"},
        {"HKY{3}", "K80{2/6}", "GTR{1,3,1,1,3,1}"},
        {"TNe{3,5}", "TN93{1/3/5}", "GTR{1,3,1,1,5,1}"},
        {"K3Pu{3,5}", "K81uf{1/3/5}", "GTR{1,3,5,5,3,1}"},
        {"TPM2u{3,5}", "TPM2uf{3/5/1}", "GTR{3,5,3,1,5,1}"},
        {"TPM3{3,5}", "TPM3{6/10/2}", "GTR{3,5,1,3,5,1}"},
        {"TIM{3,5,7}", "TIM1uf{1/3/5/7}", "GTR{1,3,5,5,7,1}"},
        {"TIM2e{3,5,7}", "TIM2{3/5/1/7}", "GTR{3,5,3,1,7,1}"},
        {"TIM3{3,5,7}", "TIM3uf{3/5/1/7}", "GTR{3,5,1,3,7,1}"},
        {"TVM{3,5,7,9}", "TVMef{3/5/7/9/1}", "GTR{3,5,7,9,5,1}"},
        {"SYM{3,5,7,9,2}", "SYM{3/5/7/9/2/1}", "GTR{3,5,7,9,2,1}"},
        {"121030{3,5,7}", "DNA010232{3/5/1/7}", "TIM2{3/5/3/1/7/1}"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        assert_same_rates(cases[i][0], cases[i][2]);
        assert_same_rates(cases[i][1], cases[i][2]);
    }
}

Test(model, options_are_read_as_other_programs_print_them) {
    assert_same_rates("JC+R2{0.5/2}{0.75/0.25}", "JC+R2{0.75,0.5,0.25,2}");
    assert_same_rates("JC+R2{1/3}", "JC+R2{1,1,1,3}");
    assert_same_rates("JC+I{0.3}+I{0.3}+R2{1,1,1,3}", "JC+IU{0.3}+R2{1,1,1,3}");
    assert_same_rates("GTR2+FO{1,3}", "BIN{1}+FU{1/3}");
    assert_same_rates("JTT-DCMut+G4m{1}+B", "jttdcmut+G4{1}");
    const double medians[] = {0.02907775, 0.28071454, 0.92477307, 2.76543464};
    const phylo_problem p = with_model("JC+G4a{0.5}+BU{3}");
    for (int k = 0; k < 4; k++)
        cr_assert_float_eq(p.rates[k], 3 * medians[k], 3e-8);
}

// The first figures are those of PAML's files.
Test(model, every_protein_matrix_is_built_in) {
    const phylo_problem jtt = with_model("JTT"), dayhoff = with_model("dayhoff");
    const double *pi = jtt.frequencies;
    cr_assert_float_eq(jtt.rate_matrices[1] / pi[1] / (jtt.rate_matrices[2] / pi[2]), 58 / 54.0,
                       1e-14);
    cr_assert_float_eq(dayhoff.frequencies[19], 0.064718, 1e-5);
    char *names = NULL, *rest = NULL;
    int count = 0;
    phylo_list_proteins(&names);
    for (char *name = strtok_r(names, ",", &rest); name; name = strtok_r(NULL, ",", &rest), count++)
        cr_assert_eq(with_model(tb_show("%s+G2", name).text).states, 20, "%s", name);
    free(names);
    cr_assert_eq(count, 28);
}

Test(model, shows_the_numbers_that_were_left_out) {
    phylo_model model;
    assert_ok(phylo_model_parse("MIX{HKY,K80{3}}+F+I+G", NULL, scratch_pool(), &model));
    cr_assert_str_eq(model.text, "MIX{HKY{2},K80{3}}+F+I{0.2}+G4{0.5}");
    assert_ok(phylo_model_parse("JC+I+I+G2", NULL, scratch_pool(), &model));
    cr_assert_str_eq(model.text, "JC+I{0.2}+G2{0.5}");
}

Test(model, counts_only_clear_cells) {
    const char alignment[] = ">A\nAAACCGR--\n>B\nAAAACG???", tree[] = "(A:1,B:1);";
    const double *bases = test_texts(alignment, tree, "HKY+F").frequencies;
    cr_assert_arr_eq(bases, ((double[]){7 / 12.0, 3 / 12.0, 2 / 12.0, 0}), 4 * sizeof(double));
    cr_assert_float_eq(test_texts(alignment, tree, "GY94+F").frequencies[0], 0.5, 1e-16);
    cr_assert_float_eq(test_texts(alignment, tree, "GY94+F3X4").frequencies[0], 0.75 / 4, 1e-16);
}

Test(model, faults_are_named) {
    scratch_write("short.dat", "0.1\n0.2 x", 9);
    const char *const cases[][2] = {
        {"HYK", "did you mean 'HKY'"},
        {"HKY{1,2}", "HKY takes 1 number in braces (kappa), not 2"},
        {"TN{1,2,3}", "TN takes 2 numbers in braces (ag,ct), not 3; or 3 between '/'"},
        {"HKY{1/2/1/1/3/1}", "HKY has one rate for ag and ct, not 2 and 3"},
        {"JC+R2{1/2}{1}", "the weights), not 1"},
        {"JC+ASC_STAM{1/2/3/4}", "+ASC_STAM is not supported"},
        {"JC+B{0}", "the factor of +B"},
        {"JC+I{0.1}+I{0.2}+G", "repeats"},
        {"MK+ASC", "as in MULTI3_MK"},
        {"JC{1}", "JC takes no numbers"},
        {"HKY{2", "expected ',' or '}' at its end"},
        {"HKY{-2}", "expected a number"},
        {"JC+F{0.5,0.5}", "+F takes 4 numbers"},
        {"JC+F3X4", "is for codon models"},
        {"JC+I{1}", "must be under 1"},
        {"JC+G4{0}", "the shape of +G"},
        {"JC+G0", "+G0 is none of"},
        {"JC+G999", "the limit is 256"},
        {"JC+G+G", "repeats"},
        {"JC+", "expected an option"},
        {"JC G", "expected '+'"},
        {"JC+F{1,0,0,0}", "no state can ever change"},
        {"MIX{JC,LG}", "the same states"},
        {"MULTI1_MK", "from 2 to 255 states"},
        {"short.dat", "short.dat:2: a PAML matrix"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_refused(
            test_try_recipe((phylo_recipe){.taxa = 3, .patterns = 1, .model = cases[i][0]}, NULL),
            cases[i][1]);
}

Test(model, simulation_gives_exactly_the_patterns_asked_for) {
    const phylo_problem p = test_simulated("HKY+G4", 3, 64);
    bool seen[64] = {0};
    cr_assert_eq(p.patterns, 64);
    for (int c = 0; c < 64; c++)
        seen[16 * p.tips[3 * c] + 4 * p.tips[3 * c + 1] + p.tips[3 * c + 2]] = true;
    cr_assert_null(memchr(seen, false, sizeof seen));
    assert_refused(test_try_recipe((phylo_recipe){.taxa = 3, .patterns = 65, .model = "JC"}, NULL),
                   "have only 64");
}

// Two taxa at distance t differ with the chance (1 - sum pi^2) (1 - exp(-t / (1 - sum pi^2))).
Test(model, simulation_follows_the_model) {
    FILE *file = fopen("t", "w");
    fputs("(A:0.2,(B:0.1,C:0.3):0.2", file);
    for (int i = 0; i < 20; i++)
        fprintf(file, ",x%d:1", i);
    fputs(");", file);
    fclose(file);
    const phylo_problem p = phylo_problem_of(
        test_recipe((phylo_recipe){.tree = "t", .patterns = 40000, .model = "F81+F{1,2,3,4}"}));
    double sites = 0, different = 0, last_state = 0;
    for (int64_t c = 0; c < p.patterns; c++) {
        sites += p.counts[c];
        different += p.counts[c] * (p.tips[c * p.taxa] != p.tips[c * p.taxa + 1]);
        last_state += p.counts[c] * (p.tips[c * p.taxa + 2] == 3);
    }
    cr_assert_float_eq(different / sites, 0.7 * (1 - exp(-0.5 / 0.7)), 0.01);
    cr_assert_float_eq(last_state / sites, 0.4, 0.01);
}
