#include "saves.h"

#include <string.h>

enum { LONGEST_NAME = 255 };

/* A save is a count, then one of these and a name for each entity, in this machine's byte order. */
typedef struct {
    hnd_entity entity;
    hnd_position position;
    uint64_t name_length;
} record;

/* The snapshot also carries the free chain and the dead generations, which a save does not. */
hnd_status hnd_world_copy(hnd_world *to, const hnd_world *from) {
    hnd_snapshot *snapshot = NULL;
    hnd_world data = {.allocator = to->allocator};
    hnd_status status = hnd_generational_snapshot(&from->entities, &to->allocator, &snapshot);
    for (uint32_t slot = 0; status == HND_OK && slot < from->slots; slot++)
        if (from->components[slot].name)
            status = hnd_world_add_components(&data, slot, from->components[slot].name,
                                              from->components[slot].position);
    /* The last step that can fail, so that nothing has to be undone. */
    if (status == HND_OK)
        status = hnd_generational_restore(&to->entities, snapshot);
    hnd_snapshot_discard(snapshot);
    hnd_world_release_components(status == HND_OK ? to : &data);
    if (status == HND_OK) {
        to->components = data.components;
        to->slots = data.slots;
    }
    return status;
}

bool hnd_world_save(const hnd_world *world, FILE *file) {
    size_t count = hnd_generational_count(&world->entities);
    hnd_entity *entities =
        hnd_resize_array(&world->allocator, NULL, 0, count + 1, sizeof *entities);
    if (!entities)
        return false;
    uint64_t listed = hnd_generational_list(&world->entities, entities, count);
    bool ok = fwrite(&listed, sizeof listed, 1, file) == 1;
    for (size_t i = 0; ok && i < count; i++) {
        const hnd_components *components = &world->components[entities[i].slot];
        size_t length = strlen(components->name);
        record head = {entities[i], components->position, length};
        ok = length <= LONGEST_NAME && fwrite(&head, sizeof head, 1, file) == 1 &&
             fwrite(components->name, 1, length, file) == length;
    }
    hnd_free_array(&world->allocator, entities, count + 1, sizeof *entities);
    return ok && fflush(file) == 0;
}

bool hnd_world_load(hnd_world *world, FILE *file, uint32_t last_slot) {
    uint64_t count;
    bool ok = fread(&count, sizeof count, 1, file) == 1;
    for (uint64_t i = 0; ok && i < count; i++) {
        record head;
        char name[LONGEST_NAME + 1] = "";
        ok = fread(&head, sizeof head, 1, file) == 1 && head.entity.slot <= last_slot &&
             head.name_length <= LONGEST_NAME &&
             fread(name, 1, (size_t)head.name_length, file) == head.name_length &&
             hnd_world_spawn_as(world, name, head.position, head.entity) == HND_OK;
    }
    return ok;
}
