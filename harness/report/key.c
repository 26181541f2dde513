#include "harness/report/key.h"

#include <stdlib.h>
#include <string.h>

#include "harness/report/labels.h"
#include "harness/report/picture.h"

static size_t style_index(const report_chart *chart, int curve, size_t style) {
    return (size_t)json_integer_value(
        json_array_get(json_array_get(chart->curves, (size_t)curve), style));
}

json_t *report_curve_value(const report_chart *chart, int curve, size_t style) {
    return json_array_get(json_array_get(chart->style_values, style),
                          style_index(chart, curve, style));
}

// Precisions and implementations keep their colours from chart to chart.
static size_t own_colour(const char *axis, const json_t *value) {
    static const char *const usual[][7] = {
        {"precision", "double", "single", "half", "tf32", "bf16"},
        {"impl", "cpu", "gpu", "gpu-paper", "cusparse", "cpu-hybrid", "gpu-naive"}};
    for (int i = 0; i < TB_COUNT(usual) && json_is_string(value); i++)
        for (size_t k = 1; k < 7 && usual[i][k] && strcmp(usual[i][0], axis) == 0; k++)
            if (strcmp(usual[i][k], json_string_value(value)) == 0)
                return k;
    return 0;
}

static size_t colour_of(const report_chart *chart, size_t index) {
    const json_t *values = json_array_get(chart->style_values, 0);
    const char *axis = json_string_value(json_array_get(chart->by, 0));
    bool all_usual = json_array_size(values) > 0;
    for (size_t i = 0; i < json_array_size(values) && all_usual; i++)
        all_usual = own_colour(axis, json_array_get(values, i)) > 0;
    return all_usual ? own_colour(axis, json_array_get(values, index)) : index + 1;
}

// The last value of the second axis, usually the GPU, gets the solid line. So do cases that lack
// it.
static size_t dash_of(const report_chart *chart, size_t index) {
    const json_t *values = json_array_get(chart->style_values, 1);
    if (!values || (int)index == chart->undashed)
        return 1;
    return json_array_size(values) - index - (chart->undashed > (int)index);
}

// Without a third axis, markers follow the colours, which helps in grey print.
report_pen report_pen_of(const report_chart *chart, const report_point *point) {
    if (point->role == REPORT_GUIDE)
        return (report_pen){0, (size_t)point->curve + 1, 1};
    const size_t colour = colour_of(chart, style_index(chart, point->curve, 0));
    return (report_pen){colour, dash_of(chart, style_index(chart, point->curve, 1)),
                        json_array_size(chart->by) == 3 ? style_index(chart, point->curve, 2) + 1
                                                        : colour};
}

char *report_name_value(const report_chart *chart, const char *axis, const json_t *value) {
    char *shown = tb_json_show(value);
    if (json_is_string(value) &&
        (tb_listed("benchmark,impl,device,precision,kernel,solver,run", axis) ||
         tb_listed(chart->request.look.bare, axis)))
        return shown;
    char *text = *shown ? tb_format("%s %s", axis, shown) : tb_format("no %s", axis);
    free(shown);
    return text;
}

// Frees the text.
static void print_entry(FILE *out, report_role role, report_pen pen, char *text) {
    fprintf(out,
            "keys = keys + 1; key_role[keys] = %d; key_colour[keys] = %zu; key_dash[keys] = %zu; "
            "key_marker[keys] = %zu; ",
            role, pen.colour, pen.dash, pen.marker);
    report_set_text(out, "key_text[keys]", report_shorten(text, 44));
}

// Each style is explained by itself.
static void print_style(FILE *out, const report_chart *chart, size_t style) {
    const json_t *values = json_array_get(chart->style_values, style);
    const char *axis = json_string_value(json_array_get(chart->by, style));
    for (size_t i = 0; i < json_array_size(values); i++) {
        const size_t colour = style == 0 ? colour_of(chart, i) : 0,
                     marker = style == 2                                     ? i + 1
                              : style == 0 && json_array_size(chart->by) < 3 ? colour
                                                                             : 1;
        if (style != 1 || !json_is_null(json_array_get(values, i)))
            print_entry(out, REPORT_PLAIN,
                        (report_pen){colour, style == 1 ? dash_of(chart, i) : 1, marker},
                        report_name_value(chart, axis, json_array_get(values, i)));
    }
}

void report_print_key(FILE *out, const report_chart *chart) {
    size_t room = json_array_size(chart->guides) + 2;
    for (size_t style = 0; style < json_array_size(chart->by); style++)
        room += json_array_size(json_array_get(chart->style_values, style));
    fprintf(out,
            "styles = %zu; keys = 0; room = %zu\narray key_text[room]; array key_role[room]\n"
            "array key_colour[room]; array key_dash[room]; array key_marker[room]\n",
            json_array_size(chart->by), room);
    for (size_t style = 0; style < json_array_size(chart->by); style++)
        print_style(out, chart, style);
    for (size_t i = 0; i < json_array_size(chart->guides); i++)
        print_entry(out, REPORT_GUIDE, (report_pen){0, i + 1, 1},
                    tb_json_show(json_array_get(chart->guides, i)));
    if (chart->request.look.mark)
        print_entry(out, REPORT_MARKED, (report_pen){0, 1, 1}, tb_copy(chart->request.look.mark));
    if (chart->has_doubts)
        print_entry(out, REPORT_DOUBT, (report_pen){0, 1, 1}, tb_copy("unconfirmed"));
}
