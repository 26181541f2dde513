#include "gpu/runtime/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

tb_status gpu_library_function(const char *library, const char *name, void *pointer) {
    void *handle = dlopen(library, RTLD_LAZY);
    if (!handle) { // The toolkit's folder is often off the loader's path.
        char *path = tb_format("%s/%s", TB_CUDA_LIBRARY_FOLDER, library);
        handle = dlopen(path, RTLD_LAZY);
        free(path);
    }
    void *function = handle ? dlsym(handle, name) : NULL;
    if (!function)
        return TB_FAIL(TB_UNSUPPORTED, "%s cannot be loaded: %s", library, dlerror());
    memcpy(pointer, &function, sizeof function);
    return TB_OK;
}
