#include "core/base/source.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <zlib.h>

#include "core/base/files.h"

// What a reader builds takes a few times the room of its text.
static const double most_bytes = 16e9, most_share_of_memory = 0.25;

// gzip reaches 1,000 on one repeated byte, and seldom 100 on data.
static const double most_ratio = 500, bytes_at_any_ratio = 256e6;

static tb_status check_growth(gzFile file, const char *path, double bytes, double limit) {
    if (bytes > limit)
        return TB_FAIL(TB_BAD_INPUT, "%s: holds over %s of text, the limit on this machine", path,
                       tb_show_bytes(limit).text);
    if (bytes > bytes_at_any_ratio && bytes > most_ratio * (double)gzoffset(file))
        return TB_FAIL(
            TB_BAD_INPUT,
            "%s: unpacks to over %.0f times its size, the limit; if that is right, gunzip it first",
            path, most_ratio);
    return TB_OK;
}

// Counts the unpacked bytes if `text` is NULL, which refuses a bomb before any memory is spent.
static tb_status unpack(const char *path, char *text, size_t *size) {
    const double limit =
        text ? (double)*size : fmin(most_bytes, most_share_of_memory * tb_available_bytes());
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return TB_FAIL(TB_BAD_INPUT, "%s: %s", path, strerror(errno));
    char piece[1 << 16];
    int count = 0, error = Z_OK;
    tb_status status = TB_OK;
    for (*size = 0; status == TB_OK && (count = gzread(file, piece, sizeof piece)) > 0;
         *size += (size_t)count) {
        status = check_growth(file, path, (double)(*size + (size_t)count), limit);
        if (text && status == TB_OK)
            memcpy(text + *size, piece, (size_t)count);
    }
    const char *message = gzerror(file, &error);
    if (error != Z_OK)
        status = TB_FAIL(TB_BAD_INPUT, "%s (its gzip data is damaged or cut short)", message);
    gzclose(file);
    return status;
}

static tb_status convert_utf16(tb_pool *pool, tb_source *source) {
    size_t left = source->size, room = 2 * source->size;
    char *from = source->text, *to = NULL;
    TB_TRY(tb_pool_take(pool, (int64_t)room + 2, 1, &to));
    source->text = to;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return TB_FAIL(TB_BAD_INPUT, "%s: is UTF-16; save it as UTF-8", source->path);
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    source->size = (size_t)(to - source->text);
    return left ? TB_FAIL(TB_BAD_INPUT, "%s: starts as UTF-16, but is not", source->path) : TB_OK;
}

static void mend_line_ends(tb_source *source) {
    char *to = source->text;
    for (const char *from = source->text; *from; from++)
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    if (to > source->text && to[-1] != '\n')
        *to++ = '\n';
    *to = '\0';
    source->size = (size_t)(to - source->text);
}

tb_status tb_source_read(const char *path, tb_pool *pool, tb_source *source) {
    tb_bytes regular_file;
    *source = (tb_source){.path = path};
    TB_TRY(tb_map_file(path, pool, &regular_file));
    TB_TRY(unpack(path, NULL, &source->size));
    TB_TRY(tb_pool_take(pool, (int64_t)source->size + 3, 1, &source->text));
    TB_TRY(unpack(path, source->text, &source->size));
    if (memcmp(source->text, "\xff\xfe", 2) == 0 || memcmp(source->text, "\xfe\xff", 2) == 0)
        TB_TRY(convert_utf16(pool, source));
    source->is_binary = strlen(source->text) < source->size;
    if (source->is_binary)
        return TB_FAIL(TB_BAD_INPUT, "%s: is not text: it holds a zero byte", path);
    if (strncmp(source->text, "\xef\xbb\xbf", 3) == 0)
        source->text += 3;
    mend_line_ends(source);
    return source->text[strspn(source->text, " \t\n")]
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "%s: the file is empty", path);
}

int64_t tb_source_line(const tb_source *source, const char *at) {
    int64_t line = 1;
    for (const char *c = source->text; c < at && c[1]; c++)
        line += *c == '\n';
    return line;
}

void tb_set_reason_at(const tb_source *source, const char *at, const char *format, ...) {
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    tb_set_reason("%s:%" PRId64 ": %s", source->path, tb_source_line(source, at), reason);
}

tb_words tb_show_byte(int byte) {
    byte &= 0xff;
    return byte > ' ' && byte <= '~' ? tb_show("'%c'", byte) : tb_show("the byte 0x%02x", byte);
}

tb_words tb_show_character(const char *at) {
    const unsigned char lead = (unsigned char)*at;
    const int length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc2 ? 2 : 1;
    int code = lead & 0x7f >> length, taken = 1;
    for (; taken < length && (at[taken] & 0xc0) == 0x80; taken++)
        code = code << 6 | (at[taken] & 0x3f);
    if (length == 1 || taken < length)
        return tb_show_byte(lead);
    return code == 0xa0 ? tb_show("a no-break space")
                        : tb_show("'%.*s' (U+%04X)", length, at, code);
}
