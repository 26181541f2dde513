#include "harness/compare/side.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A path may be only a part of its axis's text, as in "dayhoff.dat+G4".
static void hash_input(json_t *axes, const char *name, const json_t *input) {
    const char *text = tb_json_text_at(axes, name), *path = tb_json_text_at(input, "path");
    const char *found = strstr(text, path);
    char *hashed = tb_format("%.*s<%s>%s", found ? (int)(found - text) : 0, text,
                             tb_json_text_at(input, "sha256"), found ? found + strlen(path) : text);
    json_object_set_new(axes, name, tb_json_string(hashed));
    free(hashed);
}

char *compare_identity(const json_t *row, const char *left_out) {
    json_t *axes = json_copy(json_object_get(row, "axes")), *input = NULL;
    const char *name = NULL;
    json_object_foreach (json_object_get(row, "inputs"), name, input)
        hash_input(axes, name, input);
    if (left_out)
        json_object_del(axes, left_out);
    json_t *placeless = json_pack("{sOsOso}", "benchmark", json_object_get(row, "benchmark"),
                                  "impl", json_object_get(row, "impl"), "axes", axes);
    char *identity = results_case_key(placeless);
    json_decref(placeless);
    return identity;
}

json_t *compare_any_round(json_t *rounds) {
    return json_object_iter_value(json_object_iter(rounds));
}

int compare_log_seconds(json_t *rounds, double *values) {
    if (!tb_json_is(results_worst_round(rounds), "status", "pass"))
        return 0;
    int count = 0;
    const char *number = NULL;
    json_t *row = NULL;
    json_object_foreach (rounds, number, row) {
        values[count] = log(results_seconds(row));
        count += isfinite(values[count]) != 0;
    }
    return count;
}

json_t *compare_entry_of(const json_t *row) {
    char *name = results_case_name(row);
    json_t *entry =
        json_pack("{so sO sO sO* sO}", "name", tb_json_string(name), "benchmark",
                  json_object_get(row, "benchmark"), "impl", json_object_get(row, "impl"), "device",
                  json_object_get(row, "device"), "axes", json_object_get(row, "axes"));
    free(name);
    return entry;
}

// Two copies of one input make two cases, which are told apart by their order.
static void add_case(compare_side *side, const char *key, json_t *rounds) {
    const json_t *row = compare_any_round(rounds);
    char *identity =
        json_object_get(row, "inputs") ? compare_identity(row, NULL) : tb_format("%s", key);
    while (json_object_get(side->cases, identity)) {
        char *next = tb_format("%s'", identity);
        free(identity);
        identity = next;
    }
    json_object_set(side->cases, identity, rounds);
    free(identity);
}

// Rounds are interleaved, so a run that broke off has one more of its first cases than of its last.
static void find_gap(compare_side *side, json_t *by_case) {
    const double cases = tb_json_number_at(side->run, "cases"),
                 planned = tb_json_number_at(json_object_get(side->run, "options"), "rounds");
    size_t first = 0, last = 0;
    bool falls = true;
    const char *key = NULL;
    json_t *rounds = NULL;
    json_object_foreach (by_case, key, rounds) {
        if (!tb_json_is(results_worst_round(rounds), "status", "pass"))
            continue;
        falls &= first == 0 || json_object_size(rounds) <= last;
        last = json_object_size(rounds);
        first = first ? first : last;
    }
    side->cut_short = falls && first == last + 1 && (double)first <= planned;
    if (side->cut_short)
        side->gap = tb_show("it breaks off in round %zu of %g", first, planned);
    else if ((double)json_object_size(by_case) < cases)
        side->gap = tb_show("it has %zu of its %g cases", json_object_size(by_case), cases);
    else if (first > 0 && (double)last < planned)
        side->gap = tb_show("it has %zu of its %g rounds", last, planned);
}

tb_status compare_side_of(compare_side *side, const char *name, const json_t *records) {
    *side = (compare_side){
        .name = name, .run = json_incref(json_array_get(records, 0)), .cases = json_object()};
    json_t *by_case = json_object(), *rounds = NULL;
    const tb_status status = results_group_rounds(records, by_case);
    const char *key = NULL;
    json_object_foreach (by_case, key, rounds)
        add_case(side, key, rounds);
    find_gap(side, by_case);
    json_decref(by_case);
    if (status != TB_OK)
        return TB_FAIL(status, "%s: %s", name, tb_reason());
    return json_object_size(side->cases) ? TB_OK : TB_FAIL(TB_BAD_INPUT, "%s holds no cases", name);
}

static tb_status filter(compare_side *side, const char *condition) {
    json_t *rows = json_array(), *rounds = NULL;
    const char *identity = NULL;
    json_object_foreach (side->cases, identity, rounds)
        json_array_append(rows, results_worst_round(rounds));
    const tb_status status = results_filter(rows, condition);
    size_t kept = 0;
    void *next = NULL;
    json_object_foreach_safe (side->cases, next, identity, rounds) {
        if (results_worst_round(rounds) == json_array_get(rows, kept))
            kept++;
        else
            json_object_del(side->cases, identity);
    }
    json_decref(rows);
    return status == TB_OK ? status : TB_FAIL(status, "%s: %s", side->name, tb_reason());
}

tb_status compare_side_read(compare_side *side, const char *path, const json_t *conditions) {
    *side = (compare_side){0};
    json_t *records = NULL;
    bool torn = false;
    tb_status status = results_read_outline(path, &records, &torn);
    if (status == TB_OK)
        status = compare_side_of(side, path, records);
    json_decref(records);
    if (torn) {
        side->cut_short = true;
        side->gap = tb_show("its last line breaks off");
    }
    for (size_t i = 0; i < json_array_size(conditions) && status == TB_OK; i++)
        status = filter(side, json_string_value(json_array_get(conditions, i)));
    return status;
}

void compare_side_release(compare_side *side) {
    json_decref(side->run);
    json_decref(side->cases);
}
