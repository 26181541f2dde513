// The fused steps of the block path: their plan, and on a GPU their results.
#include <math.h>

#include "core/circuit/engine.h"
#include "reference/circuit/backend.h"
#include "tests/support/circuit.h"
#include "tests/support/device.h"

TestSuite(circuit_fused, .init = scratch_enter, .fini = scratch_leave);

static tb_status never_tile(const tb_context *context, const circuit_job *job,
                            const circuit_tiling *tiling) {
    return TB_FAIL(TB_UNSUPPORTED, "this back end only plans");
}

// The plan that a GPU would get for the flows in tf32, in the host's memory.
static circuit_block_plan plan_for(const test_circuit *c, int batch) {
    circuit_backend backend = circuit_cpu_backend;
    backend.tile = never_tile;
    backend.has_costly_steps = true;
    const tb_context context = {.host = scratch_pool(), .device = scratch_pool()};
    circuit_engine engine;
    assert_ok(circuit_engine_open(
        &context, &backend, &c->graph,
        (circuit_settings){CIRCUIT_FLOWS, TB_TF32, batch, .room_bytes = 1e9}, &engine));
    cr_assert(engine.job.fused);
    return engine.blocks;
}

// The 18 arms, the two halves of the spine, and the root.
Test(circuit_fused, a_narrow_comb_takes_three_steps_for_its_eight_layers) {
    const test_circuit c = test_structure("hclt-comb", 16, 81, 3, 1, 0);
    const circuit_steps steps = plan_for(&c, 100).forward;
    const int chains[] = {18, 2, 1}, lengths[] = {3, 4, 1};
    cr_assert_eq(steps.count, TB_COUNT(chains));
    for (int i = 0; i < TB_COUNT(chains); i++)
        cr_assert(steps.steps[i].kind == CIRCUIT_WALK && steps.steps[i].stage.chains == chains[i] &&
                  steps.steps[i].stage.max_sums == lengths[i]);
}

static int64_t count_cells(const circuit_tiling *tiling) {
    int64_t cells = 0;
    for (const circuit_tile *tile = tiling->tile; tile < tiling->tile + tiling->tiles; tile++)
        for (int i = 0; i < tile->steps; i++)
            cells += __builtin_popcount((unsigned)tiling->steps[tile->first_step + i].bands);
    return cells;
}

// Of 4 x 4 cells, four rectangles have five cuts. Each band of their sums sees four of them.
Test(circuit_fused, absent_cells_are_skipped) {
    const test_circuit c = test_structure("pd", 256, 256, 2, 1, 0);
    const circuit_block_plan plan = plan_for(&c, 1);
    const circuit_tiling *forward = &plan.forward.steps[plan.forward.count - 3].tiling,
                         *backward = &plan.backward.steps[2].tiling;
    cr_assert_eq(count_cells(forward), 4 * 8 * 4 * 8);
    cr_assert_eq(count_cells(backward), count_cells(forward));
}

// The cases have long chains that are cut, ties, stages too large for chains, small and large tiles
// with absent cells, long products, and widths and batches that fill no band.
Test(circuit_fused, every_kind_of_step_agrees_with_double) {
    const struct {
        test_circuit c;
        int batch;
    } cases[] = {
        {test_structure("hmm", 20, 100, 600, 300, 0.1), 170},
        {test_structure("hclt-comb", 250, 25, 3, 19, 0.1), 19},
        {test_structure("hclt-heap", 100, 130, 7, 330, 0.3), 330},
        {test_structure("pd", 200, 256, 2, 230, 0.1), 130},
        {test_structure("pd", 264, 64, 2, 5, 0), 5},
        {test_structure("rat", 40, 200, 2, 70, 0.1), 70},
    };
    for (int i = 0; i < TB_COUNT(cases) * 3; i++) {
        const test_circuit *c = &cases[i / 3].c;
        circuit_settings s = {(circuit_task)(i % 3), .batch = cases[i / 3].batch, .step = 0.5,
                              .pseudocount = 0.3};
        const test_outcome truth = test_evaluate("gpu", c, s);
        s.precision = TB_TF32;
        const test_outcome got = test_evaluate("gpu", c, s);
        cr_assert(got.fused);
        for (int64_t row = 0; row < c->data.rows; row++)
            cr_assert_float_eq(got.log_likelihoods[row], truth.log_likelihoods[row], 1e-2, "%d", i);
        if (s.task != CIRCUIT_FORWARD)
            cr_assert_lt(test_relative_error(got.result, truth.result, c->graph.parameter_count),
                         1.5e-3, "%d", i);
    }
}

// One category is far rarer under the first state, so E and P span 14 orders of magnitude.
Test(circuit_fused, small_flows_keep_their_digits) {
    enum { STATES = 16 };
    const double least_packed = 0x1p-61; // The edge between two such states has a flow of 1e-30.
    test_circuit c = test_structure("hmm", STATES, 4, 2, 1, 0);
    c.data.values = (const int32_t[]){0, 0, 0, 0};
    c.graph.parameters[0] = 1e-15;
    circuit_settings s = {.task = CIRCUIT_FLOWS};
    const test_outcome truth = test_evaluate("oracle", &c, s);
    s.precision = TB_TF32;
    const test_outcome got = test_evaluate("gpu", &c, s);
    cr_assert(got.fused);
    for (int64_t i = 0; i < c.graph.parameter_count; i++)
        cr_assert_leq(fabs(got.result[i] - truth.result[i]), 3e-3 * truth.result[i] + least_packed,
                      "%d", (int)i);
}

// Half of all readings go to the row of missing values, and the rest to a few or to many others.
Test(circuit_fused, crowded_rows_of_a_table_get_all_their_flows) {
    const test_circuit circuits[] = {test_structure("hmm", 72, 12, 300, 100, 0.5),
                                     test_structure("hclt-heap", 20, 40, 3, 400, 0.5),
                                     test_structure("hclt-heap", 16, 600, 20, 130, 0.5)};
    const tb_precision precisions[] = {TB_DOUBLE, TB_SINGLE, TB_TF32};
    for (int i = 0; i < TB_COUNT(circuits); i++) {
        const test_circuit *c = &circuits[i];
        circuit_settings s = {CIRCUIT_FLOWS, .batch = c->data.rows * 9 / 10};
        const test_outcome truth = test_evaluate("plain", c, s);
        for (int k = 0; k < TB_COUNT(precisions); k++) {
            s.precision = precisions[k];
            cr_assert_lt(test_relative_error(test_evaluate("gpu", c, s).result, truth.result,
                                             c->graph.parameter_count),
                         (k < 2 ? 64 : 3) * tb_unit_roundoff(s.precision), "%d, %d", i, k);
        }
    }
}
