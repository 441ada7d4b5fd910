/* Only the five required calls, on plain malloc. Tests break it with -D. */
#include <handlebench/impl.h>

#include <stdlib.h>

#ifndef NAME
#define NAME "minimal"
#endif
/* Statements to run at these points. */
#ifndef ON_LOAD
#define ON_LOAD
#endif
#ifndef ON_DESTROY
#define ON_DESTROY
#endif

/* A handle is its slot, and no slot is used twice. */
typedef struct {
    unsigned char *live;
    uint32_t used;
    uint32_t room;
} table;

static hnd_status open_table(const hnd_config *config, void **out) {
    (void)config;
    *out = calloc(1, sizeof(table));
    return *out ? HND_OK : HND_NO_MEMORY;
}

static void close_table(void *opaque) {
    table *pool = opaque;
    free(pool->live);
    free(pool);
}

static hnd_status create(void *opaque, hnd_handle *out) {
    table *pool = opaque;
    if (pool->used == pool->room) {
        uint32_t room = 2 * pool->room + 8;
        unsigned char *live = realloc(pool->live, room);
        if (!live)
            return HND_NO_MEMORY;
        pool->live = live;
        pool->room = room;
    }
    pool->live[pool->used] = 1;
    *out = (hnd_handle){pool->used++, 0};
    return HND_OK;
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    table *pool = opaque;
    pool->live[handle.lo] = 0;
    ON_DESTROY;
    return HND_OK;
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    const table *pool = opaque;
    return pool->live[handle.lo] ? (uint32_t)handle.lo : HND_NO_SLOT;
}

const hnd_impl *hnd_plugin(size_t index) {
    static hnd_impl impl = {
        .abi = HND_ABI,
        .name = NAME,
        .handle_bytes = 4,
        .stale_horizon = HND_FOREVER,
        .open = open_table,
        .close = close_table,
        .create = create,
        .destroy = destroy,
        .resolve = resolve,
    };
    ON_LOAD;
    return index == 0 ? &impl : NULL;
}
