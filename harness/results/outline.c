#include "harness/results/outline.h"

#include <stdbool.h>
#include <string.h>

typedef struct member {
    const char *key;
    const struct member *within; // NULL keeps all of it.
} member;

static const member of_answer[] = {{.key = "iterations"}, {0}},
                    of_seconds[] = {{.key = "median"}, {0}};

static const member of_case[] = {
    {.key = "record"},     {.key = "benchmark"},  {.key = "impl"},         {.key = "device"},
    {.key = "round"},      {.key = "axes"},       {.key = "inputs"},       {.key = "status"},
    {.key = "reason"},     {.key = "error"},      {.key = "tolerance"},    {.key = "checks"},
    {"answer", of_answer}, {.key = "peak_bytes"}, {"seconds", of_seconds}, {0}};

typedef struct {
    const char *at, *end;
    char *out;
} cursor;

// The next character that is no blank, or 0 at the end.
static char peek(cursor *c) {
    while (c->at < c->end && (*c->at == ' ' || *c->at == '\t'))
        c->at++;
    if (c->at == c->end)
        return 0;
    return *c->at;
}

static bool take(cursor *c, char wanted) {
    const bool found = peek(c) == wanted;
    c->at += found;
    return found;
}

// From an opening quote to just after the closing one, or to the end.
static const char *after_string(const char *at, const char *end) {
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at < end ? at + 1 : end;
}

// Stops at the comma or the brace that follows a value.
static void skip_value(cursor *c) {
    static const bool matters[256] = {
        ['"'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    const char *at = c->at;
    for (int depth = 0; at < c->end && (depth > 0 || (*at != ',' && *at != '}'));) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at = *at == '"' ? after_string(at, c->end) : at + 1;
        while (depth > 0 && at < c->end && !matters[(unsigned char)*at])
            at++;
    }
    c->at = at;
}

static const member *find(const member *members, const char *quoted, size_t length) {
    for (; members->key; members++)
        if (strlen(members->key) + 2 == length && memcmp(members->key, quoted + 1, length - 2) == 0)
            return members;
    return NULL;
}

static void copy_since(cursor *c, const char *start) {
    c->out = mempcpy(c->out, start, (size_t)(c->at - start));
}

static bool copy_object(cursor *c, const member *members);

static bool copy_member(cursor *c, const member *members) {
    if (peek(c) != '"')
        return false;
    const char *start = c->at;
    c->at = after_string(start, c->end);
    const member *kept = find(members, start, (size_t)(c->at - start));
    if (!take(c, ':'))
        return false;
    if (kept && c->out[-1] != '{')
        *c->out++ = ',';
    if (kept && kept->within && peek(c) == '{') {
        copy_since(c, start);
        return copy_object(c, kept->within);
    }
    skip_value(c);
    if (kept)
        copy_since(c, start);
    return true;
}

static bool copy_object(cursor *c, const member *members) {
    if (!take(c, '{'))
        return false;
    *c->out++ = '{';
    for (bool more = peek(c) != '}'; more; more = take(c, ','))
        if (!copy_member(c, members))
            return false;
    if (!take(c, '}'))
        return false;
    *c->out++ = '}';
    return true;
}

size_t results_outline(const char *line, size_t length, char *outline) {
    cursor c = {line, line + length, outline};
    return copy_object(&c, of_case) && c.at == c.end ? (size_t)(c.out - outline) : 0;
}
