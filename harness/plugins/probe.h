// Tries a plug-in's code in a child process, before this one risks it.
#pragma once

#include "core/base/status.h"

// Fails unless the call returns within ten seconds: with TB_NO_ANSWER and the reason "hung", or
// else with one such as "crashed: Aborted". What the call prints or changes is lost. It must not
// use OpenMP or a GPU.
tb_status plugins_probe(void (*call)(const void *subject), const void *subject);
