#include "core/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

#include "core/base/arena.h"

tb_words tb_show(const char *format, ...) {
    tb_words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

// Three significant digits, in the largest of `units` (a factor 1000 apart) that leaves 1 or more.
static tb_words show_scaled(double value, const char *const units[], int count) {
    int unit = 0;
    for (; unit + 1 < count && value >= 999.5; unit++)
        value /= 1000;
    const int decimals = (value < 9.995) + (value < 99.95);
    return tb_show("%.*f %s", decimals, value, units[unit]);
}

tb_words tb_show_bytes(double bytes) {
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB", "EB"};
    return show_scaled(bytes / 1000, units, TB_COUNT(units));
}

tb_words tb_show_seconds(double seconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return show_scaled(seconds * 1e9, units, TB_COUNT(units));
}

tb_words tb_show_joules(double joules) {
    static const char *const units[] = {"uJ", "mJ", "J", "kJ"};
    return show_scaled(joules * 1e6, units, TB_COUNT(units));
}

// printf is slow once OpenBLAS has loaded libquadmath, which hooks into it.
static tb_words show_whole(int64_t number) {
    tb_words words = {""};
    int length = 1;
    for (int64_t rest = number; rest >= 10; rest /= 10)
        length++;
    for (; length > 0; number /= 10)
        words.text[--length] = (char)('0' + number % 10);
    return words;
}

tb_words tb_show_exactly(double number) {
    if (number > 0 && number < 1e15 && number == floor(number))
        return show_whole((int64_t)number);
    for (int digits = 15; digits < 17; digits++) {
        const tb_words words = tb_show("%.*g", digits, number);
        if (strtod(words.text, NULL) == number)
            return words;
    }
    return tb_show("%.17g", number);
}

static tb_words show_rounded(double number, int digits, int direction) {
    fesetround(direction);
    const tb_words words = tb_show("%.*g", digits, number);
    fesetround(FE_TONEAREST);
    return words;
}

tb_words tb_show_interval(double low, double high, int digits) {
    return tb_show("%s, %s", show_rounded(low, digits, FE_DOWNWARD).text,
                   show_rounded(high, digits, FE_UPWARD).text);
}

char *tb_format(const char *format, ...) {
    char start[256];
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(start, sizeof start, format, arguments) + 1;
    va_end(arguments);
    char *text = tb_resize(NULL, size, 1);
    if (size <= sizeof start)
        return memcpy(text, start, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void tb_append(tb_string *string, const char *more) {
    const size_t length = strlen(more);
    if (!string->text || string->length + length >= string->room) {
        string->room = 2 * (string->length + length) + 64;
        string->text = tb_resize(string->text, string->room, 1);
    }
    memcpy(string->text + string->length, more, length + 1);
    string->length += length;
}

char *tb_copy(const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(tb_resize(NULL, size, 1), text, size);
}

bool tb_parse_real(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number);
}

bool tb_parse_integer(const char *text, int64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end != text && *end == '\0' && errno == 0;
}

char *tb_trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *tb_replace(char *text, char from, char to) {
    for (char *at = text; *at; at++)
        if (*at == from)
            *at = to;
    return text;
}

int32_t tb_next_character(const char **at) {
    int length = 0;
    UChar32 code = 0;
    const uint8_t *bytes = (const uint8_t *)*at;
    U8_NEXT(bytes, length, -1, code);
    *at += length;
    return code;
}

bool tb_is_utf8(const char *text) {
    while (*text)
        if (U8_IS_SINGLE(*text))
            text++;
        else if (tb_next_character(&text) < 0)
            return false;
    return true;
}

void tb_say(const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    fprintf(stderr, "twinbench: %s\n", text);
}

static const char *next_item(const char *item) {
    const char *comma = strchr(item, ',');
    return comma ? comma + 1 : NULL;
}

bool tb_listed(const char *list, const char *word) {
    for (const char *item = list; item; item = next_item(item))
        if (strcspn(item, ",") == strlen(word) && strncmp(item, word, strlen(word)) == 0)
            return true;
    return false;
}

enum { MAX_SUGGESTION_LENGTH = 64 };

// Levenshtein's distance, without regard to letter case.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int row[MAX_SUGGESTION_LENGTH + 1];
    for (int j = 0; j <= b_length; j++)
        row[j] = j;
    for (int i = 1; i <= a_length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= b_length; j++) {
            const bool differ =
                tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            const int replace = diagonal + differ;
            const int insert = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replace < insert ? replace : insert;
        }
    }
    return row[b_length];
}

tb_words tb_suggest(const char *list, const char *word) {
    tb_words best = {""};
    const int length = (int)strnlen(word, MAX_SUGGESTION_LENGTH);
    int least = 2 + length / 3;
    for (const char *item = list; item; item = next_item(item)) {
        const int item_length = (int)strcspn(item, ",");
        const bool contains = length > 2 && memmem(item, (size_t)item_length, word, (size_t)length);
        const int distance = contains ? 1 : edit_distance(item, item_length, word, length);
        if (distance < least) {
            least = distance;
            best = tb_show("; did you mean '%.*s'?", item_length, item);
        }
    }
    return best;
}

void tb_list_add(char **list, const char *word) {
    if (tb_listed(*list, word))
        return;
    char *longer = *list ? tb_format("%s,%s", *list, word) : tb_copy(word);
    free(*list);
    *list = longer;
}
