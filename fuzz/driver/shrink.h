#ifndef HND_DRIVER_SHRINK_H
#define HND_DRIVER_SHRINK_H

#include "check/monitor.h"

/* Seeks a shorter or plainer program on which the implementation still fails. False if there was
   none. The caller frees `shrunk` either way. */
bool hnd_shrink(const hnd_program *program, const hnd_impl *impl, const hnd_finding *finding,
                hnd_program *shrunk);

#endif
