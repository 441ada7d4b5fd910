#include "trace/lines.h"

#include "host/text.h"

#include <string.h>

static bool refill(hnd_lines *lines) {
    lines->at = 0;
    lines->end = lines->read(lines->source, lines->chunk, HND_LINES_CHUNK);
    if (!lines->started)
        lines->encoding = hnd_marked_encoding(lines->chunk, lines->end);
    lines->started = true;
    if (lines->encoding) {
        char units[HND_LINES_CHUNK];
        memcpy(units, lines->chunk, lines->end);
        lines->end = hnd_to_utf8(lines->encoding, units, lines->end, lines->chunk);
    }
    lines->chunk[lines->end] = '\0';
    return lines->end > 0;
}

hnd_line_status hnd_lines_next(hnd_lines *lines) {
    size_t length = 0;
    lines->number++;
    lines->unterminated = true;
    while (lines->at < lines->end || refill(lines)) {
        const char *start = lines->chunk + lines->at;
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
