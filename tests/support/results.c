#include "tests/support/results.h"

#include <expat.h>

#include "core/base/text.h"

void test_write_results(const char *folder, int day, double factor) {
    assert_ok(tb_make_folder(folder));
    FILE *file = fopen(tb_show("%s/results.jsonl", folder).text, "w");
    fprintf(
        file,
        "{\"record\": \"run\", \"format\": 1, \"commit\": \"c%d\", \"date\": "
        "\"2026-01-%02dT00:00:00Z\", "
        "\"labels\": {\"tag\": \"v%d\"}, \"cases\": 3, \"options\": {\"rounds\": 3}, "
        "\"cpu\": {\"name\": \"Z80\", \"processors\": 2}, \"blas\": {\"kernel\": \"Haswell\"}}\n",
        day, day, 100 - day);
    for (int round = 1; round <= 3; round++)
        for (int n = 1; n <= 3; n++)
            fprintf(file,
                    "{\"record\": \"case\", \"benchmark\": \"toy/x\", \"impl\": \"cpu\", "
                    "\"round\": %d, \"axes\": {\"n\": %d, \"file\": \"a.dat+G\", \"threads\": 2}, "
                    "\"inputs\": {\"file\": {\"path\": \"a.dat\", \"sha256\": \"f00d\"}}, "
                    "\"status\": \"pass\", \"error\": 1e-14, \"tolerance\": 1e-12, "
                    "\"checks\": [{\"name\": \"y\", \"error\": 1e-14, \"tolerance\": 1e-12}], "
                    "\"answer\": {\"iterations\": 100}, \"peak_bytes\": 5000, "
                    "\"seconds\": {\"median\": %.9f}}\n",
                    round, n, n * (n == 2 ? factor : 1) * (1 + 0.001 * (round % 3)));
    fclose(file);
}

void assert_xml(const char *text) {
    XML_Parser parser = XML_ParserCreate(NULL);
    cr_assert_eq(XML_Parse(parser, text, (int)strlen(text), XML_TRUE), XML_STATUS_OK, "%s", text);
    XML_ParserFree(parser);
}
