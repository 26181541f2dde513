// Figures, from recipes and results that are written out here, and from a real run.
#include <unistd.h>

#include "core/base/text.h"
#include "tests/support/program.h"

// As JSON: a shell command, TeX, markup, a format and a new line at once.
#define AWKWARD "`touch pwned`'$x_1^%s \\\\input{/absent}#&~<script>\\\"\\nEND é中"

static void add_row(FILE *file, const char *impl, const char *file_axis, int n, double seconds) {
    fprintf(
        file,
        "{\"record\": \"case\", \"benchmark\": \"toy/x\", \"impl\": \"%s\", \"device\": \"cpu\", "
        "\"round\": 1, \"axes\": {\"file\": \"%s\", \"n\": %d, \"precision\": \"double\"}, "
        "\"status\": \"pass\", \"checks\": [{\"error\": %g}], \"answer\": {\"square\": %d}, "
        "\"phases\": {\"first\": 1, \"second\": %d}, \"seconds\": {\"median\": %g, \"low\": %g, "
        "\"high\": %g}, \"gflops\": %d, \"gbytes_per_second\": 2}\n",
        impl, file_axis, n, n == 1 ? 0 : 1e-3 / n / n / n / n / n / n / n / n / n / n, n * n, n,
        seconds, seconds / 2, seconds * 2, n);
}

static void write_results(void) {
    scratch_enter();
    FILE *file = fopen("results.jsonl", "w");
    fputs(
        "{\"record\": \"run\", \"format\": 1, \"cpu\": {\"name\": \"" AWKWARD
        "\", \"processors\": 1}, \"ceilings\": ["
        "{\"device\": \"cpu\", \"gbytes_per_second\": 10}, "
        "{\"device\": \"cpu\", \"kernel\": \"fma\", \"precision\": \"double\", \"gflops\": 50}]}\n",
        file);
    for (int n = 1; n <= 3; n++) {
        add_row(file, "cpu", "plain", n, 8 * n);
        add_row(file, "gpu", "plain", n, 2 * n);
        add_row(file, "gpu", AWKWARD, n, 1);
    }
    fclose(file);
}

TestSuite(figures, .init = write_results, .fini = scratch_leave);

static void need(const char *program) {
    if (program_run("command -v %s", program).status != 0)
        cr_skip_test("%s is not installed", program);
}

static program_result draw(const char *lines, const char *options) {
    char *text = tb_format(
        "title: Mine\ncaption: 100%% of\n  it.\n# A remark.\nsweep: toy --n 1:3\n%s\n", lines);
    tb_pool_own(scratch_pool(), text);
    scratch_write("mine.recipe", text, strlen(text));
    return program_run("twinbench figures mine.recipe --from . %s", options);
}

static const char *data_of(const char *lines) {
    const program_result result = draw(lines, "--format svg --where file=plain");
    assert_exit(result, 0);
    return scratch_read("figures/mine.dat", NULL);
}

Test(figures, speed_ups_carry_both_intervals) {
    assert_contains(data_of("x: n\ny: speedup\nover: impl=cpu"),
                    "# \n1 4 1 16\n2 4 1 16\n3 4 1 16\n");
    assert_contains(data_of("x: n\ny: speedup\nover: n=1"), "# impl cpu\n1 1 1 1\n2 0.5 0.125 2\n");
}

Test(figures, a_baseline_without_an_axis_serves_all_its_values) {
    assert_exit(
        program_run("sed -i '/\"cpu\", \"device/s/, \"precision\": \"double\"//' results.jsonl"),
        0);
    assert_contains(data_of("x: n\ny: speedup\nover: impl=cpu"),
                    "\n1 4 1 16\n2 4 1 16\n3 4 1 16\n");
}

Test(figures, parts_stack) {
    assert_contains(data_of("x: n\ny: first, second\nby: part\nbars: stacked\nwhere: "
                            "impl=gpu\nrename: part s* = the rest"),
                    "# part the rest\n0 1 1 2\n1 2 1 3\n2 3 1 4\n");
}

Test(figures, input_files_along_a_joined_x_make_no_panels) {
    assert_exit(program_run("sed -i 's/\"status\"/\"inputs\": {\"file\": {}}, &/' results.jsonl"),
                0);
    assert_exit(draw("x: file+n\ny: seconds\nwhere: impl=gpu", "--format svg"), 0);
    assert_contains(scratch_read("figures/mine.gp", NULL), "array panel_title[1];");
}

Test(figures, half_has_the_roof_of_single) {
    assert_exit(program_run("sed -i '1s/double/single/; s/double/half/' results.jsonl"), 0);
    assert_contains(data_of("x: intensity\ny: gflops\npanels: device\nguide: roofline"),
                    "\n5 50 50 50\n");
}

Test(figures, answers_and_marks_are_points) {
    const char *data = data_of("x: answer.square\ny: seconds\nmark: n=2");
    assert_contains(data, "# impl gpu\n1 2 1 4\n9 6 3 12\n");
    assert_contains(data, "# impl gpu (marked)\n4 4 2 8\n");
}

Test(figures, guides_follow_the_points_and_the_ceilings) {
    const char *front =
        strstr(data_of("x: seconds\ny: norm_error\nwhere: n=2,3\npanels: device\nguide: pareto"),
               "Pareto front\n");
    assert_contains(front, "\n4 9.7656");
    assert_contains(front, "\n6 1.69");
    cr_assert_null(strstr(front, "\n16 "));
    assert_contains(data_of("x: intensity\ny: gflops\npanels: device\nguide: roofline"),
                    "\n5 50 50 50\n6.5 50 50 50\n");
}

Test(figures, a_level_line_is_no_corner_of_the_front) {
    assert_exit(program_run("sed -i '2s/\"n\": 1, //; /\"gpu\".*\"n\": 1/d' results.jsonl"), 0);
    const char *front = strstr(data_of("x: n\ny: norm_error\nguide: pareto"), "Pareto front\n");
    assert_contains(front, "front\n2 9.7656");
    assert_contains(front, "\n3 1.69");
    cr_assert_null(strstr(front, "nan"));
}

Test(figures, gaps_bring_a_chart_or_a_note) {
    data_of("x: n\ny: norm_error");
    assert_contains(scratch_read("figures/mine.gp", NULL), "leaves out 2 zeros");
    data_of("x: n\ny: seconds\nwhere: n=1\nwhere: impl=cpu\nlog: x, y");
    const program_result misspelt = draw("x: n\ny: secnds", "");
    assert_exit(misspelt, 2);
    assert_contains(misspelt.err, "did you mean 'seconds'");
    assert_exit(program_run("sed -i '/\"cpu\", \"device/s/\"pass\"/\"fail\", \"reason\": "
                            "\"wrong\"/' results.jsonl"),
                0);
    const program_result failed = draw("x: n\ny: seconds", "--format svg");
    assert_exit(failed, 0);
    assert_contains(failed.err, "mine: 1 cpu case FAILED: wrong");
    cr_assert_null(strstr(scratch_read("figures/mine.dat", NULL), "impl cpu"));
    assert_contains(program_run("twinbench figures lattice-time --from .").err,
                    "none of its cases");
}

Test(figures, slips_are_told_even_where_cases_were_skipped) {
    static const char *const cases[][2] = {{"by: precison", "did you mean 'precision'"},
                                           {"where: n=7", "no case has n=7"},
                                           {"mark: colour=1", "no axis 'colour'"}};
    assert_exit(program_run("sed -i '2s/\"pass\"/\"skipped\"/' results.jsonl"), 0);
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_contains(draw(tb_show("x: n\ny: seconds\n%s", cases[i][0]).text, "--format svg").err,
                        cases[i][1]);
    assert_contains(draw("x: n\ny: seconds", "--rounds 2").err, "takes no --rounds");
}

Test(figures, the_caption_tells_what_the_picture_hides) {
    assert_exit(program_run("sed -i '/\"cpu\", \"device/{/\"n\": 1/!d}; /\"gpu\", "
                            "\"device/{/\"n\": 3/!d}' results.jsonl"),
                0);
    data_of("x: impl\ny: gflops");
    assert_contains(scratch_read("figures/mine-figure.tex", NULL), "Settings: cpu: n 1; gpu: n 3.");
    assert_contains(scratch_read("figures/mine-table.tex", NULL), "1.50 to 6.00");
}

Test(figures, bad_recipes_are_refused_with_their_line) {
    static const char *const cases[][2] = {
        {"x: n", "has no 'y'"},
        {"x: n\nx: n", "mine.recipe:7: 'x' is given twice"},
        {"panel: n", "did you mean 'panels'"},
        {"width: triple", "one of single,double"},
        {"quick: --n '1", "a quote is not closed"},
        {"sweep: --n 1", "must start with a benchmark"},
        {"over: cpu", "write 'over: AXIS=VALUE'"},
        {"what", "mine.recipe:6: expected 'KEY: VALUE'"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result = draw(cases[i][0], "");
        assert_exit(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
    assert_contains(program_run("twinbench figures lattice-dslahs").err,
                    "did you mean 'lattice-dslash'");
    assert_contains(program_run("twinbench figures markov --volume 4").err,
                    "--volume is not an axis");
}

Test(figures, the_same_results_give_the_same_bytes) {
    need("gnuplot");
    assert_exit(draw("x: n\ny: seconds\nwidth: single\nscript:\ny_label = 'my own'", ""), 0);
    assert_exit(program_run("mkdir b; cp results.jsonl b; TZ=JST-9 twinbench figures mine.recipe "
                            "--from b && diff -r figures b/figures"),
                0);
    assert_exit(program_run("grep -a CreationDate figures/mine.pdf"), 1);
    assert_contains(scratch_read("figures/mine.svg", NULL), "my own");
    assert_contains(scratch_read("figures/mine.svg", NULL), "width=\"321\"");
    need("fc-match");
    assert_contains(scratch_read("figures/mine.svg", NULL), "@font-face");
}

Test(figures, users_text_stays_text) {
    static const char *const recipes[] = {"x: file\ny: seconds", "x: n\ny: seconds\nby: file",
                                          "x: n\ny: seconds\npanels: file"};
    need("gnuplot");
    for (int i = 0; i < TB_COUNT(recipes); i++) {
        const program_result result = draw(recipes[i], "--format svg,pdf");
        assert_exit(result, 0);
        assert_contains(scratch_read("figures/mine.svg", NULL), "`touch");
        assert_contains(scratch_read("figures/mine.gp", NULL), "glyph('中', '[U+4E2D]')");
        cr_assert_neq(access("figures/pwned", F_OK), 0);
    }
    const char *page = scratch_read("figures/report.html", NULL);
    assert_contains(page, "<img");
    assert_contains(page, "~&#60;script&#62;");
    cr_assert_null(strstr(page, "~<script>"));
    assert_contains(scratch_read("figures/mine-table.tex", NULL),
                    "\\$x\\_1\\textasciicircum{}\\%s \\textbackslash{}input\\{/absent\\}");
}

Test(figures, latex_compiles_alone_and_within_a_paper) {
    static const char paper[] =
        "\\documentclass[twocolumn]{article}\\usepackage{booktabs,graphicx}\\begin{document}"
        "\\input{all}\\input{mine-figure}\\input{mine-table}The "
        "end.\\typeout{Reached}\\end{document}\n";
    need("gnuplot");
    need("pdflatex");
    assert_exit(draw("x: n\ny: seconds", "--format pdf"), 0);
    scratch_write("figures/paper.tex", paper, strlen(paper));
    const program_result result =
        program_run("twinbench report . --format latex >figures/all.tex && cd figures && "
                    "for name in all mine-figure mine-table paper; do pdflatex -halt-on-error "
                    "-interaction=nonstopmode $name || exit; done");
    assert_exit(result, 0);
    assert_contains(result.out, "Reached");
}

Test(figures, the_page_starts_with_the_verdict) {
    const char *page =
        program_run(
            "sed '3s/\"pass\"/\"fail\"/' results.jsonl >f; twinbench report f --format html")
            .out;
    const char *verdict = strstr(page, "<h1>Failed</h1>"), *machine = strstr(page, "<h2>Machine"),
               *table = strstr(page, "<table>");
    cr_assert(verdict && machine > verdict && table > machine);
    assert_contains(page, "data-value=\"24\">24.0 s");
    cr_assert_null(strstr(page, "src=\"http"));
}

Test(figures, every_recipe_plans_in_both_presets) {
    const program_result result =
        program_run("twinbench figures --dry-run && twinbench figures --dry-run --preset full");
    assert_exit(result, 0);
    cr_assert_str_eq(program_run("twinbench figures --list | tail -n +2 | wc -l").out,
                     program_run("ls '%s/plots/figures' | wc -l", TB_SOURCE_ROOT).out);
}

Test(figures, a_run_shares_cases_and_a_copy_of_its_recipe_finds_them) {
    const program_result result = program_run(
        "twinbench figures lattice-dslash lattice-links --volume 4 --impl cpu --precision single "
        "--rounds 1 --sample-seconds 0 --format svg --out r --json");
    assert_exit(result, 0);
    cr_assert_eq(json_array_size(program_records(result.out, "case")), 6);
    assert_exit(program_run("twinbench figures --show lattice-links >copy.recipe && twinbench "
                            "figures copy.recipe --from r --format svg "
                            "&& cmp r/figures/copy.dat r/figures/lattice-links.dat"),
                0);
    assert_contains(program_run("twinbench figures --resume --out r").err, "figures drawn: 2 of 2");
    const program_result own = program_run("twinbench figures lattice-dslash --dry-run --gauge "
                                           "'%s/datasets/samples/quenched-4x4x4x8.nersc'",
                                           TB_SOURCE_ROOT);
    assert_contains(own.out, "4x4x4x8 ");
}
