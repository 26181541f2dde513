#include "core/base/json.h"
#include "gpu/runtime/device.h"
#include "harness/cli/command.h"
#include "harness/plugins/load.h"
#include "harness/python/python.h"
#include "harness/suites/suites.h"

int python_main(plugins_python_loader *loader, int argc, char **argv) {
    plugins_set_python(loader, argv[0]);
    return cli_main(&suites_catalogue, argc, argv);
}

const char *python_axes_as_json(const tb_values *axes) {
    return tb_json(tb_named_value(tb_copy_values(axes)), TB_JSON_COMPACT);
}

tb_status python_note_import(const char *path) {
    return plugins_note_import(path);
}

int python_gpu_index(void) {
    return gpu_opened()->index;
}

tb_status python_wait_for_gpu(void) {
    return gpu_wait();
}
