/* locked: one mutex round generational. concurrent.h says which calls may overlap. */
#ifndef HANDLEBENCH_LOCKED_H
#define HANDLEBENCH_LOCKED_H

#include <handlebench/concurrent.h>
#include <handlebench/generational.h>

#include <pthread.h>

HND_BEGIN_DECLS

typedef hnd_generational_handle hnd_locked_handle;

/* Not to be copied or moved. */
typedef struct {
    pthread_mutex_t mutex;
    hnd_generational inner;
    hnd_allocator allocator;
} hnd_locked;

hnd_status hnd_locked_init(hnd_locked *pool, const hnd_config *config);
void hnd_locked_release(hnd_locked *pool);

static inline hnd_status hnd_locked_create(hnd_locked *pool, hnd_locked_handle *out) {
    pthread_mutex_lock(&pool->mutex);
    hnd_status status = hnd_generational_create(&pool->inner, out);
    pthread_mutex_unlock(&pool->mutex);
    return status;
}

static inline hnd_status hnd_locked_destroy(hnd_locked *pool, hnd_locked_handle handle) {
    pthread_mutex_lock(&pool->mutex);
    hnd_status status = hnd_generational_destroy(&pool->inner, handle);
    pthread_mutex_unlock(&pool->mutex);
    return status;
}

static inline uint32_t hnd_locked_resolve(const hnd_locked *pool, hnd_locked_handle handle) {
    pthread_mutex_t *mutex = (pthread_mutex_t *)&pool->mutex;
    pthread_mutex_lock(mutex);
    uint32_t slot = hnd_generational_resolve(&pool->inner, handle);
    pthread_mutex_unlock(mutex);
    return slot;
}

/* The rest need the pool to themselves, so they take no lock. */

static inline size_t hnd_locked_count(const hnd_locked *pool) {
    return hnd_generational_count(&pool->inner);
}

static inline size_t hnd_locked_list(const hnd_locked *pool, hnd_locked_handle *handles,
                                     size_t room) {
    return hnd_generational_list(&pool->inner, handles, room);
}

static inline void hnd_locked_clear(hnd_locked *pool) {
    hnd_generational_clear(&pool->inner);
}

static inline hnd_status hnd_locked_snapshot(const hnd_locked *pool, const hnd_allocator *allocator,
                                             hnd_snapshot **out) {
    return hnd_generational_snapshot(&pool->inner, allocator, out);
}

static inline hnd_status hnd_locked_restore(hnd_locked *pool, const hnd_snapshot *snapshot) {
    return hnd_generational_restore(&pool->inner, snapshot);
}

static inline hnd_status hnd_locked_create_at(hnd_locked *pool, hnd_locked_handle handle) {
    return hnd_generational_create_at(&pool->inner, handle);
}

HND_END_DECLS

#endif
