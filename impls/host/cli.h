/* What every program of the harness needs: exit codes, arguments, a clock, and JSON text. */
#ifndef HND_HOST_CLI_H
#define HND_HOST_CLI_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { HND_EXIT_OK, HND_EXIT_FINDING, HND_EXIT_BAD_INPUT, HND_EXIT_MISSING_TOOL };

#define HND_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The value of --answer, or NULL. */
extern const char *hnd_answer_path;

/* Exits, with one line on standard error or, under --answer FILE, in FILE.cause. */
__attribute__((format(printf, 2, 3))) _Noreturn void hnd_die(int exit_code, const char *format,
                                                             ...);

/* With HND_EXIT_BAD_INPUT, as it is the size of the job that did not fit. */
_Noreturn void hnd_die_of_no_memory(void);

/* Zeroed memory, or that exit. Never NULL. */
__attribute__((returns_nonnull)) void *hnd_calloc_or_die(size_t count, size_t size);

/* The value that follows the option at argv[*index], which it steps over. */
const char *hnd_option_text(int argc, char **argv, int *index);
uint64_t hnd_option_integer(int argc, char **argv, int *index, uint64_t least, uint64_t most);
double hnd_option_real(int argc, char **argv, int *index, double least, double most);

uint64_t hnd_now_ns(void);

/* Quoted and escaped. The checker builds with libc alone, so it cannot use a JSON library. */
void hnd_print_json_string(FILE *out, const char *text);

#endif
