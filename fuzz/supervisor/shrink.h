#ifndef HND_SUPERVISOR_SHRINK_H
#define HND_SUPERVISOR_SHRINK_H

#include "check/monitor.h"
#include "supervisor/subject.h"

/* Seeks a shorter or plainer program on which the implementation still fails. False if there was
   none. The caller frees `shrunk` either way. */
bool hnd_shrink(const hnd_program *program, const hnd_subject *subject, const hnd_finding *finding,
                hnd_program *shrunk);

#endif
