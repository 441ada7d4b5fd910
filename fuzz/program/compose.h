/* Programs from a fuzzing engine's bytes, and from a seed. */
#ifndef HND_PROGRAM_COMPOSE_H
#define HND_PROGRAM_COMPOSE_H

#include "program/program.h"

/* Raise this, and rename corpus/seeds-vN, whenever the same bytes come to mean other steps. */
enum { HND_BYTES_VERSION = 1 };

/* Any bytes will do. The program's work is bounded, and bytes past that bound are ignored. */
void hnd_decode_program(hnd_program *program, const uint8_t *bytes, size_t size);

/* `only_capacity`, unless 0, is the capacity of every pool, so that fills can aim at it. */
void hnd_random_program(hnd_program *program, uint64_t seed, uint32_t only_capacity);

#endif
