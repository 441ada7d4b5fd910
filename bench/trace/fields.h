/* The fields of a CSV row, and the numbers in them, as people and spreadsheets write them. */
#ifndef HND_TRACE_FIELDS_H
#define HND_TRACE_FIELDS_H

#include <stdbool.h>

typedef enum {
    HND_FIELD_OK,
    HND_FIELD_NONE,
    HND_FIELD_OPEN_QUOTE,
    HND_FIELD_AFTER_QUOTE
} hnd_field_status;

/* Cuts the next field, unquoted and trimmed, out of the row at *rest, which is NULL after the last.
   A space as separator stands for any run of blanks. */
hnd_field_status hnd_next_field(char **rest, char separator, char **field);

/* Reads 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 or 1.2e3. `mark` is set to the decimal mark that
   this reading implies, or 0. */
bool hnd_parse_decimal(const char *text, double *value, char *mark);

#endif
