#include "harness/results/ceilings.h"

#include <math.h>
#include <string.h>

results_roof results_roof_over(const results_case *c, results_ceilings ceilings, const char *kernel,
                               const char *precision) {
    const double threads = fmax(-1, tb_number(tb_get(c->axes, "threads")));
    results_roof roof = {0};
    TB_EACH (ceiling, ceilings) {
        if (strcmp(ceiling.device, c->device) != 0 || ceiling.threads != threads)
            continue;
        roof.gbytes_per_second = fmax(roof.gbytes_per_second, ceiling.gbytes_per_second);
        if (strcmp(ceiling.kernel, kernel) == 0 && strcmp(ceiling.precision, precision) == 0)
            roof.gflops = fmax(roof.gflops, ceiling.gflops);
    }
    return roof;
}
