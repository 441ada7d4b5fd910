/* ids-paged: an ID is never issued twice, and a paged table maps it to a recycled slot. */
#ifndef HANDLEBENCH_IDS_PAGED_H
#define HANDLEBENCH_IDS_PAGED_H

#include <handlebench/support.h>

HND_BEGIN_DECLS

#define HND_IDS_PAGED_MAX_SLOTS UINT32_MAX
/* IDs 1 to 1,024 are on page 0. */
enum { HND_IDS_PAGED_PAGE_IDS = 1024 };

typedef struct {
    uint64_t id;
    uint64_t owner;
} hnd_ids_paged_handle;

typedef struct {
    /* IDs that are live or still to be issued. The page goes when there are none. */
    size_t pending;
    uint32_t slots[HND_IDS_PAGED_PAGE_IDS];
} hnd_ids_paged_page;

/* Not to be copied or moved. */
typedef struct {
    /* From page number `first_page` on. NULL where a page has been given back. */
    hnd_ids_paged_page **pages;
    size_t page_count, page_capacity;
    uint32_t *free_slots;
    size_t free_count, used, capacity;
    uint64_t first_page, last_id, owner;
    hnd_allocator allocator;
} hnd_ids_paged;

hnd_status hnd_ids_paged_init(hnd_ids_paged *pool, const hnd_config *config);
void hnd_ids_paged_release(hnd_ids_paged *pool);
size_t hnd_ids_paged_list(const hnd_ids_paged *pool, hnd_ids_paged_handle *handles, size_t room);
void hnd_ids_paged_clear(hnd_ids_paged *pool);

/* Slow paths of the functions below. */
HND_COLD hnd_status hnd_ids_paged_grow(hnd_ids_paged *pool);
HND_COLD hnd_status hnd_ids_paged_add_page(hnd_ids_paged *pool);
HND_COLD void hnd_ids_paged_drop_page(hnd_ids_paged *pool, size_t index);

static inline size_t hnd_ids_paged_count(const hnd_ids_paged *pool) {
    return pool->used - pool->free_count;
}

static inline hnd_status hnd_ids_paged_create(hnd_ids_paged *pool, hnd_ids_paged_handle *out) {
    hnd_status status = pool->last_id == UINT64_MAX ? HND_FULL : HND_OK;
    if (status == HND_OK && !pool->free_count && pool->used == pool->capacity)
        status = hnd_ids_paged_grow(pool);
    size_t place = pool->last_id % HND_IDS_PAGED_PAGE_IDS;
    if (status == HND_OK && place == 0)
        status = hnd_ids_paged_add_page(pool);
    if (status != HND_OK)
        return status;
    pool->pages[pool->page_count - 1]->slots[place] =
        pool->free_count ? pool->free_slots[--pool->free_count] : (uint32_t)pool->used++;
    out->id = ++pool->last_id;
    out->owner = pool->owner;
    return HND_OK;
}

/* An ID before the first page wraps round to an index past the last. */
static inline uint64_t hnd_ids_paged_index(const hnd_ids_paged *pool, uint64_t id) {
    return (id - 1) / HND_IDS_PAGED_PAGE_IDS - pool->first_page;
}

static inline uint32_t hnd_ids_paged_resolve(const hnd_ids_paged *pool,
                                             hnd_ids_paged_handle handle) {
    uint64_t index = hnd_ids_paged_index(pool, handle.id);
    if (handle.owner != pool->owner || index >= pool->page_count || !pool->pages[index])
        return HND_NO_SLOT;
    return pool->pages[index]->slots[(handle.id - 1) % HND_IDS_PAGED_PAGE_IDS];
}

static inline hnd_status hnd_ids_paged_destroy(hnd_ids_paged *pool, hnd_ids_paged_handle handle) {
    uint32_t slot = hnd_ids_paged_resolve(pool, handle);
    if (slot == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    pool->free_slots[pool->free_count++] = slot;
    size_t index = (size_t)hnd_ids_paged_index(pool, handle.id);
    pool->pages[index]->slots[(handle.id - 1) % HND_IDS_PAGED_PAGE_IDS] = HND_NO_SLOT;
    if (--pool->pages[index]->pending == 0)
        hnd_ids_paged_drop_page(pool, index);
    return HND_OK;
}

HND_END_DECLS

#endif
