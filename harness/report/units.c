#include "harness/report/units.h"

#include <strings.h>

#include "core/base/text.h"
#include "harness/report/markup.h"

// Those of a base that are not only `on_request` stand in order of size.
static const struct {
    const char *base;
    report_unit unit;
    const char *other_names;
    bool on_request;
} units[] = {
    {"s", {"ns", 1e-9}, .other_names = "nsec,nanoseconds"},
    {"s", {"µs", 1e-6}, .other_names = "μs,us,usec,microseconds"},
    {"s", {"ms", 1e-3}, .other_names = "msec,milliseconds"},
    {"s", {"s", 1}, .other_names = "sec,seconds"},
    {"s", {"min", 60}, "minutes", true},
    {"s", {"h", 3600}, "hours", true},
    {"B", {"B", 1}, .other_names = "bytes"},
    {"B", {"kB", 1e3}, .other_names = "KB"},
    {"B", {"MB", 1e6}, .other_names = "megabytes"},
    {"B", {"GB", 1e9}, .other_names = "gigabytes"},
    {"B", {"TB", 1e12}, .other_names = "terabytes"},
    {"B", {"KiB", 0x1p10}, "", true},
    {"B", {"MiB", 0x1p20}, "", true},
    {"B", {"GiB", 0x1p30}, "", true},
    {"J", {"µJ", 1e-6}, .other_names = "μJ,uJ"},
    {"J", {"mJ", 1e-3}, .other_names = "millijoules"},
    {"J", {"J", 1}, .other_names = "joules"},
    {"J", {"kJ", 1e3}, .other_names = "kilojoules"},
    {"%", {"%", 0.01}, .other_names = "percent"},
    {"Gflop/s", {"Gflop/s", 1}, .other_names = "Gflops,Gflop"},
    {"Gflop/s", {"Mflop/s", 1e-3}, "Mflops", true},
    {"Gflop/s", {"Tflop/s", 1e3}, "Tflops", true},
    {"GB/s", {"GB/s", 1}, .other_names = ""},
    {"GB/s", {"MB/s", 1e-3}, "", true},
    {"GB/s", {"TB/s", 1e3}, "", true},
    {"GB/s", {"GiB/s", 0x1p30 / 1e9}, "", true},
    {"Gflop/J", {"Gflop/J", 1}, .other_names = "Gflop per joule,Gflops/W,Gflop/s/W"},
    {"flop/byte", {"flop/byte", 1}, .other_names = "flops per byte,flops/byte,flop/B"},
};

const char *report_base_unit(const results_case *c, const char *column) {
    static const char *const symbols[RESULTS_ENERGY + 1] = {
        [RESULTS_TIME] = "s", [RESULTS_SHARE] = "%", [RESULTS_BYTES] = "B", [RESULTS_ENERGY] = "J"};
    const results_metric *metric = results_metric_named(column);
    const char *symbol =
        metric && metric->symbol ? metric->symbol : symbols[results_unit_of(c, column)];
    return symbol ? symbol : "";
}

report_unit report_unit_for(const char *base, double typical) {
    report_unit found = {base, 0};
    for (int i = 0; i < TB_COUNT(units); i++)
        if (strcmp(units[i].base, base) == 0 && !units[i].on_request &&
            (found.size == 0 || units[i].unit.size <= typical))
            found = units[i].unit;
    return found.size > 0 ? found : (report_unit){base, 1};
}

// Letter case tells mJ from MJ, and means nothing in GFLOP/s.
static bool starts_with(const char *text, const char *name) {
    return (strlen(name) > 4 ? strncasecmp : strncmp)(text, name, strlen(name)) == 0;
}

static bool is_all_of(const char *text, const char *name) {
    return starts_with(text, name) && !text[strlen(name)];
}

// Units stand as in "t (s)", "t / s" and "t in s per run"; not as in "t (min of 3)" and "t (h =
// 1)".
static bool stands_as_unit(const char *text, const char *at, const char *after) {
    const char *before = at > text ? at - 1 - (at - 1 > text && at[-1] == ' ') : "";
    const bool is_expected =
        (*before && strchr("([/,", *before)) || (at - text >= 3 && strncmp(at - 3, "in ", 3) == 0);
    return is_expected &&
           (*after != ' ' || strchr("([)]", after[1]) || strncmp(after, " per ", 5) == 0);
}

// A lone letter, and "min", are units only where one is expected.
static bool is_word_of(const char *text, const char *name) {
    const bool is_ambiguous = strlen(name) == 1 ? *name != '%' : tb_listed("min,us", name);
    for (const char *at = text; *at; at++) {
        const bool starts_word = at == text || strchr(" ([/", at[-1]);
        if (starts_with(at, name) && strchr(" )],;", at[strlen(name)]) &&
            (is_ambiguous ? stands_as_unit(text, at, at + strlen(name)) : starts_word))
            return true;
    }
    return false;
}

static report_unit find(const char *base, const char *text,
                        bool (*has)(const char *text, const char *name)) {
    for (int i = 0; i < TB_COUNT(units); i++) {
        if (strcmp(units[i].base, base) != 0)
            continue;
        tb_texts names = tb_split(units[i].other_names, ",");
        TB_PUSH(&names, units[i].unit.symbol);
        TB_EACH (name, names)
            if (has(text, name))
                return units[i].unit;
    }
    return (report_unit){"", 0};
}

report_unit report_unit_named(const char *base, const char *name) {
    return find(base, name, is_all_of);
}

report_unit report_unit_in(const char *base, const char *label) {
    return find(base, report_as_plain(label), is_word_of);
}

const char *report_unit_suffix(const char *base, report_unit unit, const char *label) {
    if (!*unit.symbol || report_unit_in(base, label).size > 0)
        return "";
    return tb_sprintf(*label ? " (%s)" : "%s", unit.symbol);
}
