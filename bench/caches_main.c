/* hnd-caches: this machine's fast CPUs, and the data caches of one. */
#include "host/answer.h"
#include "machine/caches.h"

enum { MAX_CPUS = 4096 };

int main(void) {
    hnd_cache caches[HND_MAX_CACHE_LEVELS];
    json_t *levels = json_array(), *fast = json_array();
    for (size_t i = 0, count = hnd_find_caches(caches); i < count; i++)
        json_array_append_new(levels, json_pack("{si sI si si}", "level", caches[i].level, "bytes",
                                                (json_int_t)caches[i].bytes, "ways", caches[i].ways,
                                                "line", caches[i].line));
    static uint32_t cpus[MAX_CPUS];
    for (size_t i = 0, count = hnd_find_fast_cpus(cpus, MAX_CPUS); i < count; i++)
        json_array_append_new(fast, json_integer(cpus[i]));
    hnd_write_answer(json_pack("{so so}", "caches", levels, "fast_cpus", fast));
    return 0;
}
