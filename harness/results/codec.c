#include "harness/results/codec.h"

#include <string.h>

#include "harness/results/metrics.h"

#define LAYOUT(record, fields)                                                                     \
    { sizeof(record), offsetof(record, other), fields, TB_COUNT(fields), NULL }

static const results_field source_fields[] = {
    RESULTS_FIELD(results_source, path, FIELD_TEXT),
    RESULTS_FIELD(results_source, sha256, FIELD_TEXT),
};
static const results_layout source = LAYOUT(results_source, source_fields);

static const results_field claim_fields[] = {
    RESULTS_FIELD(results_claim, sweeps, FIELD_TEXT),
    RESULTS_FIELD(results_claim, place, FIELD_INT),
};
static const results_layout claim = LAYOUT(results_claim, claim_fields);

static const results_field check_fields[] = {
    RESULTS_FIELD(results_check, name, FIELD_TEXT),
    RESULTS_FIELD(results_check, error, FIELD_REAL),
    RESULTS_FIELD(results_check, tolerance, FIELD_REAL),
};
static const results_layout check = LAYOUT(results_check, check_fields);

static const results_field element_fields[] = {
    RESULTS_FIELD(results_element, where, FIELD_TEXT),
    RESULTS_FIELD(results_element, got, FIELD_REAL),
    RESULTS_FIELD(results_element, expected, FIELD_REAL),
};
static const results_layout element = LAYOUT(results_element, element_fields);

static const results_field timing_fields[] = {
    RESULTS_FIELD(results_timing, median, FIELD_REAL),
    RESULTS_FIELD(results_timing, low, FIELD_REAL),
    RESULTS_FIELD(results_timing, high, FIELD_REAL),
    RESULTS_FIELD(results_timing, batch, FIELD_INT),
    RESULTS_FIELD(results_timing, samples, FIELD_REALS),
};
static const results_layout timing = LAYOUT(results_timing, timing_fields);

static const results_field series_fields[] = {
    RESULTS_FIELD(results_series, x, FIELD_REALS),
    RESULTS_FIELD(results_series, y, FIELD_REALS),
};
static const results_layout series = LAYOUT(results_series, series_fields);

static const results_field case_fields[] = {
    RESULTS_FIELD(results_case, benchmark, FIELD_TEXT),
    RESULTS_FIELD(results_case, impl, FIELD_TEXT),
    RESULTS_FIELD(results_case, device, FIELD_TEXT),
    RESULTS_FIELD(results_case, round, FIELD_INT),
    RESULTS_FIELD(results_case, axes, FIELD_VALUES),
    RESULTS_FIELD(results_case, plugins, FIELD_TEXTS),
    RESULTS_FIELD(results_case, figures, FIELD_MAP, .layout = &claim),
    RESULTS_FIELD(results_case, may_be_unconfirmed, FIELD_FLAG),
    RESULTS_FIELD(results_case, inputs, FIELD_MAP, .layout = &source),
    RESULTS_FIELD(results_case, warning, FIELD_TEXT),
    RESULTS_FIELD(results_case, launch, FIELD_TEXTS),
    RESULTS_FIELD(results_case, status, FIELD_STATUS),
    RESULTS_FIELD(results_case, reason, FIELD_TEXT),
    RESULTS_FIELD(results_case, bad_input, FIELD_FLAG),
    RESULTS_FIELD(results_case, unplanned, FIELD_FLAG),
    RESULTS_FIELD(results_case, saved_output, FIELD_TEXT),
    RESULTS_FIELD(results_case, worst, FIELD_STRUCT, .layout = &element),
    RESULTS_FIELD(results_case, checks, FIELD_LIST, .layout = &check),
    RESULTS_FIELD(results_case, answer, FIELD_VALUES),
    RESULTS_FIELD(results_case, seconds, FIELD_STRUCT, .layout = &timing),
    RESULTS_FIELD(results_case, phases, FIELD_VALUES),
    RESULTS_FIELD(results_case, series, FIELD_MAP, .layout = &series),
};
static const results_layout case_layout = {sizeof(results_case), offsetof(results_case, other),
                                           case_fields, TB_COUNT(case_fields),
                                           results_metric_field};

static const results_field option_fields[] = {
    RESULTS_FIELD(results_options, timed, FIELD_FLAG, .always = true),
    RESULTS_FIELD(results_options, cold_cache, FIELD_FLAG, .always = true),
    RESULTS_FIELD(results_options, measures_ceiling, FIELD_FLAG),
    RESULTS_FIELD(results_options, device, FIELD_INT),
    RESULTS_FIELD(results_options, processor, FIELD_INT),
    RESULTS_FIELD(results_options, timeout_seconds, FIELD_REAL),
    RESULTS_FIELD(results_options, sample_seconds, FIELD_REAL),
    RESULTS_FIELD(results_options, energy_seconds, FIELD_REAL),
    RESULTS_FIELD(results_options, oracle_seconds, FIELD_REAL),
    RESULTS_FIELD(results_options, tolerance, FIELD_REAL),
    RESULTS_FIELD(results_options, save_output, FIELD_PATH, .always = true),
    RESULTS_FIELD(results_options, scratch, FIELD_PATH),
    RESULTS_FIELD(results_options, rounds, FIELD_INT),
};
static const results_layout options_layout = LAYOUT(results_options, option_fields);

static const results_field benchmark_fields[] = {
    RESULTS_FIELD(results_benchmark, one_run, FIELD_TEXT, .always = true),
    RESULTS_FIELD(results_benchmark, problem_axes, FIELD_TEXT, .always = true),
    RESULTS_FIELD(results_benchmark, headline, FIELD_TEXT, .always = true),
    RESULTS_FIELD(results_benchmark, size_unit, FIELD_TEXT, .always = true),
    RESULTS_FIELD(results_benchmark, size_axes, FIELD_TEXT, .always = true),
    RESULTS_FIELD(results_benchmark, throughput, FIELD_TEXT, .always = true),
};
static const results_layout benchmark = LAYOUT(results_benchmark, benchmark_fields);

static const results_field ceiling_fields[] = {
    RESULTS_FIELD(results_ceiling, device, FIELD_TEXT),
    RESULTS_FIELD(results_ceiling, threads, FIELD_INT),
    RESULTS_FIELD(results_ceiling, kernel, FIELD_TEXT),
    RESULTS_FIELD(results_ceiling, precision, FIELD_TEXT),
    RESULTS_FIELD(results_ceiling, gflops, FIELD_REAL),
    RESULTS_FIELD(results_ceiling, gbytes_per_second, FIELD_REAL),
};
static const results_layout ceiling = LAYOUT(results_ceiling, ceiling_fields);

static const results_field shard_fields[] = {
    RESULTS_FIELD(results_shard, index, FIELD_INT),
    RESULTS_FIELD(results_shard, count, FIELD_INT),
    RESULTS_FIELD(results_shard, cases, FIELD_INT),
    RESULTS_FIELD(results_shard, plan, FIELD_TEXT),
};
static const results_layout shard = LAYOUT(results_shard, shard_fields);

static const results_layout run_layout;
static const results_field run_fields[] = {
    RESULTS_FIELD(results_run, format, FIELD_WHOLE),
    RESULTS_FIELD(results_run, version, FIELD_TEXT),
    RESULTS_FIELD(results_run, commit, FIELD_TEXT),
    RESULTS_FIELD(results_run, date, FIELD_TEXT),
    RESULTS_FIELD(results_run, system, FIELD_TEXT),
    RESULTS_FIELD(results_run, build, FIELD_VALUES),
    RESULTS_FIELD(results_run, cpu, FIELD_VALUES),
    RESULTS_FIELD(results_run, blas, FIELD_VALUES),
    RESULTS_FIELD(results_run, gpu, FIELD_VALUES, .always = true),
    RESULTS_FIELD(results_run, environment, FIELD_VALUES),
    RESULTS_FIELD(results_run, plugins, FIELD_LIST, .layout = &source),
    RESULTS_FIELD(results_run, benchmarks, FIELD_MAP, .layout = &benchmark, .always = true),
    RESULTS_FIELD(results_run, shard, FIELD_STRUCT, .layout = &shard),
    RESULTS_FIELD(results_run, cases, FIELD_INT),
    RESULTS_FIELD(results_run, command, FIELD_TEXTS),
    RESULTS_FIELD(results_run, options, FIELD_STRUCT, .layout = &options_layout),
    RESULTS_FIELD(results_run, labels, FIELD_VALUES),
    RESULTS_FIELD(results_run, ceilings, FIELD_LIST, .layout = &ceiling, .always = true),
    RESULTS_FIELD(results_run, alternation, FIELD_TEXT),
    RESULTS_FIELD(results_run, program, FIELD_TEXT),
    RESULTS_FIELD(results_run, shards, FIELD_LIST, .layout = &run_layout),
};
static const results_layout run_layout = LAYOUT(results_run, run_fields);

results_case *results_new_case(void) {
    results_case *c = tb_alloc(1, sizeof *c);
    results_clear(&case_layout, c);
    return c;
}

results_run results_new_run(void) {
    results_run run;
    results_clear(&run_layout, &run);
    run.format = RESULTS_FORMAT;
    return run;
}

// A line starts with the kind of its record, whether or not `other` holds that from its reading.
static tb_value as_record(const char *kind, const tb_values *values) {
    const tb_value record = TB_OBJECT({"record", tb_text_value(kind)});
    TB_EXTEND(&record.named->members, values->members);
    return record;
}

tb_value results_encode_case(const results_case *c) {
    return as_record("case", results_encode(&case_layout, c));
}

tb_value results_encode_run(const results_run *run) {
    return as_record("run", results_encode(&run_layout, run));
}

tb_value results_encode_options(const results_options *options) {
    return tb_named_value(results_encode(&options_layout, options));
}

// The format tells the kinds of check and of truth by these words in their names.
tb_status results_decode_case(results_case *c, tb_value value) {
    TB_TRY(results_decode(&case_layout, c, value));
    c->is_sampled = strstr(c->checked_against, "sample");
    TB_EACH_AT (each, c->checks)
        each->is_of_worst_element = strstr(each->name, "worst element");
    return TB_OK;
}

tb_status results_decode_run(results_run *run, tb_value value) {
    return results_decode(&run_layout, run, value);
}

tb_status results_decode_options(results_options *options, tb_value value) {
    return results_decode(&options_layout, options, value);
}

tb_value results_fact(tb_value run, const char *path) {
    const tb_texts keys = tb_split(path, ".");
    tb_value value = run;
    TB_EACH (key, keys)
        value = tb_get(value.kind == TB_VALUE_NAMED ? value.named : NULL, key);
    return value;
}
