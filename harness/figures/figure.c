#include "harness/figures/figure.h"

#include <string.h>

#include "harness/figures/caption.h"
#include "harness/figures/guides.h"
#include "harness/figures/membership.h"
#include "harness/figures/paper.h"
#include "harness/figures/shaping.h"
#include "harness/report/curves.h"
#include "harness/report/gnuplot.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"
#include "harness/results/axes.h"

// The values of these axes speak for themselves.
static const char *bare_axes(const figures_recipe *recipe) {
    tb_texts axes = TB_TEXTS_OF("part", "model", "chain", "circuit");
    TB_EACH (rule, recipe->rename)
        TB_PUSH(&axes, tb_before(rule, " "));
    return tb_join(axes, ",");
}

static report_chart_request request_of(const figures_recipe *recipe) {
    report_look look = recipe->look;
    look.millimetres =
        tb_listed(recipe->width, "single") ? REPORT_COLUMN_MILLIMETRES : REPORT_PAGE_MILLIMETRES;
    look.bare = bare_axes(recipe);
    look.stacked = tb_listed(recipe->bars, "stacked");
    return (report_chart_request){.x = figures_x_of(recipe),
                                  .y = recipe->y,
                                  .by = recipe->by ? recipe->by : "impl",
                                  .as_bars = recipe->bars,
                                  .look = look};
}

// Names that no case has are misspelt, unless the figure is of a series. Some of several parts may
// belong to cases that are missing.
static void note_unknown_columns(const report_chart_request *request, results_cases cases,
                                 bool has_losses, tb_texts *notes) {
    if (cases.count == 0 || TB_NAMED(cases.items[0]->series, request->y))
        return;
    const char *y = has_losses && strchr(request->y, ',') ? "" : request->y;
    tb_texts names = {0};
    tb_add_texts(
        &names,
        tb_split(tb_join(TB_TEXTS_OF(request->x, y, request->by, request->look.panels), ","), ","));
    TB_EACH (name, names)
        if (results_check_column(cases, name) != TB_OK)
            TB_PUSH(notes, report_shorten(tb_sprintf("%s", tb_reason()), 120));
}

tb_status figures_draw(report_pictures *pictures, const results_set *set,
                       const figures_recipe *recipe, report_illustration *entry) {
    const results_cases own = figures_cases_of(recipe, set->cases);
    const report_notes losses = report_notes_on(own);
    const report_chart_request request = request_of(recipe);
    *entry = (report_illustration){.title = recipe->title, .caption = "Not drawn."};
    TB_EACH (loss, losses)
        TB_PUSH(&entry->notes, loss.text);
    const results_cases cases = figures_shape(recipe, own, &entry->notes);
    note_unknown_columns(&request, cases, losses.count > 0, &entry->notes);
    report_chart chart;
    const tb_status status = report_chart_build(
        &chart, &request, cases,
        results_describe(set, cases.count > 0 ? cases.items[0]->benchmark : "").size_axes);
    if (status == TB_UNSUPPORTED)
        return TB_FAIL(status, "nothing to draw: %s",
                       own.count > 0 ? tb_reason() : "the results have none of its cases");
    TB_TRY(status);
    if (recipe->guide)
        figures_add_guides(&chart, recipe->guide);
    TB_TRY(report_draw_chart(pictures, set, &chart, recipe->name));
    entry->caption = figures_caption(set, recipe, &chart);
    if (!pictures->lacks_gnuplot)
        entry->path = tb_sprintf("%s/%s.svg", pictures->folder, recipe->name);
    return figures_write_latex(pictures->folder, recipe->name, entry->caption, &chart);
}
