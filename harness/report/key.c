#include "harness/report/key.h"

#include <string.h>

#include "harness/report/labels.h"
#include "harness/report/picture.h"

enum { COLOUR, DASH, MARKER };

// Precisions and implementations keep their colours from chart to chart. Others have 0.
static int own_colour(const char *axis, tb_value value) {
    if (strcmp(axis, "precision") == 0)
        return 1 + tb_find_text(TB_TEXTS_OF("double", "single", "half", "tf32", "bf16"),
                                tb_string_of(value));
    if (strcmp(axis, "impl") == 0)
        return 1 + tb_find_text(TB_TEXTS_OF("cpu", "gpu", "gpu-paper", "cusparse", "cpu-hybrid",
                                            "gpu-naive"),
                                tb_string_of(value));
    return 0;
}

static int colour_of(const report_chart *chart, int place) {
    if (chart->by.count == 0)
        return 1;
    TB_EACH (value, chart->styles[COLOUR])
        if (own_colour(chart->by.items[COLOUR], value) == 0)
            return place + 1;
    return own_colour(chart->by.items[COLOUR], chart->styles[COLOUR].items[place]);
}

// The last value of the second axis, usually the GPU, gets the solid line. So do cases that lack
// it.
static int dash_of(const report_chart *chart, int place) {
    const tb_value_list values = chart->styles[DASH];
    int dash = 1;
    for (int later = place + 1; later < values.count && tb_is_present(values.items[place]); later++)
        dash += tb_is_present(values.items[later]);
    return dash;
}

// Without a third axis, markers follow the colours, which helps in grey print.
report_pen report_pen_of(const report_chart *chart, const report_point *point) {
    if (point->role == REPORT_GUIDE)
        return (report_pen){0, point->curve + 1, 1};
    const int *places = chart->curves.items[point->curve].places,
              colour = colour_of(chart, places[COLOUR]);
    return (report_pen){colour, dash_of(chart, places[DASH]),
                        chart->by.count > MARKER ? places[MARKER] + 1 : colour};
}

const char *report_name_value(const report_chart *chart, const char *axis, tb_value value) {
    if (value.kind == TB_VALUE_TEXT &&
        (tb_listed("benchmark,impl,device,precision,kernel,solver,run", axis) ||
         tb_listed(chart->request.look.bare, axis)))
        return value.text;
    return *report_setting(axis, value) ? report_setting(axis, value) : tb_sprintf("no %s", axis);
}

static void print_entry(FILE *out, report_role role, report_pen pen, const char *text) {
    fprintf(out,
            "keys = keys + 1; key_role[keys] = %d; key_colour[keys] = %d; key_dash[keys] = %d; "
            "key_marker[keys] = %d; ",
            role, pen.colour, pen.dash, pen.marker);
    report_set_text(out, "key_text[keys]", report_shorten(text, 44));
}

// Each style is explained by itself.
static report_pen sample_pen(const report_chart *chart, int style, int place) {
    if (style == DASH)
        return (report_pen){0, dash_of(chart, place), 1};
    if (style == MARKER)
        return (report_pen){0, 1, place + 1};
    const int colour = colour_of(chart, place);
    return (report_pen){colour, 1, chart->by.count > MARKER ? 1 : colour};
}

void report_print_key(FILE *out, const report_chart *chart) {
    const tb_value_list *styles = chart->styles;
    fprintf(out,
            "styles = %d; keys = 0; room = %d\narray key_text[room]; array key_role[room]\n"
            "array key_colour[room]; array key_dash[room]; array key_marker[room]\n",
            chart->by.count,
            styles[COLOUR].count + styles[DASH].count + styles[MARKER].count + chart->guides.count +
                2);
    for (int style = 0; style < chart->by.count; style++)
        for (int i = 0; i < styles[style].count; i++)
            if (style != DASH || tb_is_present(styles[style].items[i]))
                print_entry(
                    out, REPORT_PLAIN, sample_pen(chart, style, i),
                    report_name_value(chart, chart->by.items[style], styles[style].items[i]));
    for (int i = 0; i < chart->guides.count; i++)
        print_entry(out, REPORT_GUIDE, (report_pen){0, i + 1, 1}, chart->guides.items[i]);
    if (chart->request.look.mark)
        print_entry(out, REPORT_MARKED, (report_pen){0, 1, 1}, chart->request.look.mark);
    if (chart->has_doubts)
        print_entry(out, REPORT_DOUBT, (report_pen){0, 1, 1}, "unconfirmed");
}
