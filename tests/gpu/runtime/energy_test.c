#include "gpu/runtime/energy.h"
#include "tests/support/device.h"
#include "tests/support/program.h"

TestSuite(energy, .init = scratch_enter, .fini = scratch_leave);

Test(energy, a_gpu_case_has_joules_in_its_first_round) {
    test_device device;
    test_device_open(&device, "gpu");
    const bool has_counter = gpu_read_joules(&(double){0}) == TB_OK;
    test_device_close(&device);
    if (!has_counter)
        cr_skip_test("this card has no energy counter");
    const program_result result = program_run("twinbench bench lattice/dslash --impl gpu --volume "
                                              "8 --precision single --recon 12 --rounds 2 --json");
    assert_exit(result, 0);
    const json_t *rows = program_records(result.out, "case");
    cr_assert_gt(tb_json_number_at(json_array_get(rows, 0), "joules"), 0.0);
    cr_assert_null(json_object_get(json_array_get(rows, 1), "joules"));
}
