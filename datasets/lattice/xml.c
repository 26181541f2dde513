#include "datasets/lattice/xml.h"

#include <ctype.h>
#include <expat.h>
#include <string.h>

enum { LONGEST_RECORD = 1 << 20 };

typedef struct {
    const char *element;
    enum { BEFORE, INSIDE, AFTER } place;
    tb_words text;
} search;

static void XMLCALL enter(void *state, const char *name, const char **attributes) {
    search *wanted = state;
    const char *colon = strrchr(name, ':');
    if (wanted->place == BEFORE && strcmp(colon ? colon + 1 : name, wanted->element) == 0)
        wanted->place = INSIDE;
}

static void XMLCALL leave(void *state, const char *name) {
    search *wanted = state;
    if (wanted->place == INSIDE)
        wanted->place = AFTER;
}

static void XMLCALL collect(void *state, const char *text, int length) {
    search *wanted = state;
    if (wanted->place == INSIDE)
        wanted->text = tb_show("%s%.*s", wanted->text.text, length, text);
}

tb_status lattice_xml_text(tb_bytes xml, const char *element, tb_words *text) {
    if (xml.size > LONGEST_RECORD)
        return TB_FAIL(TB_BAD_INPUT, "%zu bytes of XML, over the limit of %d", xml.size,
                       LONGEST_RECORD);
    // Writers add blanks before the declaration and NULs after the end, which XML forbids.
    const char *start = (const char *)xml.data, *end = start + strnlen(start, xml.size);
    while (start < end && isspace((unsigned char)*start))
        start++;
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return TB_FAIL(TB_NO_MEMORY, "out of memory");
    search wanted = {.element = element};
    XML_SetUserData(parser, &wanted);
    XML_SetElementHandler(parser, enter, leave);
    XML_SetCharacterDataHandler(parser, collect);
    tb_status status = TB_OK;
    if (XML_Parse(parser, start, (int)(end - start), XML_TRUE) != XML_STATUS_OK)
        status = TB_FAIL(TB_BAD_INPUT, "bad XML on line %lu: %s", XML_GetCurrentLineNumber(parser),
                         XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    *text = tb_show("%s", tb_trim(wanted.text.text));
    return status;
}
