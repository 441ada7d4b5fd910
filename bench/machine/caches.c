#include "machine/caches.h"

#include <hwloc.h>

static hwloc_obj_t first_allowed_core(hwloc_topology_t topology) {
    hwloc_obj_t core = NULL;
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (allowed && hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_PROCESS) == 0)
        core = hwloc_get_next_obj_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU, NULL);
    hwloc_bitmap_free(allowed);
    return core ? core : hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
}

size_t hnd_find_caches(hnd_cache caches[HND_MAX_CACHE_LEVELS]) {
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) != 0)
        return 0;
    size_t count = 0;
    hwloc_obj_t object = hwloc_topology_load(topology) == 0 ? first_allowed_core(topology) : NULL;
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
