/* Makes a failing program smaller: fewer threads, calls and objects, and then fewer preemptions. */
#ifndef HND_THREADS_SHRINK_H
#define HND_THREADS_SHRINK_H

#include "threads/run/scheduled.h"

/* `program` fails under its schedule as `failure` says. The result fails in the same way. */
hnd_threaded_program hnd_shrink_threaded(const hnd_threaded_program *program, const hnd_impl *impl,
                                         const hnd_result *failure);

#endif
