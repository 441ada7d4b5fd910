/* hnd-caches: this machine's data caches. */
#include "host/answer.h"
#include "machine/caches.h"

int main(void) {
    hnd_cache caches[HND_MAX_CACHE_LEVELS];
    json_t *answer = json_array();
    for (size_t i = 0, count = hnd_find_caches(caches); i < count; i++)
        json_array_append_new(answer, json_pack("{si sI si si}", "level", caches[i].level, "bytes",
                                                (json_int_t)caches[i].bytes, "ways", caches[i].ways,
                                                "line", caches[i].line));
    hnd_write_answer(answer);
    return 0;
}
