#include "harness/report/tool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/base/program.h"

// A fixed time and locale, so that the same data gives the same bytes anywhere. The first of two
// equal names counts.
tb_status report_run_tool(const char *folder, tb_texts words, tb_bytes *output) {
    tb_texts environment = TB_TEXTS_OF("TZ=UTC", "SOURCE_DATE_EPOCH=0", "LC_ALL=C.UTF-8");
    TB_EXTEND(&environment, tb_texts_until_null((const char *const *)environ));
    int ending = 0;
    const int error =
        tb_run_program(words, folder, tb_null_terminated(environment), output, &ending);
    if (error != 0)
        return TB_FAIL(TB_UNSUPPORTED, "%s %s", words.items[0],
                       error == ENOENT ? "is not installed" : strerror(error));
    return ending == 0 ? TB_OK : TB_FAIL(TB_NO_ANSWER, "%s failed", words.items[0]);
}
