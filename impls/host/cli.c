#include "host/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

const char *hnd_answer_path;

void hnd_die(int exit_code, const char *format, ...) {
    char path[PATH_MAX];
    FILE *cause = NULL;
    if (hnd_answer_path && snprintf(path, sizeof path, "%s.cause", hnd_answer_path) < PATH_MAX)
        cause = fopen(path, "w");
    if (!cause)
        fputs("handlebench: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(cause ? cause : stderr, format, arguments);
    va_end(arguments);
    if (cause)
        fclose(cause);
    else
        fputc('\n', stderr);
    exit(exit_code);
}

void hnd_die_of_no_memory(void) {
    hnd_die(HND_EXIT_BAD_INPUT, "the harness ran out of memory");
}

void *hnd_calloc_or_die(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size ? size : 1);
    if (!block)
        hnd_die_of_no_memory();
    return block;
}

const char *hnd_option_text(int argc, char **argv, int *index) {
    if (*index + 1 >= argc)
        hnd_die(HND_EXIT_BAD_INPUT, "%s needs a value", argv[*index]);
    return argv[++*index];
}

uint64_t hnd_option_integer(int argc, char **argv, int *index, uint64_t least, uint64_t most) {
    const char *text = hnd_option_text(argc, argv, index);
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || errno || value < least || value > most)
        hnd_die(HND_EXIT_BAD_INPUT,
                "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                argv[*index - 1], least, most, text);
    return value;
}

double hnd_option_real(int argc, char **argv, int *index, double least, double most) {
    const char *text = hnd_option_text(argc, argv, index);
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        hnd_die(HND_EXIT_BAD_INPUT, "%s takes a number from %g to %g, not '%s'", argv[*index - 1],
                least, most, text);
    return value;
}

uint64_t hnd_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

void hnd_print_json_string(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '"' || *at == '\\')
            fprintf(out, "\\%c", *at);
        else if (*at < 0x20)
            fprintf(out, "\\u%04x", *at);
        else
            fputc(*at, out);
    }
    fputc('"', out);
}
