/* The one way in which a program is checked, wherever it came from. */
#ifndef HND_CHECK_LOCKSTEP_H
#define HND_CHECK_LOCKSTEP_H

#include "check/monitor.h"

/* Runs the program on the implementation and on the model, call by call. False, with
   monitor->finding set, at the first difference that the promises do not allow. Prints nothing.

   Every implementation is held to the same model, so those that pass agree with each other: for
   the same object, all find the same body or none does. They take turns because two of them may
   be one singleton. */
bool hnd_run_program(const hnd_program *program, const hnd_impl *impl, hnd_monitor *monitor);

#endif
