#include "harness/figures/recipe.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/source.h"
#include "harness/report/columns.h"
#include "harness/report/picture.h"

// The files of plots/figures/, built into the program: a name, its text, and so on to a NULL.
extern const char *const embedded_recipes[];

#define TEXT_KEYS "title,caption,x,y,by,panels,mark,unconfirmed"
#define LIST_KEYS "where,over,rename"
#define SWEEP_KEYS "sweep,quick,full"

static const struct {
    const char *key, *choices;
    bool takes_several;
} choice_keys[] = {
    {"width", "single,double", false},
    {"bars", "beside,stacked", false},
    {"guide", "diagonal,pareto,roofline", false},
    {"own", "x,y", true},
    {"log", "x,y", true},
    {"linear", "x,y", true},
};

#define KEYS TEXT_KEYS "," LIST_KEYS "," SWEEP_KEYS ",width,bars,guide,own,log,linear,script"

// As a shell would, with both kinds of quotes.
static tb_status split_words(const char *text, json_t *words) {
    char *word = tb_copy(text), quote = '\0';
    size_t length = 0;
    bool started = false;
    for (const char *at = text; *at || started; at += *at != '\0') {
        if (!*at || (!quote && isspace((unsigned char)*at))) {
            if (started)
                json_array_append_new(words, json_stringn(word, length));
            length = started = false;
            continue;
        }
        started = true;
        if (*at == quote || (!quote && strchr("'\"", *at)))
            quote = (char)(quote ? '\0' : *at);
        else
            word[length++] = *at;
    }
    free(word);
    return quote ? TB_FAIL(TB_BAD_INPUT, "a quote is not closed") : TB_OK;
}

static tb_status add_to_sweep(json_t *recipe, const char *key, const char *value) {
    json_t *sweeps = tb_json_member(recipe, "sweep", json_array);
    if (strcmp(key, "sweep") == 0)
        json_array_append_new(sweeps, json_object());
    if (json_array_size(sweeps) == 0)
        return TB_FAIL(TB_BAD_INPUT, "'%s' adds to a sweep, and there is none before it", key);
    if ((strcmp(key, "sweep") == 0) == (*value == '-'))
        return TB_FAIL(TB_BAD_INPUT, "'%s' must start with %s", key,
                       *value == '-' ? "a benchmark" : "an --AXIS");
    return split_words(value, tb_json_member(json_array_get(sweeps, json_array_size(sweeps) - 1),
                                             key, json_array));
}

static tb_status check_choice(const char *key, const json_t *names) {
    for (int i = 0; i < TB_COUNT(choice_keys); i++)
        for (size_t k = 0; k < json_array_size(names) && strcmp(choice_keys[i].key, key) == 0; k++)
            if (!tb_listed(choice_keys[i].choices, json_string_value(json_array_get(names, k))) ||
                (k > 0 && !choice_keys[i].takes_several))
                return TB_FAIL(TB_BAD_INPUT, "'%s' takes %s of %s", key,
                               choice_keys[i].takes_several ? "any" : "one",
                               choice_keys[i].choices);
    return TB_OK;
}

// It is kept without blanks.
static tb_status set_names(json_t *recipe, const char *key, const char *value) {
    json_t *names = json_array();
    char *list = NULL;
    report_add_names(names, value);
    for (size_t i = 0; i < json_array_size(names); i++)
        tb_list_add(&list, json_string_value(json_array_get(names, i)));
    json_object_set_new(recipe, key, tb_json_string(list ? list : ""));
    const tb_status status = check_choice(key, names);
    free(list);
    json_decref(names);
    return status;
}

static tb_status set_value(json_t *recipe, const char *key, const char *value) {
    if (!tb_listed(KEYS, key))
        return TB_FAIL(TB_BAD_INPUT, "unknown key '%s'%s", key, tb_suggest(KEYS, key).text);
    if (!*value)
        return TB_FAIL(TB_BAD_INPUT, "'%s' has no value", key);
    if (tb_listed(SWEEP_KEYS, key))
        return add_to_sweep(recipe, key, value);
    if (tb_listed(LIST_KEYS ",mark,unconfirmed", key) && !strchr(value, '='))
        return TB_FAIL(TB_BAD_INPUT, "write '%s: %s'", key,
                       strcmp(key, "rename") == 0 ? "AXIS VALUE = TEXT" : "AXIS=VALUE");
    if (tb_listed(LIST_KEYS, key))
        json_array_append_new(tb_json_member(recipe, key, json_array), json_string(value));
    else if (json_object_get(recipe, key))
        return TB_FAIL(TB_BAD_INPUT, "'%s' is given twice", key);
    else if (tb_listed("title,caption,mark,unconfirmed", key))
        json_object_set_new(recipe, key, json_string(value));
    else
        return set_names(recipe, key, value);
    return TB_OK;
}

static const char *next_line(const char *at) {
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static bool is_comment_or_blank(const char *line) {
    return strchr("#\n", line[strspn(line, " \t")]);
}

// The line at `*at`, joined with the indented ones after it. The caller frees it.
static char *take_entry(const char **at) {
    tb_string entry = {0};
    do {
        char *line = tb_format("%.*s", (int)strcspn(*at, "\n"), *at);
        tb_append(&entry, entry.text ? " " : "");
        tb_append(&entry, tb_trim(line));
        free(line);
        *at = next_line(*at);
    } while (isblank((unsigned char)**at) && !is_comment_or_blank(*at));
    return entry.text;
}

static tb_status add_entry(json_t *recipe, char *entry) {
    char *value = entry;
    const char *key = tb_trim(strsep(&value, ":"));
    return value ? set_value(recipe, key, tb_trim(value))
                 : TB_FAIL(TB_BAD_INPUT, "expected 'KEY: VALUE'");
}

static tb_status parse(const tb_source *source, json_t *recipe) {
    static const char *const required[] = {"title", "caption", "sweep", "x", "y"};
    const char *at = source->text;
    if (json_object_set_new(recipe, "text", json_string(at)) != 0)
        return TB_FAIL(TB_BAD_INPUT, "%s is not UTF-8 text", source->path);
    while (*at && strncmp(at, "script:", 7) != 0) {
        const char *start = at;
        if (is_comment_or_blank(at)) {
            at = next_line(at);
            continue;
        }
        char *entry = take_entry(&at);
        const tb_status status = add_entry(recipe, entry);
        free(entry);
        if (status != TB_OK)
            return TB_FAIL_AT(source, start, "%s", tb_reason());
    }
    json_object_set_new(recipe, "script", json_string(*at ? at + 7 : ""));
    for (int i = 0; i < TB_COUNT(required); i++)
        if (!json_object_get(recipe, required[i]))
            return TB_FAIL(TB_BAD_INPUT, "%s has no '%s'", source->path, required[i]);
    return TB_OK;
}

static tb_status add_new(json_t *recipes, json_t *recipe) {
    for (size_t i = 0; i < json_array_size(recipes); i++)
        if (tb_json_is(json_array_get(recipes, i), "name", tb_json_text_at(recipe, "name")) &&
            !json_equal(json_array_get(recipes, i), recipe))
            return TB_FAIL(TB_BAD_INPUT, "two recipes are named '%s'; rename a file",
                           tb_json_text_at(recipe, "name"));
    tb_json_intern(recipes, recipe);
    return TB_OK;
}

static tb_status add_recipe(const tb_source *source, json_t *recipes) {
    const char *file = strrchr(source->path, '/') ? strrchr(source->path, '/') + 1 : source->path,
               *dot = strrchr(file, '.');
    char *stem = tb_format("%.*s", dot && dot > file ? (int)(dot - file) : (int)strlen(file), file),
         *name = report_file_name(stem);
    json_t *recipe = json_pack("{ss}", "name", name);
    free(name);
    free(stem);
    tb_status status = parse(source, recipe);
    if (status == TB_OK)
        status = add_new(recipes, recipe);
    json_decref(recipe);
    return status;
}

static tb_status add_file(const char *path, json_t *recipes) {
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
    return fnmatch(glob, name, 0) == 0 ||
           fnmatch(glob, tb_show("%.*s", (int)strcspn(name, separator), name).text, 0) == 0;
}

tb_status figures_find(const char *wanted, json_t *recipes) {
    char *names = NULL;
    tb_status status = TB_OK;
    bool found = false;
    for (const char *const *each = embedded_recipes; *each && status == TB_OK; each += 2) {
        tb_list_add(&names, each[0]);
        if (fits(wanted, each[0], "-")) {
            status = add_recipe(
                &(tb_source){.path = each[0], .text = (char *)each[1], .size = strlen(each[1])},
                recipes);
            found = true;
        }
    }
    if (!found && (strpbrk(wanted, "/.") || access(wanted, F_OK) == 0))
        status = add_file(wanted, recipes);
    else if (!found)
        status = TB_FAIL(TB_BAD_INPUT, "there is no figure or file '%s'%s", wanted,
                         *tb_suggest(names, wanted).text ? tb_suggest(names, wanted).text
                                                         : "; see 'twinbench figures --list'");
    free(names);
    return status;
}

bool figures_sweeps(const json_t *recipe, const char *benchmark) {
    const json_t *sweep = NULL, *word = NULL;
    size_t i = 0, k = 0;
    json_array_foreach (json_object_get(recipe, "sweep"), i, sweep) {
        json_array_foreach (json_object_get(sweep, "sweep"), k, word) {
            if (*json_string_value(word) == '-')
                break;
            if (fits(json_string_value(word), benchmark, "/"))
                return true;
        }
    }
    return false;
}
