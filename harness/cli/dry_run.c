#include "harness/cli/dry_run.h"

#include <stdlib.h>

#include "harness/report/grid.h"
#include "harness/results/axes.h"
#include "harness/run/admission.h"

// With no case, the headings.
static json_t *cells_of(const tb_catalogue *catalogue, const json_t *record, json_t *axes) {
    json_t *cells = json_array(), *values = NULL;
    const char *name = NULL;
    json_object_foreach (axes, name, values) {
        char *text = record ? tb_json_show(results_axis(record, name)) : tb_copy(name);
        json_array_append_new(cells, json_string(text));
        free(text);
    }
    tb_words memory = {"memory"};
    if (record) {
        const tb_needs needs = run_needs_of(catalogue, record);
        memory = tb_show_bytes(tb_json_is(record, "device", "gpu") ? needs.device_bytes
                                                                   : needs.host_bytes);
    }
    json_array_append_new(cells, json_string(memory.text));
    json_array_append_new(cells,
                          json_string(record ? tb_json_text_at(record, "reason") : "will not run"));
    return cells;
}

void cli_print_plan(const tb_catalogue *catalogue, const json_t *cases) {
    json_t *groups = results_by_benchmark(cases), *group = NULL;
    const char *benchmark = NULL;
    size_t admitted = 0;
    json_object_foreach (groups, benchmark, group) {
        json_t *axes = results_axis_values(group), *grid = json_array();
        json_object_del(axes, "run");
        json_array_append_new(grid, cells_of(catalogue, NULL, axes));
        for (size_t i = 0; i < json_array_size(group); i++) {
            json_array_append_new(grid, cells_of(catalogue, json_array_get(group, i), axes));
            admitted += run_is_admitted(json_array_get(group, i));
        }
        printf("%s\n", benchmark);
        report_print_grid(stdout, grid, false);
        putchar('\n');
        json_decref(grid);
        json_decref(axes);
    }
    printf("%zu cases, of which %zu would run\n", json_array_size(cases), admitted);
    json_decref(groups);
}

void cli_print_plan_records(const json_t *run, const json_t *cases) {
    for (size_t i = 0; i <= json_array_size(cases); i++) {
        json_dumpf(i == 0 ? run : json_array_get(cases, i - 1), stdout, 0);
        putchar('\n');
    }
}
