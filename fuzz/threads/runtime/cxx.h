/* libstdc++, if the module brought it along. Without it these give NULL. */
#ifndef HND_THREADS_CXX_H
#define HND_THREADS_CXX_H

void *hnd_cxx_function(const char *name);

/* Its record of the real thread's exceptions in flight: two words. */
void *hnd_cxx_exceptions(void);

#endif
