/* The file and line of a place in the module, from addr2line. */
#ifndef HND_THREADS_LINES_H
#define HND_THREADS_LINES_H

#include "threads/runtime/observations.h"

/* "pool.c:41": the innermost frame outside the system's headers. "" if none is known. */
hnd_phrase hnd_say_line(const char *module, const hnd_site *site);

#endif
