/* The model of one pool. It makes no call: it is told what happened, and turns that and the
   implementation's promises into expectations. */
#ifndef HND_CHECK_MODEL_H
#define HND_CHECK_MODEL_H

#include "check/map.h"
#include "check/monitor.h"

typedef enum {
    /* Its create failed, or its pool was never opened. */
    HND_UNBORN,
    HND_LIVE,
    HND_DESTROYED,
    HND_CLEARED,
    /* Older than a clear that does not kill, so its handle counts as forged. */
    HND_FORGOTTEN
} hnd_life;

typedef struct {
    hnd_handle handle;
    /* It was this many-th object of its slot, which is slots[place] in its pool's model. */
    uint64_t issue;
    uint32_t place;
    uint8_t owner;
    uint8_t life;
} hnd_object;

/* `body` is the world's component data: the object that keeps its data in this slot. */
typedef struct {
    uint64_t issues;
    uint32_t slot, body;
} hnd_slot;

typedef struct {
    const hnd_impl *impl;
    /* Every named object of the program, whatever its pool. */
    hnd_object *objects;
    /* The object that a churn has alive just now. */
    hnd_object visitor;
    uint32_t owner, capacity;
    /* After how many objects a slot retires, or 0, and the rule that says so. */
    uint64_t lifetimes;
    hnd_rule lifetime_rule;
    uint64_t live, retired, peak, issued;
    /* No object before the first is this pool's, and none before the second is alive. */
    uint32_t first_object, first_uncleared;
    hnd_slot *slots;
    uint32_t slot_count, slot_room;
    /* From a slot to its place, and from bits to the last named object that had them; plus one. */
    hnd_map places, holders;
} hnd_model;

typedef enum { HND_DO_NOT_SEND, HND_MUST_MISS, HND_MUST_FIND } hnd_demand;

typedef struct {
    hnd_demand demand;
    hnd_rule rule;
    /* What must be found. */
    uint32_t body, slot;
    /* For a dead handle inside the horizon. */
    uint64_t reissues;
} hnd_expectation;

typedef enum { HND_MUST_CREATE, HND_MAY_BE_FULL, HND_MUST_BE_FULL } hnd_room;

hnd_object *hnd_model_object(hnd_model *model, uint32_t number);

/* `object` is the one whose handle this is, or NULL for a forgery. */
hnd_expectation hnd_model_expect(const hnd_model *model, hnd_handle bits, const hnd_object *object);
hnd_phrase hnd_say_expectation(const hnd_model *model, hnd_expectation expectation);

/* Whether the next create has room, and by which rule. */
hnd_room hnd_model_room(const hnd_model *model, hnd_rule *rule);
hnd_phrase hnd_say_occupancy(const hnd_model *model);

/* The next object's slot must be below this. */
uint64_t hnd_model_slot_bound(const hnd_model *model);

/* NULL for a slot that was never issued. */
const hnd_slot *hnd_model_slot(const hnd_model *model, uint32_t slot);

/* The last named object that had these bits, or HND_NOBODY. */
uint32_t hnd_model_holder(const hnd_model *model, hnd_handle bits);

uint64_t hnd_model_reissues(const hnd_model *model, const hnd_object *object);

void hnd_model_create(hnd_model *model, uint32_t number, hnd_handle handle, uint32_t slot);
void hnd_model_destroy(hnd_model *model, hnd_object *object, hnd_life end);

/* `objects` is how many the program has named so far. */
void hnd_model_clear(hnd_model *model, uint32_t objects);

void hnd_model_free(hnd_model *model);

#endif
