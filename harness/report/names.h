// What a chart or a table calls columns and their values. All names are markup.
#pragma once

#include "core/base/map.h"
#include "harness/results/record.h"

typedef struct {
    const char *axis;
    tb_value value;
    const char *name;
} report_value_name;

// Those that an author gave. All others are made from the data.
typedef struct {
    tb_options columns; // One text for each.
    TB_LIST(report_value_name) values;
} report_names;

// NULL if the author gave none.
const char *report_given_name(const report_names *names, const char *column);
const char *report_given_value_name(const report_names *names, const char *axis, tb_value value);

// For a legend or a table's heading, such as "time".
const char *report_short_name(const report_names *names, const char *column);

// For a chart's axis, such as "time of one run". An error names its check, if the cases share one.
const char *report_long_name(const report_names *names, const char *column, results_cases cases);

// A name for each of an axis's different values, no two of them alike. Texts are cut to about
// `most` bytes where that confuses nothing.
tb_texts report_value_names(const report_names *names, const char *axis, tb_value_list values,
                            size_t most);

// The same with the axis's name before each that does not speak for itself: "recon 12", "half".
tb_texts report_setting_names(const report_names *names, const char *axis, tb_value_list values,
                              size_t most);

// The different values that the cases have in a column, of which one may be absent.
typedef struct {
    tb_value_list values;
    tb_map places;
} report_levels;

report_levels report_levels_of(results_cases cases, const char *column);
int report_place_of(const report_levels *levels, tb_value value);

// Whether the value's name needs none of its axis beside it, as "single" and an author's do not.
bool report_speaks_for_itself(const report_names *names, const char *axis, tb_value value);
