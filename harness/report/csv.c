#include <math.h>
#include <stdlib.h>

#include "harness/report/columns.h"
#include "harness/report/escape.h"
#include "harness/report/formats.h"

static void add_keys(json_t *columns, const json_t *cases, const char *part) {
    json_t *keys = json_object(), *value = NULL;
    for (size_t i = 0; i < json_array_size(cases); i++)
        json_object_update(keys, json_object_get(json_array_get(cases, i), part));
    const char *key = NULL;
    json_object_foreach (keys, key, value)
        report_add_names(columns, key);
    json_decref(keys);
}

static json_t *every_column(const results_set *set) {
    json_t *columns = json_array();
    report_add_names(columns, "run,benchmark,impl,device");
    add_keys(columns, set->cases, "axes");
    report_add_names(columns,
                     "status,error,tolerance,norm_error,checked_against,rounds,seconds,seconds_low,"
                     "seconds_high,gflops,gbytes_per_second,model_gbytes_per_second,roofline,fits_"
                     "in_cache,speedup,setup_seconds,transfer_seconds,peak_bytes,size");
    add_keys(columns, set->cases, "answer");
    report_add_names(columns, "reason");
    return columns;
}

static void put_field(FILE *out, const json_t *value) {
    char *text = tb_json_show(value);
    if (isnan(tb_json_number(value)))
        report_put_csv(out, text);
    else
        fputs(text, out);
    free(text);
}

// With no case, the headings.
static void print_line(FILE *out, const json_t *row, const json_t *columns) {
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *name = json_array_get(columns, i);
        fputs(i > 0 ? "," : "", out);
        put_field(out, row ? report_value(row, json_string_value(name)) : name);
    }
    fputc('\n', out);
}

void report_csv(FILE *out, const results_set *set, const json_t *columns) {
    json_t *names = json_array_size(columns) ? json_deep_copy(columns) : every_column(set);
    print_line(out, NULL, names);
    for (size_t i = 0; i < json_array_size(set->cases); i++)
        print_line(out, json_array_get(set->cases, i), names);
    json_decref(names);
}
