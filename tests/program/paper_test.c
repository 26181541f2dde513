// Figures and tables for print, from results that are written out here and from a real run.
#include <math.h>
#include <unistd.h>

#include "core/base/text.h"
#include "tests/support/program.h"

// A solve to 10^-digits. The check that is closest to failing changes with the digits.
static void add_solve(FILE *file, const char *precision, const char *mixing, int digits, int round,
                      double milliseconds) {
    const double seconds = 1e-3 * milliseconds * digits, error = pow(10, -digits) / 2;
    fprintf(
        file,
        "{\"record\": \"case\", \"benchmark\": \"toy/solve\", \"impl\": \"cpu\", \"round\": %d, "
        "\"axes\": {\"gauge\": \"/home/me/a_$x$.ildg\", \"volume\": \"8x8x8x8\", \"precision\": "
        "\"%s\", %s\"tol\": 1e-%d}, \"inputs\": {\"gauge\": {\"path\": \"/home/me/a_$x$.ildg\"}}, "
        "\"status\": \"pass\", \"error\": %g, \"tolerance\": 1, \"checks\": [{\"name\": \"x, "
        "norm-wise\", \"error\": %g, \"tolerance\": 1}, {\"name\": \"x, worst element\", "
        "\"error\": "
        "%g, \"tolerance\": 1}], \"gflops\": 10, \"series\": {\"residual\": {\"x\": [0, 1], \"y\": "
        "[1, "
        "0.5]}}, \"seconds\": {\"median\": %g, \"low\": %g, \"high\": %g, \"batch\": 4, "
        "\"samples\": "
        "[%g, %g]}}\n",
        round, precision, *mixing ? tb_show("\"mixing\": \"%s\", ", mixing).text : "", digits,
        digits == 8 ? 6 * error : error, error, 6 * error, seconds, seconds / 2, 2 * seconds,
        seconds, 2 * seconds);
}

static void write_results(void) {
    scratch_enter();
    FILE *file = fopen("results.jsonl", "w");
    fputs("{\"record\": \"run\", \"format\": 1, \"commit\": \"abc\", \"date\": "
          "\"2026-01-01T00:00:00Z\", "
          "\"labels\": {\"job\": \"7\"}, \"command\": [\"twinbench\", \"bench\", \"--gauge\", "
          "\"/home/me/a_$x$.ildg\"], \"benchmarks\": {\"toy/solve\": {\"problem_axes\": "
          "\"gauge,volume\"}}}\n"
          "{\"record\": \"case\", \"benchmark\": \"other/x\", \"impl\": \"cpu\", \"round\": 1, "
          "\"axes\": {}, \"status\": \"skipped\", \"reason\": \"cannot read /home/me/b\"}\n",
          file);
    for (int round = 1; round <= 2; round++)
        for (int digits = 4; digits <= 12; digits += 4) {
            add_solve(file, "double", "", digits, round, 10);
            add_solve(file, "single", "defect", digits, round, 2);
            add_solve(file, "single", "reliable", digits, round, 1);
        }
    fclose(file);
}

TestSuite(paper, .init = write_results, .fini = scratch_leave);

static void need(const char *program) {
    if (program_run("command -v %s", program).status != 0)
        cr_skip_test("%s is not installed", program);
}

static program_result draw(const char *lines) {
    const char *text = tb_sprintf("sweep: toy\n%s\n", lines);
    scratch_write("my.recipe", text, strlen(text));
    return program_run("twinbench figures my.recipe --from . --format svg");
}

// One of the files of a recipe that must draw.
static const char *file_of(const char *lines, const char *ending) {
    const program_result result = draw(lines);
    assert_exit(result, 0);
    return scratch_read(tb_show("figures/my%s", ending).text, NULL);
}

#define CURVES "x: seconds\ny: error\nalong: tol\nby: precision, mixing\n"

Test(paper, a_recipe_alone_fills_a_two_column_article) {
    static const char article[] =
        "\\documentclass[twocolumn]{article}\\usepackage{booktabs,graphicx}\\begin{document}Text.\n"
        "\\input{accuracy-figure}\\input{accuracy-table}\n"
        "\\begin{thebibliography}{1}\\bibitem{clark2010}Clark.\\end{thebibliography}\\end{document}"
        "\n";
    need("gnuplot");
    need("pdflatex");
    assert_exit(
        program_run("twinbench figures '%s/docs/examples/accuracy.recipe' --volume 4 --threads 1 "
                    "--rounds 1 --sample-seconds 0.001 --format pdf --out r",
                    TB_SOURCE_ROOT),
        0);
    scratch_write("r/figures/article.tex", article, strlen(article));
    const program_result result = program_run("cd r/figures && for pass in 1 2; do pdflatex "
                                              "-halt-on-error -interaction=nonstopmode article "
                                              ">/dev/null || exit; done; cat article.log");
    assert_exit(result, 0);
    assert_contains(result.out, "article.pdf (1 page");
    cr_assert(!strstr(result.out, "Overfull") && !strstr(result.out, "undefined"), "%s",
              result.out);
    assert_contains(scratch_read("r/figures/accuracy-figure.tex", NULL), "\\begin{figure}\n");
    assert_contains(scratch_read("r/figures/accuracy-table.tex", NULL),
                    "mixing & $\\varepsilon$ & double & single & half \\\\");
    assert_contains(scratch_read("r/figures/accuracy.svg", NULL), "font-style=\"italic\"");
    cr_assert_str_eq(program_run("grep -c '^[0-9]' r/figures/accuracy.dat").out, "25\n");
}

Test(paper, a_filter_keeps_what_it_does_not_apply_to) {
    cr_assert_str_eq(
        program_run("twinbench report . --format csv --columns precision,mixing --where "
                    "mixing=defect --where volume=8 --where tol=1e-4")
            .out,
        "precision,mixing\ndouble,\nsingle,defect\n");
    assert_exit(program_run("twinbench report . --where precision=fp64 --where mixing=defect"), 0);
    cr_assert_null(strstr(file_of(CURVES "where: mixing=defect", ".dat"), "reliable"));
    assert_contains(scratch_read("figures/my.dat", NULL), "# precision double\n");
}

Test(paper, slips_are_errors) {
    static const char *const recipes[][2] = {
        {"rename: precision singel = FP32", "did you mean 'single'"},
        {"rename: precison single = FP32", "did you mean 'precision'"},
        {"where: precision=double,singel", "no case has precision=singel"},
        {"across: mixng", "did you mean 'mixing'"},
        {"y-label: $\\epsilom$", "my.recipe:6: y-label: in $\\epsilom$, a picture cannot show"},
        {"x-range: 5:9", "leaves out every point"},
        {"x-range: 0:9MB", "no unit of this axis"},
        {"log: y\ny-range: 0:1", "cannot reach 0"},
        {"legend: here", "no place"},
        {"check: best", "the checks are 'x, norm-wise', 'x, worst element'"},
        {"script:\n\nset size ratio 1",
         "my.recipe:8: 'set size ratio 1' cannot take effect; use the key 'width'"},
        {"script:\nif (1) { set yr [0:1] }", "under a condition"},
        {"script:\nset key font ',8'", "use the key 'legend'"},
        {"script:\nset boxwidth 2", "no effect"},
    };
    static const char *const commands[][2] = {
        {"report . --where precision=double,singel", "did you mean 'single'"},
        {"report . --format latex --rename 'mixing defekt = D'", "did you mean 'defect'"},
        {"report . --per round", "that is for csv"},
        {"plot . --x tol --y seconds --rename 'tol 1e-5 = x'", "no case has tol=1e-5"},
        {"plot . --x tol --y seconds --out a.eps", "may end in"},
        {"plot . --logy", "use --log"},
        {"plot . --xlabel t", "did you mean 'x-label'"},
        {"plot . --volume 8", "--where volume="},
        {"plot . --rounds 2", "an option of"},
        {"verify lattice --precision fp16", "fixed point"},
    };
    for (int i = 0; i < TB_COUNT(recipes); i++) {
        const program_result result = draw(tb_sprintf(CURVES "%s", recipes[i][0]));
        assert_exit(result, 2);
        assert_contains(result.err, recipes[i][1]);
    }
    for (int i = 0; i < TB_COUNT(commands); i++) {
        const program_result result = program_run("twinbench %s", commands[i][0]);
        assert_exit(result, 2);
        assert_contains(result.err, commands[i][1]);
    }
}

Test(paper, a_slip_costs_no_run_and_a_value_that_was_left_out_is_none) {
    const program_result slip = program_run("twinbench figures --show lattice-time >copy.recipe && "
                                            "twinbench figures copy.recipe --solver cg "
                                            "--dry-run && echo 'rename: precision singel = x' "
                                            ">>copy.recipe && twinbench figures copy.recipe "
                                            "--dry-run");
    assert_exit(slip, 2);
    assert_contains(slip.out, "would run");
    assert_contains(slip.err, "did you mean 'single'");
}

Test(paper, an_error_is_of_one_named_check) {
    const char *command = "twinbench report . --where precision=double --columns error";
    assert_contains(program_run("%s", command).out,
                    "5.0e-05\n5.0e-09\n5.0e-13\nThe error is that of the check 'x, norm-wise'.");
    assert_contains(program_run("%s,check --check worst --format csv", command).out,
                    "\n3e-08,\"x, worst element\"\n");
    assert_contains(file_of(CURVES, ".gp"), "panel_y_label[1] = 'error (x, norm-wise)'");
}

// The colour of each curve.
static const char *colours_of(const char *options) {
    return program_run(
               "rm -rf c; twinbench plot . --x gflops --y seconds --out c --where "
               "precision=single %s >&2 && sed -n 's/.* colour.b. = \\([0-9]*\\).*/\\1/p' c/*.gp "
               "| xargs",
               options)
        .out;
}

Test(paper, a_value_keeps_its_colour_under_any_filter) {
    const tb_texts all = tb_split(colours_of("--by tol --where mixing=defect"), " \n");
    cr_assert_eq(all.count, 3);
    cr_assert(!tb_contains((tb_texts){all.items + 1, 2, 0}, all.items[0]) &&
              strcmp(all.items[1], all.items[2]) != 0);
    cr_assert_str_eq(colours_of("--by tol --where mixing=defect --where tol=1e-12"),
                     tb_sprintf("%s\n", all.items[2]));
    cr_assert_str_eq(colours_of("--by precision,mixing --where tol=1e-4"), "2 2\n");
}

Test(paper, the_legend_has_groups_and_no_two_entries_alike) {
    const char *script = file_of("x: seconds\ny: error\nby: precision, mixing, tol\n"
                                 "rename: mixing * = mixed\nname: tol = $\\epsilon$",
                                 ".gp");
    assert_contains(script, "key_head[keys] = 'precision:'\nkey_text[keys] = 'double'");
    assert_contains(script, "key_head[keys] = '{/:Italic ε}:'\nkey_text[keys] = '10^{−4}'");
    assert_contains(script, "key_text[keys] = 'mixed (reliable)'");
    cr_assert_str_eq(
        program_run("grep -o 'key_sample.keys. = .*key_wide' figures/my.gp | sort -u | wc -l").out,
        "7\n");
}

Test(paper, curves_follow_a_third_axis_with_intervals_along_both) {
    assert_contains(file_of(CURVES, ".dat"), "# precision double\n"
                                             "0.12 5e-13 5e-13 5e-13 0.06 0.24\n"
                                             "0.08 5e-09 5e-09 5e-09 0.04 0.16\n"
                                             "0.04 5e-05 5e-05 5e-05 0.02 0.08\n");
    const char *script = scratch_read("figures/my.gp", NULL);
    assert_contains(script, "array panel_title[1]");
    assert_contains(script, "panel_x_unit[1] = ' (ms)'");
    assert_contains(script, "set xtics add ('100' 0.1)");
    assert_contains(script, "set ytics add ('10^{−8}' 1e-08)");
}

Test(paper, a_script_sets_what_keys_and_options_do) {
    need("gnuplot");
    const char *by_keys =
        file_of(CURVES "heading: A $b$\nx-range: 0:500ms\nlinear: x\nLegend: Top Left\n"
                       "y-label: it's\nwidth: 120mm",
                ".svg");
    assert_contains(by_keys, "500<");
    cr_assert_str_eq(file_of(CURVES "script:\nset tit \"A $b$\"; set xr [0:0.5] # ms\nunset log x\n"
                                    "set key \\\n left\nset ylabel 'it''s'\nmillimetres = 120",
                             ".svg"),
                     by_keys);
    assert_exit(
        program_run("twinbench plot . --x seconds --y error --along tol --by precision,mixing "
                    "--title 'A $b$' --x-range 0:0.5 --linear x --legend top-left --y-label "
                    "\"it's\" --width 12cm --out one/fig.svg"),
        0);
    cr_assert_str_eq(scratch_read("one/fig.svg", NULL), by_keys);
    cr_assert_str_eq(program_run("ls one").out, "fig.svg\n");
    const char *own_ticks = file_of(CURVES "linear: x\nscript:\nset xtics 0.07", ".svg");
    assert_contains(own_ticks, "0.14<");
    assert_contains(own_ticks, "time of one run (s)");
}

Test(paper, out_writes_the_file_that_it_names) {
    need("gnuplot");
    assert_exit(draw(CURVES), 0);
    assert_exit(
        program_run("twinbench figures my.recipe --from . --out a.pdf && twinbench plot . --x "
                    "iteration --y residual --out b.pdf && twinbench plot . --across precision "
                    "--label tab:t --out c.tex"),
        0);
    cr_assert_eq(strncmp(scratch_read("a.pdf", NULL), "%PDF", 4), 0);
    cr_assert_eq(strncmp(scratch_read("b.pdf", NULL), "%PDF", 4), 0);
    assert_contains(scratch_read("c.tex", NULL), "\\label{tab:t}");
}

Test(paper, a_table_has_an_axis_across_and_the_best_in_bold) {
    const char *table =
        file_of("across: precision\nrows: mixing, tol\nvalues: seconds\nwidth: single\n"
                "caption: Mine, 100% \\cite{a}.\nlabel: times",
                "-table.tex");
    assert_contains(table, "\\begin{table}[");
    assert_contains(table, "\\caption{Mine, 100\\% \\cite{a}.}\n\\label{times}");
    assert_contains(table, "{time (ms)}");
    assert_contains(table, "defect & $10^{-4}$ & 40.0 & \\textbf{8.0} \\\\");
    assert_contains(table, "reliable & $10^{-12}$ & 120.0 & \\textbf{12.0} \\\\");
    assert_contains(table, "\n% Settings: ");
    cr_assert_neq(access("figures/my.dat", F_OK), 0);
    assert_contains(
        program_run("twinbench report . --format latex --across tol --columns error").out,
        "5.0${}\\times10^{-5}$ & 5.0${}\\times10^{-9}$ & \\textbf{5.0}${}\\times10^{-13}$");
    assert_contains(program_run("twinbench report . --across precision,mixing | tr -s ' '").out,
                    " 40.0 8.0 4.0\n");
}

Test(paper, no_path_goes_anywhere_and_a_file_name_stays_text) {
    assert_contains(file_of(CURVES "panels: gauge", ".gp"), "'gauge a\\_$x$.ildg{}'");
    assert_exit(
        program_run("twinbench report \"$PWD\" --format latex --columns run,gauge,seconds "
                    ">figures/all.tex && twinbench plot \"$PWD/\" --x gauge --y seconds --where "
                    "'gauge=/home/me/a_$x$.ildg' --caption C --out figures"),
        0);
    assert_contains(scratch_read("figures/all.tex", NULL), " & a\\_\\$x\\$.ildg & ");
    cr_assert_str_empty(
        program_run("grep -rl -e home.me -e \"$PWD\" figures; ls figures | grep home").out);
}

Test(paper, csv_has_a_row_for_each_round_sample_or_point) {
    static const char *const cases[][3] = {
        {"case", "rounds,seconds", "2,0.04,abc,7\n"},
        {"round", "round,seconds", "1,0.04,abc,7\n2,0.04,abc,7\n"},
        {"sample", "round,sample,runs_in_sample,seconds,gflops",
         "\n1,2,4,0.08,5,abc,7\n2,1,4,0.04,10,"},
        {"point", "series,series_x,series_y", "residual,0,1,abc,7\nresidual,1,0.5,abc,7\n"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const char *command = tb_sprintf(
            "twinbench report . --format csv --where precision=double --where tol=1e-4 --per %s",
            cases[i][0]);
        assert_contains(program_run("%s --columns %s,commit,label_job", command, cases[i][1]).out,
                        cases[i][2]);
        assert_contains(program_run("%s", command).out, ",date,commit,label_job\n");
        assert_contains(program_run("%s", command).out, ",2026-01-01T00:00:00Z,abc,7\n");
    }
}

Test(paper, help_lists_a_benchmarks_axes_and_precisions_have_their_usual_names) {
    const program_result help = program_run("twinbench bench lattice/dslash --help");
    assert_exit(help, 0);
    assert_contains(help.out, "--recon 18,12,8");
    cr_assert_null(strstr(help.out, "--mixing"));
    assert_contains(program_run("twinbench bench latice --help").err, "did you mean 'lattice'");
    cr_assert_str_eq(
        program_run("twinbench verify lattice/dslash --precision fp64,FP32,float32 --dry-run").out,
        program_run("twinbench verify lattice/dslash --precision double,single --dry-run").out);
}

Test(paper, a_new_recipe_takes_the_cases_of_other_figures_that_fit_its_sweep) {
    const char *command = "printf 'sweep: toy %s\\nrows: precision, mixing, tol\\nvalues: seconds' "
                          ">new.recipe; twinbench figures new.recipe --from . --out t.tex && "
                          "grep -oE '^(double|single) & [a-z-]*' t.tex | xargs";
    assert_exit(program_run("sed -i '2,$s/\"round\"/\"figures\": {\"old\": {\"sweeps\": \"0\", "
                            "\"place\": 0}}, &/' results.jsonl"),
                0);
    const char *rows = program_run(command, "--mixing defect --tol 1e-4 --tol=1e-8 --volume 8").out;
    assert_contains(rows, "\ndouble & -- double & -- single & defect single & defect\n");
    assert_contains(program_run(command, "--volume 16").err, "none of its cases");
}

Test(paper, a_long_legend_entry_and_heading_take_several_lines) {
    need("gnuplot");
    const char *picture = file_of(
        CURVES "width: single\nrename: precision double = a name that goes on and on, until "
               "it is much wider than a column of a paper, and then ends\n"
               "heading: Résidu at $\\beta = 6$, which goes on and on until it is too wide "
               "for a column, and then stops",
        ".svg");
    assert_contains(picture, "and then ends<");
    assert_contains(picture, "and then stops<");
    cr_assert_null(strstr(picture, "translate(-"));
    cr_assert_null(
        strstr(picture, "a name that goes on and on, until it is much wider than a col"));
}

Test(paper, a_caption_is_typed_as_in_tex_and_compiles_alone) {
    const program_result result =
        draw(CURVES "caption: As in Fig.~2, \\citep{a} and \\Cref{b}, 2--8 of ``\\SI{3}{ms}''.");
    assert_exit(result, 0);
    assert_contains(result.err, "the caption shows \\SI as text");
    assert_contains(scratch_read("figures/my-table.tex", NULL), "As in Fig.~2, \\citep{a}");
    assert_contains(program_run("twinbench report . --format latex --caption '\\ours{}'").err,
                    "shows \\ours as text");
    need("pdflatex");
    assert_exit(program_run("pdflatex -halt-on-error -interaction=nonstopmode figures/my-table"),
                0);
    need("gnuplot");
    assert_contains(program_run("twinbench figures my.recipe --from . --out a.svg").err,
                    "cannot include an SVG");
}

Test(paper, a_table_names_the_axis_across_once_and_has_no_stray_footnote) {
    assert_exit(program_run("sed -i 's/\"gflops\"/\"fits_in_cache\": true, \"roofline\": 1.2, &/' "
                            "results.jsonl"),
                0);
    const char *table = program_run("twinbench report . --format latex --across volume").out;
    assert_contains(table, "{time (ms) by volume}");
    assert_contains(table, " & 8x8x8x8 \\\\");
    cr_assert_null(strstr(table, "last-level cache"));
    assert_contains(program_run("twinbench report . --columns roofline").out, "last-level cache");
}

Test(paper, rows_of_points_always_have_their_points) {
    assert_contains(program_run("twinbench report . --format csv --per point --columns tol").out,
                    "tol,series,point,series_x,series_y\n0.0001,residual,1,0,1\n");
}
