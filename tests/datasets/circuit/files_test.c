#include <math.h>

#include "core/circuit/builder.h"
#include "harness/suites/circuit/truth.h"
#include "tests/support/circuit.h"

// 0.25 [x1 = 1] Bernoulli(x2; 0.8) + 0.75 [x1 = 0] [x2 = 0]
#define QUARTER "-1.3862943611198906"
#define REST "-0.2876820724517809"
#define YES "-0.2231435513142097"
#define NO "-1.6094379124341003"
#define PSDD                                                                                       \
    "psdd 9\nL 7 0 1\nL 3 0 -1\nT 5 1 2 " YES "\nL 6 1 -2\nD 1 2 2 7 5 " QUARTER " 3 6 " REST "\n"
#define DATA "1,1\n0,0\n-1,0\n"

TestSuite(circuit_files, .init = scratch_enter, .fini = scratch_leave);

Test(circuit_files, every_format_reads_alike) {
    const char *const texts[] = {
        PSDD,
        "c note\r\njpc 2 \r\nI 0 0 1 1\r\nL 1 0 -1\r\nC 2 0 2 " NO " " YES
        "\r\nB 3 0 2 1 -Inf\r\n\r\nP 4 0 2 0 2\r\n"
        "P 5 0 2 3 1\r\nS 6 0 2 4 " QUARTER " 5 " REST,
        "(2 2)\nv 0 1\nv 0 0\nv 1 1\nv 1 0\n+ 2 " YES " 3 " NO "\n* 0 4\n* 1 3\n+ 5 " QUARTER
        " 6 " REST "\nEOF",
    };
    for (int i = 0; i < TB_COUNT(texts); i++) {
        const test_circuit c = test_circuit_texts(texts[i], DATA);
        double got[3];
        assert_ok(circuit_ask_oracle(&c.graph, c.data, &(circuit_settings){0}, got, NULL));
        for (int row = 0; row < 3; row++)
            cr_assert_float_eq(exp(got[row]), ((double[]){0.2, 0.75, 0.8})[row], 1e-15, "%s",
                               texts[i]);
        cr_assert_str_empty(c.warning);
    }
}

Test(circuit_files, untidy_data_reads_like_clean) {
    const char *const texts[] = {
        "\xef\xbb\xbfx;\"y;z\"\r\n1;1\r\n\r\n0;0\r\nNA;0\r\n\r\n",
        "# note\n1\t1\n0\t0\n\t0",
        " 1  1 \n0 0\n? 0\n",
        "\"1\", 1.0\n0, 0\n#N/A, 0\n",
        ",a,b\n0,1,1\n1,0,0\n2,,0\n",
        ",a,b\n17,1.0,1\n4,0.0,0\n9,,0\n",
        ",0,1\n2,1,1\n0,0,0\n1,,0\n",
        ",Unnamed: 0,a,b\n0,0,1,1\n1,1,0,0\n2,2,,0\n",
        "\"\",\"a\",\"b\"\n\"Ann\",TRUE,1\n\"Bo\",FALSE,0\n\"Cy\",NA,0\n",
        "\"a\" \"b\"\n\"1\" 1 1\n\"2\" 0 0\n\"3\" NA 0\n",
        "id,a,b\n1,1,1\n2,0,0\n3,,0\n",
        "0,1,1\n1,0,0\n2,,0\n",
        "a,b\nTrue,true\nFalse,FALSE\n,False\n",
        "2019,2020\n1,1\n0,0\n,0\n",
        "50;10\n1;1\n0;0\n;0\n",
        "country,2019,2020\nPeru,1,1\nChad,0,0\nFiji,,0\n",
        "Survey of 2021,\n\na,b\n1,1\n0,0\n,0\n",
        "Survey,\n,\na,b\n1,1\n0,0\n,0\n",
        "a;b;\n1;1;\n0;0;\n;0;\n",
        "Survey\n2019,2020\n1,1\n0,0\n,0\n",
    };
    for (int i = 0; i < TB_COUNT(texts); i++) {
        const test_circuit c = test_circuit_texts(PSDD, texts[i]);
        cr_assert_eq(c.data.rows, 3, "%s", texts[i]);
        cr_assert_arr_eq(c.data.values, ((int32_t[]){1, 1, 0, 0, -1, 0}), 6 * sizeof(int32_t), "%s",
                         texts[i]);
    }
}

Test(circuit_files, a_structure_trains_on_no_index_and_drops_no_sample) {
    const struct {
        const char *text;
        int64_t rows, variables, categories;
    } cases[] = {
        {",a,b\n0,1,1\n1,0,0\n2,1,0\n3,0,1\n", 4, 2, 2},
        {"0,1,1\n1,0,0\n2,1,0\n3,0,1\n", 4, 2, 2},
        {"2019,2020,2021\n0,1,1\n1,0,1\n", 2, 3, 2},
        {"0,1,2,3,4,5,6,7\n9,9,9,9,9,9,9,9\n", 1, 8, 10},
        {",0,1\n1,0,0\n1,1,0\n", 3, 3, 2},
        {"1,0,\n1,1,\n", 2, 2, 2},
        {"a,b,c\n1,0,\n1,1,\n", 2, 3, 2},
        {"255,255,255\n0,1,0\n", 2, 3, 256},
        {"1990,1995\n1980,2001\n", 2, 2, 2002},
        {"0,2\n1,0\n2,1\n", 3, 2, 3},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        scratch_write("d", cases[i].text, strlen(cases[i].text));
        const test_circuit c = test_make_circuit((circuit_recipe){"hclt", "d", .latents = 2});
        cr_assert(c.data.rows == cases[i].rows && c.graph.variables == cases[i].variables &&
                      c.graph.categories[0] == cases[i].categories,
                  "%s", cases[i].text);
    }
}

Test(circuit_files, doubts_draw_a_warning) {
    const char *const cases[][3] = {
        {"jpc 1\nC 0 0 1 -1 -1\n", "0\n", "c:2: the weights are not normalised"},
        {"jpc 1\nL 0 0 2\n", "9,1\n", "no input reads variable 1"},
        {PSDD, "1,1\n,\n", "d:2: this row has only separators"},
        {"psdd\nL 0 0 1\nL 1 0 2\nL 2 0 3\nD 3 0 1 0 1 0\nD 4 0 1 3 2 0\n", "0,1,2\n1,1,1\n",
         "taken as a header"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const test_circuit c = test_circuit_texts(cases[i][0], cases[i][1]);
        assert_contains(c.warning, cases[i][2]);
    }
}

Test(circuit_files, faults_are_named_with_their_line) {
    const char *const cases[][3] = {
        {"jpc 3\nL 0 0 1\nL 1 0 2\nS 2 0 2 0 -1 1 -1\n", DATA, "c:4: the circuit is not smooth"},
        {"jpc 3\nL 0 0 2\nL 1 0 -2\nP 2 0 2 0 1\n", DATA,
         "c:4: the circuit is not decomposable: two children of this product have variable 2"},
        {"(2 2 2)\nv 0 0\nv 1 0\nv 2 0\n* 0 1\n+ 3 0\n* 4 1\n+ 5 0\nEOF\n", DATA,
         "c:7: the circuit is not decomposable: two children of this product have variable 1"},
        {"(2 2)\nv 0 0\n* 0 0\n+ 0 -1 1 -1\nEOF\n", DATA, "c:3: the circuit is not decomposable"},
        {"(2 2)\nv 0 0\nv 1 0\n* 0 1\n+ 2 -1 2 -1 0 -1\nEOF\n", DATA,
         "c:5: the circuit is not smooth: only some children of this sum have variable 1"},
        {"jpc 2\nP 0 0 1 1\nL 1 0 1\n", DATA, "c:2: the child 1 is not defined yet"},
        {"jpc 2\nL 0 0 1\nL 0 0 2\n", DATA, "c:3: the id 0 is defined twice"},
        {"jpc 2\nL 0 0 1\nL 1 0 2\n", DATA, "c:3: the last node must be the root"},
        {"jpc 2\nL 0 0 1\nS 1 0 2 0 -1\n", DATA,
         "c:3: expected a child's id, and found the end of the line"},
        {"jpc 1\nC 0 0 1 -0,5\n", DATA,
         "expected the logarithm of a probability, and found '-0,5'"},
        {"psdd 1\nP 0 0 1\n", DATA, "one of LTD"},
        {"(2)\nv 0 2\nEOF\n", DATA, "c:2: a category must be from 0 to 1"},
        {"(2)\nv 0 1\n", DATA, "without EOF"},
        {"\x80\x04\x95", DATA, "Python pickle"},
        {"vtree 3\n", DATA, "not a circuit"},
        {PSDD, "0,0\n1,2\n", "d:2: column 2: the category 2 is out of range"},
        {PSDD, "0,0\n1\n", "d:2: this row has 1 values, but the first has 2"},
        {PSDD, "0,0,0\n", "d:1: the rows have 3 values, but the circuit has 2 variables"},
        {PSDD, "0,0.5\n", "d:1: column 2: '0.5' is not a category"},
        {PSDD, "a,b\n", "no rows"},
    };
    test_circuit unused;
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_refused(test_try_circuit_texts(cases[i][0], cases[i][1], &unused), cases[i][2]);
}

Test(circuit_files, short_lines_cannot_fill_the_memory) {
    tb_string text = {0};
    tb_append(&text, "jpc 100\n");
    for (int i = 0; i < 100; i++)
        tb_append(&text, tb_show("B %d 0 1 65536 -1\n", i).text);
    tb_pool_own(scratch_pool(), text.text);
    assert_refused(test_try_circuit_texts(text.text, "0\n", &(test_circuit){0}), "for each byte");
}

Test(circuit_files, structures_have_their_published_sizes) {
    const struct {
        circuit_structure structure;
        int64_t products, sums, product_edges, sum_edges, layers;
    } cases[] = {
        {{"hmm", 4096, 32, .categories = 10000}, 131072, 126977, 258048, 520097792, 32},
        {{"hclt-heap", 256, 784, .categories = 256}, 100352, 100097, 300800, 25624832, 9},
        {{"hclt-comb", 256, 784, .categories = 256}, 186368, 186113, 386816, 47644928, 28},
        {{"rat", 256, 784, .categories = 256}, 161280, 158721, 2165760, 40634880, 6},
        {{"pd", 256, 784, .categories = 256}, 815360, 200449, 1806336, 154807296, 13},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        circuit_graph graph;
        assert_ok(circuit_build_structure(&cases[i].structure, &graph));
        const circuit_census got = circuit_take_census(&graph);
        cr_assert(got.nodes[CIRCUIT_PRODUCT] == cases[i].products &&
                      got.nodes[CIRCUIT_SUM] == cases[i].sums &&
                      got.edges[CIRCUIT_PRODUCT] == cases[i].product_edges &&
                      got.edges[CIRCUIT_SUM] == cases[i].sum_edges &&
                      got.sum_layers == cases[i].layers,
                  "%s", cases[i].structure.name);
        circuit_release_built(&graph);
    }
}

// Each variable of the chain 3-0-4-1-2 copies the one before it, but for one row in five.
Test(circuit_files, the_learnt_tree_is_the_chain_that_made_the_data) {
    enum { ROWS = 625 };
    static int32_t values[ROWS][5];
    const int chain[] = {3, 0, 4, 1, 2};
    for (int row = 0; row < ROWS; row++) {
        values[row][chain[0]] = row % 2;
        for (int i = 1, digits = row; i < 5; i++, digits /= 5)
            values[row][chain[i]] = values[row][chain[i - 1]] ^ (digits % 5 == 0);
    }
    int64_t parents[5];
    circuit_learn_tree(&(circuit_structure){"hclt", 1, 5, 2, {ROWS, values[0]}}, parents);
    cr_assert_arr_eq(parents, ((int64_t[]){4, 4, 1, 0, -1}), sizeof parents);
}

#define COINS(second) "jpc 3\nC 0 0 1 " NO " " YES "\n" second "\nP 2 0 2 0 1\n"
#define SAME_COIN COINS("C 1 0 2 " NO " " YES)

Test(circuit_files, tied_nodes_share_their_parameters) {
    const test_circuit c =
        test_circuit_texts("c note\r\nc twinbench-tie 1 0 1 \r\n" SAME_COIN, "1,1\n0,1\n");
    cr_assert_eq(c.graph.parameter_count, 2);
    const double *trained =
        test_evaluate("plain", &c, (circuit_settings){CIRCUIT_EM, .step = 1}).result;
    cr_assert_arr_eq(trained, ((double[]){0.25, 0.75}), 2 * sizeof *trained);
    cr_assert_eq(test_circuit_texts("c tie 1 0 1\n" SAME_COIN, "1,1\n").graph.parameter_count, 4);
}

Test(circuit_files, a_tie_holds_however_its_comment_is_typed) {
    const char *const texts[] = {"c\ttwinbench-tie  1\t0 1\n" SAME_COIN,
                                 " #  TWINBENCH-TIE 1 0 1\n" SAME_COIN,
                                 SAME_COIN "\nc twinbench-tie 1 0 1"};
    for (int i = 0; i < TB_COUNT(texts); i++)
        cr_assert_eq(test_circuit_texts(texts[i], "1,1\n").graph.parameter_count, 2, "%d", i);
}

Test(circuit_files, a_tie_that_cannot_hold_is_refused) {
    const char *const cases[][2] = {
        {"c twinbench-tie 1 0 1\n" COINS("C 1 0 2 " YES " " NO),
         "c:4: this node is tied to the node 0, but"},
        {"c twinbench-tie 2 0 1\n" SAME_COIN, "their parameters differ"},
        {"c twinbench-tie 0 1 1\n" SAME_COIN, "not defined yet"},
        {"c twinbench-tie 24 0 1\n" SAME_COIN, "nodes that the file lacks"},
        {"c twinbench-tie 1 0\n" SAME_COIN, "c:1: expected the number of tied nodes"},
        {"c twinbench-tie 1 0 999999999\n" SAME_COIN, "than the file can hold"},
        {"c twinbench-tie 1 0 1\nc twinbench-tie 1 2 1\n" SAME_COIN, "tied twice"},
        {"c twinbench-tie 1 0 1\n" COINS("C 1 0 2 " NO " " YES "\nI 7 0 2 5"),
         "number of categories"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_refused(test_try_circuit_texts(cases[i][0], "1,1\n", &(test_circuit){0}),
                       cases[i][1]);
}
