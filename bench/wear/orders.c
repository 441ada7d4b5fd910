#include "wear/orders.h"

#include "host/cli.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { BACKLOG = 1024 };

/* A ring of the free slots, in the order in which they were freed. */
typedef struct {
    uint32_t *ring;
    uint32_t room, oldest, free_count, issued;
} order_pool;

static hnd_status open_pool(const hnd_config *config, void **out) {
    order_pool *pool = hnd_calloc_or_die(1, sizeof *pool);
    pool->room = config->capacity + BACKLOG + 1;
    pool->ring = hnd_calloc_or_die(pool->room, sizeof *pool->ring);
    *out = pool;
    return HND_OK;
}

static void close_pool(void *opaque) {
    order_pool *pool = opaque;
    free(pool->ring);
    free(pool);
}

static hnd_status create_newest(void *opaque, hnd_handle *out) {
    order_pool *pool = opaque;
    *out = (hnd_handle){pool->free_count ? pool->ring[--pool->free_count] : pool->issued++, 0};
    return HND_OK;
}

static hnd_status create_oldest(void *opaque, hnd_handle *out) {
    order_pool *pool = opaque;
    if (pool->free_count <= BACKLOG) {
        *out = (hnd_handle){pool->issued++, 0};
        return HND_OK;
    }
    *out = (hnd_handle){pool->ring[pool->oldest], 0};
    pool->oldest = (pool->oldest + 1) % pool->room;
    pool->free_count--;
    return HND_OK;
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    order_pool *pool = opaque;
    pool->ring[(pool->oldest + pool->free_count++) % pool->room] = (uint32_t)handle.lo;
    return HND_OK;
}

static uint32_t resolve(const void *pool, hnd_handle handle) {
    (void)pool;
    return (uint32_t)handle.lo;
}

const hnd_impl *hnd_reuse_order(const char *name) {
    static hnd_impl order = {.abi = HND_ABI,
                             .handle_bytes = 4,
                             .open = open_pool,
                             .close = close_pool,
                             .destroy = destroy,
                             .resolve = resolve};
    bool newest = strcmp(name, "newest-first") == 0;
    order.create = newest ? create_newest : create_oldest;
    order.spare_slots = newest ? 0 : BACKLOG;
    return newest || strcmp(name, "oldest-first") == 0 ? &order : NULL;
}
