/* The built-in strategies, by name or in order. */
#ifndef HANDLEBENCH_REGISTRY_H
#define HANDLEBENCH_REGISTRY_H

#include <handlebench/impl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NULL past the last. */
const hnd_impl *hnd_builtin(size_t index);

/* NULL when no built-in has this name. */
const hnd_impl *hnd_find(const char *name);

#ifdef __cplusplus
}
#endif

#endif
