#include "harness/run/options.h"

#include <math.h>

run_options run_default_options(void) {
    return (run_options){.processor = -1,
                         .timeout_seconds = 900,
                         .sample_seconds = 0.15,
                         .oracle_seconds = 10,
                         .tolerance = INFINITY};
}

json_t *run_options_json(const run_options *options) {
    return json_pack("{sb sb so* si so* sf sf sf sf so ss? ss?}", "timed", options->timed,
                     "cold_cache", options->cold_cache, "measures_ceiling",
                     options->measures_ceiling ? json_true() : NULL, "device", options->device,
                     "processor", options->processor >= 0 ? json_integer(options->processor) : NULL,
                     "timeout_seconds", options->timeout_seconds, "sample_seconds",
                     options->sample_seconds, "energy_seconds", options->energy_seconds,
                     "oracle_seconds", options->oracle_seconds, "tolerance",
                     tb_json_real(options->tolerance), "save_output", options->save_output,
                     "scratch", options->scratch);
}

run_options run_options_from_json(const json_t *json) {
    const json_t *processor = json_object_get(json, "processor");
    return (run_options){
        .timed = json_is_true(json_object_get(json, "timed")),
        .cold_cache = json_is_true(json_object_get(json, "cold_cache")),
        .measures_ceiling = json_is_true(json_object_get(json, "measures_ceiling")),
        .device = (int)json_integer_value(json_object_get(json, "device")),
        .processor = processor ? (int)json_integer_value(processor) : -1,
        .timeout_seconds = tb_json_number_at(json, "timeout_seconds"),
        .sample_seconds = tb_json_number_at(json, "sample_seconds"),
        .energy_seconds = json_number_value(json_object_get(json, "energy_seconds")),
        .oracle_seconds = tb_json_number_at(json, "oracle_seconds"),
        .tolerance = tb_json_number_at(json, "tolerance"),
        .save_output = json_string_value(json_object_get(json, "save_output")),
        .scratch = json_string_value(json_object_get(json, "scratch")),
    };
}
