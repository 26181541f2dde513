// The checks that a benchmark's judge makes of an output.
#pragma once

#include <stdbool.h>

#include "core/base/arrays.h"
#include "core/base/text.h"

// <public>
enum { TB_MAX_CHECKS = 24 };

typedef struct {
    tb_words name;
    double error, tolerance;
    bool is_norm;         // The user's own --tolerance applies to these too.
    const char *advice;   // Optional, for a failure.
    tb_words where;       // Optional: the worst entry,
    double got, expected; // and its two values.
} tb_check;

typedef struct {
    const char *checked_against; // "oracle", unless the judge says otherwise.
    int count;
    tb_check checks[TB_MAX_CHECKS];
    // Why the checks confirm nothing even if they hold, or empty. See tb_unconfirmed.
    char unconfirmed[256];
} tb_verdict;

typedef struct {
    double norm;  // Of |output - truth| / |truth|.
    double worst; // Of the largest |output - truth|, over the truth's root mean square.
} tb_tolerance;

void tb_verdict_add(tb_verdict *verdict, tb_check check);

// Says why the checks cannot confirm the answer. Unless one of them fails, the row is then
// `unconfirmed`: it keeps its time, and is no pass.
void tb_unconfirmed(tb_verdict *verdict, const char *format, ...) TB_PRINTF(2);

// Adds both checks for the array `name`, of any type. An infinity must be the same on both sides.
//
// A truth may be a sample: it then has an int64 array `name`.rows, and its rows are those rows of
// the output. Outside the sample the output need only be free of NaNs.
void tb_compare(tb_verdict *verdict, const tb_arrays *output, const tb_arrays *truth,
                const char *name, tb_tolerance tolerance);
// </public>

// |got - expected|, which is 0 for equal infinities.
double tb_distance(double got, double expected);

// An entry of an array of any type.
double tb_value_at(const tb_array *array, int64_t i);

// Such as "result[site 12, spin 3]".
tb_words tb_describe_entry(const tb_array *array, int64_t entry);

// tb_compare, with tolerances in the array's own units.
void tb_compare_absolutely(tb_verdict *verdict, const tb_arrays *output, const tb_arrays *truth,
                           const char *name, tb_tolerance tolerance);

// A power of two that brings its largest finite entry near 1, so that squares stay in range.
double tb_scale_for_squares(const tb_array *array);

typedef struct {
    double rms, largest; // Of the sizes of the finite entries.
} tb_spread;

tb_spread tb_spread_of(const tb_arrays *arrays, const char *name);

// Adds `name`.rows to a truth: a seeded row from each of `count` equal stretches of `rows`, so that
// no region goes unseen.
tb_status tb_add_sample(tb_arrays *truth, const char *name, uint64_t seed, int64_t rows,
                        int64_t count, int64_t **sample);

// Its error over its tolerance; infinite for a NaN.
double tb_share_of_tolerance(const tb_check *check);

// The check that came closest to failing, or failed by most. NULL if there is none.
const tb_check *tb_verdict_closest(const tb_verdict *verdict);

// Sets the reason to what the check that failed by most has found.
void tb_explain_failure(const tb_verdict *verdict);

// Whether there are checks, and error <= tolerance holds in each. A NaN fails.
bool tb_verdict_passes(const tb_verdict *verdict);
