/* Inline mode. Compiled in one unit with a plug-in's source, in C or C++, this exports the loops of
   loops.h with the plug-in's calls inlined. Link the module with placements.ld. */
#ifndef HND_BENCH_INLINE_LOOPS_H
#define HND_BENCH_INLINE_LOOPS_H

#include "calls/loops.h"

/* Which of the plug-in's implementations. */
#ifndef HND_INLINE_INDEX
#define HND_INLINE_INDEX 0
#endif

/* The compiler sees through this to the functions, if the hnd_impl is a constant. */
#define HND_LOOP_IMPL(given) ((void)(given), hnd_plugin(HND_INLINE_INDEX))
#define HND_LOOP_PASTE(name, placement) hnd_inline_##name##placement
#define HND_LOOP_NAME(name, placement) HND_LOOP_PASTE(name, placement)
#define HND_LOOP(name) HND_LOOP_NAME(name, HND_COPY)
#define HND_LOOP_QUOTE(placement) #placement
#define HND_LOOP_SECTION(placement) ".hnd_loops." HND_LOOP_QUOTE(placement)
#define HND_LOOP_WIDTH impl->handle_bytes
/* An engine calls its allocator from a few places, and has it inlined. Here there are dozens, so
   without `flatten` the compiler would stop for fear of the code's size. */
#define HND_LOOP_ATTRIBUTES __attribute__((flatten, section(HND_LOOP_SECTION(HND_COPY))))

#define HND_COPY 0
#include "calls/each_call.inc"
#define HND_COPY 1
#include "calls/each_call.inc"
#define HND_COPY 2
#include "calls/each_call.inc"
#define HND_COPY 3
#include "calls/each_call.inc"
#define HND_COPY 4
#include "calls/each_call.inc"
#define HND_COPY 5
#include "calls/each_call.inc"
#define HND_COPY 6
#include "calls/each_call.inc"
#define HND_COPY 7
#include "calls/each_call.inc"

#ifdef __cplusplus
extern "C" {
#endif

extern const char hnd_inline_start[], hnd_inline_end[];

__attribute__((visibility("default"))) const hnd_inline_loops *hnd_plugin_loops(void);

const hnd_inline_loops *hnd_plugin_loops(void) {
    static const hnd_inline_loops loops = {
        {&hnd_inline_table0, &hnd_inline_table1, &hnd_inline_table2, &hnd_inline_table3,
         &hnd_inline_table4, &hnd_inline_table5, &hnd_inline_table6, &hnd_inline_table7},
        hnd_inline_start,
        hnd_inline_end};
    return &loops;
}

#ifdef __cplusplus
}
#endif

#endif
