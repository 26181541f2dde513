#include "harness/run/protocol.h"

#include "core/base/json.h"
#include "harness/results/codec.h"
#include "harness/run/case.h"

static const char *const kinds[] = {"loaded", "outcome", "unbuilt"};

const char *run_encode_job(const run_job *job) {
    tb_value_list cases = {0};
    TB_EACH (c, job->cases)
        TB_PUSH(&cases, results_encode_case(c));
    return tb_json(TB_OBJECT({"options", results_encode_options(&job->options)},
                             {"cases", tb_list_value(cases)}),
                   TB_JSON_COMPACT);
}

const char *run_read_job(FILE *in) {
    char *own = NULL;
    size_t room = 0;
    const char *line = getline(&own, &room, in) > 0 ? tb_before(own, "\n") : "";
    free(own);
    return line;
}

static const tb_values *parse_object(const char *line, size_t length) {
    tb_value value;
    return tb_parse_json(line, length, &value) == TB_OK && value.kind == TB_VALUE_NAMED
               ? value.named
               : NULL;
}

bool run_decode_job(const char *line, run_job *job) {
    const tb_values *members = parse_object(line, strlen(line));
    const tb_value cases = tb_get(members, "cases");
    *job = (run_job){.options = run_default_options()};
    if (cases.kind != TB_VALUE_LIST ||
        results_decode_options(&job->options, tb_get(members, "options")) != TB_OK)
        return false;
    TB_EACH (value, cases) {
        results_case *c = results_new_case();
        if (results_decode_case(c, value) != TB_OK || !c->axes)
            return false;
        TB_PUSH(&job->cases, c);
    }
    return job->cases.count > 0;
}

bool run_send(int descriptor, run_message message) {
    const tb_value content = message.kind == RUN_LOADED ? tb_boolean_value(true) : message.outcome;
    return dprintf(descriptor, "%s\n",
                   tb_json(TB_OBJECT({kinds[message.kind], content}), TB_JSON_COMPACT)) > 0;
}

bool run_decode_message(const char *line, size_t length, run_message *message) {
    const tb_values *members = parse_object(line, length);
    for (int kind = 0; kind < TB_COUNT(kinds); kind++) {
        *message = (run_message){(run_message_kind)kind, tb_get(members, kinds[kind])};
        if (tb_is_present(message->outcome))
            return true;
    }
    return false;
}
