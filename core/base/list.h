// Lists of any type, in the current arena. A zeroed list is empty. Lists are passed by value: a
// copy shares its items with the original, but adding to one never changes the other.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/arena.h"

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): types and names go in.

// `room` is 0 if the items were not put there by TB_PUSH.
#define TB_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        int count, room;                                                                           \
    }

// These take the address of the list.
#define TB_PUSH(list, ...)                                                                         \
    do {                                                                                           \
        __typeof__(*(list)->items) pushed = __VA_ARGS__;                                           \
        (list)->items = tb_make_room((list)->items, (list)->count, &(list)->room, sizeof pushed);  \
        (list)->items[(list)->count++] = pushed;                                                   \
    } while (0)

#define TB_EXTEND(list, more)                                                                      \
    do {                                                                                           \
        const __typeof__(*(list)) added = more;                                                    \
        TB_EACH (each_added, added)                                                                \
            TB_PUSH(list, each_added);                                                             \
    } while (0)

// The list gets items of its own, so its copies keep their order.
#define TB_SORT(list, compare)                                                                     \
    do {                                                                                           \
        (list)->items = tb_clone((list)->items, (size_t)(list)->count * sizeof *(list)->items);    \
        (list)->room = 0;                                                                          \
        qsort((list)->items, (size_t)(list)->count, sizeof *(list)->items, compare);               \
    } while (0)

// Loops with `item` as a copy of each item, and as its address. They evaluate `list` twice.
#define TB_EACH(item, list)                                                                        \
    for (__typeof__(*(list).items) item,                                                           \
         *item##_at = (list).items, *item##_end = item##_at ? item##_at + (list).count : NULL;     \
         item##_at != item##_end && (item = *item##_at, true); item##_at++)

#define TB_EACH_AT(item, list)                                                                     \
    for (__typeof__(*(list).items) *item = (list).items,                                           \
                                   *item##_end = item ? item + (list).count : NULL;                \
         item != item##_end; item++)

// For a list of structs that start with their names: the first of that name or NULL, and all names.
#define TB_NAMED(list, name)                                                                       \
    ((__typeof__((list).items))tb_find_named((list).items, (list).count, sizeof *(list).items,     \
                                             name))
#define TB_NAMES_IN(list) tb_names_in((list).items, (list).count, sizeof *(list).items)

// The initializer of a list that has an array's items.
#define TB_ALL_OF(array)                                                                           \
    { array, TB_COUNT(array), 0 }

// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)

// For TB_PUSH: returns the items, where one more can follow them.
void *tb_make_room(void *items, int count, int *room, size_t size) __attribute__((returns_nonnull));

// For the functions that sorting takes: -1, 0 or 1.
static inline int tb_order(double a, double b) {
    return (a > b) - (a < b);
}

typedef TB_LIST(double) tb_reals;
typedef TB_LIST(const char *) tb_texts;

void *tb_find_named(const void *items, int count, size_t size, const char *name);
tb_texts tb_names_in(const void *items, int count, size_t size);

// The list ends early at a NULL.
#define TB_TEXTS_OF(...) tb_texts_until_null((const char *const[]){__VA_ARGS__, NULL})

tb_texts tb_texts_until_null(const char *const *texts);

// The other way, as exec wants its arguments.
char *const *tb_null_terminated(tb_texts texts);

// For searches. Most names differ in their first letter, which saves the call.
static inline bool tb_same_text(const char *a, const char *b) {
    return *a == *b && strcmp(a, b) == 0;
}

// The place of the first equal text, or -1.
int tb_find_text(tb_texts texts, const char *text);

static inline bool tb_contains(tb_texts texts, const char *text) {
    return tb_find_text(texts, text) >= 0;
}

// Adds the text unless it is there, and returns whether it was new.
bool tb_add_text(tb_texts *texts, const char *text);
void tb_add_texts(tb_texts *texts, tb_texts more);

tb_texts tb_without(tb_texts texts, tb_texts unwanted);

// The parts between any of the separators, without blanks at their ends. Empty ones are left out.
tb_texts tb_split(const char *text, const char *separators);

// Empty texts are left out here too.
char *tb_join(tb_texts texts, const char *separator) __attribute__((returns_nonnull));

// "; did you mean 'x'?" for the name that is nearest to `word`, or `otherwise` if none is near.
const char *tb_suggest_among(tb_texts names, const char *word, const char *otherwise);

// Options as on a command line: names, each with the texts that were given for it.
typedef struct {
    const char *name;
    tb_texts texts;
} tb_option;

typedef TB_LIST(tb_option) tb_options;

// Empty if the option is absent.
tb_texts tb_option_texts(tb_options options, const char *name);

// Replaces the option's texts, or adds it. Copies of the list do not change.
void tb_set_option(tb_options *options, const char *name, tb_texts texts);
void tb_set_options(tb_options *options, tb_options over);

void tb_add_to_option(tb_options *options, const char *name, const char *text);
