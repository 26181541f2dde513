// The open card's energy counter, through NVML.
#pragma once

#include "core/base/status.h"

// The joules that the whole card has used since its driver was loaded. The counter moves every 20
// to 100 ms. Fails with TB_UNSUPPORTED where NVML or the counter is absent. The first call must
// come from the thread that opened the device, and later ones may come from any.
tb_status gpu_read_joules(double *joules);
