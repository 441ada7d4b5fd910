/* hnd-caches: this machine's data caches as JSON. */
#include "host/cli.h"
#include "measures/caches.h"

#include <inttypes.h>

int main(void) {
    hnd_cache caches[HND_MAX_CACHE_LEVELS];
    size_t count = hnd_find_caches(caches);
    printf("[");
    for (size_t i = 0; i < count; i++)
        printf("%s{\"level\": %" PRIu32 ", \"bytes\": %" PRIu64 ", \"ways\": %" PRIu32
               ", \"line\": %" PRIu32 "}",
               i ? ", " : "", caches[i].level, caches[i].bytes, caches[i].ways, caches[i].line);
    printf("]\n");
    return HND_EXIT_OK;
}
