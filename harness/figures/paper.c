#include "harness/figures/paper.h"

#include "core/base/files.h"
#include "harness/figures/settings.h"
#include "harness/figures/shaping.h"
#include "harness/report/latex.h"
#include "harness/report/markup.h"
#include "harness/results/groups.h"

typedef struct {
    const figures_paper *paper;
    const char *name; // Of the picture's file, without its extension.
    report_pivot table;
} page;

// The columns by which the chart tells its cases apart.
static tb_texts shown_axes(const figures_paper *paper) {
    const report_chart *chart = paper->chart;
    const report_table_look *look = &paper->recipe->table;
    if (!chart)
        return tb_split(tb_join(TB_TEXTS_OF(look->rows ? look->rows : "", look->across), ","), ",");
    tb_texts axes = chart->panel_axes;
    for (int i = 0; i < chart->by.count; i++)
        if (chart->styles[i].count > 1)
            tb_add_text(&axes, chart->by.items[i]);
    if (chart->request.along)
        tb_add_text(&axes, chart->request.along);
    if (chart->kind == REPORT_LINES || chart->kind == REPORT_BARS)
        tb_add_text(&axes, chart->request.x);
    return axes;
}

tb_texts figures_settings_of(const figures_paper *paper) {
    const report_chart *chart = paper->chart;
    const bool runs_along_x = chart && chart->kind == REPORT_LINES;
    return figures_settings(
        paper->set, paper->recipe, chart ? chart->cases : paper->cases,
        tb_without(shown_axes(paper), TB_TEXTS_OF(runs_along_x ? chart->request.x : NULL)));
}

// A recipe's one label is its figure's, unless it has none or the label starts with "tab".
static const char *label_of(const page *p, bool is_table) {
    const char *given = p->paper->recipe->label, *prefix = is_table ? "tab" : "fig";
    const char *colon = given ? strchr(given, ':') : NULL;
    if (is_table && p->paper->recipe->table.label)
        return p->paper->recipe->table.label;
    if (!given)
        return tb_sprintf("%s:%s", prefix, report_file_name(p->name));
    if (is_table == (!p->paper->chart || (colon && strncmp(given, "tab", 3) == 0)))
        return given;
    return tb_sprintf("%s:%s", prefix, colon ? colon + 1 : given);
}

static const char *caption_of(const figures_recipe *recipe) {
    return recipe->caption ? recipe->caption : recipe->chart.title;
}

static tb_status write_float(FILE *out, const void *subject) {
    const page *p = subject;
    report_begin_latex(out);
    report_print_latex_comments(out, figures_settings_of(p->paper));
    report_print_latex_figure(out, p->name, p->paper->chart->request.look.width,
                              caption_of(p->paper->recipe), label_of(p, false));
    report_end_latex(out);
    return TB_OK;
}

static tb_status write_table(FILE *out, const void *subject) {
    const page *p = subject;
    const figures_recipe *recipe = p->paper->recipe;
    report_table_look look = recipe->table;
    look.caption = look.caption ? look.caption : caption_of(recipe);
    look.label = label_of(p, true);
    look.width = look.width.millimetres > 0 ? look.width : recipe->chart.look.width;
    report_begin_latex(out);
    report_print_latex_comments(out, figures_settings_of(p->paper));
    report_print_latex_table(out, &p->table, &look);
    report_end_latex(out);
    return TB_OK;
}

static tb_texts values_of(const figures_paper *paper) {
    const figures_recipe *recipe = paper->recipe;
    tb_texts values = {0};
    if (recipe->table.values)
        return tb_split(recipe->table.values, ",");
    if (paper->chart && paper->chart->kind == REPORT_DOTS)
        TB_PUSH(&values, paper->chart->request.x);
    tb_add_texts(&values, tb_split(recipe->chart.y, ","));
    return values;
}

// Those with an answer and one of the values. A mark becomes an axis.
static results_cases cases_of(const figures_paper *paper, tb_texts values) {
    const results_cases copies = results_copy(results_keep(paper->cases, results_has_answer));
    results_cases cases = {0};
    TB_EACH (c, copies) {
        bool has_value = false;
        TB_EACH (column, values)
            has_value |= tb_is_present(results_column(c, column));
        if (paper->recipe->chart.look.mark)
            tb_put(c->axes, "mark", tb_text_value(c->is_marked ? "yes" : "no"));
        if (has_value)
            TB_PUSH(&cases, c);
    }
    return cases;
}

// Parts are columns of the table, under their own names.
static report_names names_of(const figures_paper *paper, tb_texts values) {
    const char *mark = paper->recipe->chart.look.mark;
    report_names names = paper->names;
    TB_EACH (column, values) {
        const char *name = report_given_value_name(&names, "part", figures_part_of(column));
        if (name && !report_given_name(&names, column))
            tb_set_option(&names.columns, column, TB_TEXTS_OF(name));
    }
    if (mark && !report_given_name(&names, "mark"))
        tb_set_option(&names.columns, "mark", TB_TEXTS_OF(report_literal(mark)));
    return names;
}

// The curves of a chart vie for the best, at each place along it.
static tb_status make_table(page *p) {
    const figures_paper *paper = p->paper;
    const tb_texts values = values_of(paper), by = paper->chart ? paper->chart->by : (tb_texts){0};
    const results_cases cases = cases_of(paper, values);
    report_pivot_request request = {paper->recipe->table,
                                    .labels = tb_without(shown_axes(paper), TB_TEXTS_OF("part")),
                                    .completes = true, .names = names_of(paper, values)};
    if (cases.count == 0)
        return TB_FAIL(TB_UNSUPPORTED, "no passed case has %s", tb_join(values, " or "));
    TB_EACH (c, cases)
        tb_add_texts(&request.problem_axes,
                     tb_split(results_describe(paper->set, c->benchmark).problem_axes, ","));
    TB_EXTEND(&request.problem_axes, TB_TEXTS_OF("benchmark", "size"));
    request.contest = request.problem_axes;
    if (paper->chart)
        tb_add_texts(&request.contest, tb_without(request.labels, by));
    if (paper->recipe->chart.look.mark)
        TB_PUSH(&request.labels, "mark");
    request.columns = request.labels;
    tb_add_texts(&request.columns, values);
    if (!request.look.across && results_count(cases, RESULTS_UNCONFIRMED) > 0)
        tb_add_text(&request.columns, "status");
    return report_make_pivot(&request, cases, &p->table);
}

static tb_status write(report_pictures *pictures, const char *path,
                       tb_status (*print)(FILE *, const void *), const page *p) {
    TB_TRY(tb_make_folder(pictures->folder));
    TB_TRY(tb_write_file(path, print, p));
    if (!p->paper->recipe->text || !p->paper->chart || pictures->file)
        TB_PUSH(&pictures->paths, path);
    return TB_OK;
}

tb_status figures_write_latex(report_pictures *pictures, const figures_paper *paper) {
    const char *file = pictures->file ? basename(pictures->file) : NULL;
    const bool is_table_alone = tb_listed(pictures->formats, "tex"),
               is_of_traces = paper->chart && paper->chart->kind == REPORT_TRACES;
    figures_paper alone = *paper;
    page p = {paper, .name = file ? tb_substring(file, (size_t)(strrchr(file, '.') - file))
                                  : report_file_name(paper->recipe->name)};
    const char *stem = tb_sprintf("%s/%s", pictures->folder, p.name);
    if (paper->chart && !is_table_alone && strpbrk(p.name, "\\{}%#~$^&\"\n"))
        return TB_FAIL(TB_BAD_INPUT, "LaTeX cannot include a file that is named %s", file);
    if (paper->chart && !is_table_alone)
        TB_TRY(write(pictures, tb_sprintf("%s-figure.tex", stem), write_float, &p));
    if (is_of_traces && !paper->recipe->table.values)
        return is_table_alone ? TB_FAIL(TB_BAD_INPUT, "a series has no table; name its values")
                              : TB_OK;
    TB_TRY(make_table(&p));
    alone.chart = NULL;
    if (is_table_alone && !paper->recipe->text)
        p.paper = &alone;
    return write(pictures, is_table_alone ? pictures->file : tb_sprintf("%s-table.tex", stem),
                 write_table, &p);
}
