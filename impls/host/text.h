/* Files that were saved as UTF-16, as Windows tools do. */
#ifndef HND_HOST_TEXT_H
#define HND_HOST_TEXT_H

#include <stddef.h>

/* The encoding that a UTF-16 byte order mark at the start of a file announces, or NULL. */
const char *hnd_marked_encoding(const void *start, size_t size);

/* Any even-sized piece of such a file as UTF-8, with a zero byte after it. `text` has room for
   3 * size + 1 bytes. Returns its length. */
size_t hnd_to_utf8(const char *encoding, const void *bytes, size_t size, char *text);

#endif
