/* Finds out, by running them, whether the calls are really gone from a module's inline loops. */
#ifndef HND_BENCH_INLINING_H
#define HND_BENCH_INLINING_H

#include "calls/subject.h"

/* Call it before a plug-in is loaded: whatever is loaded later counts as the plug-in's code. */
void hnd_note_own_libraries(void);

/* The HND_CALLS_ that are inlined. One is not if most operations leave the loop for other code of
   the plug-in or of its libraries. A rare slow path may, and so may a call to the C or C++ runtime:
   an engine pays for those too. */
unsigned hnd_find_inlined_calls(hnd_subject *subject);

#endif
