#include "harness/report/columns.h"
#include "harness/report/formats.h"
#include "harness/report/grid.h"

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
                     "in_cache,speedup,setup_seconds,transfer_seconds,peak_bytes,size,joules");
    add_keys(columns, set->cases, "answer");
    report_add_names(columns,
                     "reason,throttled_samples,checked_runs,bit_for_bit,witness,witness_seconds");
    return columns;
}

static void print_case(FILE *out, const json_t *row, const json_t *columns) {
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        json_t *value = report_value(row, json_string_value(json_array_get(columns, i)));
        json_array_append(values, value ? value : json_null());
    }
    report_print_csv_line(out, values);
    json_decref(values);
}

void report_csv(FILE *out, const results_set *set, const json_t *columns) {
    json_t *names = json_array_size(columns) ? json_deep_copy(columns) : every_column(set);
    if (results_count(set->cases, "unconfirmed") > 0)
        report_add_names(names, "status");
    report_print_csv_line(out, names);
    for (size_t i = 0; i < json_array_size(set->cases); i++)
        print_case(out, json_array_get(set->cases, i), names);
    json_decref(names);
}
