/* The directed programs, then the random ones. */
#ifndef HND_STAGES_SUITE_H
#define HND_STAGES_SUITE_H

#include "stages/stage.h"

typedef struct {
    uint64_t seed;
    /* For the random programs. 0: a fixed number of them. */
    double seconds;
} hnd_suite_options;

hnd_stage hnd_run_suite(const hnd_subject *subject, hnd_suite_options options, hnd_trial *trial);

#endif
