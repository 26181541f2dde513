#include "harness/report/escape.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <string.h>

#include "core/base/text.h"
#include "harness/report/symbols.h"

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
    fputs(quoted ? "\"" : "", out);
    fputs(is_formula ? "'" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', out);
        putc_unlocked(is_control(*text) && !isspace((unsigned char)*text) ? '?' : *text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

// XML has no way to write control characters, U+FFFE and U+FFFF.
void report_put_xml(FILE *out, const char *text) {
    for (const char *at = text; *at; at = text) {
        const int32_t code = tb_next_character(&text);
        if (strchr("&<>\"'", *at))
            fprintf(out, "&#%d;", code);
        else if (code < 0 || code == 0xfffe || code == 0xffff || is_control(*at))
            putc_unlocked('?', out);
        else
            fwrite_unlocked(at, 1, (size_t)(text - at), out);
    }
}

const char *report_escaped(report_escaper *put, const char *text) {
    char *buffer = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&buffer, &size);
    if (!out)
        abort();
    put(out, text);
    fclose(out);
    const char *escaped = tb_substring(buffer, size);
    free(buffer);
    return escaped;
}

void report_put_line(FILE *out, report_escaper *put, const char *start, const char *text) {
    fputs(start, out);
    put(out, text);
    fputc('\n', out);
}

void report_put_between(FILE *out, const char *before, const char *text, const char *after) {
    fputs(before, out);
    report_put_xml(out, text);
    fputs(after, out);
}

// The letters and signs that pdflatex sets without a package.
static bool latex_knows(int32_t code) {
    static const unsigned short gaps[] = {0xd0,  0xde,  0xf0,  0xfe,  0x104, 0x105, 0x110, 0x111,
                                          0x118, 0x119, 0x126, 0x127, 0x12e, 0x12f, 0x138, 0x13f,
                                          0x140, 0x149, 0x14a, 0x14b, 0x166, 0x167, 0x172, 0x173};
    for (int i = 0; i < TB_COUNT(gaps); i++)
        if (gaps[i] == code)
            return false;
    return (code >= 0xc0 && code < 0x17f) || code == 0xa0 || code == 0xb0 || code == 0x2013 ||
           code == 0x2014 || code == 0x2018 || code == 0x2019 || code == 0x201c || code == 0x201d;
}

// Braces keep signs from joining into ligatures, and from being taken as options of a line's end.
void report_put_latex(FILE *out, const char *text) {
    static const char *const commands[256] = {['\\'] = "\\textbackslash{}",
                                              ['~'] = "\\textasciitilde{}",
                                              ['^'] = "\\textasciicircum{}",
                                              ['<'] = "\\textless{}",
                                              ['>'] = "\\textgreater{}",
                                              ['|'] = "\\textbar{}",
                                              ['`'] = "\\textasciigrave{}",
                                              ['"'] = "\\texttt{\\char34}",
                                              [0xb5] = "$\\mu$",
                                              [0xa0] = "~"};
    for (const char *at = text; *at; at = text) {
        const int32_t code = tb_next_character(&text);
        if (code >= 0 && code < TB_COUNT(commands) && commands[code])
            fputs(commands[code], out);
        else if (code > 127 && report_symbol_of(code))
            fprintf(out, "$\\%s$", report_symbol_of(code)->name);
        else if (code > 127 && !latex_knows(code))
            fprintf(out, "{[}U+%04X{]}", code);
        else if (code < 0 || is_control(*at))
            putc_unlocked(' ', out);
        else if (strchr("#$%&_{}", *at))
            fprintf(out, "\\%c", *at);
        else if (strchr("[]*", *at) || (strchr("-',", *at) && at[1] == *at))
            fprintf(out, "{%c}", *at);
        else
            fwrite(at, 1, (size_t)(text - at), out);
    }
}

static const char *shell_word(const char *text) {
    char *word = tb_alloc(4, strlen(text) + 1), *end = word;
    bool safe = *text != '\0';
    for (; *text; text++) {
        safe &= isalnum((unsigned char)*text) || strchr("_-+.,/:=", *text);
        if (*text == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = (char)(is_control(*text) ? '?' : *text);
    }
    return safe ? word : tb_sprintf("'%s'", word);
}

const char *report_shell_line(tb_texts words) {
    tb_texts quoted = {0};
    TB_EACH (word, words)
        TB_PUSH(&quoted, shell_word(word));
    return tb_join(quoted, " ");
}

// Latin, Greek, Cyrillic and the usual punctuation are in Arial. Signs and accents of mathematics
// that are not, are in DejaVu Sans.
static bool has_a_font(int32_t code) {
    return (code >= 0xa0 && code < 0x180) || (code >= 0x3a3 && code <= 0x3ce) ||
           (code >= 0x391 && code <= 0x3a1) || (code >= 0x400 && code < 0x460) ||
           (code >= 0x2013 && code <= 0x2015) || (code >= 0x2017 && code <= 0x2022) ||
           (code >= 0x300 && code <= 0x338) || code == 0x20d7 || code == 0x2212 || code == 0x2272 ||
           code == 0x2273 || report_symbol_of(code);
}

// gnuplot misreads some runs of doubled quotes, so a quote is written as a typographic one. For
// glyph(), see plots/style.gp.
void report_put_gnuplot(FILE *out, const char *text) {
    putc_unlocked('\'', out);
    for (const char *at = text; *at; at = text) {
        const int32_t code = tb_next_character(&text);
        if (code > 127 && !has_a_font(code))
            fprintf(out, "'.glyph('%.*s', '[U+%04X]').'", (int)(text - at), at, code);
        else if (code < 0 || code == '\'' || is_control(*at))
            fputs(code == '\'' ? "’" : "?", out);
        else
            fwrite(at, 1, (size_t)(text - at), out);
    }
    putc_unlocked('\'', out);
}

const char *report_base64(const unsigned char *data, size_t size) {
    unsigned char *text = tb_alloc(4, size / 3 + 2);
    EVP_EncodeBlock(text, data, (int)size);
    return (const char *)text;
}
