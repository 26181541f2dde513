#include <zlib.h>

#include "tests/support/phylo.h"

#define TREE "(alpha:0.1,'be ta':0.2,gamma:0.3);"
#define NEXUS "#NEXUS\nbegin data; dimensions ntax=3 nchar=12;\n"

#define ROWS "matrix\nalpha ACGTACGTAAC-\nbe_ta ACGTYCGTAGCT\ngamma ATGTACGNAACT\n;end;"
#define MATRIX NEXUS ROWS

static const char clean[] = ">alpha\nACGTACGTAAC-\n>be ta\nACGTYCGTAGCT\n>gamma\nATGTACGNAACT\n";

TestSuite(alignment, .init = scratch_enter, .fini = scratch_leave);

static void assert_same(phylo_problem got, phylo_problem expected, const char *text) {
    cr_assert(got.patterns == expected.patterns && got.symbols == expected.symbols, "%s", text);
    cr_assert_arr_eq(got.tips, expected.tips, got.patterns * got.taxa, "%s", text);
    cr_assert_arr_eq(got.counts, expected.counts, got.patterns * sizeof(double), "%s", text);
    cr_assert_arr_eq(got.symbol_states, expected.symbol_states, got.symbols * got.states, "%s",
                     text);
}

Test(alignment, columns_become_patterns_of_state_sets) {
    const phylo_problem p = test_texts(clean, TREE, "JC");
    cr_assert_eq(p.patterns, 9);
    cr_assert_arr_eq(p.counts, ((double[]){2, 1, 2, 1, 1, 2, 1, 1, 1}), 9 * sizeof(double));
    cr_assert_arr_eq(p.tips + 3 * 4, ((uint8_t[]){0, 5, 0}), 3);
    cr_assert_arr_eq(p.symbol_states + 4 * 4, ((uint8_t[]){1, 1, 1, 1, 0, 1, 0, 1}), 8);
}

Test(alignment, every_format_reads_alike) {
    const char *const texts[] = {
        "\xef\xbb\xbf; note\r\n>gamma a fly\r\naugu acg?\r\n\r\naacu\r\n> be_ta "
        "\r\nACGTYCGTAGCT\r\n"
        ">alpha\r\nACGTACGTAAC?",
        "3 12\ralpha ACGTACGTAAC-\rbe_ta\tACGTYCGTAGCT\rgamma ATGTACGNAACT\r",
        " 3 12\nalpha     ACGTACGTAAC-\nbe ta     ACGTYCGTAGCT\ngamma     ATGTACGNAACT\n",
        "3 12\n     alphaACGTACGTAAC-\n     be taACGTYCGTAGCT\n     gammaATGTACGNAACT\n",
        "3 12 GC\n\nalpha\nACGTAC\nGTAAC-\nbe ta\n....Y.\n...G.T\ngamma\n.T....\n.N...T\n\n// "
        "notes\n",
        "3 12 G\nG 2\n111111\n222222\nalpha  ACGTACGTAAC-\nbe ta  ACGTYCGTAGCT\ngamma  "
        "ATGTACGNAACT",
        "3 12\nalpha ACGT AC\nbe_ta ACGT YC\ngamma ATGT AC\n\n   GTAAC-\n   GTAGCT\n   GNAACT\n",
        "3 12 I\nalpha ACGTAC 6\nbe_ta ACGTYC 6\ngamma ATGTAC 6\n\nalpha GTAAC- 12\nbe_ta GTAGCT "
        "12\n"
        "gamma GNAACT 12\n",
        "CLUSTAL O(1.2.4) multiple sequence alignment\n\n\nalpha  ACGTAC\t6\nbe_ta  "
        "ACGTYC\t6\ngamma  ATGTAC\t6\n       * **:.\n\nalpha  GTAAC- 11\nbe_ta  GTAGCT 12\ngamma  "
        "GNAACT 12\n             \n",
        "MUSCLE (3.8) multiple sequence alignment\r\n\r\nalpha acgtac gtaac-\r\nbe_ta ACGTYC "
        "GTAGCT\r\ngamma ATGTAC GNAACT",
        NEXUS "format datatype=DNA missing=* gap = ~;\nmatrix [a [nested] note]\nalpha ACGTAC\n"
              "GTAAC~\n'be ta' ACGT{CT}CGT[!]AGCT\ngamma ATGTACG*AACT;\nend;",
        "#nexus [x]\nBEGIN TAXA; DIMENSIONS NTAX=3; TAXLABELS alpha 'be; ta' gamma; END;\n"
        "begin notes; text 5'-end; end;\nBEGIN CHARACTERS; DIMENSIONS NCHAR=12;\n"
        "FORMAT INTERLEAVE=yes MATCHCHAR=! DATATYPE=RNA;\nMATRIX\nalpha ACGUAC\nbe_ta !!!!(U,C)!\n"
        "gamma !U!!!!\n\nalpha GUAAC-\nbe_ta !!!G!U\ngamma !N!!!U\n;\nEND;",
    };
    const phylo_problem expected = test_texts(clean, TREE, "JC");
    for (int i = 0; i < TB_COUNT(texts); i++)
        assert_same(test_texts(texts[i], TREE, "JC"), expected, texts[i]);
}

Test(alignment, excluded_columns_do_not_count) {
    const char *const texts[] = {
        MATRIX "begin assumptions; exset * noisy = 2 5-8 11; end;",
        MATRIX "BEGIN ASSUMPTIONS; EXSET*a=1; EXSET b=3; EXSET * 'c d' = 2-.\\3, 6 - 7 [8]; END;",
        MATRIX "begin sets; charset odd = what?; charset 2nd_pos = 2-11 \\ 3; charset both = "
               "2ND_POS 6; end; begin assumptions; exset * x = both 7; end;",
        MATRIX "begin assumptions; exset * x (VECTOR) = 0100 1111 0010; end;",
        MATRIX "begin paup; include all; exclude 2 5-8; end; begin mrbayes; exclude 11; end;",
        NEXUS "eliminate 5-8;" ROWS "begin assumptions; exset * x = 2 11; end;",
        NEXUS "title 'my genes';" ROWS
              "begin characters; title other; matrix alpha 0; end; begin assumptions; exset * x "
              "(characters = my_genes) = 2 5-8 11; exset * y (characters = other) = 1; end;",
    };
    const phylo_problem expected =
        test_texts(">alpha\nAGTAA-\n>be ta\nAGTAGT\n>gamma\nAGTAAT\n", TREE, "JC");
    for (int i = 0; i < TB_COUNT(texts); i++)
        assert_same(test_texts(texts[i], TREE, "JC"), expected, texts[i]);
    const tb_arrays *problem = NULL;
    assert_ok(test_try_texts(texts[0], TREE, "JC", &problem));
    cr_assert_arr_eq(tb_arrays_data(problem, "site_patterns"),
                     ((int64_t[]){0, -1, 1, 2, -1, -1, -1, -1, 0, 3, -1, 4}), 12 * sizeof(int64_t));
    cr_assert_arr_eq(tb_arrays_data(problem, "first_sites"), ((int64_t[]){1, 3, 4, 10, 12}),
                     5 * sizeof(int64_t));
}

Test(alignment, only_the_default_exset_excludes) {
    const char *const texts[] = {MATRIX "begin assumptions; exset noisy = 5-8; end;",
                                 MATRIX "begin assumptions; exset * untitled = ; end;",
                                 MATRIX "[ a note that never ends"};
    for (int i = 0; i < TB_COUNT(texts); i++)
        assert_same(test_texts(texts[i], TREE, "JC"), test_texts(clean, TREE, "JC"), texts[i]);
}

Test(alignment, rare_amino_acids_and_stops_are_missing) {
    assert_same(test_texts(">alpha\nMUF*\n>be ta\nMEo*\n>gamma\nMEFL", TREE, "LG"),
                test_texts(">alpha\nMXFX\n>be ta\nMEXX\n>gamma\nMEFL", TREE, "LG"), "U, O and *");
}

Test(alignment, gzip_and_utf16_read_alike) {
    const phylo_problem expected = test_texts(clean, TREE, "JC");
    char wide[2 * sizeof clean] = "\xff\xfe";
    for (size_t i = 0; clean[i]; i++)
        wide[2 * i + 2] = clean[i];
    gzFile file = gzopen("a.gz", "w");
    gzwrite(file, wide, sizeof wide);
    gzclose(file);
    const phylo_recipe recipe = {.alignment = "a.gz", .tree = "t", .model = "JC"};
    assert_same(phylo_problem_of(test_recipe(recipe)), expected, "gzip");
    size_t size = 0;
    const char *packed = scratch_read("a.gz", &size);
    scratch_write("a.gz", packed, size - 9);
    assert_refused(test_try_recipe(recipe, NULL), "cut short");
}

Test(alignment, unclear_and_stop_codons_are_missing) {
    const char text[] = ">alpha\nAAATGAA\n>be ta\nAARTGGC\n>gamma\n---AGAG\n";
    assert_refused(test_try_texts(text, TREE, "GY94", NULL),
                   "a:2: taxon 'alpha', column 4 (codon 2): TGA is a stop");
    phylo_recipe recipe = {.alignment = "a", .tree = "t", .model = "GY94", .genetic_code = "2"};
    assert_refused(test_try_recipe(recipe, NULL), "a:6: taxon 'gamma', column 4 (codon 2): AGA");
    recipe.stops_are_missing = true;
    const phylo_problem p = phylo_problem_of(test_recipe(recipe));
    cr_assert(p.states == 60 && p.symbols == 61 && p.patterns == 2);
    cr_assert_arr_eq(p.tips, ((uint8_t[]){0, 60, 60, 52, 54, 60}), 6);
}

Test(alignment, faults_are_named_with_their_line) {
    const char *const cases[][3] = {
        {">alpha\nAC\n>be ta\nA\n>gamma\nAC", "JC",
         "a:3: the rows are ragged: 'be ta' has length 1"},
        {">alpha\nAC\n>gamma\nAC\n>alpha\nAC", "JC",
         "a:5: duplicate name: 'alpha' is also on line 1"},
        {">alpha\nAC\n>be ta\nA\nJ\n>gamma\nAC", "JC",
         "a:5: taxon 'be ta', column 2: unknown symbol 'J'"},
        {">alpha\nAC\n>delta\nAC\n>gamma\nAC", "JC",
         "t:1: 1 only in the tree: 'be ta'; a:3: 1 only in the alignment: 'delta'"},
        {clean, "LG", "a:1: wrong type of data: it looks like DNA"},
        {">alpha\nMEFILPQA\n>be ta\nMEFILPQA\n>gamma\nMEFILPQA", "GY94", "it looks like protein"},
        {"3 4\nalpha ACGT\nbe_ta ACG\ngamma ACGT\n", "JC",
         "a:3: the rows are ragged: 'be_ta' has length 3"},
        {"4 4\nalpha ACGT\nbe_ta ACGT\ngamma ACGT\n", "JC", "the file ends after 3 taxa"},
        {"3 4\nalpha ACGT\nbe_ta ACGT\ngamma ACGT\n\nAC\nAC\nAC\n", "JC", "a:6: the data goes on"},
        {"3 99999999999999\nalpha A\nbe_ta A\ngamma A\n", "JC", "the header says 99999999999999"},
        {"2 3\nA C\nG T\nC A\nT G\n", "JC", "both as sequential and as interleaved"},
        {NEXUS "matrix\nalpha ACGTACGTAACT\nbe_ta ACGT\n;", "JC",
         "a:5: the rows are ragged: 'be_ta'"},
        {NEXUS "matrix\nalpha ACGTACGTAACT\n;", "JC", "the matrix has 1 taxa, but ntax is 3"},
        {NEXUS "format transpose;", "JC", "a:3: the format option transpose is not supported"},
        {NEXUS "[matrix\n", "JC", "a:3: this comment's '[' is never closed"},
        {"3 12\nalpha ACGTAC\nbe_ta ACGTA\ngamma ACGTAC\n\nACGTAC\nACGTAC\nACGTAC\n", "JC",
         "a:3: the rows are ragged: by this block 'be_ta'"},
        {"2 8\nalpha ACGTACGT\nbe_ta ACGTACGT\ngamma ACGTACGT\n", "JC", "a:4: the data goes on"},
        {"3 4\nalpha ACGT\nbe_ta AC1GT\ngamma ACGT\n", "JC", "a:3: the rows are ragged"},
        {"3 1 P\nalpha A\nbe_ta A\ngamma A\n7\n", "JC", "option P"},
        {MATRIX "begin assumptions;\nexset * x = 5-13;", "JC",
         "a:8: among the excluded columns, '13' is not a number from 1 to 12"},
        {MATRIX "begin assumptions; exset * x = gapped;", "JC", "'gapped' is no number"},
        {MATRIX "begin assumptions; exset * x = 4-2;", "JC", "runs backwards"},
        {MATRIX "begin assumptions; exset * x = all;", "JC", "every column is excluded"},
        {MATRIX "begin assumptions; exset * x (vector) = 01;", "JC", "for each of the 12 columns"},
        {MATRIX "begin assumptions; exset * x = 4-7;", "GY94", "only a part of codon 3"},
        {MATRIX "begin paup; exclude 1-4; include 2;", "JC", "unclear which are meant"},
        {"CLUSTAL W\n", "JC", "a:1: no sequences follow"},
        {"CLUSTAL W\nalpha AC\nbe_ta AC\ngamma AC\n\nalpha AC\ngamma AC\n", "JC",
         "a:7: expected the row of 'be_ta'"},
        {"alpha ACGT\n", "JC", "a:1: not an alignment"},
        {" \n", "JC", "a: the file is empty"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        cr_assert_eq(test_try_texts(cases[i][0], TREE, cases[i][1], NULL), TB_BAD_INPUT, "%s",
                     cases[i][0]);
        assert_contains(tb_reason(), cases[i][2]);
    }
}
