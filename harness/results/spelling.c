#include "harness/results/spelling.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "core/base/json.h"
#include "core/base/precision.h"
#include "core/base/text.h"

enum { MAX_EXTENTS = 16 };

// `wanted` is a number, FIRST:LAST, FIRST:LAST:STEP or FIRST:LAST:xFACTOR.
static bool is_number_in(const char *shown, const char *wanted) {
    const tb_texts parts = tb_split(wanted, ":");
    const char *step_text = parts.count == 3 ? parts.items[2] : "1";
    const bool multiplies = *step_text == 'x';
    double number = 0, first = 0, last = 0, step = 0;
    if (parts.count < 1 || parts.count > 3 || !tb_parse_real(shown, &number) ||
        !tb_parse_real(parts.items[0], &first) ||
        !tb_parse_real(parts.items[parts.count > 1], &last) ||
        !tb_parse_real(step_text + multiplies, &step))
        return false;
    if (parts.count == 1)
        return number == first;
    const double place = multiplies ? log(number / first) / log(step) : (number - first) / step,
                 end = multiplies ? log(last / first) / log(step) : (last - first) / step;
    return fabs(place - round(place)) < 1e-9 && round(place) >= 0 && round(place) <= end + 1e-9;
}

// Those of a text such as "24^3x64". Any other text has none.
static tb_texts extents_of(const char *text) {
    const tb_texts factors = tb_split(text, "xX");
    tb_texts extents = {0};
    TB_EACH (factor, factors) {
        int64_t repeats = 1;
        const char *power = strchr(factor, '^');
        if (!isdigit((unsigned char)*factor) || (power && !tb_parse_integer(power + 1, &repeats)))
            return (tb_texts){0};
        for (int i = 0; i < repeats && i < MAX_EXTENTS; i++)
            TB_PUSH(&extents, tb_before(factor, "^"));
    }
    return extents;
}

// One number, or a range, stands for a shape whose extents are all alike.
static bool is_shape(const char *shown, const char *wanted) {
    const tb_texts extents = extents_of(shown);
    bool is_cube = extents.count > 1;
    TB_EACH (extent, extents)
        is_cube = is_cube && strcmp(extent, extents.items[0]) == 0 && is_number_in(extent, wanted);
    return is_cube || (extents.count > 1 && strcmp(shown, tb_join(extents_of(wanted), "x")) == 0);
}

// What they share up to an '=' is passed over, as in N=10:30:10.
static bool is_spelt(const char *shown, const char *wanted) {
    const char *equals = strrchr(wanted, '=');
    const size_t name = equals ? (size_t)(equals + 1 - wanted) : 0;
    return strcmp(shown, wanted) == 0 || is_shape(shown, wanted) ||
           (strncmp(shown, wanted, name) == 0 && is_number_in(shown + name, wanted + name));
}

// In any letter case, and without the parameters that were filled in: "gtr+G" for
// "GTR{1,2}+G4{0.5}".
static bool is_short_for(const char *shown, const char *wanted) {
    while (*shown) {
        const char *brace = shown + strspn(shown, "0123456789");
        if (tolower((unsigned char)*shown) == tolower((unsigned char)*wanted)) {
            shown++;
            wanted++;
        } else if (*brace == '{' && strchr(brace, '}')) {
            shown = strchr(brace, '}') + 1;
        } else {
            return false;
        }
    }
    return !*wanted;
}

static bool is_end_of_path(const char *end, const char *path) {
    const tb_texts last = tb_without(tb_split(end, "/"), TB_TEXTS_OF(".")),
                   all = tb_split(path, "/");
    return last.count > 0 && last.count <= all.count &&
           strcmp(tb_join(last, "/"),
                  tb_join((tb_texts){all.items + all.count - last.count, last.count, 0}, "/")) == 0;
}

static bool is_hinted_at(const char *shown, const char *wanted) {
    return is_short_for(shown, wanted) || is_end_of_path(wanted, shown) ||
           is_end_of_path(shown, wanted);
}

static tb_value_list values_that(bool (*fit)(const char *shown, const char *wanted),
                                 const char *wanted, tb_value_list known) {
    tb_value_list found = {0};
    TB_EACH (value, known)
        if (fit(tb_show_value(value), wanted))
            TB_PUSH(&found, value);
    return found;
}

// Commas within brackets part nothing. In "N=20,40" the name goes for both.
static tb_texts items_of(const char *text) {
    tb_texts items = {0};
    const char *name = "";
    for (const char *at = text;; text = ++at) {
        for (int depth = 0; *at && (*at != ',' || depth > 0); at++)
            depth += (strchr("{[(", *at) != NULL) - (strchr("}])", *at) != NULL);
        const char *item = tb_trim(tb_substring(text, (size_t)(at - text)));
        if (strchr(item, '='))
            name = tb_sprintf("%s=", tb_before(item, "="));
        TB_PUSH(&items, isdigit((unsigned char)*item) ? tb_sprintf("%s%s", name, item) : item);
        if (!*at)
            return items;
    }
}

results_meaning results_meaning_of(const char *axis, const char *text, tb_value_list known) {
    const tb_texts items = items_of(text);
    results_meaning meaning = {.values = values_that(tb_same_text, text, known)};
    if (meaning.values.count > 0)
        return meaning;
    TB_EACH (item, items) {
        tb_value_list found = values_that(is_spelt, item, known);
        if (found.count == 0)
            found = values_that(is_hinted_at,
                                strcmp(axis, "precision") == 0 ? tb_precision_meant(item) : item,
                                known);
        if (found.count == 0 && !meaning.stray)
            meaning.stray = item;
        TB_EXTEND(&meaning.values, found);
    }
    return meaning;
}

bool results_has_value(tb_value_list values, tb_value value) {
    TB_EACH (each, values)
        if (tb_same_value(each, value))
            return true;
    return false;
}
