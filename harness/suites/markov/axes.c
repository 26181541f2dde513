#include "harness/suites/markov/axes.h"

#include "datasets/markov/explicit.h"
#include "datasets/markov/recipe.h"

const tb_axis markov_chain_axis = {
    .name = "chain",
    .summary = "a PRISM model, a .tra or a Matrix Market file, or a built-in model",
    .kind = TB_FILES,
    .role = TB_PROBLEM_AXIS,
    .choices = MARKOV_MODELS,
    .companions = "sta,lab,srew,trew",
    .companion = markov_companion,
};

const tb_axis markov_type_axis = {
    .name = "chain-type",
    .summary = "whether a .tra or Matrix Market file holds probabilities or rates",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .choices = "dtmc,ctmc",
};

const tb_axis markov_constants_axis = {
    .name = "const",
    .summary = "such as N=16,p=0.5; N=3:7 and T=0:10:100 (first, step, last) sweep",
    .kind = TB_TEXTS,
    .role = TB_PROBLEM_AXIS,
    .split = markov_split_constants,
};

const tb_axis markov_property_axis = {
    .name = "property",
    .summary = "its text, a file of them, or FILE#NAME; by default the steady state",
    .kind = TB_TEXTS,
    .role = TB_PROBLEM_AXIS,
    .input_file = markov_property_file,
    .split = markov_split_properties,
};

const tb_axis markov_omega_axis = {
    .name = "omega",
    .summary = "the relaxation; 1 is plain Jacobi, which oscillates on periodic chains",
    .kind = TB_REALS,
    .fallback = "0.9",
    .least = 0.001,
    .most = 1,
};

static bool has_a_cut(const tb_values *axes) {
    return !tb_is(axes, "impl", "oracle") && !tb_is(axes, "impl", "cusparse");
}

const tb_axis markov_level_axis = {
    .name = "level",
    .summary = "where the diagram is cut: auto, or from 0 to the bits of a state",
    .kind = TB_NAMES,
    .fallback = "auto",
    .applies = has_a_cut,
};

const tb_axis markov_method_axis = {
    .name = "method",
    .summary = "without a time bound: auto picks a solver; gauss-seidel takes one CPU thread",
    .kind = TB_NAMES,
    .fallback = "auto",
    .choices = "auto,jacobi,gauss-seidel",
};

const tb_axis markov_stop_axis = {
    .name = "stop",
    .summary = "at a narrow interval that holds the answer, or unsoundly at a small step",
    .kind = TB_NAMES,
    .fallback = "interval",
    .choices = "interval,relative,absolute",
};

const tb_axis markov_epsilon_axis = {
    .name = "epsilon",
    .summary = "the interval's relative width, or the step, to stop at",
    .kind = TB_REALS,
    .fallback = "1e-6",
    .least = 1e-16,
    .most = 1,
};

const tb_axis markov_iterations_axis = {
    .name = "max-iterations",
    .summary = "of all of a property's stages together",
    .kind = TB_INTEGERS,
    .fallback = "1000000",
    .least = 1,
    .most = 1e12,
};

tb_status markov_resolve_jacobi(tb_values *axes, tb_device device) {
    const char *level = tb_text(axes, "level");
    int64_t number = 0;
    if (!tb_has(axes, "chain"))
        return TB_FAIL(TB_BAD_INPUT, "--chain is needed too: a file, or one of %s", MARKOV_MODELS);
    if (!level || tb_is(axes, "level", "auto"))
        return TB_OK;
    if (!tb_parse_integer(level, &number) || number < 0 || number > INT32_MAX)
        return TB_FAIL(TB_BAD_INPUT, "--level %s: write auto, or a whole number from 0", level);
    tb_set_integer(axes, "level", number);
    return TB_OK;
}

tb_status markov_resolve_check(tb_values *axes, tb_device device) {
    if (!tb_has(axes, "property"))
        tb_set_text(axes, "property", "S=? [ \"init\" ]");
    return markov_resolve_jacobi(axes, device);
}

static markov_stop stop_of(const tb_values *axes) {
    if (tb_is(axes, "stop", "relative"))
        return MARKOV_BY_RELATIVE_STEP;
    return tb_is(axes, "stop", "absolute") ? MARKOV_BY_ABSOLUTE_STEP : MARKOV_BY_INTERVAL;
}

markov_settings markov_settings_of(const tb_values *axes, const markov_backend *backend) {
    const bool is_automatic = !tb_has(axes, "level") || tb_is(axes, "level", "auto");
    return (markov_settings){
        .method = {backend, tb_precision_of(axes),
                   is_automatic ? MARKOV_AUTO_LEVEL : (int)tb_integer(axes, "level"),
                   tb_real(axes, "omega"), tb_is(axes, "method", "gauss-seidel")},
        .stop = stop_of(axes),
        .epsilon = tb_real(axes, "epsilon"),
        .max_iterations = tb_integer(axes, "max-iterations"),
        .is_automatic = tb_is(axes, "method", "auto")};
}
