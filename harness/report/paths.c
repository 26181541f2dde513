#include "harness/report/paths.h"

#include "core/base/json.h"
#include "harness/results/axes.h"

static bool is_rooted(const char *text) {
    const char *slash = text + strspn(text, ".~");
    return slash - text <= 2 && *slash == '/' && slash[1] && slash[1] != ' ';
}

// The last parts of a path. A run's file goes by its folder.
static const char *end_of(const char *path, int count) {
    tb_texts parts = tb_without(tb_split(path, "/"), TB_TEXTS_OF(".", ".."));
    parts.count -= parts.count > 1 && strcmp(parts.items[parts.count - 1], RESULTS_FILE_NAME) == 0;
    if (count >= parts.count)
        return parts.count > 0 ? tb_join(parts, "/") : path;
    return tb_join((tb_texts){parts.items + parts.count - count, count, 0}, "/");
}

// The fewest parts that tell all the paths apart, or 0 if none do.
static int parts_needed(tb_texts paths) {
    enum { MAX_PARTS = 32 };
    for (int count = 1; count <= MAX_PARTS; count++) {
        tb_map ends = {.in_arena = true};
        TB_EACH (path, paths)
            tb_map_add(&ends, tb_hash_text(end_of(path, count)));
        if (ends.count == paths.count)
            return count;
    }
    return 0;
}

static bool is_path(const results_case *c, const char *axis, const char *text) {
    return strchr(text, '/') &&
           (strcmp(axis, "run") == 0 || TB_NAMED(c->inputs, axis) || is_rooted(text));
}

// Paths that differ only in their dots and slashes are numbered.
static void shorten_paths(results_cases cases, const char *axis) {
    tb_texts texts = {0};
    tb_map places = {.in_arena = true};
    bool has_paths = false;
    TB_EACH (c, cases) {
        const char *text = tb_string_of(results_axis(c, axis));
        if (tb_map_intern_text(&places, text, texts.count) == texts.count)
            TB_PUSH(&texts, text);
        has_paths |= is_path(c, axis, text);
    }
    const int count = has_paths ? parts_needed(texts) : 0;
    TB_EACH (c, cases) {
        const char *text = tb_string_of(results_axis(c, axis));
        if (!has_paths || !strchr(text, '/'))
            continue;
        text = count > 0 ? end_of(text, count)
                         : tb_sprintf("%s (%d)", end_of(text, 1),
                                      (int)tb_map_get_text(&places, text) + 1);
        if (strcmp(axis, "run") == 0)
            c->run_name = text;
        else
            tb_put(c->axes, axis, tb_text_value(text));
    }
}

results_set report_without_folders(const results_set *set) {
    const tb_texts axes = tb_without(results_axis_names(set->unfiltered), TB_TEXTS_OF("impl"));
    results_set copy = *set;
    copy.unfiltered = results_copy(set->unfiltered);
    copy.cases = (results_cases){0};
    TB_EACH (axis, axes)
        shorten_paths(copy.unfiltered, axis);
    for (int i = 0; i < copy.unfiltered.count && copy.cases.count < set->cases.count; i++)
        if (set->unfiltered.items[i] == set->cases.items[copy.cases.count])
            TB_PUSH(&copy.cases, copy.unfiltered.items[i]);
    return copy;
}

// A path in quotes may have blanks.
const char *report_without_paths(const char *text) {
    tb_texts parts = {0};
    for (char before = ' '; *text; before = text[-1]) {
        const bool is_quoted = strchr("'\"", before) && strchr(text, before);
        const bool starts_path = strchr(" '\"=(,", before) && is_rooted(text);
        const char *part = starts_path ? tb_before(text, is_quoted ? (char[]){before, '\0'} : " ,")
                                       : tb_substring(text, 1);
        TB_PUSH(&parts, starts_path ? end_of(part, 1) : part);
        text += strlen(part);
    }
    return tb_join(parts, "");
}
