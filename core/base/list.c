#include "core/base/list.h"

#include "core/base/text.h"

// The number of items in use stands before them. A list that is shorter than that has a copy that
// grew, and so it moves.
void *tb_make_room(void *items, int count, int *room, size_t size) {
    if (count >= *room || ((int64_t *)items)[-1] != count) {
        *room = 2 * count + 2;
        int64_t *block = tb_alloc(1, sizeof *block + (size_t)*room * size);
        items = count > 0 ? memcpy(block + 1, items, (size_t)count * size) : block + 1;
    }
    ((int64_t *)items)[-1] = count + 1;
    return items;
}

static const char *name_at(const void *items, int i, size_t size) {
    return *(const char *const *)((const char *)items + (size_t)i * size);
}

void *tb_find_named(const void *items, int count, size_t size, const char *name) {
    for (int i = 0; i < count; i++)
        if (tb_same_text(name_at(items, i, size), name))
            return (char *)items + (size_t)i * size;
    return NULL;
}

tb_texts tb_names_in(const void *items, int count, size_t size) {
    tb_texts names = {0};
    for (int i = 0; i < count; i++)
        TB_PUSH(&names, name_at(items, i, size));
    return names;
}

tb_texts tb_texts_until_null(const char *const *texts) {
    tb_texts list = {0};
    for (; *texts; texts++)
        TB_PUSH(&list, *texts);
    return list;
}

char *const *tb_null_terminated(tb_texts texts) {
    TB_PUSH(&texts, NULL);
    return (char *const *)texts.items;
}

int tb_find_text(tb_texts texts, const char *text) {
    for (int i = 0; i < texts.count; i++)
        if (tb_same_text(texts.items[i], text))
            return i;
    return -1;
}

bool tb_add_text(tb_texts *texts, const char *text) {
    if (tb_contains(*texts, text))
        return false;
    TB_PUSH(texts, text);
    return true;
}

void tb_add_texts(tb_texts *texts, tb_texts more) {
    TB_EACH (text, more)
        tb_add_text(texts, text);
}

tb_texts tb_without(tb_texts texts, tb_texts unwanted) {
    tb_texts kept = {0};
    TB_EACH (text, texts)
        if (!tb_contains(unwanted, text))
            TB_PUSH(&kept, text);
    return kept;
}

tb_texts tb_split(const char *text, const char *separators) {
    tb_texts parts = {0};
    for (char *rest = tb_substring(text, strlen(text)); rest;) {
        const char *part = tb_trim(strsep(&rest, separators));
        if (*part)
            TB_PUSH(&parts, part);
    }
    return parts;
}

char *tb_join(tb_texts texts, const char *separator) {
    size_t size = 1;
    TB_EACH (text, texts)
        size += strlen(text) + strlen(separator);
    char *joined = tb_alloc(1, size), *end = joined;
    TB_EACH (text, texts)
        end = stpcpy(stpcpy(end, end > joined && *text ? separator : ""), text);
    return joined;
}

const char *tb_suggest_among(tb_texts names, const char *word, const char *otherwise) {
    const tb_words suggestion = tb_suggest(tb_join(names, ","), word);
    return *suggestion.text ? tb_sprintf("%s", suggestion.text) : otherwise;
}

tb_texts tb_option_texts(tb_options options, const char *name) {
    const tb_option *option = TB_NAMED(options, name);
    return option ? option->texts : (tb_texts){0};
}

void tb_set_option(tb_options *options, const char *name, tb_texts texts) {
    tb_options changed = {0};
    bool found = false;
    TB_EACH (option, *options) {
        const bool is_it = strcmp(option.name, name) == 0;
        TB_PUSH(&changed, {option.name, is_it ? texts : option.texts});
        found |= is_it;
    }
    if (!found)
        TB_PUSH(&changed, {name, texts});
    *options = changed;
}

void tb_set_options(tb_options *options, tb_options over) {
    TB_EACH (option, over)
        tb_set_option(options, option.name, option.texts);
}

void tb_add_to_option(tb_options *options, const char *name, const char *text) {
    tb_texts texts = tb_option_texts(*options, name);
    TB_PUSH(&texts, text);
    tb_set_option(options, name, texts);
}
