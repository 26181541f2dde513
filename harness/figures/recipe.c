#include "harness/figures/recipe.h"

#include <fnmatch.h>

bool figures_fits(const char *glob, const char *name, const char *separator) {
    return fnmatch(glob, name, 0) == 0 || fnmatch(glob, tb_before(name, separator), 0) == 0;
}

bool figures_sweep_has(const figures_sweep *sweep, const char *benchmark) {
    for (int i = 0; i < sweep->common.count && *sweep->common.items[i] != '-'; i++)
        if (figures_fits(sweep->common.items[i], benchmark, "/"))
            return true;
    return false;
}

bool figures_sweeps(const figures_recipe *recipe, const char *benchmark) {
    TB_EACH_AT (sweep, recipe->sweeps)
        if (figures_sweep_has(sweep, benchmark))
            return true;
    return false;
}
