#include "harness/suites/lattice/field_axes.h"

#include <unistd.h>

#include "core/lattice/halo.h"
#include "datasets/lattice/gauge_file.h"
#include "datasets/lattice/generate.h"

bool lattice_reads_file(const tb_values *axes) {
    return !tb_listed(LATTICE_GENERATED_GAUGES, tb_text(axes, "gauge"));
}

static bool is_quenched(const tb_values *axes) {
    return tb_is(axes, "gauge", "quenched");
}

const tb_axis lattice_gauge_axis = {
    .name = "gauge",
    .summary = "a NERSC, ILDG, SciDAC or MILC file, or a field to generate",
    .kind = TB_FILES,
    .role = TB_PROBLEM_AXIS,
    .fallback = "random",
    .choices = LATTICE_GENERATED_GAUGES,
};

const tb_axis lattice_beta_axis = {
    .name = "beta",
    .summary = "the coupling of a quenched field",
    .kind = TB_REALS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "6",
    .most = 1e6,
    .applies = is_quenched,
};

const tb_axis lattice_volume_axis = {
    .name = "volume",
    .summary = "even extents: 24x24x24x64, 24^3x64, or 24 for 24^4; by default the file's, or 8",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
};

const tb_axis lattice_anisotropy_axis = {
    .name = "anisotropy",
    .summary = "hops in space are divided by this",
    .kind = TB_REALS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "1",
    .least = 1e-3,
    .most = 1e3,
};

const tb_axis lattice_boundary_axis = {
    .name = "time-boundary",
    .summary = "the fermions' boundary in time; space is periodic",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .fallback = "antiperiodic",
    .choices = "antiperiodic,periodic",
};

const tb_axis lattice_reunitarise_axis = {
    .name = "reunitarise",
    .summary = "whether a file's links are projected on SU(3); by default only to compress or "
               "gauge-fix them",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .choices = "no,yes",
    .applies = lattice_reads_file,
};

const tb_axis lattice_rhs_axis = {
    .name = "rhs",
    .summary = "the number of right-hand sides",
    .kind = TB_INTEGERS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "1",
    .least = 1,
    .most = 1024,
};

const tb_axis lattice_recon_axis = {
    .name = "recon",
    .summary = "the numbers stored for each link",
    .kind = TB_INTEGERS,
    .fallback = "18",
    .choices = "18,12,8",
};

const tb_axis lattice_gauge_fix_axis = {
    .name = "gauge-fix",
    .summary = "in the temporal gauge, time links are 1 and are not loaded",
    .kind = TB_NAMES,
    .fallback = "none",
    .choices = "none,temporal",
};

const tb_axis lattice_ranks_axis = {
    .name = "ranks",
    .summary = "the MPI processes that share the lattice, each with its --threads",
    .kind = TB_INTEGERS,
    .fallback = "1",
    .least = 1,
    .most = 1 << 20,
};

bool lattice_alters_links(const tb_values *axes) {
    return tb_integer(axes, "recon") != 18 || tb_is(axes, "gauge-fix", "temporal");
}

static tb_status find_geometry(const tb_values *axes, lattice_geometry *geometry) {
    const char *volume = tb_text(axes, "volume"), *path = tb_text(axes, "gauge");
    if (!lattice_reads_file(axes))
        return lattice_geometry_parse(volume ? volume : "8", geometry);
    lattice_file file;
    const tb_status status = lattice_file_open(path, volume, &file);
    *geometry = file.geometry;
    lattice_file_close(&file);
    if (status != TB_OK && access(path, F_OK) != 0)
        return TB_FAIL(status, "%s%s", tb_reason(),
                       tb_suggest(LATTICE_GENERATED_GAUGES, path).text);
    return status;
}

tb_status lattice_resolve(tb_values *axes, tb_device device) {
    lattice_geometry geometry;
    TB_TRY(find_geometry(axes, &geometry));
    tb_set_text(axes, "volume", lattice_geometry_show(&geometry).text);
    if (lattice_reads_file(axes) && !tb_has(axes, "reunitarise"))
        tb_set_text(axes, "reunitarise", lattice_alters_links(axes) ? "yes" : "no");
    return TB_OK;
}

static lattice_geometry geometry_of(const tb_values *axes) {
    lattice_geometry geometry = {0};
    lattice_geometry_parse(tb_text(axes, "volume"), &geometry); // Resolved, so it parses.
    return geometry;
}

lattice_geometry lattice_slab_for(const tb_values *axes) {
    return lattice_slab_of(geometry_of(axes), tb_ranks());
}

tb_status lattice_supports_one_rank(const tb_values *axes) {
    return tb_integer(axes, "ranks") == 1 ? lattice_supports(axes)
                                          : TB_FAIL(TB_UNSUPPORTED, "it runs on one rank");
}

tb_status lattice_supports(const tb_values *axes) {
    if (tb_precision_of(axes) > TB_HALF)
        return TB_FAIL(TB_UNSUPPORTED,
                       "the lattice suite has the precisions double, single and half");
    const lattice_geometry whole = geometry_of(axes);
    if (!lattice_can_split(&whole, (int)tb_integer(axes, "ranks")))
        return TB_FAIL(TB_UNSUPPORTED,
                       "%d ranks do not divide the %d time slices into slabs of an even number",
                       (int)tb_integer(axes, "ranks"), whole.extent[LATTICE_T]);
    if (lattice_alters_links(axes) && tb_is(axes, "reunitarise", "no"))
        return TB_FAIL(TB_UNSUPPORTED,
                       "links must be reunitarised to be compressed or gauge-fixed");
    return TB_OK;
}

double lattice_sites_of(const tb_values *axes) {
    return (double)geometry_of(axes).sites;
}

double lattice_link_bytes(const tb_values *axes, tb_precision precision, int recon) {
    const double time_links = tb_is(axes, "gauge-fix", "temporal")
                                  ? tb_real(axes, "ranks") / geometry_of(axes).extent[LATTICE_T]
                                  : 1;
    return (3 + time_links) * recon * (double)tb_precision_bytes(precision);
}

lattice_operator lattice_operator_of(const tb_values *axes) {
    return (lattice_operator){
        .precision = tb_precision_of(axes),
        .recon = (int)tb_integer(axes, "recon"),
        .weights = {.space = 1 / tb_real(axes, "anisotropy"),
                    .boundary = tb_is(axes, "time-boundary", "antiperiodic") ? -1 : 1},
        .writes = {true, true},
    };
}

tb_needs lattice_needs_of_a_rank(const tb_values *axes, tb_needs whole) {
    const double ranks = tb_real(axes, "ranks"), slices = geometry_of(axes).extent[LATTICE_T];
    const double halo = ranks > 1 ? 1 / ranks + 2 * LATTICE_HALO_SLICES / slices : 0;
    whole.host_bytes *= 1 / ranks + halo / 2;
    whole.device_bytes /= ranks;
    return whole;
}
