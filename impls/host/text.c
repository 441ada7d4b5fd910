#include "host/text.h"

#include <iconv.h>
#include <stdio.h>
#include <string.h>

const char *hnd_marked_encoding(const void *start, size_t size) {
    if (size >= 2 && memcmp(start, "\xff\xfe", 2) == 0)
        return "UCS-2LE";
    return size >= 2 && memcmp(start, "\xfe\xff", 2) == 0 ? "UCS-2BE" : NULL;
}

size_t hnd_to_utf8(const char *encoding, const void *bytes, size_t size, char *text) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    char *in = (char *)bytes, *out = text;
    size_t room = 3 * size;
    /* A piece may end inside a surrogate pair, so each half is written as its bytes in hex. Such
       characters stand only in comments and IDs, which need only stay distinct. */
    while (iconv(converter, &in, &size, &out, &room) == (size_t)-1 && size >= 2) {
        out += sprintf(out, "\\%02x%02x", (unsigned char)in[0], (unsigned char)in[1]);
        in += 2, size -= 2, room -= 5;
    }
    iconv_close(converter);
    *out = '\0';
    return (size_t)(out - text);
}
