#include "harness/compare/waiver.h"

#include <fnmatch.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/results/identity.h"

// Texts such as properties have brackets of their own, so equal text matches too.
static bool matches(const char *glob, const char *text) {
    return strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0;
}

static bool matches_axis(const char *word, const results_case *c) {
    const char *equals = strchr(word, '=');
    const tb_value value = results_axis(c, tb_before(word, "="));
    return equals && tb_is_present(value) &&
           (matches(equals + 1, tb_show_value(value)) ||
            tb_listed(equals + 1, tb_show_value(value)));
}

static bool covers(const char *pattern, const results_case *c, compare_kind first,
                   compare_kind last) {
    const tb_texts words = tb_split(pattern, " ");
    bool all = words.count > 0;
    TB_EACH (word, words) {
        bool found = matches(word, c->benchmark) || matches(word, tb_before(c->benchmark, "/")) ||
                     matches(word, c->impl) || matches_axis(word, c);
        for (compare_kind kind = first; kind <= last; kind++)
            found |= matches(word, compare_kind_name(kind));
        all &= found;
    }
    return all || matches(pattern, results_name(c));
}

bool compare_waives(const char *pattern, const results_case *c, compare_kind kind) {
    return covers(pattern, c, kind, kind);
}

bool compare_may_waive(const char *pattern, const results_case *c) {
    return covers(pattern, c, FINDING_SLOWER, FINDING_SKIPPED);
}
