#include "trace/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The length of the blank that starts here, no-break spaces included, or 0. */
static size_t blank_at(const char *at) {
    if (*at == ' ' || *at == '\t')
        return 1;
    if (at[0] == '\xc2' && at[1] == '\xa0')
        return 2;
    return at[0] == '\xe2' && at[1] == '\x80' && at[2] == '\xaf' ? 3 : 0;
}

static char *past_padding(char *at, char separator) {
    while (blank_at(at) && (*at != separator || separator == ' '))
        at += blank_at(at);
    return at;
}

static char *trimmed(char *start, const char *end) {
    while (start < end && blank_at(start))
        start += blank_at(start);
    char *last = start;
    for (char *at = start; at < end;) {
        size_t blank = blank_at(at);
        at += blank ? blank : 1;
        if (!blank)
            last = at;
    }
    *last = '\0';
    return start;
}

hnd_field_status hnd_next_field(char **rest, char separator, char **field) {
    if (!*rest)
        return HND_FIELD_NONE;
    char *start = past_padding(*rest, separator);
    char *at = start;
    char *end = start;
    if (*at == '"') {
        for (at++; *at != '"' || at[1] == '"'; at += *at == '"' ? 2 : 1) {
            if (!*at)
                return HND_FIELD_OPEN_QUOTE;
            *end++ = *at;
        }
        at = separator == ' ' ? at + 1 : past_padding(at + 1, separator);
        if (*at && *at != separator)
            return HND_FIELD_AFTER_QUOTE;
    } else {
        while (*at && *at != separator)
            at++;
        end = at;
    }
    *rest = *at ? at + 1 : NULL;
    *field = trimmed(start, end);
    return HND_FIELD_OK;
}

/* The last point or comma, unless it repeats: then it groups digits, and the other is implied. */
static char decimal_mark(const char *text) {
    char last = 0;
    for (const char *at = text; *at; at++)
        if (*at == '.' || *at == ',')
            last = *at;
    if (last && strchr(text, last) != strrchr(text, last))
        return last == '.' ? ',' : '.';
    return last;
}

/* Nearly every time is a few digits around one mark. Up to 15 of them and their scale are exact as
   doubles, so one division rounds as strtod does, at a fraction of its cost. */
static bool parse_short_decimal(const char *text, double *value, char *mark) {
    double digits = 0;
    double scale = 1;
    int count = 0;
    for (*mark = 0; *text; text++) {
        if (*text >= '0' && *text <= '9' && count++ < 15) {
            digits = 10 * digits + (*text - '0');
            scale *= *mark ? 10 : 1;
        } else if (!*mark && (*text == '.' || *text == ',')) {
            *mark = *text;
        } else {
            return false;
        }
    }
    *value = digits / scale;
    return count > 0;
}

bool hnd_parse_decimal(const char *text, double *value, char *mark) {
    if (parse_short_decimal(text, value, mark))
        return true;
    char plain[64];
    size_t length = 0;
    bool in_fraction = false;
    *mark = decimal_mark(text);
    for (const char *at = text; *at;) {
        if (length + 1 == sizeof plain)
            return false;
        if (*at == *mark) {
            plain[length++] = '.';
            in_fraction = true;
            at++;
        } else if ((*at >= '0' && *at <= '9') || strchr("+-eE", *at)) {
            plain[length++] = *at++;
        } else {
            size_t grouping = strchr(".,'", *at) ? 1 : blank_at(at);
            if (!grouping || !length || in_fraction || strspn(at + grouping, "0123456789") != 3)
                return false;
            at += grouping;
        }
    }
    plain[length] = '\0';
    char *end = NULL;
    *value = strtod(plain, &end);
    return length && !*end && fabs(*value) < 1e30;
}
