// Records to and from the values that JSON holds.
#pragma once

#include "harness/results/record.h"

// With every member absent, but for a run's format.
results_case *results_new_case(void);
results_run results_new_run(void);

tb_value results_encode_case(const results_case *c);
tb_value results_encode_run(const results_run *run);
tb_value results_encode_options(const results_options *options);

// These set the members that the value has, and leave the rest.
tb_status results_decode_case(results_case *c, tb_value value);
tb_status results_decode_run(results_run *run, tb_value value);
tb_status results_decode_options(results_options *options, tb_value value);

// What an encoded run has at a path such as "commit" or "cpu.name".
tb_value results_fact(tb_value run, const char *path);
