// Plug-ins in Python. The program needs no Python of its own: where it meets one, it starts the
// same command anew under `python3`, which loads the whole harness as a library.
#pragma once

#include "core/base/list.h"
#include "harness/api/plugin.h"

// Runs a file, and gives what it declares; or NULL if another plug-in has imported it already.
typedef tb_status plugins_python_loader(const char *path, const tb_plugin **offer);

// Notes that Python hosts this process, and the path of the program that it stands for.
void plugins_set_python(plugins_python_loader *loader, const char *program);

// NULL unless Python hosts this process.
plugins_python_loader *plugins_python(void);

// The path of twinbench itself, whoever hosts the process.
const char *plugins_own_program(void);

bool plugins_is_python(const char *path);
int plugins_count_python(tb_texts paths);

// The arguments with which plugins_start_python starts anew.
void plugins_note_command(char **argv);

// If these plug-ins need Python and it is not there yet, this returns only to say why it failed.
// With `threads` over 0, Python's array libraries take that many.
tb_status plugins_start_python(tb_texts paths, int threads);
