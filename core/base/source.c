#include "core/base/source.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <unicode/ucnv.h>
#include <zlib.h>

#include "core/base/files.h"

// What a reader builds takes a few times the room of its text.
static const double max_bytes = 16e9, max_share_of_memory = 0.25;

// ICU counts in 32 bits, and a byte may become three.
static const double max_marked_bytes = 700e6;

// gzip reaches 1,000 on one repeated byte, and seldom 100 on data.
static const double max_ratio = 500, bytes_at_any_ratio = 256e6;

static tb_status check_growth(gzFile file, const char *path, double bytes, double limit) {
    if (bytes > limit)
        return TB_FAIL(TB_BAD_INPUT, "%s: holds over %s of text, the limit on this machine", path,
                       tb_show_bytes(limit).text);
    if (bytes > bytes_at_any_ratio && bytes > max_ratio * (double)gzoffset(file))
        return TB_FAIL(
            TB_BAD_INPUT,
            "%s: unpacks to over %.0f times its size, the limit; if that is right, gunzip it first",
            path, max_ratio);
    return TB_OK;
}

// zlib passes a file that is not packed through as it is.
static tb_status unpack(tb_pool *pool, tb_source *source) {
    enum { PIECE = 1 << 20, END = 2 }; // A line end and a zero may follow.
    const double limit = fmin(max_bytes, max_share_of_memory * tb_available_bytes());
    gzFile file = gzopen(source->path, "rbe");
    if (!file)
        return TB_FAIL(TB_BAD_INPUT, "%s: %s", source->path, strerror(errno));
    tb_status status = TB_OK;
    size_t room = 0;
    for (int count = 1; count > 0 && status == TB_OK;) {
        if (source->size + PIECE + END > room) {
            room += room / 2 + PIECE + END;
            source->text = tb_resize(source->text, room, 1);
        }
        count = gzread(file, source->text + source->size, PIECE);
        source->size += count > 0 ? (size_t)count : 0;
        status = check_growth(file, source->path, (double)source->size, limit);
    }
    source->text[source->size] = '\0';
    tb_pool_own(pool, source->text);
    int error = Z_OK;
    const char *message = gzerror(file, &error);
    if (error != Z_OK)
        status = TB_FAIL(TB_BAD_INPUT, "%s (its gzip data is damaged or cut short)", message);
    gzclose(file);
    return status;
}

// Text with a byte-order mark becomes UTF-8 without one.
static tb_status decode(tb_pool *pool, tb_source *source) {
    UErrorCode error = U_ZERO_ERROR;
    int32_t mark = 0;
    const char *encoding = ucnv_detectUnicodeSignature(
        source->text, source->size < 8 ? (int32_t)source->size : 8, &mark, &error);
    if (!encoding)
        return TB_OK;
    if ((double)source->size > max_marked_bytes)
        return TB_FAIL(
            TB_BAD_INPUT,
            "%s: is over %s, the limit for text with a byte-order mark; save it as plain UTF-8",
            source->path, tb_show_bytes(max_marked_bytes).text);
    const char *marked = source->text + mark;
    const int32_t size = (int32_t)source->size - mark, room = 3 * size + 1;
    TB_TRY(tb_pool_take(pool, room + 1, 1, &source->text));
    source->size =
        (size_t)ucnv_convert("UTF-8", encoding, source->text, room, marked, size, &error);
    return U_SUCCESS(error)
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "%s: starts as %s, but is not", source->path, encoding);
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
    TB_TRY(unpack(pool, source));
    TB_TRY(decode(pool, source));
    source->is_binary = strlen(source->text) < source->size;
    if (source->is_binary)
        return TB_FAIL(TB_BAD_INPUT, "%s: is not text: it holds a zero byte", path);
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
    const char *end = at;
    const int32_t code = tb_next_character(&end);
    if (code < 128)
        return tb_show_byte(*at);
    return code == 0xa0 ? tb_show("a no-break space")
                        : tb_show("'%.*s' (U+%04X)", (int)(end - at), at, code);
}
