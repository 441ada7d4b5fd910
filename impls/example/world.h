/* An example: a world of entities with two components, on top of a generational pool.
 *
 * The pool says who is alive and at which slot. The world keeps the data, by slot, and has two
 * rules: data is removed before its handle is destroyed, and a failed spawn leaves nothing behind.
 * saves.h rolls it back, saves it and loads it.
 */
#ifndef HND_EXAMPLE_WORLD_H
#define HND_EXAMPLE_WORLD_H

#include <handlebench/generational.h>

typedef hnd_generational_handle hnd_entity;

typedef struct {
    float x, y;
} hnd_position;

/* All zero in a slot with no entity. */
typedef struct {
    hnd_position position;
    char *name;
} hnd_components;

typedef struct {
    hnd_generational entities;
    hnd_components *components;
    size_t slots;
    hnd_allocator allocator;
} hnd_world;

hnd_status hnd_world_init(hnd_world *world, const hnd_config *config);
void hnd_world_release(hnd_world *world);

hnd_status hnd_world_spawn(hnd_world *world, const char *name, hnd_position position,
                           hnd_entity *out);
/* The same for an entity that another world with the same config made. */
hnd_status hnd_world_spawn_as(hnd_world *world, const char *name, hnd_position position,
                              hnd_entity entity);
hnd_status hnd_world_despawn(hnd_world *world, hnd_entity entity);

/* NULL unless the entity is alive. Good until the next spawn: keep the entity, not the pointer. */
hnd_components *hnd_world_find(hnd_world *world, hnd_entity entity);

/* The data alone, with no change to the pool. */
hnd_status hnd_world_add_components(hnd_world *world, uint32_t slot, const char *name,
                                    hnd_position position);
void hnd_world_release_components(hnd_world *world);

#endif
