#include "harness/report/markup.h"

#include <ctype.h>
#include <math.h>

#include "core/base/text.h"
#include "harness/report/formula.h"
#include "harness/report/symbols.h"

#define REFERENCES "cite,ref,eqref,pageref," REPORT_OTHER_CITES "," REPORT_OTHER_REFS
#define FONTS "emph,textit,textbf,texttt,textsc"

typedef struct {
    enum { TEXT, SPACE, MATH, REFERENCE, FONT } kind;
    const char *source;  // All of it, as it was written.
    const char *content; // The text, the formula, or the command's argument.
    const char *command;
} piece;

typedef TB_LIST(piece) pieces;

static void put_enhanced(FILE *out, const char *text) {
    for (; *text; text++)
        fprintf(out, "%s%c", strchr("\\{}^_@&~", *text) ? "\\" : "", *text);
}

static void put_nothing_but(FILE *out, const char *text) {
    fputs(text, out);
}

static const report_dialect plain = {put_nothing_but, "%s", "%s", "^%s", "_%s", ""},
                            html = {report_put_xml,  "<i>%s</i>",     "<b>%s</b>",
                                    "<sup>%s</sup>", "<sub>%s</sub>", ""},
                            enhanced = {put_enhanced, "{/:Italic %s}", "{/:Bold %s}",
                                        "^{%s}",      "_{%s}",         "@"};

const char *report_literal(const char *text) {
    char *markup = tb_alloc(2, strlen(text) + 1), *to = markup;
    for (; *text; *to++ = *text++)
        if (*text == '\\' || *text == '$')
            *to++ = '\\';
    return markup;
}

// The first `closing` outside braces that no backslash hides, or NULL.
static const char *find_closing(const char *at, char closing) {
    for (int depth = 0; *at && depth >= 0; at++) {
        if (*at == closing && (depth == 0 || closing == '$'))
            return at;
        depth += closing == '$' ? 0 : (*at == '{') - (*at == '}');
        at += *at == '\\' && at[1];
    }
    return NULL;
}

static piece piece_up_to(const char *at, const char *end, piece p) {
    p.source = tb_substring(at, (size_t)(end - at));
    p.content = p.content ? p.content : p.source;
    return p;
}

// The dollars of "$5 and $10" are money.
static piece formula_at(const char *at) {
    const char *end = find_closing(at + 1, '$');
    if (!end || end == at + 1 || (isdigit((unsigned char)at[1]) && isdigit((unsigned char)end[1])))
        return piece_up_to(at, at + 1, (piece){.kind = TEXT});
    return piece_up_to(at, end + 1,
                       (piece){MATH, .content = tb_substring(at + 1, (size_t)(end - at - 1))});
}

static piece command_at(const char *at) {
    const char *end = at + 1;
    if (at[1] && strchr("\\$%&#_{}", at[1]))
        return piece_up_to(at, at + 2, (piece){TEXT, .content = tb_substring(at + 1, 1)});
    if (at[1] == '(' && strstr(at, "\\)")) {
        end = strstr(at, "\\)");
        return piece_up_to(at, end + 2,
                           (piece){MATH, .content = tb_substring(at + 2, (size_t)(end - at - 2))});
    }
    if (at[1] == ',' || at[1] == ' ')
        return piece_up_to(at, at + 2, (piece){SPACE, .content = "\u00a0"});
    while (isalpha((unsigned char)*end))
        end++;
    const char *name = tb_substring(at + 1, (size_t)(end - at - 1));
    const bool is_reference = tb_listed(REFERENCES, name);
    while (is_reference && *end == '[' && find_closing(end, ']'))
        end = find_closing(end, ']') + 1;
    const char *closing = *end == '{' ? find_closing(end + 1, '}') : NULL;
    if (!closing || !(is_reference || tb_listed(FONTS, name)))
        return piece_up_to(at, at + 1, (piece){.kind = TEXT});
    return piece_up_to(at, closing + 1,
                       (piece){is_reference ? REFERENCE : FONT,
                               .content = tb_substring(end + 1, (size_t)(closing - end - 1)),
                               .command = name});
}

// A tilde is a tie only before a reference.
static piece piece_at(const char *at) {
    if (*at == '$' || *at == '\\')
        return *at == '$' ? formula_at(at) : command_at(at);
    if (*at == '~' && at[1] == '\\' && command_at(at + 1).kind == REFERENCE)
        return piece_up_to(at, at + 1, (piece){SPACE, .content = "\u00a0"});
    return piece_up_to(at, at + 1 + (*at == ' ' ? 0 : strcspn(at + 1, "$\\~ ")),
                       (piece){.kind = TEXT});
}

static pieces pieces_of(const char *markup) {
    pieces all = {0};
    for (; *markup; markup += strlen(all.items[all.count - 1].source))
        TB_PUSH(&all, piece_at(markup));
    return all;
}

// The sign that TeX would set for those at `at`, of which it takes `*length`; or NULL. The tilde of
// "~5%" and the dashes of "--tol" are meant as themselves.
static const char *sign_at(const char *markup, const char *at, size_t *length) {
    const int before = at > markup ? at[-1] : ' ';
    *length = strspn(at, (char[]){*at, '\0'});
    const int after = at[*length] ? at[*length] : ' ';
    const bool joins_words = !strchr(" ([/=", before) && after != ' ';
    if (*at == '~' && *length == 1 && joins_words)
        return "\u00a0";
    if (*at == '-' && (*length == 2 || *length == 3) &&
        ((joins_words && !strchr("`'\"", before)) || (before == ' ' && after == ' ')))
        return *length == 2 ? "\u2013" : "\u2014";
    if (*at == '`' && *length == 2 && strstr(at, "''"))
        return "\u201c";
    const char *opening = *at == '\'' && *length == 2 ? strstr(markup, "``") : NULL;
    return opening && opening < at ? "\u201d" : NULL;
}

const char *report_with_tex_signs(const char *markup) {
    const pieces all = pieces_of(markup);
    const char *at = markup;
    tb_texts parts = {0};
    TB_EACH (p, all) {
        const bool is_prose = p.kind == TEXT && *p.source != '\\';
        for (const char *end = at + strlen(p.source); at < end;) {
            size_t length = (size_t)(end - at);
            const char *sign = is_prose ? sign_at(markup, at, &length) : NULL;
            length = length < (size_t)(end - at) ? length : (size_t)(end - at);
            TB_PUSH(&parts, sign ? sign : tb_substring(at, length));
            at += length;
        }
    }
    return tb_join(parts, "");
}

const char *report_note_on_commands(const char *markup) {
    const pieces all = pieces_of(markup ? markup : "");
    tb_texts commands = {0};
    for (int i = 0; i + 1 < all.count; i++) {
        const char *next = all.items[i + 1].source;
        int letters = 0;
        while (isalpha((unsigned char)next[letters]))
            letters++;
        if (strcmp(all.items[i].source, "\\") == 0 && letters > 0)
            tb_add_text(&commands, tb_sprintf("\\%.*s", letters, next));
    }
    return commands.count == 0
               ? NULL
               : tb_sprintf("the caption shows %s as text; to have LaTeX run a command, put it "
                            "between dollar signs, as in $\\mbox{%s}$",
                            tb_join(commands, " and "), commands.items[0]);
}

// NOLINTBEGIN(misc-no-recursion): a font's argument is shorter markup.

tb_status report_check_markup(const char *markup, bool is_drawn) {
    enum { MAX_LENGTH = 10000 };
    if (strlen(markup) > MAX_LENGTH)
        return TB_FAIL(TB_BAD_INPUT, "it is over %d bytes long, the limit", MAX_LENGTH);
    const pieces all = pieces_of(markup);
    TB_EACH (p, all) {
        const char *closed = tb_sprintf("%s}", p.content);
        if (p.kind == MATH && find_closing(closed, '}') != closed + strlen(p.content))
            return TB_FAIL(TB_BAD_INPUT, "in %s, the braces do not match", p.source);
        if (p.kind == MATH && is_drawn)
            TB_TRY(report_set_formula(p.content, &plain, &(const char *){0}));
        if (p.kind == REFERENCE && is_drawn)
            return TB_FAIL(TB_BAD_INPUT, "a picture cannot show \\%s; put it in the caption",
                           p.command);
        if (p.kind == FONT)
            TB_TRY(report_check_markup(p.content, is_drawn));
    }
    return TB_OK;
}

// A formula that only LaTeX can set is shown as it was written.
static const char *set_in(const char *markup, const report_dialect *dialect) {
    const pieces all = pieces_of(markup);
    tb_texts parts = {0};
    TB_EACH (p, all) {
        const char *text = NULL;
        if (p.kind == FONT && tb_listed("emph,textit,textbf", p.command))
            text = report_marked(strcmp(p.command, "textbf") == 0 ? dialect->bold : dialect->italic,
                                 set_in(p.content, dialect));
        else if (p.kind == FONT)
            text = set_in(p.content, dialect);
        else if (p.kind == REFERENCE)
            text = report_escaped(dialect->put, tb_sprintf("[%s]", p.content));
        else if (p.kind != MATH || report_set_formula(p.content, dialect, &text) != TB_OK)
            text = report_escaped(dialect->put, p.kind == MATH ? p.source : p.content);
        TB_PUSH(&parts, text);
    }
    return tb_join(parts, "");
}

// A percent sign would end the line, and pdflatex has no Greek but its commands.
static void put_latex_formula(FILE *out, const char *tex) {
    for (const char *at = tex; *at; at = tex) {
        const int32_t code = tb_next_character(&tex);
        const report_symbol *symbol = code > 127 ? report_symbol_of(code) : NULL;
        tex += code == '\\' && *tex && strchr("\\%#&", *tex);
        if (symbol)
            fprintf(out, "\\%s ", symbol->name);
        else if (code > 127)
            fprintf(out, "\\mbox{%s}",
                    report_escaped(report_put_latex, tb_substring(at, (size_t)(tex - at))));
        else
            fprintf(out, "%s%.*s", strchr("%#&", *at) ? "\\" : "", (int)(tex - at), at);
    }
}

const char *report_as_latex(const char *markup) {
    const pieces all = pieces_of(markup);
    tb_texts parts = {0};
    TB_EACH (p, all) {
        const char *text = p.source;
        if (p.kind == TEXT)
            text = report_escaped(report_put_latex, p.content);
        if (p.kind == MATH)
            text = report_escaped(put_latex_formula, p.source);
        if (p.kind == FONT)
            text = tb_sprintf("\\%s{%s}", p.command, report_as_latex(p.content));
        TB_PUSH(&parts, text);
    }
    return tb_join(parts, "");
}

// NOLINTEND(misc-no-recursion)

const char *report_as_plain(const char *markup) {
    return set_in(markup, &plain);
}

const char *report_as_html(const char *markup) {
    return set_in(markup, &html);
}

// gnuplot undoes backslashes only in a text that has some other mark.
const char *report_as_enhanced(const char *markup) {
    const char *text = set_in(markup, &enhanced);
    return strchr(text, '\\') ? tb_sprintf("%s{}", text) : text;
}

// By classes of Arial's widths, for letters of 13.3 pixels.
double report_width_of(const char *markup) {
    double ems = 0;
    for (const char *text = report_as_plain(markup); *text;) {
        const char first = *text;
        const int32_t code = tb_next_character(&text);
        if (code > 0x52f && !report_symbol_of(code) && code != 0x2212) // It may become [U+4E2D].
            ems += 4.2;
        else if (strchr("ijl.,:;!|' ftI/[]()r-", first))
            ems += strchr("ijl'|", first) ? 0.23 : 0.3;
        else if (strchr("mwMW%@", first))
            ems += 0.85;
        else if (first != '^')
            ems += isupper((unsigned char)first) ? 0.7 : 0.56;
    }
    return 13.3 * ems;
}

// The parts that end with one of these characters and a blank, or with any blank.
static tb_texts split_after(const char *markup, const char *endings) {
    const pieces all = pieces_of(markup);
    tb_texts parts = {0};
    const char *start = markup, *at = markup;
    TB_EACH (p, all) {
        const bool is_break = *at == ' ' && at > start && (!endings || strchr(endings, at[-1]));
        if (is_break)
            TB_PUSH(&parts, tb_substring(start, (size_t)(at - start)));
        at += strlen(p.source);
        start = is_break ? at : start;
    }
    TB_PUSH(&parts, start);
    return parts;
}

tb_texts report_break_lines(const char *markup, double width) {
    const tb_texts clauses = split_after(markup, ",;");
    tb_texts words = {0}, lines = {0};
    TB_EACH (clause, clauses)
        TB_EXTEND(&words, report_width_of(clause) > width ? split_after(clause, NULL)
                                                          : TB_TEXTS_OF(clause));
    TB_EACH (word, words) {
        const char *longer =
            lines.count > 0 ? tb_sprintf("%s %s", lines.items[lines.count - 1], word) : NULL;
        if (longer && report_width_of(longer) <= width)
            lines.items[lines.count - 1] = longer;
        else if (*word)
            TB_PUSH(&lines, word);
    }
    return lines;
}

const char *report_power_of_ten(double number, int digits) {
    const char *text = tb_sprintf("%.*e", digits - 1, number);
    const double mantissa = strtod(tb_before(text, "e"), NULL);
    if (number == 0 || !isfinite(number))
        return tb_sprintf("%g", number);
    return tb_sprintf("$%s10^{%ld}$",
                      mantissa == 1 ? "" : tb_sprintf("%.*g\\times", digits, mantissa),
                      strtol(strchr(text, 'e') + 1, NULL, 10));
}
