#include "host/options.h"

#include "host/cli.h"

#include <errno.h>
#include <float.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

static uint64_t parse_integer(const hnd_option *option, const char *text, uint64_t largest) {
    uint64_t least = (uint64_t)option->least;
    uint64_t most = option->most > 0 ? (uint64_t)option->most : largest;
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || errno || value < least || value > most)
        hnd_die(HND_EXIT_BAD_INPUT,
                "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option->name,
                least, most, text);
    return value;
}

static double parse_real(const hnd_option *option, const char *text) {
    double most = option->most > 0 ? option->most : DBL_MAX;
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= option->least && value <= most))
        hnd_die(HND_EXIT_BAD_INPUT, "--%s takes a number from %g to %g, not '%s'", option->name,
                option->least, most, text);
    return value;
}

static void store(const hnd_option *option, const char *value) {
    if (option->flag)
        *option->flag = true;
    else if (option->text)
        *option->text = value;
    else if (option->u32)
        *option->u32 = (uint32_t)parse_integer(option, value, UINT32_MAX);
    else if (option->u64)
        *option->u64 = parse_integer(option, value, UINT64_MAX);
    else if (option->real)
        *option->real = parse_real(option, value);
    else if (option->roster)
        hnd_roster_add_or_die(option->roster, value);
    else
        option->each(option->context, value);
}

char **hnd_parse_options(int argc, char **argv, const hnd_option *options, int operands,
                         const char *usage) {
    /* getopt_long returns FIRST_ROW + the row, which no character can be mistaken for. */
    enum { FIRST_ROW = 256, MAX_OPTIONS = 64 };
    struct option table[MAX_OPTIONS + 3] = {{"help", no_argument, NULL, 'h'},
                                            {"answer", required_argument, NULL, 'a'}};
    for (int row = 0; row < MAX_OPTIONS && options[row].name; row++)
        table[row + 2] =
            (struct option){options[row].name, !options[row].flag, NULL, FIRST_ROW + row};
    optind = 0;
    for (int found; (found = getopt_long(argc, argv, ":", table, NULL)) != -1;) {
        if (found >= FIRST_ROW)
            store(&options[found - FIRST_ROW], optarg);
        else if (found == 'a')
            hnd_answer_path = optarg;
        else if (found == 'h')
            exit(puts(usage) < 0);
        else
            hnd_die(HND_EXIT_BAD_INPUT,
                    found == ':' ? "%s needs a value" : "unknown option '%s' (see --help)",
                    argv[optind - 1]);
    }
    if (argc - optind != operands)
        hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    return argv + optind;
}
