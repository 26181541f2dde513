#include "harness/figures/figure.h"

#include <stdlib.h>
#include <string.h>

#include "harness/figures/caption.h"
#include "harness/figures/guides.h"
#include "harness/figures/membership.h"
#include "harness/figures/paper.h"
#include "harness/figures/shaping.h"
#include "harness/report/gnuplot.h"
#include "harness/report/grid.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"

static const char *text_or(const json_t *recipe, const char *key, const char *otherwise) {
    return json_object_get(recipe, key) ? tb_json_text_at(recipe, key) : otherwise;
}

static report_chart_request request_of(const json_t *recipe, const char *bare_axes) {
    return (report_chart_request){.x = figures_x_of(recipe),
                                  .y = tb_json_text_at(recipe, "y"),
                                  .by = text_or(recipe, "by", "impl"),
                                  .as_bars = json_object_get(recipe, "bars"),
                                  .look = {.millimetres = tb_json_is(recipe, "width", "single")
                                                              ? REPORT_COLUMN_MILLIMETRES
                                                              : REPORT_PAGE_MILLIMETRES,
                                           .panels = text_or(recipe, "panels", NULL),
                                           .own = text_or(recipe, "own", NULL),
                                           .log = text_or(recipe, "log", NULL),
                                           .linear = text_or(recipe, "linear", NULL),
                                           .bare = bare_axes,
                                           .mark = text_or(recipe, "mark", NULL),
                                           .stacked = tb_json_is(recipe, "bars", "stacked"),
                                           .script = tb_json_text_at(recipe, "script")}};
}

static void note_losses(const results_set *set, const json_t *cases, json_t *notes) {
    json_t *all = report_notes(set, cases);
    for (size_t i = 0; i < json_array_size(all); i++)
        json_array_append(notes, json_object_get(json_array_get(all, i), "text"));
    json_decref(all);
}

// Names that no case has are misspelt, unless the figure is of a series. Some of several parts may
// belong to cases that are missing.
static void note_strangers(const json_t *recipe, const json_t *rows, bool has_losses,
                           json_t *notes) {
    const json_t *first = json_array_get(rows, 0);
    if (!first || json_object_get(json_object_get(first, "series"), tb_json_text_at(recipe, "y")))
        return;
    json_t *names = json_array();
    report_add_names(names, figures_x_of(recipe));
    if (!has_losses || !strchr(tb_json_text_at(recipe, "y"), ','))
        report_add_names(names, tb_json_text_at(recipe, "y"));
    report_add_names(names, tb_json_text_at(recipe, "by"));
    report_add_names(names, tb_json_text_at(recipe, "panels"));
    for (size_t i = 0; i < json_array_size(names); i++)
        if (report_check_column(rows, json_string_value(json_array_get(names, i))) != TB_OK)
            report_add_cell(notes, report_shorten(tb_copy(tb_reason()), 120));
    json_decref(names);
}

static tb_status draw(report_pictures *pictures, const results_set *set, const json_t *recipe,
                      report_chart *chart, json_t *entry) {
    const char *name = tb_json_text_at(recipe, "name");
    figures_add_guides(chart, set, tb_json_text_at(recipe, "guide"));
    TB_TRY(report_draw_chart(pictures, set, chart, name));
    char *caption = figures_caption(set, recipe, chart);
    json_object_update_new(entry,
                           json_pack("{sb so}", "drawn", true, "caption", tb_json_string(caption)));
    if (!pictures->lacks_gnuplot)
        json_object_set_new(entry, "path", json_sprintf("%s/%s.svg", pictures->folder, name));
    const tb_status status = figures_write_latex(pictures->folder, name, caption, chart);
    free(caption);
    return status;
}

tb_status figures_draw(report_pictures *pictures, const results_set *set, const json_t *recipe,
                       json_t *entry) {
    json_t *cases = figures_cases_of(recipe, set->cases),
           *notes = tb_json_member(entry, "notes", json_array);
    note_losses(set, cases, notes);
    const bool has_losses = json_array_size(notes) > 0;
    json_t *rows = figures_shape(recipe, cases, notes);
    char *bare_axes = figures_bare_axes(recipe);
    const report_chart_request request = request_of(recipe, bare_axes);
    json_object_set(entry, "title", json_object_get(recipe, "title"));
    json_object_set_new(entry, "caption", json_string("Not drawn."));
    note_strangers(recipe, rows, has_losses, notes);
    report_chart chart;
    tb_status status = report_chart_build(
        &chart, &request, rows,
        results_describe(set, tb_json_text_at(json_array_get(rows, 0), "benchmark"), "size_axes"));
    if (status == TB_UNSUPPORTED)
        report_add_cell(
            notes,
            tb_format("nothing to draw: %s",
                      json_array_size(cases) ? tb_reason() : "the results have none of its cases"));
    status = status == TB_OK            ? draw(pictures, set, recipe, &chart, entry)
             : status == TB_UNSUPPORTED ? TB_OK
                                        : status;
    report_chart_release(&chart);
    free(bare_axes);
    json_decref(rows);
    json_decref(cases);
    return status;
}
