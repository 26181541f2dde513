#include "gpu/runtime/energy.h"

#include "gpu/runtime/check.h"
#include "gpu/runtime/library.h"

// NVML comes with the driver, but its header need not come with the toolkit. Its calls return 0 on
// success.
#define NVML "libnvidia-ml.so.1"

static struct {
    void *card;
    int (*read_millijoules)(void *card, unsigned long long *millijoules);
} meter;

// NVML numbers the cards in another order than CUDA, so they are matched by their place on the bus.
static tb_status open_meter(void) {
    int (*start)(void) = NULL;
    int (*find)(const char *bus, void **card) = NULL;
    TB_TRY(gpu_library_function(NVML, "nvmlInit_v2", &start));
    TB_TRY(gpu_library_function(NVML, "nvmlDeviceGetHandleByPciBusId_v2", &find));
    TB_TRY(
        gpu_library_function(NVML, "nvmlDeviceGetTotalEnergyConsumption", &meter.read_millijoules));
    int index = 0;
    char bus[32];
    TB_TRY(gpu_check(cudaGetDevice(&index), "to find the device"));
    TB_TRY(gpu_check(cudaDeviceGetPCIBusId(bus, sizeof bus, index), "to find the device"));
    return start() == 0 && find(bus, &meter.card) == 0
               ? TB_OK
               : TB_FAIL(TB_UNSUPPORTED, "NVML does not find the card at %s", bus);
}

tb_status gpu_read_joules(double *joules) {
    if (!meter.card)
        TB_TRY(open_meter());
    unsigned long long millijoules = 0;
    if (meter.read_millijoules(meter.card, &millijoules) != 0)
        return TB_FAIL(TB_UNSUPPORTED, "the card has no energy counter");
    *joules = 1e-3 * (double)millijoules;
    return TB_OK;
}
