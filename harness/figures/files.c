#include "harness/figures/files.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "core/base/source.h"
#include "harness/figures/keys.h"
#include "harness/figures/script.h"
#include "harness/report/markup.h"
#include "harness/report/picture.h"

// The files of plots/figures/, built into the program: a name, its text, and so on to a NULL.
extern const char *const embedded_recipes[];

static tb_status add_entry(figures_recipe *recipe, char *entry, tb_texts *given) {
    const char *name = tb_trim(strsep(&entry, ":"));
    const figures_key *key = NULL;
    if (!entry)
        return TB_FAIL(TB_BAD_INPUT, "expected 'KEY: VALUE'");
    TB_TRY(figures_find_key(name, &key));
    if (!tb_add_text(given, figures_key_name(key)) && !figures_key_repeats(key))
        return TB_FAIL(TB_BAD_INPUT, "'%s' is given twice", figures_key_name(key));
    return figures_set_key(recipe, name, tb_trim(entry));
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

// A table needs no x, and its `values` will do for its y.
static tb_status check_whole(const char *path, figures_recipe *recipe) {
    const report_table_look *table = &recipe->table;
    report_chart_request *chart = &recipe->chart;
    chart->title = chart->title ? chart->title : report_literal(recipe->name);
    chart->y = chart->y || chart->x ? chart->y : table->values;
    if (recipe->sweeps.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "%s has no 'sweep'", path);
    if (!chart->x && !table->across && !table->rows && !table->values)
        return TB_FAIL(TB_BAD_INPUT, "%s has no 'x'", path);
    return chart->y ? TB_OK : TB_FAIL(TB_BAD_INPUT, "%s has no 'y'", path);
}

static tb_status parse(const tb_source *source, figures_recipe *recipe) {
    static const char script[] = "script:";
    const char *at = source->text;
    tb_texts given = {0};
    if (!tb_is_utf8(at))
        return TB_FAIL(TB_BAD_INPUT, "%s is not UTF-8 text", source->path);
    while (*at && strncasecmp(at, script, strlen(script)) != 0) {
        const char *start = at;
        if (is_comment_or_blank(at))
            at = next_line(at);
        else if (add_entry(recipe, take_entry(&at), &given) != TB_OK)
            return TB_FAIL_AT(source, start, "%s", tb_reason());
    }
    recipe->text = tb_sprintf("%s", source->text);
    if (*at && figures_read_script(at + strlen(script), recipe, &at) != TB_OK)
        return TB_FAIL_AT(source, at, "%s", tb_reason());
    return check_whole(source->path, recipe);
}

static tb_status add_recipe(const tb_source *source, bool is_built_in, figures_recipes *recipes) {
    const char *file = basename(source->path), *dot = strrchr(file, '.');
    figures_recipe recipe = {
        .name =
            report_file_name(dot && dot > file ? tb_substring(file, (size_t)(dot - file)) : file),
        .is_built_in = is_built_in,
        .has_latex = true};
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
        status = add_recipe(&source, false, recipes);
    tb_pool_release(&pool);
    return status;
}

tb_status figures_find(const char *wanted, figures_recipes *recipes) {
    tb_texts names = {0};
    bool found = false;
    for (const char *const *each = embedded_recipes; *each; each += 2) {
        TB_PUSH(&names, each[0]);
        if (figures_fits(wanted, each[0], "-")) {
            TB_TRY(add_recipe(
                &(tb_source){.path = each[0], .text = (char *)each[1], .size = strlen(each[1])},
                true, recipes));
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
