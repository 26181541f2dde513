// The axes of the Wilson-clover matrix and of its solvers.
#include "core/base/list.h"
#include "harness/suites/lattice/solving.h"

// Double needs no mixing, but rounding still builds up in its iterated residual.
static const double delta_in_double = 1e-4;

const tb_axis lattice_mass_axis = {
    .name = "mass",
    .summary = "the bare quark mass, in place of kappa = 1 / (2 (mass + 1 + 3 / anisotropy))",
    .kind = TB_REALS,
    .role = TB_PROBLEM_AXIS,
    .least = -1e6,
    .most = 1e6,
};

const tb_axis lattice_kappa_axis = {
    .name = "kappa",
    .summary = "the hopping parameter; by default 0.96 of the free field's critical one, 0.12",
    .kind = TB_REALS,
    .role = TB_PROBLEM_AXIS,
    .most = 1e30,
};

const tb_axis lattice_csw_axis = {
    .name = "csw",
    .summary = "the clover coefficient; 0 gives Wilson fermions",
    .kind = TB_REALS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "0",
    .least = -1e3,
    .most = 1e3,
};

const tb_axis lattice_solver_axis = {
    .name = "solver",
    .summary = "CG on the normal equations, BiCGstab, or multigrid for light quarks",
    .kind = TB_NAMES,
    .fallback = "bicgstab",
    .choices = "cg,bicgstab,multigrid",
};

static bool is_multigrid(const tb_values *axes) {
    return tb_is(axes, "solver", "multigrid");
}

static bool is_krylov(const tb_values *axes) {
    return !is_multigrid(axes);
}

const tb_axis lattice_levels_axis = {
    .name = "levels",
    .summary = "of multigrid; by default enough that the last can be solved directly",
    .kind = TB_INTEGERS,
    .least = 2,
    .most = LATTICE_MAX_LEVELS,
    .applies = is_multigrid,
};

const tb_axis lattice_block_axis = {
    .name = "block",
    .summary = "multigrid's first aggregates, as 4 or 4x4x4x2; by default as near to 4^4 as fits",
    .kind = TB_NAMES,
    .applies = is_multigrid,
};

const tb_axis lattice_vectors_axis = {
    .name = "vectors",
    .summary = "multigrid's near-null vectors on the first level; by default 24",
    .kind = TB_INTEGERS,
    .least = 1,
    .most = LATTICE_MAX_VECTORS,
    .applies = is_multigrid,
};

static bool is_mixed(const tb_values *axes) {
    return !tb_is(axes, "precision", "double") && is_krylov(axes);
}

const tb_axis lattice_mixing_axis = {
    .name = "mixing",
    .summary = "how a lower precision gets to double: reliable updates, or defect correction",
    .kind = TB_NAMES,
    .fallback = "reliable",
    .choices = "reliable,defect",
    .applies = is_mixed,
};

static bool is_reliable(const tb_values *axes) {
    return tb_is(axes, "mixing", "reliable");
}

const tb_axis lattice_delta_axis = {
    .name = "delta",
    .summary = "update when the residual has fallen to this share of its peak",
    .kind = TB_REALS,
    .fallback = "0.1",
    .least = 1e-9,
    .most = 0.999999,
    .applies = is_reliable,
};

static bool is_defect(const tb_values *axes) {
    return tb_is(axes, "mixing", "defect");
}

const tb_axis lattice_inner_tol_axis = {
    .name = "inner-tol",
    .summary =
        "restart when the residual has fallen by this factor; by default 1e-5, and 1e-2 in half",
    .kind = TB_REALS,
    .least = 1e-9,
    .most = 0.999999,
    .applies = is_defect,
};

const tb_axis lattice_precondition_axis = {
    .name = "precondition",
    .summary = "solve the Schur system on the even sites, or M itself",
    .kind = TB_NAMES,
    .fallback = "even-odd",
    .choices = "even-odd,none",
    .applies = is_krylov,
};

const tb_axis lattice_tol_axis = {
    .name = "tol",
    .summary = "the limit on |b - M x| / |b|, over the whole lattice",
    .kind = TB_REALS,
    .fallback = "1e-12",
    .least = 1e-20,
    .most = 0.5,
};

const tb_axis lattice_max_iterations_axis = {
    .name = "max-iterations",
    .summary = "the cap, for each source",
    .kind = TB_INTEGERS,
    .fallback = "20000",
    .least = 1,
    .most = 1e7,
};

static tb_status resolve_kappa(tb_values *axes) {
    const double hops = 1 + 3 / tb_real(axes, "anisotropy"), mass = tb_real(axes, "mass");
    const double kappa = (tb_has(axes, "mass") ? 1 : 0.96) / (2 * (mass + hops));
    if (mass + hops <= 0)
        return TB_FAIL(TB_BAD_INPUT, "--mass %g gives no positive kappa: it must be over %g", mass,
                       -hops);
    if (!tb_has(axes, "kappa"))
        tb_set_real(axes, "kappa", kappa);
    if (tb_has(axes, "mass") && tb_real(axes, "kappa") != kappa)
        return TB_FAIL(TB_BAD_INPUT, "give --kappa or --mass, not both: mass %g is kappa %.17g",
                       mass, kappa);
    return TB_OK;
}

static tb_status check_above_roundoff(const tb_values *axes, const char *name) {
    const double u = tb_unit_roundoff(tb_precision_of(axes));
    if (tb_has(axes, name) && tb_real(axes, name) <= u)
        return TB_FAIL(TB_BAD_INPUT,
                       "--%s %g is outside its range: it must lie between the rounding unit of %s "
                       "precision, %.2g, and 1",
                       name, tb_real(axes, name), tb_text(axes, "precision"), u);
    return TB_OK;
}

// It stays zero if the axis is absent.
static bool read_block(const tb_values *axes, int block[LATTICE_DIMENSIONS]) {
    if (!tb_has(axes, "block"))
        return true;
    int64_t extent[LATTICE_DIMENSIONS] = {0};
    if (!lattice_parse_extents(tb_text(axes, "block"), extent))
        return false;
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
        if (extent[mu] < 1 || extent[mu] > INT32_MAX)
            return false;
        block[mu] = (int)extent[mu];
    }
    return true;
}

static lattice_shape_wishes wishes_of(const tb_values *axes) {
    lattice_shape_wishes wishes = {(int)tb_integer(axes, "levels"),
                                   .vectors = (int)tb_integer(axes, "vectors")};
    read_block(axes, wishes.block);
    return wishes;
}

tb_status lattice_shape_of(const tb_values *axes, lattice_shape *shape) {
    *shape = (lattice_shape){0};
    if (!is_multigrid(axes))
        return TB_OK;
    if (tb_integer(axes, "ranks") > 1)
        return TB_FAIL(TB_UNSUPPORTED, "multigrid runs on one rank");
    const lattice_geometry geometry = lattice_slab_for(axes);
    return lattice_choose_shape(&geometry, wishes_of(axes), shape);
}

tb_status lattice_solving_resolve(tb_values *axes, tb_device device) {
    TB_TRY(resolve_kappa(axes));
    if (!read_block(axes, (int[LATTICE_DIMENSIONS]){0}))
        return TB_FAIL(TB_BAD_INPUT, "--block %s: give one whole number, or four as in 4x4x4x2",
                       tb_text(axes, "block"));
    if (is_defect(axes) && !tb_has(axes, "inner-tol"))
        tb_set_real(axes, "inner-tol", tb_precision_of(axes) == TB_SINGLE ? 1e-5 : 1e-2);
    TB_TRY(check_above_roundoff(axes, "delta"));
    TB_TRY(check_above_roundoff(axes, "inner-tol"));
    return lattice_resolve(axes, device);
}

static lattice_method method_of(const tb_values *axes) {
    if (is_multigrid(axes))
        return LATTICE_MULTIGRID;
    return tb_is(axes, "solver", "cg") ? LATTICE_CG : LATTICE_BICGSTAB;
}

// Multigrid is set beside BiCGstab with reliable updates.
static double delta_of(const tb_values *axes) {
    if (tb_is(axes, "precision", "double"))
        return delta_in_double;
    return is_multigrid(axes) ? 0.1 : tb_real(axes, "delta");
}

lattice_solver_options lattice_solver_options_of(const tb_values *axes) {
    return (lattice_solver_options){
        .inner = lattice_operator_of(axes),
        .kappa = tb_real(axes, "kappa"),
        .csw = tb_real(axes, "csw"),
        .method = method_of(axes),
        .even_odd = !tb_is(axes, "precondition", "none"),
        .fused = true,
        .tolerance = tb_real(axes, "tol"),
        .max_iterations = (int)tb_integer(axes, "max-iterations"),
        .delta = delta_of(axes),
        .inner_tolerance = tb_real(axes, "inner-tol"),
        .shape = wishes_of(axes),
    };
}

void lattice_solving_stop_early(tb_values *axes) {
    tb_set_real(axes, "tol", 100 * tb_real(axes, "tol"));
}
