/* The example world rolls back with a snapshot of its pool, and loads with create_at. */
#ifndef HND_EXAMPLE_SAVES_H
#define HND_EXAMPLE_SAVES_H

#include "world.h"

#include <stdio.h>

/* Copy into a second world of the same config for a checkpoint, and back to roll back. The same
   spawns then give the same entities again. A failure changes nothing. */
hnd_status hnd_world_copy(hnd_world *to, const hnd_world *from);

/* Only live entities are saved. A handle to a dead one must not go into a save: the loaded world
   has never seen it, and may issue it again. False when the file cannot be written, or a name has
   over 255 bytes. */
bool hnd_world_save(const hnd_world *world, FILE *file);

/* Into a new world with the config of the one that was saved. False when memory is short, or the
   file is damaged or names a slot above `last_slot`; release the world then. */
bool hnd_world_load(hnd_world *world, FILE *file, uint32_t last_slot);

#endif
