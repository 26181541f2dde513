// What a results file holds, as plain structs in the current arena. docs/results.md describes each
// member under its name.
//
// A member that a record lacks is "" for a text, -1 for an int, TB_NO_NUMBER for a double, and else
// zeroed. So records start from results_new_case and results_new_run. Each struct keeps the keys
// that this release does not know in `other`, and they are written back with it.
#pragma once

#include "core/base/value.h"
#include "harness/results/statistics.h"

enum { RESULTS_FORMAT = 1 };

// From the best to the worst, after that of a case that is yet to run.
typedef enum {
    RESULTS_PLANNED,
    RESULTS_SKIPPED,
    RESULTS_PASSED,
    RESULTS_UNCONFIRMED,
    RESULTS_ERRED,
    RESULTS_FAILED,
} results_status;

#define RESULTS_STATUS_NAMES "", "skipped", "pass", "unconfirmed", "error", "fail"

typedef enum { RESULTS_UNKNOWN, RESULTS_NO, RESULTS_YES } results_truth;

// An input file under its axis's name, or a plug-in.
typedef struct {
    const char *name, *path, *sha256;
    tb_values *other;
} results_source;

typedef TB_LIST(results_source) results_sources;

// That the figure of this name wants a case.
typedef struct {
    const char *name;
    const char *sweeps; // A hash, by which a copy of a recipe finds the original's cases.
    int place;
    tb_values *other;
} results_claim;

typedef struct {
    const char *name;
    double error, tolerance;
    bool is_of_worst_element;
    tb_values *other;
} results_check;

typedef struct {
    const char *where;
    double got, expected;
    tb_values *other;
} results_element;

// Of one run, in seconds.
typedef struct {
    double median, low, high;
    int batch;
    tb_reals samples;
    tb_values *other;
} results_timing;

typedef struct {
    const char *name;
    tb_reals x, y;
    tb_values *other;
} results_series;

typedef TB_LIST(results_series) results_series_list;

typedef struct results_case results_case;
typedef TB_LIST(results_case *) results_cases;

// A case as it is planned, as one round leaves it, or with its rounds pooled.
struct results_case {
    // The plan.
    const char *benchmark, *impl, *device;
    int round;
    tb_values *axes;
    results_sources inputs;
    tb_texts plugins, launch;
    TB_LIST(results_claim) figures;
    const char *warning;
    bool unplanned, may_be_unconfirmed;

    // The verdict.
    results_status status;
    const char *reason, *checked_against, *saved_output;
    bool bad_input, is_sampled;
    TB_LIST(results_check) checks;
    results_element worst;
    tb_values *answer;

    // The measurements. metrics.c has a row for each single value, which says how it is pooled.
    results_timing seconds;
    tb_values *phases;
    results_series_list series;
    double error, tolerance, size, peak_bytes;
    double gflops, gbytes_per_second, model_gbytes_per_second, roofline;
    double setup_seconds, transfer_seconds, witness_seconds, device_seconds, joules;
    double waiting_threads;
    int throttled_samples, checked_runs;
    results_truth fits_in_cache, bit_for_bit;
    const char *witness, *guard;

    tb_values *other;

    // These are never stored. Pooling gives the first three, and a figure's recipe the last two.
    results_cases rounds; // In order.
    const struct results_run *run;
    const char *run_name;
    const char *main_check, *shown_check; // See checks.h. NULL stands for the first.
    const results_case *baseline;         // What its speed-up is over, or NULL.
    bool has_speedup_interval;
    const char *y; // Its own column for a chart's y, or NULL.
    bool is_marked;
};

// How cases are run. A worker gets these too.
typedef struct {
    bool timed, cold_cache;
    bool measures_ceiling; // Its time goes into no row, and needs no witness.
    int device;
    int processor;          // The first of those that a lone case's threads stay on, or -1.
    double timeout_seconds; // For building a problem, and for each case.
    double sample_seconds;  // The most that timing one case may take in one round.
    double energy_seconds;  // How long a GPU's energy is metered; 0 for not at all.
    double oracle_seconds;
    double tolerance;        // The user's own limit, or infinity.
    const char *save_output; // A folder, or NULL.
    const char *scratch; // A folder in which workers may leave problems for later ones, or NULL.
    int rounds;
    tb_values *other;
} results_options;

// What a report must know of a benchmark, since it reads nothing but the results.
typedef struct {
    const char *name, *one_run, *problem_axes, *headline, *size_unit, *size_axes, *throughput;
    tb_values *other;
} results_benchmark;

typedef struct {
    const char *device;
    int threads;
    const char *kernel, *precision;
    double gflops, gbytes_per_second; // It has one of these.
    tb_values *other;
} results_ceiling;

typedef TB_LIST(results_ceiling) results_ceilings;

typedef struct {
    int index, count; // The index counts from 1.
    int cases;        // Of the whole plan,
    const char *plan; // and its hash.
    tb_values *other;
} results_shard;

typedef struct results_run results_run;
typedef TB_LIST(results_run) results_runs;

struct results_run {
    double format;
    const char *version, *commit, *date, *system;
    tb_values *build, *cpu, *blas, *gpu, *environment, *labels; // Facts, to be shown and compared.
    results_sources plugins;
    TB_LIST(results_benchmark) benchmarks;
    results_shard shard;
    results_runs shards;
    int cases;
    tb_texts command;
    results_options options;
    results_ceilings ceilings;
    const char *alternation, *program;
    tb_values *other;
};

static inline const char *results_status_name(results_status status) {
    return (const char *[]){RESULTS_STATUS_NAMES}[status];
}

// Whether it ran to its end, and failed no check.
static inline bool results_has_answer(const results_case *c) {
    return c && (c->status == RESULTS_PASSED || c->status == RESULTS_UNCONFIRMED);
}

// Whether the round stands. One that was skipped or could not be run is tried again by --resume.
static inline bool results_is_final(const results_case *c) {
    return results_has_answer(c) || c->status == RESULTS_FAILED;
}

static inline bool results_on_gpu(const results_case *c) {
    return strcmp(c->device, "gpu") == 0;
}

static inline bool results_is_timed(const results_case *c) {
    return results_has_answer(c) && c->seconds.median > 0;
}
