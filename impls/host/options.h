/* A program's command line, as a table for getopt_long. */
#ifndef HND_HOST_OPTIONS_H
#define HND_HOST_OPTIONS_H

#include "host/roster.h"

/* A name, and one pointer that says where the value goes: {"size", .u32 = &size, .least = 1}. */
typedef struct {
    const char *name;
    bool *flag;
    const char **text;
    uint32_t *u32;
    uint64_t *u64;
    double *real;
    /* These two take every use of the option; for the others the last use counts. */
    hnd_roster *roster;
    void (*each)(void *context, const char *value);
    void *context;
    /* The range of a number. A `most` of 0 is the type's largest. */
    double least, most;
} hnd_option;

/* `options` ends with {0}. Every program also takes --help, and --answer FILE (see answer.h).
   Returns the `operands` arguments that are no options. On bad input, says why and exits. */
char **hnd_parse_options(int argc, char **argv, const hnd_option *options, int operands,
                         const char *usage);

#endif
