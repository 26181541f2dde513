// What the commands make of stored results changes only on purpose.
#include "tests/support/program.h"

#define GOLDEN "'" TB_SOURCE_ROOT "/tests/golden'"

TestSuite(golden, .init = scratch_enter, .fini = scratch_leave);

#define OF_RELEASE_1_0 TB_SOURCE_ROOT "/tests/releases/1.0.jsonl"

// Calling the file a lone shard makes `merge` read it and write it again.
Test(golden, results_of_release_1_0_open_whole) {
    assert_contains(program_run("twinbench report '" OF_RELEASE_1_0 "'").out,
                    "4 passed, 0 failed, 6 skipped");
    const program_result merged =
        program_run("sed '1s/\"cases\": [0-9]*/\"shard\": {\"index\": 1, \"count\": 1, \"plan\": "
                    "\"p\", &}/' '" OF_RELEASE_1_0 "' >shard && twinbench merge shard --out copy");
    assert_exit(merged, 0);
    const json_t *stored = program_records(scratch_read(OF_RELEASE_1_0, NULL), "case");
    const json_t *copied = program_records(scratch_read("copy/results.jsonl", NULL), "case");
    const size_t count = json_array_size(copied);
    cr_assert_eq(count, 14);
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        while (at < count && !json_equal(json_array_get(stored, i), json_array_get(copied, at)))
            at++;
        cr_assert_lt(at, count, "row %zu has changed", i);
    }
}

Test(golden, outputs_have_their_frozen_hashes) {
    const program_result result =
        program_run(GOLDEN "/outputs twinbench | diff " GOLDEN "/hashes -");
    assert_exit(result, 0);
}
