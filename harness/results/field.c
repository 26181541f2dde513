#include "harness/results/field.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "core/base/json.h"

// NOLINTBEGIN(misc-no-recursion): records nest only as deep as their JSON may.

// Any list of structs, which is copied in and out as bytes.
typedef TB_LIST(char) any_list;

// The next field from number `*i` on, or NULL.
static const results_field *next_field(const results_layout *layout, int *i) {
    if (*i < layout->count)
        return &layout->fields[(*i)++];
    const results_field *field = NULL;
    while (layout->more && (field = layout->more((*i)++ - layout->count)) && !field->key)
        continue;
    return field;
}

static tb_value get_structs(const results_field *field, const void *member) {
    any_list list;
    memcpy(&list, member, sizeof list);
    tb_value_list items = {0};
    tb_values *named = tb_new_values();
    for (int i = 0; i < list.count; i++) {
        const void *item = list.items + (size_t)i * field->layout->size;
        const tb_value value = tb_named_value(results_encode(field->layout, item));
        if (field->type == FIELD_MAP)
            tb_put(named, *(const char *const *)item, value);
        else
            TB_PUSH(&items, value);
    }
    return field->type == FIELD_MAP ? tb_named_value(named) : tb_list_value(items);
}

static tb_value get_member(const results_field *field, const void *member) {
    const double *number = member;
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_PATH:
        return tb_text_value(*(const char *const *)member);
    case FIELD_INT:
        return *(const int *)member < 0 ? (tb_value){0} : tb_integer_value(*(const int *)member);
    case FIELD_REAL:
        return tb_real_value(*number);
    case FIELD_WHOLE:
        return fabs(*number) < 0x1p62 ? tb_integer_value((int64_t)*number) : tb_real_value(*number);
    case FIELD_FLAG:
        return tb_boolean_value(*(const bool *)member);
    case FIELD_TRUTH:
        return *(const results_truth *)member
                   ? tb_boolean_value(*(const results_truth *)member == RESULTS_YES)
                   : (tb_value){0};
    case FIELD_STATUS:
        return tb_text_value(results_status_name(*(const results_status *)member));
    case FIELD_TEXTS:
        return tb_texts_value(*(const tb_texts *)member);
    case FIELD_REALS:
        return tb_reals_value(((const tb_reals *)member)->items, ((const tb_reals *)member)->count);
    case FIELD_VALUES:
        return tb_named_value(*(tb_values *const *)member);
    case FIELD_STRUCT:
        return tb_named_value(results_encode(field->layout, member));
    default:
        return get_structs(field, member);
    }
}

static bool is_empty(const results_field *field, tb_value value) {
    switch (value.kind) {
    case TB_VALUE_TEXT:
        return !*value.text;
    case TB_VALUE_LIST:
        return value.count == 0;
    case TB_VALUE_NAMED:
        return field->layout && value.named->members.count == 0;
    default:
        return field->type == FIELD_FLAG && !value.boolean;
    }
}

tb_value results_get_field(const results_field *field, const void *record) {
    const tb_value value = get_member(field, (const char *)record + field->offset);
    return is_empty(field, value) && !field->always ? (tb_value){0} : value;
}

static tb_status expect(bool holds, const char *what) {
    return holds ? TB_OK : TB_FAIL(TB_BAD_INPUT, "not %s", what);
}

static tb_status set_real(double *number, tb_value value) {
    *number = tb_number(value);
    return expect(!isnan(*number) || strcmp(tb_string_of(value), "nan") == 0, "a number");
}

static tb_status set_int(int *member, double number) {
    TB_TRY(expect(number >= 0 && number <= INT_MAX && number == floor(number), "a count"));
    *member = (int)number;
    return TB_OK;
}

static tb_status set_status(results_status *member, const char *name) {
    const int status = tb_find_text(
        (tb_texts){(const char *[]){RESULTS_STATUS_NAMES}, RESULTS_FAILED + 1, 0}, name);
    if (status <= RESULTS_PLANNED)
        return TB_FAIL(TB_BAD_INPUT, "the unknown status '%s'", name);
    *member = (results_status)status;
    return TB_OK;
}

static tb_status set_texts(tb_texts *texts, tb_value list) {
    *texts = (tb_texts){0};
    TB_EACH (item, list) {
        TB_TRY(expect(item.kind == TB_VALUE_TEXT, "a list of texts"));
        TB_PUSH(texts, item.text);
    }
    return TB_OK;
}

static tb_status set_reals(tb_reals *reals, tb_value list) {
    *reals = (tb_reals){tb_alloc(list.count, sizeof(double)), list.count, 0};
    for (int i = 0; i < list.count; i++)
        TB_TRY(set_real(&reals->items[i], list.items[i]));
    return TB_OK;
}

static tb_status set_structs(const results_field *field, void *member, tb_value value) {
    const tb_values *named = field->type == FIELD_MAP ? value.named : NULL;
    any_list list = {.count = named ? named->members.count : value.count};
    list.items = tb_alloc(list.count, field->layout->size);
    memcpy(member, &list, sizeof list);
    for (int i = 0; i < list.count; i++) {
        void *item = list.items + (size_t)i * field->layout->size;
        results_clear(field->layout, item);
        if (named)
            *(const char **)item = named->members.items[i].name;
        TB_TRY(results_decode(field->layout, item,
                              named ? named->members.items[i].value : value.items[i]));
    }
    return TB_OK;
}

static tb_status check_kind(results_field_type type, tb_value value) {
    if (type == FIELD_TEXT || type == FIELD_PATH)
        return expect(value.kind == TB_VALUE_TEXT, "a text");
    if (type == FIELD_FLAG || type == FIELD_TRUTH)
        return expect(value.kind == TB_VALUE_BOOLEAN, "true or false");
    if (type == FIELD_TEXTS || type == FIELD_REALS || type == FIELD_LIST)
        return expect(value.kind == TB_VALUE_LIST, "a list");
    return expect(value.kind == TB_VALUE_NAMED || (type != FIELD_VALUES && type != FIELD_MAP),
                  "an object");
}

tb_status results_set_field(const results_field *field, void *record, tb_value value) {
    void *member = (char *)record + field->offset;
    if (!tb_is_present(value))
        return TB_OK;
    TB_TRY(check_kind(field->type, value));
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_PATH:
        *(const char **)member = value.text;
        return TB_OK;
    case FIELD_FLAG:
        *(bool *)member = value.boolean;
        return TB_OK;
    case FIELD_TRUTH:
        *(results_truth *)member = value.boolean ? RESULTS_YES : RESULTS_NO;
        return TB_OK;
    case FIELD_VALUES:
        *(tb_values **)member = value.named;
        return TB_OK;
    case FIELD_INT:
        return set_int(member, tb_number(value));
    case FIELD_REAL:
    case FIELD_WHOLE:
        return set_real(member, value);
    case FIELD_STATUS:
        return set_status(member, tb_show_value(value));
    case FIELD_TEXTS:
        return set_texts(member, value);
    case FIELD_REALS:
        return set_reals(member, value);
    case FIELD_STRUCT:
        return results_decode(field->layout, member, value);
    default:
        return set_structs(field, member, value);
    }
}

void results_clear(const results_layout *layout, void *record) {
    const results_field *field = NULL;
    memset(record, 0, layout->size);
    for (int i = 0; (field = next_field(layout, &i));) {
        void *member = (char *)record + field->offset;
        if (field->type == FIELD_TEXT)
            *(const char **)member = "";
        else if (field->type == FIELD_INT)
            *(int *)member = -1;
        else if (field->type == FIELD_REAL || field->type == FIELD_WHOLE)
            *(double *)member = TB_NO_NUMBER;
        else if (field->type == FIELD_STRUCT)
            results_clear(field->layout, member);
    }
}

tb_values *results_encode(const results_layout *layout, const void *record) {
    const tb_values *other = *(tb_values *const *)((const char *)record + layout->other);
    const results_field *field = NULL;
    tb_values *values = tb_new_values();
    for (int i = 0; (field = next_field(layout, &i));) {
        const tb_value value = results_get_field(field, record);
        if (tb_is_present(value) || field->always)
            TB_PUSH(&values->members, {field->key, value});
    }
    if (other)
        TB_EXTEND(&values->members, other->members);
    return values;
}

tb_status results_decode(const results_layout *layout, void *record, tb_value value) {
    tb_values **other = (tb_values **)((char *)record + layout->other), unknown = {0};
    TB_TRY(expect(value.kind == TB_VALUE_NAMED, "an object"));
    if (*other)
        unknown = **other;
    TB_EACH (member, value.named->members) {
        const results_field *field = NULL;
        for (int i = 0; (field = next_field(layout, &i));)
            if (tb_same_text(field->key, member.name))
                break;
        if (!field)
            TB_PUSH(&unknown.members, member);
        else if (results_set_field(field, record, member.value) != TB_OK)
            return TB_FAIL(TB_BAD_INPUT, "%s: %s", member.name, tb_reason());
    }
    *other = unknown.members.count > 0 ? TB_CLONE(&unknown) : NULL;
    return TB_OK;
}

// NOLINTEND(misc-no-recursion)
