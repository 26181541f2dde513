// A history for people.

#include "harness/report/grid.h"
#include "harness/report/labels.h"
#include "harness/report/trends.h"

static size_t run_of(const json_t *item) {
    return (size_t)json_integer_value(json_object_get(item, "run"));
}

// The case's last run before this one: the change came in between.
static size_t run_before(const json_t *trend, size_t run) {
    const json_t *points = json_object_get(trend, "points");
    size_t before = 0;
    for (size_t i = 0; i < json_array_size(points) && run_of(json_array_get(points, i)) < run; i++)
        before = run_of(json_array_get(points, i));
    return before;
}

static json_t *step_row(const json_t *runs, const json_t *label_axes, const json_t *trend,
                        const json_t *step) {
    const json_t *run = json_array_get(runs, run_of(step));
    json_t *cells =
        json_pack("[sss]", tb_json_text_at(run, "label"),
                  tb_json_text_at(json_array_get(runs, run_before(trend, run_of(step))), "label"),
                  tb_json_text_at(run, "date"));
    report_add_cell(cells, report_label(label_axes, trend, SIZE_MAX));
    json_array_append(cells, json_object_get(step, "kind"));
    json_array_append(cells, json_object_get(step, "text"));
    return cells;
}

// A new array with an array of rows for each run.
static json_t *rows_by_run(const json_t *runs, const json_t *cases) {
    json_t *by_run = json_array(), *label_axes = report_label_axes(cases), *trend = NULL,
           *step = NULL;
    size_t i = 0, k = 0;
    while (json_array_size(by_run) < json_array_size(runs))
        json_array_append_new(by_run, json_array());
    json_array_foreach (cases, i, trend) {
        json_array_foreach (json_object_get(trend, "steps"), k, step)
            json_array_append_new(json_array_get(by_run, run_of(step)),
                                  step_row(runs, label_axes, trend, step));
    }
    json_decref(label_axes);
    return by_run;
}

void report_steps(FILE *out, const json_t *history, bool markdown) {
    const json_t *runs = json_object_get(history, "runs"),
                 *cases = json_object_get(history, "cases");
    json_t *grid = json_pack("[[ssssss]]", "at", "after", "date", "case", "step", "change"),
           *by_run = rows_by_run(runs, cases);
    for (size_t run = 0; run < json_array_size(by_run); run++)
        json_array_extend(grid, json_array_get(by_run, run));
    if (json_array_size(grid) > 1) {
        report_print_grid(out, grid, markdown);
        fputc('\n', out);
    }
    fprintf(out, "runs: %zu, cases: %zu, steps: %zu\n", json_array_size(runs),
            json_array_size(cases), json_array_size(grid) - 1);
    json_decref(by_run);
    json_decref(grid);
}
