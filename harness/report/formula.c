#include "harness/report/formula.h"

#include <ctype.h>

#include "core/base/text.h"
#include "harness/report/symbols.h"

#define FUNCTIONS                                                                                  \
    "log,ln,lg,exp,sin,cos,tan,sinh,cosh,tanh,min,max,sup,inf,lim,det,dim,arg,deg,Pr,Re,Im,bmod"
#define SIZES "left,right,big,Big,bigl,bigr,Bigl,Bigr,displaystyle,textstyle,scriptstyle,limits,!"

enum { MAX_DEPTH = 16 };

typedef enum { MATH, UPRIGHT, WORDS, ITALIC, BOLD } font;

// What lasts to the end of a group.
typedef struct {
    font font;
    const char *accent;
    bool is_script;
    int depth;
} style;

typedef struct {
    const char *at;
    const report_dialect *dialect;
    const char *fault;
} parser;

typedef struct {
    const char *text;
    report_symbol_kind kind;
    bool is_function;
    bool is_sum, is_product; // Outside its own brackets.
} atom;

const char *report_marked(const char *mark, const char *text) {
    const char *gap = strstr(mark, "%s");
    return tb_sprintf("%.*s%s%s", (int)(gap - mark), mark, text, gap + 2);
}

static atom fail(parser *p, const char *fault) {
    p->fault = p->fault ? p->fault : fault;
    p->at = "";
    return (atom){.text = ""};
}

static atom symbol_atom(const parser *p, style s, const char *text, report_symbol_kind kind) {
    text = report_escaped(p->dialect->put, tb_sprintf("%s%s", text, s.accent));
    if (s.font == BOLD)
        text = report_marked(p->dialect->bold, text);
    else if (kind == REPORT_LETTER && (s.font == MATH || s.font == ITALIC))
        text = report_marked(p->dialect->italic, text);
    return (atom){.text = text, .kind = kind};
}

static atom character_atom(parser *p, style s) {
    static const char *const kinds[] = {[REPORT_OPERATOR] = "+-",
                                        [REPORT_RELATION] = "=<>",
                                        [REPORT_OPENING] = "([",
                                        [REPORT_CLOSING] = ")]",
                                        [REPORT_BAR] = "|"};
    const char *start = p->at;
    const int32_t code = tb_next_character(&p->at);
    const char *text = tb_substring(start, (size_t)(p->at - start));
    const report_symbol *symbol = code > 127 ? report_symbol_of(code) : NULL;
    report_symbol_kind kind = code > 0 && code < 128 && isalpha(code) ? REPORT_LETTER : REPORT_SIGN;
    if (s.font == WORDS)
        return symbol_atom(p, s, code == '~' ? " " : text, REPORT_SIGN);
    for (int i = REPORT_OPERATOR; i < TB_COUNT(kinds); i++)
        kind = strchr(kinds[i], *start) ? (report_symbol_kind)i : kind;
    if (code == '-' || code == '\'')
        text = code == '-' ? "−" : "′";
    if (code == '~' || (code == ',' && !s.is_script))
        text = code == '~' ? " " : ", ";
    return symbol_atom(p, s, text, symbol ? symbol->kind : kind);
}

// The font that a command gives its argument, or MATH.
static font font_of(const char *command) {
    static const char *const commands[] = {
        [UPRIGHT] = "mathrm,mathsf,mathtt,operatorname,rm",
        [WORDS] = "text,textrm,textsf,texttt,textnormal,mbox",
        [ITALIC] = "mathit,mathcal,mathscr,textit,it,cal",
        [BOLD] = "mathbf,mathbb,boldsymbol,bm,textbf,bf",
    };
    for (int i = UPRIGHT; i < TB_COUNT(commands); i++)
        if (tb_listed(commands[i], command))
            return (font)i;
    return MATH;
}

// NOLINTBEGIN(misc-no-recursion): groups nest, MAX_DEPTH deep at most.

static atom parse_atom(parser *p, style *s);

static atom parse_argument(parser *p, style s) {
    p->at += strspn(p->at, " ");
    if (!*p->at || strchr("}^_", *p->at))
        return fail(p, "an argument is missing");
    return ++s.depth > MAX_DEPTH ? fail(p, "it is nested too deeply") : parse_atom(p, &s);
}

static const char *bracketed(atom a, bool is_needed) {
    return is_needed ? tb_sprintf("(%s)", a.text) : a.text;
}

static atom parse_fraction(parser *p, style s) {
    const atom above = parse_argument(p, s), below = parse_argument(p, s);
    return (atom){tb_sprintf("%s/%s", bracketed(above, above.is_sum),
                             bracketed(below, below.is_sum || below.is_product)),
                  REPORT_SIGN, .is_product = true};
}

static atom parse_command(parser *p, style *s) {
    const char *start = ++p->at;
    while (isalpha((unsigned char)*p->at))
        p->at++;
    p->at += p->at == start && *p->at;
    const char *name = tb_substring(start, (size_t)(p->at - start));
    const report_symbol *symbol = report_symbol_named(name);
    style inner = *s;
    if (symbol && symbol->kind != REPORT_ACCENT)
        return symbol_atom(p, *s, symbol->text, symbol->kind);
    if (tb_listed(FUNCTIONS, name))
        return (atom){name, REPORT_SIGN, .is_function = true};
    if (tb_listed("rm,it,bf,cal", name))
        s->font = font_of(name);
    if (tb_listed(SIZES ",rm,it,bf,cal", name))
        return (atom){.text = ""};
    if (tb_listed("frac,tfrac,dfrac", name))
        return parse_fraction(p, inner);
    if (strcmp(name, "sqrt") == 0 && *p->at != '[') {
        const atom root = parse_argument(p, inner);
        return (atom){tb_sprintf("√%s", bracketed(root, root.is_sum || root.is_product)),
                      .kind = REPORT_SIGN};
    }
    if (!symbol && font_of(name) == MATH)
        return fail(p, tb_sprintf("a picture cannot show \\%s", name));
    inner.accent = symbol ? symbol->text : inner.accent;
    inner.font = symbol ? inner.font : font_of(name);
    return parse_argument(p, inner);
}

// Of two, the shorter goes first and takes no room.
static const char *parse_scripts(parser *p, style s) {
    const char *raised = "", *lowered = "";
    s.is_script = true;
    s.accent = "";
    while (s.font != WORDS && (p->at += strspn(p->at, " "), *p->at == '^' || *p->at == '_')) {
        const bool is_raised = *p->at++ == '^';
        if (*(is_raised ? raised : lowered))
            return fail(p, "two scripts stand in one place").text;
        *(is_raised ? &raised : &lowered) = report_marked(
            is_raised ? p->dialect->raised : p->dialect->lowered, parse_argument(p, s).text);
    }
    const bool is_raised_first = strlen(raised) < strlen(lowered);
    return tb_sprintf("%s%s%s", *raised && *lowered ? p->dialect->overlay : "",
                      is_raised_first ? raised : lowered, is_raised_first ? lowered : raised);
}

typedef struct {
    tb_texts parts;
    atom whole, last;
    int brackets, operands;
    bool is_in_bars;
} list;

// Adds the atom, with the blanks that TeX would give it.
static void append(list *l, atom a, const char *scripts, bool is_tight) {
    if (a.kind == REPORT_BAR)
        a.kind = (l->is_in_bars = !l->is_in_bars) ? REPORT_OPENING : REPORT_CLOSING;
    const bool follows_operand =
        l->last.text && (l->last.kind <= REPORT_SIGN || l->last.kind == REPORT_CLOSING);
    const bool is_between =
        a.kind == REPORT_RELATION || (a.kind == REPORT_OPERATOR && follows_operand);
    const bool is_apart =
        (a.is_function && follows_operand) || (l->last.is_function && a.kind <= REPORT_SIGN);
    const bool goes_on_with_number =
        l->last.text && strchr("0123456789.", *l->last.text) && strchr("0123456789.", *a.text);
    const char *gap = is_between && !is_tight ? " " : "";
    if (l->brackets == 0) {
        l->operands += !goes_on_with_number;
        l->whole.is_sum |= is_between || a.is_sum;
        l->whole.is_product |= l->operands > 1 || a.is_product;
    }
    l->brackets += (a.kind == REPORT_OPENING) - (a.kind == REPORT_CLOSING);
    TB_EXTEND(&l->parts, TB_TEXTS_OF(is_apart ? " " : gap, a.text, scripts, gap));
    l->last = a;
}

// Up to a closing brace, or the end.
static atom parse_list(parser *p, style s) {
    list l = {.whole.kind = REPORT_SIGN};
    while (p->at += s.font == WORDS ? 0 : strspn(p->at, " "), *p->at && *p->at != '}') {
        const bool is_bare_script = s.font != WORDS && strchr("^_", *p->at);
        const atom a = is_bare_script ? (atom){"", .kind = REPORT_SIGN} : parse_atom(p, &s);
        const char *scripts = parse_scripts(p, s);
        if (*a.text || *scripts)
            append(&l, a, scripts, s.is_script);
    }
    l.whole.text = tb_join(l.parts, "");
    return l.whole;
}

static atom parse_atom(parser *p, style *s) {
    if (*p->at == '\\')
        return parse_command(p, s);
    if (*p->at != '{')
        return character_atom(p, *s);
    style inner = *s;
    p->at++;
    const atom group =
        ++inner.depth > MAX_DEPTH ? fail(p, "it is nested too deeply") : parse_list(p, inner);
    if (*p->at != '}')
        return fail(p, "a brace is not closed");
    p->at++;
    return group;
}

// NOLINTEND(misc-no-recursion)

tb_status report_set_formula(const char *tex, const report_dialect *dialect, const char **text) {
    parser p = {tex, dialect, NULL};
    *text = parse_list(&p, (style){MATH, .accent = ""}).text;
    if (*p.at)
        fail(&p, "a brace is not opened");
    return p.fault ? TB_FAIL(TB_BAD_INPUT, "in $%s$, %s", tex, p.fault) : TB_OK;
}
