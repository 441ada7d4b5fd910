#include <handlebench/registry.h>

#include <string.h>

#define HND_STRATEGY(name) extern const hnd_impl hnd_##name##_impl;
#include "strategies.def"
#ifndef HND_NO_THREADS
#include "concurrent.def"
#endif
#undef HND_STRATEGY

static const hnd_impl *const builtins[] = {
#define HND_STRATEGY(name) &hnd_##name##_impl,
#include "strategies.def"
#ifndef HND_NO_THREADS
#include "concurrent.def"
#endif
#undef HND_STRATEGY
    NULL};

const hnd_impl *hnd_builtin(size_t index) {
    return index < sizeof builtins / sizeof builtins[0] ? builtins[index] : NULL;
}

const hnd_impl *hnd_find(const char *name) {
    for (size_t i = 0; name && builtins[i]; i++)
        if (strcmp(builtins[i]->name, name) == 0)
            return builtins[i];
    return NULL;
}
