#include "harness/figures/measures.h"

#include <math.h>

#include "core/base/text.h"

enum { LEAST_MILLIMETRES = 25, MAX_MILLIMETRES = 1000 };

// A number, and whatever follows it.
static report_limit read_number(const char *text) {
    char *end = NULL;
    const double number = strtod(text, &end);
    return (report_limit){end != text && isfinite(number), number, tb_trim(tb_sprintf("%s", end))};
}

tb_status figures_read_length(const char *text, report_length *length) {
    static const double millimetres[] = {1, 10, 25.4, 25.4 / 72.27};
    const report_limit given = read_number(text);
    const int unit = tb_find_text(TB_TEXTS_OF("mm", "cm", "in", "pt"), given.unit);
    if (tb_listed("single,double", text)) {
        *length = (report_length){
            *text == 's' ? REPORT_COLUMN_MILLIMETRES : REPORT_PAGE_MILLIMETRES, true};
        return TB_OK;
    }
    if (!given.is_given || unit < 0)
        return TB_FAIL(TB_BAD_INPUT, "give one of single,double, or a length in mm, cm, in or pt");
    *length = (report_length){given.number * millimetres[unit], false};
    if (length->millimetres < LEAST_MILLIMETRES || length->millimetres > MAX_MILLIMETRES)
        return TB_FAIL(TB_BAD_INPUT, "give a length from %d to %d mm", LEAST_MILLIMETRES,
                       MAX_MILLIMETRES);
    return TB_OK;
}

tb_status figures_read_points(const char *text, double *points) {
    const report_limit given = read_number(text);
    *points = given.number;
    return given.is_given && tb_listed(",pt", given.unit) && *points >= 4 && *points <= 40
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "give a number of points from 4 to 40");
}

// A unit after the second end goes for the first too.
tb_status figures_read_range(const char *text, report_limit ends[2]) {
    char *rest = tb_before(text + (*text == '['), "]");
    const char *texts[] = {strsep(&rest, ":,"), rest};
    bool is_sound = rest && !strpbrk(rest, ":,") && (!strchr(text, ']') || !strchr(text, ']')[1]);
    for (int i = 0; i < 2 && is_sound; i++) {
        ends[i] = read_number(texts[i]);
        is_sound = ends[i].is_given ? !strpbrk(ends[i].unit, "0123456789*+-(")
                                    : tb_listed(",*", ends[i].unit);
    }
    if (!is_sound)
        return TB_FAIL(TB_BAD_INPUT, "write LOW:HIGH, as in 0:500ms or 1e-12:*");
    ends[0].unit = *ends[0].unit || !ends[1].is_given ? ends[0].unit : ends[1].unit;
    return TB_OK;
}

typedef enum { TOP, BOTTOM, LEFT, RIGHT, CENTRE, INSIDE, OUTSIDE, NONE, WORD_KINDS } word_kind;

// A word may be of two kinds, as "above" is.
static tb_status read_words(const char *text, bool has[WORD_KINDS]) {
    static const char *const kinds[WORD_KINDS] = {
        [TOP] = "top,upper,north,above,over,tmargin",
        [BOTTOM] = "bottom,lower,south,below,under,bmargin",
        [LEFT] = "left,west,lmargin",
        [RIGHT] = "right,east,rmargin",
        [CENTRE] = "center,centre",
        [INSIDE] = "inside",
        [OUTSIDE] = "outside,above,over,below,under,tmargin,bmargin,lmargin,rmargin",
        [NONE] = "none,off"};
    const tb_texts words = tb_split(text, " -_,");
    TB_EACH (word, words) {
        bool is_known = false;
        for (int kind = 0; kind < WORD_KINDS; kind++) {
            has[kind] |= tb_listed(kinds[kind], word);
            is_known |= tb_listed(kinds[kind], word);
        }
        if (!is_known)
            return TB_FAIL(TB_BAD_INPUT,
                           "'%s' is no place; give below, above, left, right, none, or a corner "
                           "such as top-right",
                           word);
    }
    return TB_OK;
}

// Inside, what is not said is the top, and the right.
static double share_of(bool is_first, bool is_last, bool is_centred, double usual) {
    if (is_first || is_last)
        return is_last;
    return is_centred ? 0.5 : usual;
}

tb_status figures_read_legend(const char *text, report_legend *legend) {
    bool has[WORD_KINDS] = {0};
    TB_TRY(read_words(text, has));
    const bool is_level = has[TOP] || has[BOTTOM], is_aside = has[LEFT] || has[RIGHT];
    *legend = (report_legend){REPORT_INSIDE, share_of(has[LEFT], has[RIGHT], has[CENTRE], 1),
                              share_of(has[TOP], has[BOTTOM], has[CENTRE], 0)};
    if (has[NONE])
        legend->place = REPORT_HIDDEN;
    else if (!has[OUTSIDE] && (has[INSIDE] || has[CENTRE] || (is_level && is_aside)))
        legend->place = REPORT_INSIDE;
    else if (is_aside || !is_level)
        legend->place = has[LEFT] ? REPORT_LEFT : REPORT_RIGHT;
    else
        legend->place = has[TOP] ? REPORT_ABOVE : REPORT_BELOW;
    return TB_OK;
}
