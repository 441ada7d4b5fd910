#include "trace/lines.h"

#include <string.h>

/* Surrogates are converted one by one: IDs are only compared, so they need only stay distinct. */
static void convert_utf16(hnd_lines *lines) {
    unsigned char units[HND_LINES_CHUNK];
    size_t size = lines->end;
    memcpy(units, lines->chunk, size);
    size_t high = lines->encoding == HND_TEXT_UTF16_LE;
    unsigned char *out = lines->chunk;
    for (size_t i = 0; i + 1 < size; i += 2) {
        unsigned unit = (unsigned)units[i + high] << 8 | units[i + 1 - high];
        if (unit < 0x80) {
            *out++ = (unsigned char)unit;
            continue;
        }
        if (unit < 0x800) {
            *out++ = (unsigned char)(0xc0 | unit >> 6);
        } else {
            *out++ = (unsigned char)(0xe0 | unit >> 12);
            *out++ = (unsigned char)(0x80 | (unit >> 6 & 0x3f));
        }
        *out++ = (unsigned char)(0x80 | (unit & 0x3f));
    }
    lines->end = (size_t)(out - lines->chunk);
}

static bool refill(hnd_lines *lines) {
    lines->at = 0;
    lines->end = lines->read(lines->source, lines->chunk, HND_LINES_CHUNK);
    if (lines->encoding == HND_TEXT_UNSEEN) {
        lines->encoding = HND_TEXT_BYTES;
        if (lines->end >= 2 && memcmp(lines->chunk, "\xff\xfe", 2) == 0)
            lines->encoding = HND_TEXT_UTF16_LE;
        if (lines->end >= 2 && memcmp(lines->chunk, "\xfe\xff", 2) == 0)
            lines->encoding = HND_TEXT_UTF16_BE;
    }
    if (lines->encoding != HND_TEXT_BYTES)
        convert_utf16(lines);
    lines->chunk[lines->end] = '\0';
    return lines->end > 0;
}

hnd_line_status hnd_lines_next(hnd_lines *lines) {
    size_t length = 0;
    lines->number++;
    lines->unterminated = true;
    while (lines->at < lines->end || refill(lines)) {
        const char *start = (const char *)lines->chunk + lines->at;
        size_t run = strcspn(start, "\r\n");
        if (length + run > HND_TRACE_MAX_LINE)
            return HND_LINE_TOO_LONG;
        memcpy(lines->text + length, start, run);
        length += run;
        lines->at += run;
        if (lines->at == lines->end)
            continue;
        char end = start[run];
        if (!end)
            return HND_LINE_BINARY;
        bool ends_a_pair = end == '\n' && length == 0 && lines->after_return;
        lines->after_return = end == '\r';
        lines->at++;
        if (!ends_a_pair) {
            lines->unterminated = false;
            break;
        }
    }
    lines->text[length] = '\0';
    /* On any line, since files that were joined keep their marks. */
    if (length >= 3 && memcmp(lines->text, "\xef\xbb\xbf", 3) == 0)
        memmove(lines->text, lines->text + 3, length - 2);
    return length || !lines->unterminated ? HND_LINE_OK : HND_LINE_NONE;
}
