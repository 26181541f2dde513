#include "harness/compare/side.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "harness/results/axes.h"

typedef struct {
    compare_side *side;
    json_t *by_key; // Leads to a case's number.
    json_t *copies; // From each identity to the number of cases that have it.

} builder;

static builder start(compare_side *side, const char *name) {
    *side = (compare_side){.name = name};
    return (builder){side, json_object(), json_object()};
}

// Two copies of one input make two cases, which are told apart by their order.
static char *new_identity(const builder *b, const json_t *row) {
    char *identity = compare_identity(row, NULL);
    const json_int_t earlier = json_integer_value(json_object_get(b->copies, identity));
    json_object_set_new(b->copies, identity, json_integer(earlier + 1));
    char *numbered = earlier ? tb_format("%s %d", identity, (int)earlier) : tb_copy(identity);
    free(identity);
    return numbered;
}

static json_t *number_by_key(const builder *b, const json_t *row) {
    compare_side *side = b->side;
    char *key = results_case_key(row);
    if (!json_object_get(b->by_key, key)) {
        json_object_set_new_nocheck(b->by_key, key, json_integer(side->count));
        side->cases = tb_grow(side->cases, side->count, sizeof *side->cases);
        side->cases[side->count++] = compare_case_start(
            json_object_get(row, "inputs") ? new_identity(b, row) : tb_copy(key));
    }
    json_t *number = json_object_get(b->by_key, key);
    free(key);
    return number;
}

static compare_case *case_of(const builder *b, const json_t *row) {
    const json_int_t number = json_integer_value(number_by_key(b, row));
    return &b->side->cases[number];
}

static tb_status add_record(void *context, json_t *record) {
    const builder *b = context;
    if (!b->side->run)
        b->side->run = json_incref(record);
    return tb_json_is(record, "record", "case") ? compare_case_add(case_of(b, record), record)
                                                : TB_OK;
}

// Rounds are interleaved, so a run that broke off has one more of its first cases than of its last.
static void find_gap(compare_side *side) {
    const double cases = tb_json_number_at(side->run, "cases"),
                 planned = tb_json_number_at(json_object_get(side->run, "options"), "rounds");
    int first = 0, last = 0;
    bool falls = true;
    for (const compare_case *c = side->cases; c < side->cases + side->count; c++) {
        if (!compare_has_answer(c))
            continue;
        falls &= first == 0 || c->round_count <= last;
        last = c->round_count;
        first = first ? first : last;
    }
    side->cut_short = falls && first == last + 1 && first <= planned;
    if (side->cut_short)
        side->gap = tb_show("it breaks off in round %d of %g", first, planned);
    else if (side->count < cases)
        side->gap = tb_show("it has %d of its %g cases", side->count, cases);
    else if (first > 0 && last < planned)
        side->gap = tb_show("it has %d of its %g rounds", last, planned);
}

static tb_status finish(const builder *b, tb_status status) {
    json_t *const tables[] = {b->by_key, b->copies};
    for (int i = 0; i < TB_COUNT(tables); i++)
        json_decref(tables[i]);
    TB_TRY(status);
    if (b->side->count == 0)
        return TB_FAIL(TB_BAD_INPUT, "%s holds no cases", b->side->name);
    find_gap(b->side);
    return TB_OK;
}

tb_status compare_side_of(compare_side *side, const char *name, const json_t *records) {
    builder b = start(side, name);
    tb_status status = TB_OK;
    for (size_t i = 0; i < json_array_size(records) && status == TB_OK; i++)
        status = add_record(&b, json_array_get(records, i));
    return finish(&b, status);
}

static tb_status filter(compare_side *side, const char *condition) {
    json_t *rows = json_array();
    for (int i = 0; i < side->count; i++)
        json_array_append(rows, side->cases[i].row);
    const tb_status status = results_filter(rows, condition);
    int kept = 0;
    for (int i = 0; i < side->count; i++) {
        if (side->cases[i].row == json_array_get(rows, (size_t)kept))
            side->cases[kept++] = side->cases[i];
        else
            compare_case_release(&side->cases[i]);
    }
    side->count = kept;
    json_decref(rows);
    return status == TB_OK ? status : TB_FAIL(status, "%s: %s", side->name, tb_reason());
}

tb_status compare_side_read(compare_side *side, const char *path, const json_t *conditions) {
    builder b = start(side, path);
    bool torn = false;
    TB_TRY(finish(&b, results_scan(path, add_record, &b, &torn)));
    if (torn) {
        side->cut_short = true;
        side->gap = tb_show("its last line breaks off");
    }
    for (size_t i = 0; i < json_array_size(conditions); i++)
        TB_TRY(filter(side, json_string_value(json_array_get(conditions, i))));
    return TB_OK;
}

void compare_side_release(compare_side *side) {
    for (int i = 0; i < side->count; i++)
        compare_case_release(&side->cases[i]);
    free(side->cases);
    json_decref(side->run);
}
