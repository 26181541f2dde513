#include "harness/cli/drawing.h"

#include <stdlib.h>

#include "core/base/files.h"
#include "harness/report/html.h"
#include "harness/report/plot.h"
#include "harness/run/axes.h"

tb_status cli_check_picture_formats(const cli_arguments *arguments, const char *option) {
    const tb_axis axis = {.name = option, .kind = TB_NAMES, .choices = REPORT_PICTURE_FORMATS};
    json_t *formats = json_array();
    const tb_status status = run_parse_values(&axis, cli_text(arguments, option, "svg"), formats);
    json_decref(formats);
    return status;
}

tb_status cli_tell_of_charts(const report_pictures *pictures, tb_status status) {
    const size_t count = json_array_size(pictures->paths);
    if (status != TB_OK && status != TB_SYSTEM_ERROR)
        cli_say("warning: %s", tb_reason());
    if (*pictures->font_trouble.text)
        cli_say("warning: the SVG files lack their font: %s", pictures->font_trouble.text);
    if (pictures->lacks_gnuplot)
        cli_say("gnuplot is not installed, so %s has each chart's script and data, but no pictures",
                pictures->folder);
    else if (count > 0)
        cli_say("%zu chart%s in %s", count, count == 1 ? " is" : "s are", pictures->folder);
    json_decref(pictures->paths);
    return status == TB_SYSTEM_ERROR ? status : TB_OK;
}

typedef struct {
    const results_set *set;
    const json_t *charts;
} page;

static tb_status write_page(FILE *out, const void *subject) {
    const page *p = subject;
    report_print_page(out, p->set, NULL, p->charts);
    return TB_OK;
}

tb_status cli_write_page(const char *folder, const results_set *set, const json_t *charts) {
    char *path = tb_format("%s/" REPORT_PAGE_NAME, folder);
    const tb_status status = tb_write_file(path, write_page, &(page){set, charts});
    if (status == TB_OK)
        cli_say("the report is %s", path);
    free(path);
    return status;
}

tb_status cli_draw_standard(const char *folder, const results_set *set) {
    char *own = tb_format("%s/charts", folder);
    report_pictures pictures = {.folder = own, .formats = "svg", .paths = json_array()};
    tb_status status = report_plot_standard(&(report_plotter){.set = set, .pictures = &pictures});
    json_t *charts = report_charts_at(pictures.paths);
    status = cli_tell_of_charts(&pictures, status);
    if (status == TB_OK)
        status = cli_write_page(folder, set, charts);
    json_decref(charts);
    free(own);
    return status;
}
