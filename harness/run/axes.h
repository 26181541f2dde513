// Reads the values of axes from a command line.
#pragma once

#include "core/base/value.h"
#include "harness/api/axis.h"

// Adds the values that one option's text stands for, leaving out repeats.
tb_status run_parse_values(const tb_axis *axis, const char *text, tb_value_list *list);

// A preset's "axis=values axis=values".
tb_options run_parse_settings(const char *settings);
