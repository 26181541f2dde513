// What `twinbench dataset` does for each suite.
#pragma once

#include "core/base/files.h"
#include "harness/cli/arguments.h"

// Each validates the file, and prints its description up to the hash.
// TB_UNSUPPORTED says that the file is not of its suite.
tb_status cli_describe_gauge(const char *path, const cli_arguments *arguments, tb_pool *pool);
tb_status cli_describe_chain(const char *path, const cli_arguments *arguments, tb_pool *pool);
tb_status cli_describe_circuit(const char *path, const cli_arguments *arguments, tb_pool *pool);
tb_status cli_describe_phylo(const char *path, const cli_arguments *arguments, tb_pool *pool);

// Each writes `path`, and describes what it wrote.
tb_status cli_generate_gauge(const char *path, const cli_arguments *arguments, tb_pool *pool);
tb_status cli_generate_alignment(const char *path, const cli_arguments *arguments, tb_pool *pool);

tb_status cli_describe_dataset(const char *path, const cli_arguments *arguments);

// Starts a description.
void cli_print_file_name(const char *path);

// It takes what the axis --seed takes.
tb_status cli_read_seed(const cli_arguments *arguments, uint64_t *seed);
