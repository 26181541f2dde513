#include "harness/results/outline.h"
#include "tests/support/scratch.h"

static const char line[] =
    "{\"record\":\"case\", \"series\": {\"a]}\\\"\": {\"x\": [1, [2, \"]\"], {}], \"y\": []}}, "
    "\"axes\": {\"name\": \"caf\\u00e9 \\\"]}\", \"é\": 1, \"n\": -3, \"x\": 1e-3, \"y\": 2.5, "
    "\"on\": true}, "
    "\"error\" : \"nan\" , \"answer\": {\"value\": [1], \"iterations\": 12}, \"checks\": [], "
    "\"seconds\": {\"samples\": [0.1, 0.2], \"median\": 1.5e-7}}";

Test(outline, keeps_what_jansson_would_read) {
    char plain[sizeof line];
    memcpy(plain, line, sizeof line);
    json_t *seen = json_object();
    cr_assert_null(results_outline(line, strlen(line), seen),
                   "keys that are not ASCII are left to jansson");
    memset(strstr(plain, "é"), 'e', strlen("é"));
    json_t *expected = json_loads(plain, 0, NULL),
           *first = results_outline(plain, strlen(plain), seen),
           *second = results_outline(plain, strlen(plain), seen);
    json_object_del(expected, "series");
    json_object_del(json_object_get(expected, "answer"), "value");
    json_object_del(json_object_get(expected, "seconds"), "samples");
    cr_assert(json_equal(first, expected) && json_equal(second, expected));
    cr_assert_eq(json_object_get(first, "axes"), json_object_get(second, "axes"));
    for (size_t length = 0; length < strlen(plain); length++)
        cr_assert_null(results_outline(plain, length, seen), "cut at %zu", length);
    json_t *const all[] = {seen, expected, first, second};
    for (int i = 0; i < TB_COUNT(all); i++)
        json_decref(all[i]);
}

Test(outline, refuses_what_is_no_json) {
    static const char *const lines[] = {"{\"error\": }",      "{\"error\": 1 2}",
                                        "{\"error\": 1.5.2}", "{\"error\": 1,}",
                                        "{\"error\": 1}}",    "{\"axes\": [[[[[[[[[[1]]]]]]]]]]}",
                                        "{error: 1}"};
    json_t *seen = json_object();
    for (int i = 0; i < TB_COUNT(lines); i++)
        cr_assert_null(results_outline(lines[i], strlen(lines[i]), seen), "%s", lines[i]);
    json_decref(seen);
}
