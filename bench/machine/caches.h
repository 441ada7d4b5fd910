/* This machine's fast cores and their data caches, from hwloc: sysconf is wrong on some virtual
 * machines. */
#ifndef HND_BENCH_CACHES_H
#define HND_BENCH_CACHES_H

#include <stddef.h>
#include <stdint.h>

enum { HND_MAX_CACHE_LEVELS = 5 };

typedef struct {
    uint32_t level;
    uint64_t bytes;
    /* 0 when unknown or fully associative. */
    uint32_t ways;
    uint32_t line;
} hnd_cache;

/* Those of the first of the fast CPUs, nearest first. Returns how many. */
size_t hnd_find_caches(hnd_cache caches[HND_MAX_CACHE_LEVELS]);

/* The CPUs that this process may use, of the fastest kind of core among them. Returns how many. */
size_t hnd_find_fast_cpus(uint32_t *cpus, size_t room);

#endif
