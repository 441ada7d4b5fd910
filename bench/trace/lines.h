/* A stream of bytes as lines, whatever its line ends and byte order mark. */
#ifndef HND_TRACE_LINES_H
#define HND_TRACE_LINES_H

#include "trace/trace.h"

/* Fills the buffer unless the input ends first. Returns how many bytes it wrote. */
typedef size_t hnd_read_bytes(void *source, void *buffer, size_t room);

typedef enum { HND_LINE_OK, HND_LINE_NONE, HND_LINE_TOO_LONG, HND_LINE_BINARY } hnd_line_status;

enum { HND_LINES_CHUNK = 1 << 14 };

/* Start from zero, with `read` and `source` set. */
typedef struct {
    hnd_read_bytes *read;
    void *source;
    bool started;
    /* NULL for bytes that are taken as they are. */
    const char *encoding;
    char chunk[3 * HND_LINES_CHUNK + 1];
    size_t at, end;
    bool after_return;
    /* The current line, without its end. */
    char text[HND_TRACE_MAX_LINE + 1];
    uint64_t number;
    bool unterminated;
} hnd_lines;

hnd_line_status hnd_lines_next(hnd_lines *lines);

#endif
