/* Steps through a line. A function that returns false has not moved. */
#ifndef HND_TRACE_SCAN_H
#define HND_TRACE_SCAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline const char *hnd_past_blanks(const char *at) {
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static inline bool hnd_is_blank(const char *at) {
    return !*hnd_past_blanks(at);
}

/* Most tries fail at the first byte, too soon to be worth a call to strncmp. */
static inline bool hnd_scan_text(const char **at, const char *text) {
    const char *end = *at;
    while (*text)
        if (*end++ != *text++)
            return false;
    *at = end;
    return true;
}

static inline unsigned hnd_digit_value(char digit) {
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    char lower = (char)(digit | 0x20);
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

/* After any blanks: decimal, or hexadecimal after 0x, within 64 bits. */
static inline bool hnd_scan_number(const char **at, uint64_t *value) {
    const char *start = hnd_past_blanks(*at);
    unsigned base = 10;
    if (start[0] == '0' && (start[1] | 0x20) == 'x') {
        base = 16;
        start += 2;
    }
    const char *end = start;
    for (*value = 0; hnd_digit_value(*end) < base; end++)
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, hnd_digit_value(*end), value))
            return false;
    if (end == start)
        return false;
    *at = end;
    return true;
}

#endif
