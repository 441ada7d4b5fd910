/* The long steps that go over many objects, or many forgeries of one. */
#include "check/forge.h"
#include "check/run.h"

enum { AUDIT_BATCH = 256, MOST_FOREIGN = 256 };

uint64_t hnd_fill(hnd_run *run, hnd_pool *pool, uint32_t length) {
    uint32_t made = 0;
    while (made < length && hnd_check_create(run, pool, run->named + made))
        run->monitor->now.round = ++made;
    return made;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* A stride that visits each of `span` places once, far from the one before. */
static uint64_t scattering_stride(uint64_t span) {
    uint64_t stride = span * 618 / 1000 + 1;
    while (common_divisor(stride, span) != 1)
        stride++;
    return stride;
}

uint64_t hnd_drain(hnd_run *run, hnd_pool *pool, uint64_t keep, unsigned order) {
    hnd_model *model = &pool->model;
    uint64_t live = model->live, span = run->named - model->first_uncleared;
    uint64_t stride = order == HND_DRAIN_SCATTERED ? scattering_stride(span) : 1;
    for (uint64_t i = 0; i < span && model->live > keep && !hnd_stopped(run); i++) {
        uint64_t at = order == HND_DRAIN_NEWEST ? span - 1 - i : i * stride % span;
        uint32_t number = model->first_uncleared + (uint32_t)at;
        if (run->objects[number].life == HND_LIVE && run->objects[number].owner == model->owner)
            hnd_check_destroy(run, pool, (hnd_ref){.object = number}, NULL);
    }
    return live - model->live;
}

void hnd_probe(hnd_run *run, hnd_pool *pool, uint32_t number, const hnd_object *object) {
    hnd_ref refs[HND_MAX_NEIGHBOURS];
    hnd_batch all = {.refs = refs, .object = object};
    all.length = hnd_promises(run->impl, HND_REJECTS_FORGED)
                     ? hnd_neighbours(number, run->impl->handle_bytes, refs)
                     : 0;
    if (all.length == 0)
        return;
    for (size_t i = 0; i < all.length; i++)
        hnd_check_resolve(run, pool, refs[i], object);
    if (run->impl->resolve_many)
        hnd_check_resolve_many(run, pool, all);

    /* The first is the object itself, which a probe leaves alive. */
    hnd_batch forged = {.refs = refs + 1, .length = all.length - 1, .object = object};
    for (size_t i = 0; i < forged.length; i++)
        hnd_check_destroy(run, pool, forged.refs[i], object);
    if (run->impl->destroy_many)
        hnd_check_destroy_many(run, pool, forged);
}

static void resolve_both_ways(hnd_run *run, hnd_pool *pool, const hnd_ref *refs, size_t length) {
    for (size_t i = 0; i < length; i++)
        hnd_check_resolve(run, pool, refs[i], NULL);
    if (run->impl->resolve_many)
        hnd_check_resolve_many(run, pool, (hnd_batch){.refs = refs, .length = length});
}

void hnd_audit(hnd_run *run, hnd_pool *pool) {
    const hnd_model *model = &pool->model;
    hnd_ref refs[AUDIT_BATCH];
    size_t length = 0;
    /* All of the pool's own objects, and an even sample of the others. */
    uint32_t stride = run->named / MOST_FOREIGN + 1;
    for (uint32_t number = 0; number < run->named && !hnd_stopped(run);) {
        const hnd_object *object = &run->objects[number];
        if (object->life != HND_UNBORN && (object->owner == model->owner || number % stride == 0))
            refs[length++] = (hnd_ref){.object = number};
        if (length == AUDIT_BATCH) {
            resolve_both_ways(run, pool, refs, length);
            length = 0;
        }
        number += number + stride <= model->first_object ? stride : 1;
    }
    refs[length++] = (hnd_ref){.object = HND_ZERO_OBJECT};
    resolve_both_ways(run, pool, refs, length);
    hnd_check_count(run, pool);
    hnd_check_list(run, pool, (size_t)model->live + 1, 0);
}
