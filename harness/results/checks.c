#include "harness/results/checks.h"

#include "core/base/map.h"
#include "harness/results/groups.h"

typedef struct {
    const char *name;
    int cases;
} tally;

typedef TB_LIST(tally) tallies;

static tallies count_checks(results_cases cases) {
    tallies all = {0};
    tb_map places = {.in_arena = true};
    TB_EACH (c, cases)
        TB_EACH (check, c->checks) {
            const int64_t place = tb_map_intern_text(&places, check.name, all.count);
            if (place == all.count)
                TB_PUSH(&all, {check.name, 0});
            all.items[place].cases++; // NOLINT(clang-analyzer-core.NullDereference)
        }
    return all;
}

// Of those whose names contain the text; or NULL.
static const char *commonest_check(results_cases cases, const char *text) {
    const tallies all = count_checks(cases);
    tally best = {0};
    TB_EACH (each, all)
        best = each.cases > best.cases && strstr(each.name, text) ? each : best;
    return best.name;
}

void results_find_main_checks(results_cases cases) {
    const results_groups groups = results_by_benchmark(cases);
    TB_EACH (group, groups) {
        const char *name = commonest_check(group, "");
        TB_EACH (c, group)
            c->main_check = c->shown_check = name;
    }
}

tb_status results_choose_check(results_cases cases, const char *text) {
    const results_groups groups = results_by_benchmark(cases);
    const tallies all = count_checks(cases);
    if (!commonest_check(cases, text))
        return TB_FAIL(TB_BAD_INPUT, "no case has a check '%s'; the checks are '%s'", text,
                       tb_join(TB_NAMES_IN(all), "', '"));
    TB_EACH (group, groups) {
        const char *name = commonest_check(group, text);
        TB_EACH (c, group)
            c->shown_check = name ? name : text;
    }
    return TB_OK;
}

tb_texts results_checks_in(results_cases cases, const char *column) {
    const results_metric *metric = results_metric_named(column);
    tb_texts names = {0};
    TB_EACH (c, cases) {
        const results_check *check = metric && metric->check ? metric->check(c) : NULL;
        if (check && *check->name)
            tb_add_text(&names, check->name);
    }
    return names;
}
