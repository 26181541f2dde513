#include "harness/figures/script.h"

#include "harness/figures/commands.h"
#include "harness/figures/keys.h"

typedef enum {
    LASTS,    // Nothing undoes it.
    REPEATED, // Each panel's own scales would.
    STYLE,    // It matters only to what refers to it.
    STRING,   // This and the next three become keys.
    RANGE,
    LEGEND,
    SCALE,
    REFUSED,
} treatment;

typedef struct {
    const char *names; // As figures_abbreviates takes them.
    treatment treatment;
    const char *key; // That which does its job, or NULL.
} option;

static const option options[] = {
    {"lab$el,ar$row,obj$ect,g$rid,bor$der,dasht$ype,dt,zeroa$xis,xzeroa$xis,yzeroa$xis,cl$ip,"
     "enc$oding,x2ti$cs,y2ti$cs,x2l$abel,y2l$abel,x2r$ange,y2r$ange,link,macros,pr$int,loa$dpath",
     LASTS, NULL},
    {"xti$cs,yti$cs,tic$s,fo$rmat", REPEATED, NULL},
    {"st$yle,linet$ype", STYLE, NULL},
    {"tit$le", STRING, "heading"},
    {"xl$abel", STRING, "x-label"},
    {"yl$abel", STRING, "y-label"},
    {"xr$ange", RANGE, "x-range"},
    {"yr$ange", RANGE, "y-range"},
    {"k$ey", LEGEND, "legend"},
    {"log$scale", SCALE, "log"},
    {"si$ze,t$erminal,lmar$gin,rmar$gin,tmar$gin,bmar$gin,mar$gins", REFUSED, "width"},
    {"termopt$ion", REFUSED, "font-size"},
    {"au$toscale", REFUSED, "y-range"},
};

static option option_named(const char *word) {
    for (int i = 0; i < TB_COUNT(options); i++) {
        const tb_texts names = tb_split(options[i].names, ",");
        TB_EACH (name, names)
            if (figures_abbreviates(word, name))
                return options[i];
    }
    return (option){"", REFUSED, NULL};
}

static const char *with_letters(const char *list, const char *letters, bool are_in) {
    const tb_texts named =
        TB_TEXTS_OF(strchr(letters, 'x') ? "x" : "", strchr(letters, 'y') ? "y" : "");
    tb_texts all = tb_without(tb_split(list ? list : "", ","), named);
    if (are_in)
        TB_EXTEND(&all, named);
    return tb_join(all, ",");
}

static bool set_scale(report_look *look, const char *rest, bool is_log) {
    const char *letters = *rest ? figures_take_word(&rest) : "xy";
    look->log = with_letters(look->log, letters, is_log);
    look->linear = with_letters(look->linear, letters, !is_log);
    return tb_listed("x,y,xy,yx", letters) && tb_listed(",10", rest);
}

// Returns whether the key can do all that the command says. To gnuplot a legend is inside, unless
// it is told otherwise.
static bool set_as_key(figures_recipe *recipe, option o, const char *rest, bool is_set) {
    const char *value = rest;
    if (o.treatment == SCALE)
        return set_scale(&recipe->chart.look, rest, is_set);
    if (o.treatment == STRING)
        value = is_set && *rest ? figures_string_in(rest) : "";
    if (o.treatment == LEGEND && is_set)
        value = tb_listed(",on,default", rest) ? "below" : tb_sprintf("inside %s", rest);
    if (o.treatment == LEGEND && !is_set)
        value = "none";
    return value && figures_set_key(recipe, o.key, value) == TB_OK;
}

static bool refers_to_styles(const char *script) {
    return strstr(script, " ls ") || strstr(script, " linestyle ") || strstr(script, " as ") ||
           strstr(script, " arrowstyle ") || strstr(script, " lt ") || strstr(script, " boxed");
}

static tb_status refuse(const figures_command *command, option o) {
    if (o.key)
        return TB_FAIL(TB_BAD_INPUT, "'%s' cannot take effect%s; use the key '%s'", command->text,
                       command->is_nested ? " under a condition or in a loop" : "", o.key);
    return TB_FAIL(TB_BAD_INPUT,
                   "'%s' would have no effect on this figure; see the variables at the top of a "
                   "figure's .gp file, or draw it yourself and end the script with 'exit'",
                   command->text);
}

// The ticks that twinbench would place have labels of their own, which no format changes.
static void repeat(report_look *look, const figures_command *command, const char *word,
                   const char *rest) {
    const bool is_format = *word == 'f' && *command->text == 's';
    if (is_format && *rest != 'y')
        TB_PUSH(&look->overrides, "if (categories == 0) { set xtics autofreq }");
    if (is_format && (*rest != 'x' || rest[1] == 'y'))
        TB_PUSH(&look->overrides, "set ytics autofreq");
    TB_PUSH(&look->overrides, command->text);
}

// `*is_done` is whether a key now does its job.
static tb_status read_set(const char *script, const figures_command *command, const char *rest,
                          figures_recipe *recipe, bool *is_done) {
    const char *word = figures_take_word(&rest);
    if (strcmp(word, "for") == 0 && strchr(rest, ']')) {
        rest = strchr(rest, ']') + 1;
        rest += strspn(rest, " \t");
        word = figures_take_word(&rest);
    }
    const option o = option_named(word);
    if (o.treatment == LASTS || (o.treatment == STYLE && refers_to_styles(script)))
        return TB_OK;
    if (o.treatment == STYLE || o.treatment == REFUSED || command->is_nested)
        return refuse(command, o);
    if (o.treatment == REPEATED) {
        repeat(&recipe->chart.look, command, word, rest);
        return TB_OK;
    }
    *is_done = set_as_key(recipe, o, rest, *command->text == 's');
    return *is_done ? TB_OK : refuse(command, o);
}

// A label that is a plain string gains mathematics and a unit, and a width reaches the float.
static bool assign_as_key(figures_recipe *recipe, const char *variable, const char *value) {
    report_look look = recipe->chart.look;
    const bool is_width = strcmp(variable, "millimetres") == 0;
    const char *text = is_width ? tb_sprintf("%smm", value) : figures_string_in(value);
    if (!text || !(is_width || tb_listed("x_label,y_label", variable)) ||
        (!*text && *variable == 'y'))
        return false;
    if (!strstr(value, "\\n") &&
        figures_set_key(recipe, is_width ? "width" : variable, text) == TB_OK)
        return true;
    recipe->chart.look = look;
    return false;
}

// Ticks that a script places or formats are in the unit of the data.
static const char *own_ticks_of(const char *script) {
    const bool has_format = strstr(script, "set fo") != NULL;
    return tb_join(TB_TEXTS_OF(has_format || strstr(script, "set xti") ? "x" : "",
                               has_format || strstr(script, "set yti") ? "y" : ""),
                   ",");
}

static bool draws_for_itself(figures_commands commands) {
    TB_EACH (command, commands) {
        const char *verb = figures_take_word(&command.text);
        if (!command.is_nested && tb_listed("exit,quit,q", verb))
            return true;
    }
    return false;
}

tb_status figures_read_script(const char *script, figures_recipe *recipe, const char **fault) {
    const figures_commands commands = figures_commands_of(script);
    char *left = tb_sprintf("%s", script);
    recipe->chart.look.script = left;
    recipe->chart.look.own_ticks = own_ticks_of(script);
    if (draws_for_itself(commands))
        return TB_OK;
    TB_EACH_AT (command, commands) {
        const char *rest = command->text, *verb = figures_take_word(&rest);
        bool is_done = false;
        *fault = script + command->start;
        if (*rest == '=' && !command->is_nested)
            is_done = assign_as_key(recipe, verb, rest + 1 + strspn(rest + 1, " \t"));
        else if (*rest != '=' &&
                 (figures_abbreviates(verb, "se$t") || figures_abbreviates(verb, "uns$et")))
            TB_TRY(read_set(script, command, rest, recipe, &is_done));
        if (is_done)
            memset(left + command->start, ' ', command->end - command->start);
    }
    return TB_OK;
}
