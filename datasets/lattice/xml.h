// Single values out of the small XML records of LIME files. Older codes wrote records that no XML
// parser takes, with open quotes and without ends, so only the wanted element must be in order.
#pragma once

#include "core/base/files.h"
#include "core/base/text.h"

// The trimmed text of the first element of that name, in any namespace, or "" if there is none.
tb_status lattice_xml_text(tb_bytes xml, const char *element, tb_words *text);
