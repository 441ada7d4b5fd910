#ifndef HND_DRIVER_SHRINK_H
#define HND_DRIVER_SHRINK_H

#include "check/monitor.h"

/* A shorter program on which the implementation still fails, as it does on this one. */
hnd_program hnd_shrink(const hnd_program *program, const hnd_impl *impl,
                       const hnd_finding *finding);

#endif
