#include "datasets/lattice/xml.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_RECORD_BYTES = 1 << 20 };

// `tag` follows a '<'.
static bool opens(const char *tag, const char *element) {
    const size_t length = strcspn(tag, " \t\r\n<>"), wanted = strlen(element);
    if (length < wanted || *tag == '/' || strncasecmp(tag + length - wanted, element, wanted) != 0)
        return false;
    return length == wanted || tag[length - wanted - 1] == ':';
}

// The first tag that opens the element, outside comments, or NULL.
static char *find_tag(char *at, const char *element) {
    while (at && (at = strchr(at, '<'))) {
        if (opens(++at, element))
            return at;
        if (strncmp(at, "!--", 3) == 0)
            at = strstr(at, "-->");
    }
    return NULL;
}

tb_status lattice_xml_text(tb_bytes xml, const char *element, tb_words *text) {
    if (xml.size > MAX_RECORD_BYTES)
        return TB_FAIL(TB_BAD_INPUT, "%zu bytes of XML, over the limit of %d", xml.size,
                       MAX_RECORD_BYTES);
    char *record = tb_format("%.*s", (int)xml.size, (const char *)xml.data);
    char *tag = find_tag(record, element), *start = tag ? strchr(tag, '>') : NULL,
         *end = start ? strchr(start, '<') : NULL;
    const bool cut_short = tag && !end;
    if (end)
        *end = '\0';
    *text = tb_show("%s", end ? tb_trim(start + 1) : "");
    free(record);
    return cut_short ? TB_FAIL(TB_BAD_INPUT, "bad XML: <%s> is not closed", element) : TB_OK;
}
