#include "harness/report/blocks.h"

#include <stdlib.h>

#include "harness/report/escape.h"
#include "harness/report/key.h"
#include "harness/report/notes.h"

static bool starts_block(const report_chart *chart, const report_point *point) {
    return point == chart->points || point->panel != point[-1].panel ||
           point->role != point[-1].role || point->curve != point[-1].curve;
}

static char *describe_block(const report_chart *chart, const report_point *point) {
    json_t *names = json_copy(chart->panel_axes),
           *values = json_copy(json_array_get(chart->panels, (size_t)point->panel));
    if (point->role == REPORT_GUIDE) {
        report_add_names(names, "guide");
        json_array_append(values, json_array_get(chart->guides, (size_t)point->curve));
    } else {
        json_array_extend(names, chart->by);
        for (size_t i = 0; i < json_array_size(chart->by); i++)
            json_array_append(values, report_curve_value(chart, point->curve, i));
    }
    char *text = report_settings(names, values);
    json_decref(values);
    json_decref(names);
    return text;
}

void report_write_blocks(FILE *out, const report_chart *chart) {
    fprintf(out, "# A block for each curve. Columns: x, y, and the ends of %s.\n",
            chart->request.look.stacked ? "its bar" : "y's interval");
    for (const report_point *point = chart->points; point < chart->points + chart->point_count;
         point++) {
        if (starts_block(chart, point)) {
            char *text = describe_block(chart, point);
            fputs(point > chart->points ? "\n\n# " : "# ", out);
            report_put_plain(out, text);
            fputs(point->role == REPORT_MARKED ? " (marked)" : "", out);
            fputs(point->role == REPORT_DOUBT ? " (unconfirmed)\n" : "\n", out);
            free(text);
        }
        fprintf(out, "%.9g %.9g %.9g %.9g\n", point->role == REPORT_LEVEL ? 0 : point->x, point->y,
                point->low, point->high);
    }
}

void report_print_block_styles(FILE *out, const report_chart *chart) {
    const report_point *const end = chart->points + chart->point_count;
    size_t blocks = 0;
    for (const report_point *point = chart->points; point < end; point++)
        blocks += starts_block(chart, point);
    fprintf(out, "curves = %zu; blocks = %zu; b = 0\n", json_array_size(chart->curves), blocks);
    fputs("array panel[blocks]; array role[blocks]; array curve[blocks]; array length[blocks]\n"
          "array colour[blocks]; array dash[blocks]; array marker[blocks]\n",
          out);
    for (const report_point *point = chart->points, *next = NULL; point < end; point = next) {
        for (next = point + 1; next < end && !starts_block(chart, next);)
            next++;
        const report_pen pen = report_pen_of(chart, point);
        fprintf(out,
                "b = b + 1; panel[b] = %d; role[b] = %d; curve[b] = %d; length[b] = %td; "
                "colour[b] = %zu; dash[b] = %zu; marker[b] = %zu\n",
                point->panel + 1, point->role, point->curve + 1, next - point, pen.colour, pen.dash,
                pen.marker);
    }
}
