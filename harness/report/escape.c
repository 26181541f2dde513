#include "harness/report/escape.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static bool is_control(char c) {
    return (unsigned char)c < ' ' || c == 127;
}

void report_put_plain(FILE *out, const char *text) {
    for (; *text; text++)
        putc_unlocked(is_control(*text) ? '?' : *text, out);
}

void report_put_markdown(FILE *out, const char *text) {
    for (const char *at = text; *at; at++) {
        const bool inside_word = *at == '_' && at > text && isalnum((unsigned char)at[-1]) &&
                                 isalnum((unsigned char)at[1]);
        if (strchr("\\`*_[]<>|#~$&!@", *at) && !inside_word)
            putc_unlocked('\\', out);
        putc_unlocked(is_control(*at) ? ' ' : *at, out);
    }
}

void report_put_csv(FILE *out, const char *text) {
    const bool is_formula = *text && strchr("=+-@\t\r", *text);
    const bool quoted = is_formula || strpbrk(text, ",;\"\r\n\t");
    fputs(is_formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', out);
        putc_unlocked(is_control(*text) && !isspace((unsigned char)*text) ? '?' : *text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

// XML has no way to write control characters, U+FFFE and U+FFFF.
void report_put_xml(FILE *out, const char *text) {
    for (; *text; text++) {
        const bool is_noncharacter =
            strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0;
        if (strchr("&<>\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            putc_unlocked(is_control(*text) || is_noncharacter ? '?' : *text, out);
        text += is_noncharacter ? 2 : 0;
    }
}

static void put_quoted(FILE *out, const char *text, const char *for_a_quote) {
    putc_unlocked('\'', out);
    for (; *text; text++) {
        if (*text == '\'')
            fputs(for_a_quote, out);
        else
            putc_unlocked(is_control(*text) ? '?' : *text, out);
    }
    putc_unlocked('\'', out);
}

void report_put_shell(FILE *out, const char *text) {
    bool safe = *text != '\0';
    for (const char *at = text; *at; at++)
        safe &= isalnum((unsigned char)*at) || strchr("_-+.,/:=", *at);
    if (safe)
        fputs(text, out);
    else
        put_quoted(out, text, "'\\''");
}

// gnuplot misreads some runs of doubled quotes, so a quote is written as a typographic one.
void report_put_gnuplot(FILE *out, const char *text) {
    put_quoted(out, text, "’");
}
