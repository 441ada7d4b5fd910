#include "machine/caches.h"

#include <hwloc.h>

/* Null on failure. Free both. */
static hwloc_bitmap_t load_fast_cpus(hwloc_topology_t *topology) {
    if (hwloc_topology_init(topology) != 0)
        return NULL;
    hwloc_bitmap_t allowed = hwloc_topology_load(*topology) == 0 ? hwloc_bitmap_alloc() : NULL;
    hwloc_bitmap_t kind = allowed ? hwloc_bitmap_alloc() : NULL;
    if (!kind) {
        hwloc_bitmap_free(allowed);
        hwloc_topology_destroy(*topology);
        return NULL;
    }
    if (hwloc_get_cpubind(*topology, allowed, HWLOC_CPUBIND_PROCESS) != 0)
        hwloc_bitmap_copy(allowed, hwloc_topology_get_allowed_cpuset(*topology));
    /* hwloc lists the kinds slowest first, and gives a rank of -1 where it cannot tell. */
    for (int index = hwloc_cpukinds_get_nr(*topology, 0); index-- > 0;) {
        int rank = -1;
        hwloc_cpukinds_get_info(*topology, (unsigned)index, kind, &rank, NULL, NULL, 0);
        if (rank >= 0 && hwloc_bitmap_intersects(allowed, kind)) {
            hwloc_bitmap_and(allowed, allowed, kind);
            break;
        }
    }
    hwloc_bitmap_free(kind);
    return allowed;
}

size_t hnd_find_fast_cpus(uint32_t *cpus, size_t room) {
    hwloc_topology_t topology = NULL;
    hwloc_bitmap_t fast = load_fast_cpus(&topology);
    if (!fast)
        return 0;
    size_t count = 0;
    for (int cpu = hwloc_bitmap_first(fast); cpu >= 0 && count < room;
         cpu = hwloc_bitmap_next(fast, cpu))
        cpus[count++] = (uint32_t)cpu;
    hwloc_bitmap_free(fast);
    hwloc_topology_destroy(topology);
    return count;
}

size_t hnd_find_caches(hnd_cache caches[HND_MAX_CACHE_LEVELS]) {
    hwloc_topology_t topology = NULL;
    hwloc_bitmap_t fast = load_fast_cpus(&topology);
    if (!fast)
        return 0;
    size_t count = 0;
    hwloc_obj_t object =
        hwloc_get_next_obj_inside_cpuset_by_type(topology, fast, HWLOC_OBJ_PU, NULL);
    hwloc_bitmap_free(fast);
    for (; object && count < HND_MAX_CACHE_LEVELS; object = object->parent) {
        if (!hwloc_obj_type_is_dcache(object->type) || object->attr->cache.size == 0)
            continue;
        const struct hwloc_cache_attr_s *cache = &object->attr->cache;
        uint32_t ways = cache->associativity > 0 ? (uint32_t)cache->associativity : 0;
        caches[count++] = (hnd_cache){cache->depth, cache->size, ways, cache->linesize};
    }
    hwloc_topology_destroy(topology);
    return count;
}
