/* ids-sharded: ids for several threads, as many small tables with a mutex each.
   concurrent.h says which calls may overlap. */
#ifndef HANDLEBENCH_IDS_SHARDED_H
#define HANDLEBENCH_IDS_SHARDED_H

#include <handlebench/concurrent.h>
#include <handlebench/ids.h>

#include <pthread.h>

HND_BEGIN_DECLS

#define HND_IDS_SHARDED_MAX_SLOTS UINT32_C(0x80000000)
enum { HND_IDS_SHARDS = 16 };

/* Each shard counts its own IDs. */
typedef struct {
    uint64_t id;
    uint32_t shard, owner;
} hnd_ids_sharded_handle;

typedef struct {
    pthread_mutex_t mutex;
    hnd_ids table;
    /* One cache line, so that no two shards share any. */
    char padding[64];
} hnd_ids_sharded_shard;

/* The shard in which a stripe creates next. */
typedef struct {
    uint32_t shard;
    char padding[HND_STRIPE_BYTES - sizeof(uint32_t)];
} hnd_ids_sharded_cursor;

/* Not to be copied or moved. */
typedef struct {
    hnd_ids_sharded_shard shards[HND_IDS_SHARDS];
    hnd_ids_sharded_cursor cursors[HND_STRIPES];
    hnd_allocator allocator;
} hnd_ids_sharded;

hnd_status hnd_ids_sharded_init(hnd_ids_sharded *pool, const hnd_config *config);
void hnd_ids_sharded_release(hnd_ids_sharded *pool);
hnd_status hnd_ids_sharded_create(hnd_ids_sharded *pool, hnd_ids_sharded_handle *out);
hnd_status hnd_ids_sharded_destroy(hnd_ids_sharded *pool, hnd_ids_sharded_handle handle);
uint32_t hnd_ids_sharded_resolve(const hnd_ids_sharded *pool, hnd_ids_sharded_handle handle);

/* These need the pool to themselves. */
size_t hnd_ids_sharded_count(const hnd_ids_sharded *pool);
size_t hnd_ids_sharded_list(const hnd_ids_sharded *pool, hnd_ids_sharded_handle *handles,
                            size_t room);
void hnd_ids_sharded_clear(hnd_ids_sharded *pool);

HND_END_DECLS

#endif
