#include "harness/report/blocks.h"

#include "harness/report/escape.h"
#include "harness/report/labels.h"
#include "harness/report/markup.h"

typedef TB_LIST(report_points) blocks;

static blocks blocks_of(const report_chart *chart) {
    blocks all = {0};
    TB_EACH_AT (point, chart->points) {
        if (all.count == 0 || point->panel != point[-1].panel || point->role != point[-1].role ||
            point->curve != point[-1].curve)
            TB_PUSH(&all, {.items = point});
        all.items[all.count - 1].count++;
    }
    return all;
}

static const char *setting_of(const report_chart *chart, const char *axis, tb_value value) {
    const char *name = report_given_value_name(&chart->request.names, axis, value);
    return report_setting(axis, name ? tb_text_value(report_as_plain(name)) : value);
}

static const char *describe_block(const report_chart *chart, const report_point *point) {
    static const char *const marks[] = {"", " (marked)", "", "", " (unconfirmed)", " (apart)"};
    tb_texts settings = {0};
    for (int i = 0; i < chart->panel_axes.count; i++)
        TB_PUSH(&settings, setting_of(chart, chart->panel_axes.items[i],
                                      chart->panels.items[point->panel].values.items[i]));
    if (point->role == REPORT_GUIDE)
        TB_PUSH(&settings,
                tb_sprintf("guide %s", report_as_plain(chart->guides.items[point->curve])));
    for (int i = 0; i < chart->by.count && point->role != REPORT_GUIDE; i++)
        if (chart->styles[i].count > 1)
            TB_PUSH(
                &settings,
                setting_of(chart, chart->by.items[i],
                           chart->styles[i].items[chart->curves.items[point->curve].places[i]]));
    return tb_sprintf("%s%s", tb_join(settings, ", "), marks[point->role]);
}

static bool has_intervals_along_x(const report_chart *chart) {
    TB_EACH (point, chart->points)
        if (point.left < point.right)
            return true;
    return false;
}

void report_write_blocks(FILE *out, const report_chart *chart) {
    const blocks all = blocks_of(chart);
    const bool is_wide = has_intervals_along_x(chart);
    fprintf(out, "# A block for each curve. Columns: x, y, and the ends of %s%s.\n",
            report_is_stacked(chart) ? "its bar" : "y's interval", is_wide ? " and of x's" : "");
    TB_EACH_AT (block, all) {
        report_put_line(out, report_put_plain, block > all.items ? "\n\n# " : "# ",
                        describe_block(chart, block->items));
        TB_EACH (point, *block) {
            fprintf(out, "%.9g %.9g %.9g %.9g", point.role == REPORT_LEVEL ? 0 : point.x, point.y,
                    point.low, point.high);
            fprintf(out, is_wide ? " %.9g %.9g\n" : "\n", point.left, point.right);
        }
    }
}

void report_print_block_styles(FILE *out, const report_chart *chart, const report_pens *pens) {
    const blocks all = blocks_of(chart);
    fprintf(out, "styles = %d; curves = %d; blocks = %d; has_x_intervals = %d; b = 0\n",
            chart->by.count, chart->curves.count, all.count, has_intervals_along_x(chart));
    fputs("array panel[blocks]; array role[blocks]; array curve[blocks]; array length[blocks]\n"
          "array colour[blocks]; array dash[blocks]; array marker[blocks]\n",
          out);
    TB_EACH (block, all) {
        const report_point *point = block.items;
        const report_pen pen = point->role == REPORT_GUIDE
                                   ? report_pen_of_guide(pens, point->curve)
                                   : report_pen_of_curve(pens, chart->curves.items[point->curve]);
        fprintf(out,
                "b = b + 1; panel[b] = %d; role[b] = %d; curve[b] = %d; length[b] = %d; "
                "colour[b] = %d; dash[b] = %d; marker[b] = %d\n",
                point->panel + 1, point->role, point->curve + 1, block.count, pen.colour, pen.dash,
                pen.marker);
    }
}
