/* The saving pool's snapshots, create_at and maintain. */
#ifndef HND_FAULTS_SAVING_SAVES_H
#define HND_FAULTS_SAVING_SAVES_H

#include <handlebench/impl.h>

hnd_status hnd_saving_snapshot(const void *state, const hnd_allocator *allocator, void **out);
hnd_status hnd_saving_restore(void *state, const void *snapshot);
void hnd_saving_discard(void *snapshot);
hnd_status hnd_saving_create_at(void *state, hnd_handle handle);
void hnd_saving_maintain(void *state, uint32_t choice);

#endif
