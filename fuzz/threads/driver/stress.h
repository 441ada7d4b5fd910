/* The weaker check, for code that the scheduler cannot see: the same programs on real threads, with
   the same judge. It finds what chance brings about, and sees no race. */
#ifndef HND_THREADS_STRESS_H
#define HND_THREADS_STRESS_H

#include "threads/driver/search.h"

/* Loads the implementation that `search` is for. A plug-in may start threads when it is loaded,
   which a fork would lose, so this is called in the child process that makes the calls. */
typedef const hnd_impl *hnd_loader(void);

/* False at a failure, of which a crash and a hang are two kinds. */
bool hnd_stress(hnd_search *search, hnd_loader *load, hnd_findings *findings);

#endif
