/* How the runtime defines what an instrumented module calls. */
#ifndef HND_THREADS_EXPORTS_H
#define HND_THREADS_EXPORTS_H

#include "threads/runtime/memory.h"

/* A function with this very symbol, which C would reserve as a name. */
#define EXPORT(symbol, type, ...)                         \
    type hnd_hook_##symbol(__VA_ARGS__) __asm__(#symbol); \
    type hnd_hook_##symbol(__VA_ARGS__)

/* Stands in for a library's function in a module that is linked with --wrap. CMake collects the
   names from the lines that start with WRAP or WRAP_AS. */
#define WRAP(name, type, ...) EXPORT(__wrap_##name, type, __VA_ARGS__)

/* A second name for a wrapper, whose further arguments, if it has any, do not matter. */
#define WRAP_AS(name, wrapped)                                                            \
    extern __typeof__(hnd_hook___wrap_##wrapped) hnd_hook_##name __asm__("__wrap_" #name) \
        __attribute__((alias("__wrap_" #wrapped)))

/* The place in the module that called the present function, and an access from there. */
#define CALLER __builtin_return_address(0)
#define ACCESS(address, size) ((hnd_access){CALLER, (volatile void *)(address), (size)})

#endif
