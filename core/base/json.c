// YAJL reads, three times as fast as jansson. jansson prints, in the layout that results have.
#include "core/base/json.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "core/base/text.h"

enum { MAX_DEPTH = 64 };

// The members of all containers that are still open stand on one stack.
typedef struct {
    tb_member *stack;
    int count, room;
    int starts[MAX_DEPTH], depth;
    const char *name; // Of the next value.
} parser;

static int add(parser *p, tb_value value) {
    if (p->count == p->room) {
        p->room = 2 * p->room + 256;
        p->stack = tb_resize(p->stack, (size_t)p->room, sizeof *p->stack);
    }
    p->stack[p->count++] = (tb_member){p->name, value};
    return true;
}

static int on_null(void *p) {
    return add(p, (tb_value){0});
}

static int on_boolean(void *p, int boolean) {
    return add(p, tb_boolean_value(boolean));
}

static int on_number(void *p, const char *digits, size_t length) {
    char short_copy[32] = "";
    const char *text = length < sizeof short_copy ? memcpy(short_copy, digits, length)
                                                  : tb_substring(digits, length);
    int64_t integer = 0;
    const bool is_whole = !memchr(digits, '.', length) && tb_parse_integer(text, &integer);
    return add(p, is_whole ? tb_integer_value(integer) : tb_real_value(strtod(text, NULL)));
}

static int on_text(void *p, const unsigned char *text, size_t length) {
    return add(p, tb_text_value(tb_substring((const char *)text, length)));
}

static int on_name(void *context, const unsigned char *name, size_t length) {
    parser *p = context;
    p->name = tb_text_value(tb_substring((const char *)name, length)).text;
    return true;
}

static int on_start(void *context) {
    parser *p = context;
    if (p->depth == MAX_DEPTH)
        return false;
    on_null(p); // It keeps the container's place and name.
    p->starts[p->depth++] = p->count;
    return true;
}

static int on_end_of_object(void *context) {
    parser *p = context;
    const int start = p->starts[--p->depth];
    tb_values *values = tb_new_values();
    values->members.count = p->count - start;
    values->members.items =
        tb_clone(p->stack + start, (size_t)values->members.count * sizeof *p->stack);
    p->stack[start - 1].value = tb_named_value(values);
    p->count = start;
    return true;
}

static int on_end_of_list(void *context) {
    parser *p = context;
    const int start = p->starts[--p->depth];
    const tb_value_list list = {tb_alloc(p->count - start, sizeof(tb_value)), p->count - start, 0};
    for (int i = 0; i < list.count; i++)
        list.items[i] = p->stack[start + i].value;
    p->stack[start - 1].value = tb_list_value(list);
    p->count = start;
    return true;
}

static tb_status refuse(yajl_handle handle, const parser *p) {
    if (p->depth == MAX_DEPTH)
        return TB_FAIL(TB_BAD_INPUT, "it is nested over %d deep", MAX_DEPTH);
    unsigned char *message = yajl_get_error(handle, false, NULL, 0);
    tb_set_reason("%s", tb_trim((char *)message));
    yajl_free_error(handle, message);
    return TB_BAD_INPUT;
}

tb_status tb_parse_json(const char *text, size_t length, tb_value *value) {
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_text,
                                             .yajl_start_map = on_start,
                                             .yajl_map_key = on_name,
                                             .yajl_end_map = on_end_of_object,
                                             .yajl_start_array = on_start,
                                             .yajl_end_array = on_end_of_list};
    parser p = {0};
    yajl_handle handle = yajl_alloc(&callbacks, NULL, &p);
    tb_status status = TB_OK;
    if (yajl_parse(handle, (const unsigned char *)text, length) != yajl_status_ok)
        status = refuse(handle, &p);
    else if (yajl_complete_parse(handle) != yajl_status_ok)
        status = TB_FAIL(TB_NO_ANSWER, "it breaks off");
    *value = status == TB_OK ? p.stack[0].value : (tb_value){0};
    yajl_free(handle);
    free(p.stack);
    return status;
}

static json_t *to_jansson(tb_value value) { // NOLINT(misc-no-recursion): as deep as the value.
    json_t *container = NULL;
    switch (value.kind) {
    case TB_VALUE_BOOLEAN:
        return json_boolean(value.boolean);
    case TB_VALUE_INTEGER:
        return json_integer(value.integer);
    case TB_VALUE_REAL:
        return json_real(value.real);
    case TB_VALUE_TEXT:
        return json_string(value.text);
    case TB_VALUE_LIST:
        container = json_array();
        TB_EACH (item, value)
            json_array_append_new(container, to_jansson(item));
        return container;
    case TB_VALUE_NAMED:
        container = json_object();
        TB_EACH (member, value.named->members)
            json_object_set_new(container, member.name, to_jansson(member.value));
        return container;
    default:
        return json_null();
    }
}

const char *tb_json(tb_value value, tb_json_style style) {
    static const size_t flags[] = {[TB_JSON_COMPACT] = JSON_COMPACT,
                                   [TB_JSON_SORTED] = JSON_COMPACT | JSON_SORT_KEYS,
                                   [TB_JSON_INDENTED] = JSON_INDENT(1)};
    json_t *json = to_jansson(value);
    char *own = json_dumps(json, flags[style] | JSON_ENCODE_ANY);
    const char *text = tb_substring(own, strlen(own));
    free(own);
    json_decref(json);
    return text;
}

static tb_words show_number(tb_value value) {
    if (value.kind == TB_VALUE_INTEGER && fabs(tb_number(value)) >= 1e15)
        return tb_show("%" PRId64, value.integer);
    return tb_show_exactly(tb_number(value));
}

const char *tb_show_value(tb_value value) {
    if (tb_is_number(value))
        return tb_before(show_number(value).text, "");
    return value.kind == TB_VALUE_TEXT || !tb_is_present(value) ? tb_string_of(value)
                                                                : tb_json(value, TB_JSON_SORTED);
}

uint64_t tb_hash_value(uint64_t hash, tb_value value) {
    return tb_scramble(hash + 1) ^
           tb_hash_text(tb_is_number(value) ? show_number(value).text : tb_show_value(value));
}
