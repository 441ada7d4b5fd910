/* Records by address, in a hash table that is quick to empty between runs. */
#ifndef HND_THREADS_TABLE_H
#define HND_THREADS_TABLE_H

#include <stddef.h>
#include <stdint.h>

enum { HND_BUCKET_BITS = 13 };

/* The first member of every record. */
typedef struct {
    uintptr_t key;
    uint32_t next;
} hnd_link;

/* Start from zero, with record_bytes set. */
typedef struct {
    size_t record_bytes;
    char *records;
    uint32_t count, room;
    /* Like `next`, a record's index + 1. */
    uint32_t buckets[1 << HND_BUCKET_BITS];
} hnd_table;

static inline void *hnd_table_at(const hnd_table *table, uint32_t index) {
    return table->records + index * table->record_bytes;
}

/* NULL if there is none. */
void *hnd_table_find(const hnd_table *table, uintptr_t key);
/* Adds a zeroed record if there is none, which may move the others. */
void *hnd_table_get(hnd_table *table, uintptr_t key);
void hnd_table_empty(hnd_table *table);

#endif
