// A small benchmark whose implementations each hold one mistake, to show that the guards work.
#pragma once

#include "harness/run/selftest.h"

// Times each as `bench` would. Adds a finding for each mistake, which is caught if the guard that
// is meant for it caught it. Fails with TB_NO_ANSWER if an honest implementation does not pass.
tb_status run_try_mistakes(const tb_catalogue *catalogue, run_findings *findings);
