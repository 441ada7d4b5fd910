/* What every program of the harness needs: exit codes, memory and a clock. */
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

uint64_t hnd_now_ns(void);

#endif
