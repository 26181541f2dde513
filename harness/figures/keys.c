#include "harness/figures/keys.h"

#include <ctype.h>
#include <stddef.h>

#include "harness/figures/measures.h"
#include "harness/report/markup.h"

typedef enum {
    TEXT,
    PROSE, // Markup for LaTeX,
    DRAWN, // and for a picture too. This may be empty.
    LABEL,
    NAME,
    NAMES,
    REPEATED,
    SWEEP,
    LENGTH,
    POINTS,
    RANGE,
    LEGEND,
} key_kind;

struct figures_key {
    const char *name;
    size_t offset; // In the recipe, or in its last sweep.
    key_kind kind;
    const char *choices; // For names, or NULL.
    const char *form;    // For a value that needs an '=', or NULL.
};

#define KEY(name, member, ...)                                                                     \
    { name, offsetof(figures_recipe, member), .kind = __VA_ARGS__ }

static const figures_key keys[] = {
    KEY("title", chart.title, PROSE),
    KEY("caption", caption, PROSE),
    KEY("label", label, LABEL),
    {"sweep", offsetof(figures_sweep, common), .kind = SWEEP},
    {"quick", offsetof(figures_sweep, quick), .kind = SWEEP},
    {"full", offsetof(figures_sweep, full), .kind = SWEEP},
    KEY("unconfirmed", unconfirmed, TEXT, .form = "AXIS=VALUE"),

    KEY("x", chart.x, NAMES),
    KEY("y", chart.y, NAMES),
    KEY("by", chart.by, NAMES),
    KEY("along", chart.along, NAME),
    KEY("panels", chart.look.panels, NAMES),
    KEY("where", where, REPEATED, .form = "AXIS=VALUE"),
    KEY("over", over, REPEATED, .form = "AXIS=VALUE"),
    KEY("mark", chart.look.mark, TEXT, .form = "AXIS=VALUE"),
    KEY("check", check, TEXT),
    KEY("bars", chart.look.bars, NAME, .choices = "beside,stacked"),
    KEY("guide", guide, NAME, .choices = "diagonal,pareto,roofline,unity"),

    KEY("heading", chart.look.heading, DRAWN),
    KEY("x-label", chart.look.x.label, DRAWN),
    KEY("y-label", chart.look.y.label, DRAWN),
    KEY("name", names, REPEATED, .form = "COLUMN = TEXT"),
    KEY("rename", rename, REPEATED, .form = "AXIS VALUE = TEXT"),
    KEY("x-range", chart.look.x.ends, RANGE),
    KEY("y-range", chart.look.y.ends, RANGE),
    KEY("own", chart.look.own, NAMES, .choices = "x,y"),
    KEY("log", chart.look.log, NAMES, .choices = "x,y"),
    KEY("linear", chart.look.linear, NAMES, .choices = "x,y"),
    KEY("legend", chart.look.legend, LEGEND),
    KEY("width", chart.look.width, LENGTH),
    KEY("height", chart.look.height, LENGTH),
    KEY("font-size", chart.look.font_points, POINTS),

    KEY("across", table.across, NAMES),
    KEY("rows", table.rows, NAMES),
    KEY("values", table.values, NAMES),
    KEY("best", table.best, NAME, .choices = "row,column,none"),
    KEY("intervals", table.intervals, NAME, .choices = "yes,no"),
    KEY("table-caption", table.caption, PROSE),
    KEY("table-label", table.label, LABEL),
    KEY("table-width", table.width, LENGTH),
};

static const char *in_lower_case(const char *text) {
    char *lower = tb_sprintf("%s", text);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

static const char *letters_of(const char *name) {
    return in_lower_case(tb_join(tb_split(name, "-_ "), ""));
}

tb_status figures_find_key(const char *name, const figures_key **key) {
    const TB_LIST(const figures_key) all = TB_ALL_OF(keys);
    const char *letters = letters_of(name);
    TB_EACH_AT (each, all)
        if (strcmp(letters_of(each->name), letters) == 0) {
            *key = each;
            return TB_OK;
        }
    return TB_FAIL(TB_BAD_INPUT, "unknown key '%s'%s", name,
                   tb_listed("columns,cols", letters)
                       ? "; 'across' puts an axis across a table, and 'values' names what it shows"
                       : tb_suggest_among(TB_NAMES_IN(all), name, ""));
}

const char *figures_key_name(const figures_key *key) {
    return key->name;
}

bool figures_key_repeats(const figures_key *key) {
    return key->kind == SWEEP || key->kind == REPEATED;
}

// As a shell would, with both kinds of quotes.
static tb_status split_words(const char *text, tb_texts *words) {
    char *word = tb_alloc(1, strlen(text) + 1), quote = '\0';
    size_t length = 0;
    bool started = false;
    for (const char *at = text; *at || started; at += *at != '\0') {
        if (!*at || (!quote && isspace((unsigned char)*at))) {
            if (started)
                TB_PUSH(words, tb_substring(word, length));
            length = started = false;
            continue;
        }
        started = true;
        if (*at == quote || (!quote && strchr("'\"", *at)))
            quote = (char)(quote ? '\0' : *at);
        else
            word[length++] = *at;
    }
    return quote ? TB_FAIL(TB_BAD_INPUT, "a quote is not closed") : TB_OK;
}

static tb_status add_to_sweep(figures_recipe *recipe, const figures_key *k, const char *value) {
    const bool is_new = k->offset == offsetof(figures_sweep, common);
    if (is_new)
        TB_PUSH(&recipe->sweeps, {0});
    if (recipe->sweeps.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "'%s' adds to a sweep, and there is none before it", k->name);
    if (is_new == (*value == '-'))
        return TB_FAIL(TB_BAD_INPUT, "'%s' must start with %s", k->name,
                       is_new ? "a benchmark" : "an --AXIS");
    return split_words(
        value, (tb_texts *)((char *)&recipe->sweeps.items[recipe->sweeps.count - 1] + k->offset));
}

static tb_status set_names(const figures_key *k, const char *value, const char **member) {
    tb_texts names = {0};
    tb_add_texts(&names, tb_split(k->choices && strcmp(value, "xy") == 0 ? "x,y" : value, ","));
    bool are_choices = names.count > 0;
    TB_EACH (name, names)
        are_choices &= !k->choices || tb_listed(k->choices, name);
    if (!are_choices || (names.count > 1 && k->kind == NAME))
        return TB_FAIL(TB_BAD_INPUT, "'%s' takes %s %s%s", k->name, k->kind == NAME ? "one" : "any",
                       k->choices ? "of " : "axis", k->choices ? k->choices : "");
    *member = tb_join(names, ",");
    return TB_OK;
}

static tb_status check_label(const char *label) {
    for (; *label; label++)
        if (!isalnum((unsigned char)*label) && !strchr(":._/+-", *label))
            return TB_FAIL(TB_BAD_INPUT, "it takes letters, digits and :._/+- as in fig:speed");
    return TB_OK;
}

static tb_status set_member(const figures_key *k, const char *value, void *member) {
    switch (k->kind) {
    case LENGTH:
        return figures_read_length(value, member);
    case POINTS:
        return figures_read_points(value, member);
    case RANGE:
        return figures_read_range(value, member);
    case LEGEND:
        return figures_read_legend(value, member);
    case REPEATED:
        TB_PUSH((tb_texts *)member, value);
        return TB_OK;
    default:
        *(const char **)member = value;
        if (k->kind == PROSE || k->kind == DRAWN) {
            TB_TRY(report_check_markup(value, k->kind == DRAWN));
            *(const char **)member = report_with_tex_signs(value);
        }
        return k->kind == LABEL ? check_label(value) : TB_OK;
    }
}

tb_status figures_set_key(figures_recipe *recipe, const char *name, const char *value) {
    const figures_key *k = NULL;
    TB_TRY(figures_find_key(name, &k));
    void *member = (char *)recipe + k->offset;
    if (!*value && k->kind != DRAWN)
        return TB_FAIL(TB_BAD_INPUT, "'%s' has no value", k->name);
    if (k->form && !strchr(value, '='))
        return TB_FAIL(TB_BAD_INPUT, "write '%s: %s'", k->name, k->form);
    if (k->choices || k->kind == LENGTH || k->kind == LEGEND)
        value = in_lower_case(value);
    if (k->kind == SWEEP)
        return add_to_sweep(recipe, k, value);
    if (k->kind == NAME || k->kind == NAMES)
        return set_names(k, value, member);
    return set_member(k, value, member) == TB_OK
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "%s: %s", k->name, tb_reason());
}
