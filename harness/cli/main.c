#include "harness/cli/command.h"
#include "harness/suites/suites.h"

int main(int argc, char **argv) {
    return cli_main(&suites_catalogue, argc, argv);
}
