#include "harness/figures/recipe.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "core/base/source.h"
#include "harness/report/picture.h"

// The files of plots/figures/, built into the program: a name, its text, and so on to a NULL.
extern const char *const embedded_recipes[];

typedef struct {
    const char *name;
    size_t offset; // In the recipe, or in its last sweep.
    enum { TEXT, NAME, NAMES, REPEATED, SWEEP } kind;
    bool is_required;
    const char *choices; // For names, or NULL.
    const char *form;    // For a value that needs an '=', or NULL.
} key;

#define KEY(member, ...)                                                                           \
    { #member, offsetof(figures_recipe, member), .kind = __VA_ARGS__ }
#define LOOK(member, ...)                                                                          \
    { #member, offsetof(figures_recipe, look.member), .kind = __VA_ARGS__ }

static const key keys[] = {
    KEY(title, TEXT, .is_required = true),
    KEY(caption, TEXT, .is_required = true),
    {"sweep", offsetof(figures_sweep, common), .kind = SWEEP, .is_required = true},
    {"quick", offsetof(figures_sweep, quick), .kind = SWEEP},
    {"full", offsetof(figures_sweep, full), .kind = SWEEP},
    KEY(x, NAMES, .is_required = true),
    KEY(y, NAMES, .is_required = true),
    KEY(by, NAMES),
    LOOK(panels, NAMES),
    LOOK(mark, TEXT, .form = "AXIS=VALUE"),
    KEY(unconfirmed, TEXT, .form = "AXIS=VALUE"),
    KEY(where, REPEATED, .form = "AXIS=VALUE"),
    KEY(over, REPEATED, .form = "AXIS=VALUE"),
    KEY(rename, REPEATED, .form = "AXIS VALUE = TEXT"),
    KEY(width, NAME, .choices = "single,double"),
    KEY(bars, NAME, .choices = "beside,stacked"),
    KEY(guide, NAME, .choices = "diagonal,pareto,roofline"),
    LOOK(own, NAMES, .choices = "x,y"),
    LOOK(log, NAMES, .choices = "x,y"),
    LOOK(linear, NAMES, .choices = "x,y"),
    LOOK(script, TEXT),
};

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

static tb_status add_to_sweep(figures_recipe *recipe, const key *k, const char *value) {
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

static tb_status set_names(const key *k, const char *value, const char **member) {
    tb_texts names = {0};
    tb_add_texts(&names, tb_split(value, ","));
    TB_EACH (name, names)
        if (k->choices && (!tb_listed(k->choices, name) || (names.count > 1 && k->kind == NAME)))
            return TB_FAIL(TB_BAD_INPUT, "'%s' takes %s of %s", k->name,
                           k->kind == NAME ? "one" : "any", k->choices);
    *member = tb_join(names, ",");
    return TB_OK;
}

static tb_status set_value(figures_recipe *recipe, const key *k, const char *value,
                           tb_texts *given) {
    void *member = (char *)recipe + k->offset;
    if (!*value)
        return TB_FAIL(TB_BAD_INPUT, "'%s' has no value", k->name);
    if (k->form && !strchr(value, '='))
        return TB_FAIL(TB_BAD_INPUT, "write '%s: %s'", k->name, k->form);
    if (!tb_add_text(given, k->name) && k->kind != SWEEP && k->kind != REPEATED)
        return TB_FAIL(TB_BAD_INPUT, "'%s' is given twice", k->name);
    if (k->kind == SWEEP)
        return add_to_sweep(recipe, k, value);
    if (k->kind == REPEATED)
        TB_PUSH((tb_texts *)member, value);
    if (k->kind == TEXT)
        *(const char **)member = value;
    return k->kind == NAME || k->kind == NAMES ? set_names(k, value, member) : TB_OK;
}

static tb_status add_entry(figures_recipe *recipe, char *entry, tb_texts *given) {
    const char *name = tb_trim(strsep(&entry, ":"));
    const TB_LIST(const key) all = TB_ALL_OF(keys);
    const key *k = TB_NAMED(all, name);
    if (!entry)
        return TB_FAIL(TB_BAD_INPUT, "expected 'KEY: VALUE'");
    return k ? set_value(recipe, k, tb_trim(entry), given)
             : TB_FAIL(TB_BAD_INPUT, "unknown key '%s'%s", name,
                       tb_suggest_among(TB_NAMES_IN(all), name, ""));
}

static const char *next_line(const char *at) {
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static bool is_comment_or_blank(const char *line) {
    return strchr("#\n", line[strspn(line, " \t")]);
}

// The line at `*at`, joined with the indented ones after it.
static char *take_entry(const char **at) {
    tb_texts lines = {0};
    do {
        TB_PUSH(&lines, tb_trim(tb_before(*at, "\n")));
        *at = next_line(*at);
    } while (isblank((unsigned char)**at) && !is_comment_or_blank(*at));
    return tb_join(lines, " ");
}

static tb_status parse(const tb_source *source, figures_recipe *recipe) {
    static const char script[] = "script:";
    const char *at = source->text;
    tb_texts given = {0};
    if (!tb_is_utf8(at))
        return TB_FAIL(TB_BAD_INPUT, "%s is not UTF-8 text", source->path);
    while (*at && strncmp(at, script, strlen(script)) != 0) {
        const char *start = at;
        if (is_comment_or_blank(at))
            at = next_line(at);
        else if (add_entry(recipe, take_entry(&at), &given) != TB_OK)
            return TB_FAIL_AT(source, start, "%s", tb_reason());
    }
    recipe->text = tb_sprintf("%s", source->text);
    recipe->look.script = *at ? tb_sprintf("%s", at + strlen(script)) : "";
    for (const key *k = keys; k < keys + TB_COUNT(keys); k++)
        if (k->is_required && !tb_contains(given, k->name))
            return TB_FAIL(TB_BAD_INPUT, "%s has no '%s'", source->path, k->name);
    return TB_OK;
}

static tb_status add_recipe(const tb_source *source, figures_recipes *recipes) {
    const char *file = basename(source->path), *dot = strrchr(file, '.');
    figures_recipe recipe = {
        .name =
            report_file_name(dot && dot > file ? tb_substring(file, (size_t)(dot - file)) : file)};
    TB_TRY(parse(source, &recipe));
    const figures_recipe *known = TB_NAMED(*recipes, recipe.name);
    if (!known)
        TB_PUSH(recipes, recipe);
    else if (strcmp(known->text, recipe.text) != 0)
        return TB_FAIL(TB_BAD_INPUT, "two recipes are named '%s'; rename a file", recipe.name);
    return TB_OK;
}

static tb_status add_file(const char *path, figures_recipes *recipes) {
    tb_pool pool = {0};
    tb_source source;
    tb_status status = tb_source_read(path, &pool, &source);
    if (status == TB_OK)
        status = add_recipe(&source, recipes);
    tb_pool_release(&pool);
    return status;
}

// Whether the glob fits the name, or its start up to the separator.
static bool fits(const char *glob, const char *name, const char *separator) {
    return fnmatch(glob, name, 0) == 0 || fnmatch(glob, tb_before(name, separator), 0) == 0;
}

tb_status figures_find(const char *wanted, figures_recipes *recipes) {
    tb_texts names = {0};
    bool found = false;
    for (const char *const *each = embedded_recipes; *each; each += 2) {
        TB_PUSH(&names, each[0]);
        if (fits(wanted, each[0], "-")) {
            TB_TRY(add_recipe(
                &(tb_source){.path = each[0], .text = (char *)each[1], .size = strlen(each[1])},
                recipes));
            found = true;
        }
    }
    if (found)
        return TB_OK;
    if (strpbrk(wanted, "/.") || access(wanted, F_OK) == 0)
        return add_file(wanted, recipes);
    return TB_FAIL(TB_BAD_INPUT, "there is no figure or file '%s'%s", wanted,
                   tb_suggest_among(names, wanted, "; see 'twinbench figures --list'"));
}

bool figures_sweeps(const figures_recipe *recipe, const char *benchmark) {
    TB_EACH (sweep, recipe->sweeps)
        for (int i = 0; i < sweep.common.count && *sweep.common.items[i] != '-'; i++)
            if (fits(sweep.common.items[i], benchmark, "/"))
                return true;
    return false;
}
