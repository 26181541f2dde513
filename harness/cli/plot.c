// twinbench plot
#include "harness/cli/reading.h"
#include "harness/figures/keys.h"
#include "harness/figures/plots.h"

// These are a recipe's keys.
static const cli_option chart_options[] = {
    {"x", "COLUMN", "an axis, 'size' or a metric; with --y, in place of the standard charts"},
    {"y", "COLUMNS", "such as seconds, gflops, speedup or error; or a series, such as residual"},
    {"by", "AXES", "up to three, for colours, dashes and markers (default impl)"},
    {"along", "AXIS",
     "join each curve's points in this axis's order, as tol for error against time"},
    {"panels", "AXES", "for rows and columns of panels"},
    {"over", "AXIS=VALUE", "what --y speedup is over; may be repeated"},
    {"mark", "AXIS=VALUE", "the cases to draw as rings"},
    {"bars", "beside|stacked", "draw bars, even if x is a number"},
    {"guide", "LINE", "one of diagonal,pareto,roofline,unity"},
    {"x-label", "TEXT", "it may have mathematics between dollar signs; its unit is added"},
    {"y-label", "TEXT", "the same for y"},
    {"name", "'COLUMN = TEXT'", "what to call an axis or a metric; may be repeated"},
    {"rename", "'AXIS VALUE = TEXT'", "what to call a value; may be repeated"},
    {"x-range", "LOW:HIGH", "such as 1:64, 0:500ms or 1e-12:*"},
    {"y-range", "LOW:HIGH", "the same for y"},
    {"log", "x,y", "the logarithmic scales"},
    {"linear", "x,y", "the linear scales"},
    {"own", "x,y", "the scales that each panel has to itself"},
    {"legend", "PLACE",
     "one of below,above,left,right,none,top-left,top-right,bottom-left,bottom-right"},
    {"width", "LENGTH", "draw for print: one of single,double, or such as 120mm or 3.3in"},
    {"height", "LENGTH", "such as 50mm"},
    {"font-size", "POINTS", "of a figure for print (default 7.5)"},
    {0},
};

// So are these, and each of them asks for LaTeX.
static const cli_option latex_options[] = {
    {"caption", "TEXT", "also write a float and a table in LaTeX, as all below do"},
    {"label", "LABEL", "for \\ref"},
    {"across", "AXES", "whose values are the table's columns"},
    {"rows", "AXES", "that name the table's rows"},
    {"values", "COLUMNS", "that the table shows (default: those of the chart)"},
    {"best", "row|column|none", "where the best is set in bold"},
    {"intervals", "yes|no", "whether the table has them"},
    {"table-caption", "TEXT", "if it is not the figure's"},
    {"table-label", "LABEL", "the same for its label"},
    {"table-width", "LENGTH", "and for its width"},
    {0},
};

static const cli_option options[] = {
    {"title", "TEXT", "drawn above the chart"},
    {"format", "FORMATS", "any of " REPORT_PICTURE_FORMATS " (default svg)"},
    {"out", "DIR|FILE",
     "a folder (default: charts/ beside the results), or one .pdf, .svg, .png or .tex file"},
    {0},
};

static const char *advise(const char *option) {
    static const char *const advice[][2] = {
        {"logx,logy,xlog,ylog,log-x,log-y,loglog,logscale,scale,xscale,yscale,x-scale,y-scale",
         "use --log or --linear with x, y or x,y"},
        {"xlim,xmin,xmax,x-lim,x-min,x-max", "use --x-range LOW:HIGH"},
        {"ylim,ymin,ymax,y-lim,y-min,y-max,range", "use --y-range LOW:HIGH"},
        {"color,colour,colors,colours,hue,group,group-by,groupby,series,style,marker,markers,dash",
         "--by takes the axes for colours, dashes and markers"},
        {"facet,facets,facet-by,subplots,grid,col,row", "use --panels AXES"},
        {"join,connect,lines,path", "use --along AXIS"},
        {"key,legend-position,legend-pos,legend-loc,loc,no-legend,nolegend,no-key",
         "use --legend PLACE"},
        {"size,figsize,aspect,column,single,double", "use --width and --height"},
        {"output,outfile,file,save,pdf,png,svg,tex,latex,table", "use --out FILE, or --format"},
        {"filter,select,only,exclude", "use --where AXIS=VALUES"},
        {"metric,kind,type,bar", "use --x and --y, and --bars for bars"},
        {"columns", "use --across for a table's columns, or 'twinbench report --columns'"},
        {"heading", "use --title"},
        {"dpi", "a PNG with a --width has 600 dots an inch"},
        {"unit,units,x-unit,y-unit,xunit,yunit",
         "name the unit in the label: --y-label 'time (ms)'"},
        {"errorbars,error-bars,ci", "intervals are always drawn"},
        {"script,set,gnuplot,font,palette,linewidth,xticks,yticks,xtics,ytics,recipe,sweep",
         "a recipe and its script can do that; see 'twinbench figures --help'"},
    };
    const figures_key *key = NULL;
    for (int i = 0; i < TB_COUNT(advice); i++)
        if (tb_listed(advice[i][0], option))
            return advice[i][1];
    if (figures_find_key(option, &key) != TB_OK)
        return NULL;
    return tb_listed("quick,full,unconfirmed", figures_key_name(key))
               ? "that is a key of a recipe; see 'twinbench figures --help'"
               : tb_sprintf("did you mean '%s'?", figures_key_name(key));
}

static tb_status read_recipe(const cli_arguments *arguments, bool is_table,
                             figures_recipe *recipe) {
    const report_chart_request *chart = &recipe->chart;
    TB_TRY(cli_read_keys(arguments, chart_options, recipe));
    TB_TRY(cli_read_keys(arguments, latex_options, recipe));
    if (cli_has(arguments, "title"))
        TB_TRY(figures_set_key(recipe, "heading", cli_text(arguments, "title", "")));
    recipe->has_latex = is_table;
    for (const cli_option *option = latex_options; option->name; option++)
        recipe->has_latex |= cli_has(arguments, option->name);
    if (is_table && !chart->y)
        recipe->chart.y = recipe->table.values ? recipe->table.values : "seconds";
    const bool is_own = chart->x || chart->y || chart->by || chart->along || chart->look.bars ||
                        recipe->over.count > 0;
    return is_table || !is_own || (chart->x && chart->y)
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "a chart of your own needs both --x and --y");
}

static void tell_notes(report_illustrations charts) {
    tb_texts told = {0};
    TB_EACH (chart, charts)
        TB_EACH (note, chart.notes)
            if (tb_add_text(&told, note))
                tb_say("%s: %s", chart.title, note);
}

static tb_status run_plot(const tb_catalogue *catalogue, const cli_arguments *arguments,
                          cli_exit *exit_status) {
    report_pictures pictures = {.formats = cli_text(arguments, "format", "svg")};
    report_illustrations charts;
    figures_recipe recipe = {0};
    results_set set;
    TB_TRY(cli_read_picture_file(arguments, &pictures));
    TB_TRY(cli_check_picture_formats(arguments, "format"));
    TB_TRY(read_recipe(arguments, tb_listed(pictures.formats, "tex"), &recipe));
    TB_TRY(cli_read_results(arguments, arguments->operands, &set));
    if (!pictures.file) {
        const char *beside = tb_sprintf("%s/charts", cli_folder_of_results(set.files.items->name));
        pictures.folder = cli_text(arguments, "out", beside);
        pictures.formats = tb_sprintf("%s%s", pictures.formats, recipe.has_latex ? ",pdf" : "");
        pictures.embeds_fonts = cli_has(arguments, "width");
    }
    const tb_status status =
        figures_plot(&pictures, &set, &recipe, cli_texts(arguments, "where"), &charts);
    cli_print_paths(pictures.paths);
    tell_notes(charts);
    if (pictures.lacks_gnuplot)
        tb_say(
            "gnuplot is not installed, so the charts have their scripts and data, but no pictures");
    if (status == TB_OK && pictures.paths.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "nothing to draw: no passed case has numbers for both "
                                     "coordinates; only bench records times");
    return status;
}

const cli_command cli_plot = {
    .name = "plot",
    .operands = "RESULTS... [OPTIONS]",
    .summary = "draw charts of stored results with gnuplot",
    .details = "An axis that is left varying makes panels, never an average. The options are the "
               "keys of a recipe.",
    .options = (const cli_option *const[]){options, cli_where_options, cli_baseline_options,
                                           chart_options, latex_options, NULL},
    .advise = advise,
    .run = run_plot,
};
