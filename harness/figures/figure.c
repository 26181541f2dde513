#include "harness/figures/figure.h"

#include "harness/figures/checking.h"
#include "harness/figures/guides.h"
#include "harness/figures/naming.h"
#include "harness/figures/paper.h"
#include "harness/figures/shaping.h"
#include "harness/report/curves.h"
#include "harness/report/gnuplot.h"
#include "harness/report/markup.h"
#include "harness/report/notes.h"
#include "harness/report/sheet.h"
#include "harness/report/units.h"
#include "harness/results/groups.h"

enum { MAX_LETTERS = 40 };

// A speed-up says what it is over.
static void name_speedups(const figures_recipe *recipe, results_cases cases, report_names *names) {
    if (recipe->over.count == 0 || report_given_name(names, "speedup"))
        return;
    const char *axis = figures_subject_of(recipe->over.items[0]);
    tb_value value = results_axis(cases.items[0]->baseline, axis);
    const char *baseline =
        report_setting_names(names, axis, (tb_value_list){&value, 1, 0}, MAX_LETTERS).items[0];
    tb_set_option(&names->columns, "speedup",
                  TB_TEXTS_OF(recipe->over.count > 1 ? "speed-up"
                                                     : tb_sprintf("speed-up over %s", baseline)));
}

// An axis has one unit, so parts that differ in theirs get panels.
static bool parts_differ_in_unit(results_cases parts) {
    tb_texts units = {0};
    TB_EACH (c, parts)
        if (c->y && tb_is_present(results_column(c, c->y)))
            tb_add_text(&units, report_base_unit(c, c->y));
    return units.count > 1;
}

static report_chart_request request_of(const figures_paper *paper, results_cases parts) {
    const figures_recipe *recipe = paper->recipe;
    report_chart_request request = recipe->chart;
    request.x = figures_x_of(recipe);
    request.by = request.by ? request.by : "impl";
    request.names = paper->names;
    request.known = paper->set->unfiltered;
    request.size_axes = results_describe(paper->set, parts.items[0]->benchmark).size_axes;
    if (recipe->text && request.look.width.millimetres == 0)
        request.look.width = (report_length){REPORT_PAGE_MILLIMETRES, true};
    if (parts_differ_in_unit(parts))
        request.look.panels = tb_join(TB_TEXTS_OF("part", request.look.panels), ",");
    TB_EACH (named, request.names.values) // Numbers that have names are no scale.
        if (strcmp(named.axis, request.x) == 0 && !request.look.bars)
            request.look.bars = "beside";
    return request;
}

static void note_undrawn(const report_chart *chart, results_cases parts, tb_texts *notes) {
    const int lost = results_keep(parts, results_has_answer).count - chart->cases.count;
    if (lost > 0 && !parts.items[0]->y)
        TB_PUSH(notes,
                tb_sprintf("left out, for want of a number for %s or %s: %s", chart->request.x,
                           chart->request.y, report_plural(lost, "case", "cases")));
}

// A chart of its own that is wanted for print takes a column if it has one panel.
static tb_status make_chart(report_pictures *pictures, const figures_paper *paper,
                            results_cases parts, report_chart *chart, tb_texts *notes) {
    const figures_recipe *recipe = paper->recipe;
    const report_chart_request request = request_of(paper, parts);
    const report_look *look = &request.look;
    TB_TRY(report_chart_build(chart, &request, parts));
    if (!report_is_figure(chart) && (pictures->file || recipe->has_latex ||
                                     look->height.millimetres > 0 || look->font_points > 0))
        chart->request.look.width = (report_length){
            chart->panels.count == 1 ? REPORT_COLUMN_MILLIMETRES : REPORT_PAGE_MILLIMETRES, true};
    note_undrawn(chart, parts, notes);
    if (recipe->guide)
        figures_add_guides(chart, recipe->guide);
    return tb_listed(pictures->formats, "tex")
               ? TB_OK
               : report_draw_chart(pictures, paper->set, chart, recipe->name, notes);
}

// `parts` are the cases of the chart.
static tb_status prepare(figures_paper *paper, results_cases *parts, tb_texts *notes) {
    const figures_recipe *recipe = paper->recipe;
    results_cases known = paper->set->unfiltered;
    TB_TRY(figures_shape(recipe, known, &paper->cases, notes));
    *parts = figures_split_parts(recipe, paper->cases);
    TB_EXTEND(&known, *parts);
    if (parts->count == 0) {
        TB_TRY(figures_check_conditions(recipe, known, notes));
        return TB_FAIL(TB_UNSUPPORTED, "no case meets its conditions");
    }
    TB_TRY(figures_check_values(recipe, known, notes));
    TB_TRY(figures_check_columns(recipe, known, notes));
    results_cases all = paper->cases;
    TB_EXTEND(&all, *parts);
    TB_TRY(figures_name(recipe, all, &paper->names));
    name_speedups(recipe, paper->cases, &paper->names);
    report_add_usual_names(paper->set, paper->cases, &paper->names);
    return TB_OK;
}

static void note_on_latex(const report_pictures *pictures, const figures_recipe *recipe,
                          tb_texts *notes) {
    const char *const captions[] = {recipe->caption, recipe->table.caption};
    for (int i = 0; i < TB_COUNT(captions); i++)
        if (report_note_on_commands(captions[i]))
            tb_add_text(notes, report_note_on_commands(captions[i]));
    if (pictures->file && recipe->caption && strcmp(pictures->formats, "svg") == 0)
        TB_PUSH(notes, "LaTeX cannot include an SVG, so its float needs the figure as a .pdf too");
}

static tb_status draw(report_pictures *pictures, figures_paper paper, report_illustration *entry) {
    const figures_recipe *recipe = paper.recipe;
    results_cases parts;
    report_chart chart;
    if (paper.cases.count == 0)
        return TB_FAIL(TB_UNSUPPORTED, "the results have none of its cases");
    TB_TRY(prepare(&paper, &parts, &entry->notes));
    if (recipe->chart.x) {
        TB_TRY(make_chart(pictures, &paper, parts, &chart, &entry->notes));
        paper.chart = &chart;
    }
    if (recipe->chart.x && !pictures->lacks_gnuplot)
        entry->path = tb_sprintf("%s/%s.svg", pictures->folder, report_file_name(recipe->name));
    if (!recipe->has_latex)
        return TB_OK;
    TB_TRY(figures_write_latex(pictures, &paper));
    note_on_latex(pictures, recipe, &entry->notes);
    const char *settings = report_literal(tb_join(figures_settings_of(&paper), " "));
    entry->caption = tb_join(TB_TEXTS_OF(recipe->caption ? recipe->caption : "", settings), " ");
    return TB_OK;
}

tb_status figures_draw(report_pictures *pictures, const results_set *set,
                       const figures_recipe *recipe, results_cases cases,
                       report_illustration *entry) {
    const report_notes losses = report_notes_on(cases);
    *entry = (report_illustration){.title = recipe->chart.title};
    TB_EACH (loss, losses)
        TB_PUSH(&entry->notes, loss.text);
    const tb_status status = draw(pictures, (figures_paper){set, recipe, .cases = cases}, entry);
    if (status != TB_OK)
        entry->caption = "Not drawn.";
    return status == TB_UNSUPPORTED ? TB_FAIL(status, "nothing to draw: %s", tb_reason()) : status;
}
