// What the commands make of stored results changes only on purpose.
#include "tests/support/program.h"

#define GOLDEN "'" TB_SOURCE_ROOT "/tests/golden'"

TestSuite(golden, .init = scratch_enter, .fini = scratch_leave);

Test(golden, outputs_have_their_frozen_hashes) {
    const program_result result =
        program_run(GOLDEN "/outputs twinbench | diff " GOLDEN "/hashes -");
    assert_exit(result, 0);
}
