#include "harness/report/blocks.h"

#include "harness/report/escape.h"
#include "harness/report/key.h"
#include "harness/report/labels.h"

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

static const char *describe_block(const report_chart *chart, const report_point *point) {
    static const char *const marks[] = {"", " (marked)", "", "", " (unconfirmed)"};
    tb_texts settings = {0};
    for (int i = 0; i < chart->panel_axes.count; i++)
        TB_PUSH(&settings, report_setting(chart->panel_axes.items[i],
                                          chart->panels.items[point->panel].values.items[i]));
    if (point->role == REPORT_GUIDE)
        TB_PUSH(&settings, tb_sprintf("guide %s", chart->guides.items[point->curve]));
    for (int i = 0; i < chart->by.count && point->role != REPORT_GUIDE; i++)
        TB_PUSH(
            &settings,
            report_setting(chart->by.items[i],
                           chart->styles[i].items[chart->curves.items[point->curve].places[i]]));
    return tb_sprintf("%s%s", tb_join(settings, ", "), marks[point->role]);
}

void report_write_blocks(FILE *out, const report_chart *chart) {
    const blocks all = blocks_of(chart);
    fprintf(out, "# A block for each curve. Columns: x, y, and the ends of %s.\n",
            chart->request.look.stacked ? "its bar" : "y's interval");
    TB_EACH_AT (block, all) {
        report_put_line(out, report_put_plain, block > all.items ? "\n\n# " : "# ",
                        describe_block(chart, block->items));
        TB_EACH (point, *block)
            fprintf(out, "%.9g %.9g %.9g %.9g\n", point.role == REPORT_LEVEL ? 0 : point.x, point.y,
                    point.low, point.high);
    }
}

void report_print_block_styles(FILE *out, const report_chart *chart) {
    const blocks all = blocks_of(chart);
    fprintf(out, "curves = %d; blocks = %d; b = 0\n", chart->curves.count, all.count);
    fputs("array panel[blocks]; array role[blocks]; array curve[blocks]; array length[blocks]\n"
          "array colour[blocks]; array dash[blocks]; array marker[blocks]\n",
          out);
    TB_EACH (block, all) {
        const report_point *point = block.items;
        const report_pen pen = report_pen_of(chart, point);
        fprintf(out,
                "b = b + 1; panel[b] = %d; role[b] = %d; curve[b] = %d; length[b] = %d; "
                "colour[b] = %d; dash[b] = %d; marker[b] = %d\n",
                point->panel + 1, point->role, point->curve + 1, block.count, pen.colour, pen.dash,
                pen.marker);
    }
}
