#include "world.h"

#include <string.h>

hnd_status hnd_world_init(hnd_world *world, const hnd_config *config) {
    *world = (hnd_world){.allocator = config->allocator};
    return hnd_generational_init(&world->entities, config);
}

static void remove_components(hnd_world *world, hnd_components *components) {
    if (components->name)
        hnd_free_array(&world->allocator, components->name, strlen(components->name) + 1, 1);
    *components = (hnd_components){0};
}

void hnd_world_release_components(hnd_world *world) {
    for (size_t slot = 0; slot < world->slots; slot++)
        remove_components(world, &world->components[slot]);
    hnd_free_array(&world->allocator, world->components, world->slots, sizeof *world->components);
}

void hnd_world_release(hnd_world *world) {
    hnd_world_release_components(world);
    hnd_generational_release(&world->entities);
}

static hnd_status make_room(hnd_world *world, uint32_t slot) {
    hnd_status status = HND_OK;
    while (status == HND_OK && slot >= world->slots) {
        size_t old_slots = world->slots;
        world->components = hnd_grow_array(&world->allocator, world->components, &world->slots,
                                           HND_NO_SLOT, sizeof *world->components, &status);
        for (size_t added = old_slots; added < world->slots; added++)
            world->components[added] = (hnd_components){0};
    }
    return status;
}

hnd_status hnd_world_add_components(hnd_world *world, uint32_t slot, const char *name,
                                    hnd_position position) {
    hnd_status status = make_room(world, slot);
    if (status != HND_OK)
        return status;
    size_t size = strlen(name) + 1;
    char *copy = hnd_resize_array(&world->allocator, NULL, 0, size, 1);
    if (!copy)
        return HND_NO_MEMORY;
    world->components[slot] = (hnd_components){position, memcpy(copy, name, size)};
    return HND_OK;
}

hnd_status hnd_world_spawn(hnd_world *world, const char *name, hnd_position position,
                           hnd_entity *out) {
    hnd_entity entity;
    hnd_status status = hnd_generational_create(&world->entities, &entity);
    if (status != HND_OK)
        return status;
    status = hnd_world_add_components(world, entity.slot, name, position);
    if (status == HND_OK)
        *out = entity;
    else /* Destroy never allocates, so rolling back cannot fail in turn. */
        hnd_generational_destroy(&world->entities, entity);
    return status;
}

/* Here the data comes first, since a handle that was destroyed again could not be loaded later. */
hnd_status hnd_world_spawn_as(hnd_world *world, const char *name, hnd_position position,
                              hnd_entity entity) {
    if (entity.slot < world->slots && world->components[entity.slot].name)
        return HND_TAKEN;
    hnd_status status = hnd_world_add_components(world, entity.slot, name, position);
    if (status != HND_OK)
        return status;
    status = hnd_generational_create_at(&world->entities, entity);
    if (status != HND_OK)
        remove_components(world, &world->components[entity.slot]);
    return status;
}

hnd_components *hnd_world_find(hnd_world *world, hnd_entity entity) {
    uint32_t slot = hnd_generational_resolve(&world->entities, entity);
    return slot == HND_NO_SLOT ? NULL : &world->components[slot];
}

/* Data first: once the handle is destroyed, it no longer leads to the slot. */
hnd_status hnd_world_despawn(hnd_world *world, hnd_entity entity) {
    hnd_components *components = hnd_world_find(world, entity);
    if (!components)
        return HND_NOT_ALIVE;
    remove_components(world, components);
    return hnd_generational_destroy(&world->entities, entity);
}
