#include "check/model.h"

#include <inttypes.h>
#include <stdlib.h>

/* A counter may run out where no field of the declaration can say so. */
#define EXHAUSTED_IDS (UINT64_C(1) << 31)

hnd_object *hnd_model_object(hnd_model *model, uint32_t number) {
    return number == HND_UNNAMED_OBJECT ? &model->visitor : &model->objects[number];
}

const hnd_slot *hnd_model_slot(const hnd_model *model, uint32_t slot) {
    uint32_t place = hnd_map_get(&model->places, (hnd_handle){slot, 0});
    return place ? &model->slots[place - 1] : NULL;
}

uint32_t hnd_model_holder(const hnd_model *model, hnd_handle bits) {
    return hnd_map_get(&model->holders, bits) - 1;
}

uint64_t hnd_model_reissues(const hnd_model *model, const hnd_object *object) {
    return model->slots[object->place].issues - object->issue;
}

static hnd_expectation must_find(const hnd_model *model, const hnd_object *object) {
    const hnd_slot *slot = &model->slots[object->place];
    return (hnd_expectation){HND_MUST_FIND, HND_RULE_LIVE, slot->body, slot->slot, 0};
}

static hnd_expectation must_miss(hnd_rule rule, uint64_t reissues) {
    return (hnd_expectation){HND_MUST_MISS, rule, HND_NOBODY, HND_NO_SLOT, reissues};
}

/* Bits about whose origin nothing is promised. */
static hnd_expectation expect_of_bits(const hnd_model *model, hnd_handle bits) {
    if (!bits.lo && !bits.hi && hnd_promises(model->impl, HND_ZERO_IS_EMPTY))
        return must_miss(HND_RULE_ZERO, 0);
    if (model->visitor.life == HND_LIVE && hnd_same_bits(model->visitor.handle, bits))
        return must_find(model, &model->visitor);
    uint32_t holder = hnd_model_holder(model, bits);
    if (holder != HND_NOBODY && model->objects[holder].life == HND_LIVE)
        return must_find(model, &model->objects[holder]);
    if (hnd_promises(model->impl, HND_REJECTS_FORGED))
        return must_miss(HND_RULE_FORGED, 0);
    return (hnd_expectation){.demand = HND_DO_NOT_SEND};
}

hnd_expectation hnd_model_expect(const hnd_model *model, hnd_handle bits,
                                 const hnd_object *object) {
    const hnd_impl *impl = model->impl;
    if (!object || object->life == HND_FORGOTTEN)
        return expect_of_bits(model, bits);
    if (object->owner != model->owner) {
        bool may_be_asked = object->life == HND_LIVE || impl->stale_horizon;
        if (may_be_asked && hnd_promises(impl, HND_CHECKS_OWNER))
            return must_miss(HND_RULE_OWNER, 0);
        return expect_of_bits(model, bits);
    }
    if (object->life == HND_LIVE)
        return must_find(model, object);
    uint64_t reissues = hnd_model_reissues(model, object);
    if (reissues < impl->stale_horizon)
        return must_miss(object->life == HND_CLEARED ? HND_RULE_CLEAR : HND_RULE_HORIZON, reissues);
    return expect_of_bits(model, bits);
}

hnd_phrase hnd_say_expectation(const hnd_model *model, hnd_expectation expectation) {
    switch (expectation.rule) {
    case HND_RULE_LIVE:
        return hnd_say_answer((hnd_answer){HND_ANSWER_SLOT, expectation.body, expectation.slot});
    case HND_RULE_OWNER:
        return hnd_say("no slot: the handle is another pool's");
    case HND_RULE_ZERO:
        return hnd_say("no slot: the handle is empty");
    case HND_RULE_FORGED:
        return hnd_say("no slot: no live handle has these bits");
    default:
        break;
    }
    uint64_t horizon = model->impl->stale_horizon;
    hnd_phrase limit = horizon == HND_FOREVER ? hnd_say("forever") : hnd_say("%" PRIu64, horizon);
    return hnd_say("no slot: the object was %s, its slot is at reuse %" PRIu64
                   ", and the horizon is %s",
                   expectation.rule == HND_RULE_CLEAR ? "cleared" : "destroyed",
                   expectation.reissues, limit.text);
}

hnd_room hnd_model_room(const hnd_model *model, hnd_rule *rule) {
    const hnd_impl *impl = model->impl;
    uint64_t taken = model->live + model->retired;
    if (hnd_promises(impl, HND_FIXED_CAPACITY)) {
        *rule = HND_RULE_FIXED;
        return taken < model->capacity ? HND_MUST_CREATE : HND_MUST_BE_FULL;
    }
    *rule = impl->max_slots ? HND_RULE_MAX_SLOTS : HND_RULE_CREATE;
    if (impl->max_slots && taken >= impl->max_slots)
        return HND_MUST_BE_FULL;
    if (impl->max_slots && taken + impl->spare_slots >= impl->max_slots)
        return HND_MAY_BE_FULL;
    return !impl->max_slots && model->issued >= EXHAUSTED_IDS ? HND_MAY_BE_FULL : HND_MUST_CREATE;
}

hnd_phrase hnd_say_occupancy(const hnd_model *model) {
    const hnd_impl *impl = model->impl;
    hnd_phrase limit = hnd_say("no limit is declared");
    if (hnd_promises(impl, HND_FIXED_CAPACITY))
        limit = hnd_say("the capacity is %" PRIu32, model->capacity);
    else if (impl->max_slots)
        limit = hnd_say("max_slots is %" PRIu32, impl->max_slots);
    return hnd_say("%" PRIu64 " live, %" PRIu64 " retired, and %s", model->live, model->retired,
                   limit.text);
}

static uint64_t peak_with_one_more(const hnd_model *model) {
    uint64_t taken = model->live + model->retired + 1;
    return taken > model->peak ? taken : model->peak;
}

uint64_t hnd_model_slot_bound(const hnd_model *model) {
    const hnd_impl *impl = model->impl;
    if (!hnd_promises(impl, HND_REUSES_SLOTS))
        return HND_NO_SLOT;
    return impl->spare_slots +
           (hnd_promises(impl, HND_FIXED_CAPACITY) ? model->capacity : peak_with_one_more(model));
}

static uint32_t place_of(hnd_model *model, uint32_t slot) {
    const hnd_slot *known = hnd_model_slot(model, slot);
    if (known)
        return (uint32_t)(known - model->slots);
    model->slots =
        hnd_make_room(model->slots, model->slot_count, &model->slot_room, sizeof *model->slots);
    model->slots[model->slot_count++] = (hnd_slot){.slot = slot};
    hnd_map_put(&model->places, (hnd_handle){slot, 0}, model->slot_count);
    return model->slot_count - 1;
}

void hnd_model_create(hnd_model *model, uint32_t number, hnd_handle handle, uint32_t slot) {
    uint32_t place = place_of(model, slot);
    model->slots[place].body = number;
    *hnd_model_object(model, number) =
        (hnd_object){handle, ++model->slots[place].issues, place, (uint8_t)model->owner, HND_LIVE};
    if (number != HND_UNNAMED_OBJECT)
        hnd_map_put(&model->holders, handle, number + 1);
    model->peak = peak_with_one_more(model);
    model->live++;
    model->issued++;
}

void hnd_model_destroy(hnd_model *model, hnd_object *object, hnd_life end) {
    model->slots[object->place].body = HND_NOBODY;
    object->life = (uint8_t)end;
    model->live--;
    model->retired += object->issue == model->lifetimes;
}

static void clear_object(hnd_model *model, hnd_object *object) {
    if (object->owner != model->owner)
        return;
    if (object->life == HND_LIVE)
        hnd_model_destroy(model, object, HND_CLEARED);
    if (!hnd_promises(model->impl, HND_CLEAR_KILLS))
        object->life = HND_FORGOTTEN;
}

void hnd_model_clear(hnd_model *model, uint32_t objects) {
    for (; model->first_uncleared < objects; model->first_uncleared++)
        clear_object(model, &model->objects[model->first_uncleared]);
    clear_object(model, &model->visitor);
}

void hnd_model_free(hnd_model *model) {
    free(model->slots);
    hnd_map_free(&model->places);
    hnd_map_free(&model->holders);
}
