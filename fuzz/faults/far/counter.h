/* A small pool whose handles are the values of one narrow counter. */
#ifndef HND_FAULTS_FAR_COUNTER_H
#define HND_FAULTS_FAR_COUNTER_H

#include <handlebench/impl.h>

#include <stdbool.h>

enum { FAR_COUNTER_SLOTS = 8 };

typedef struct {
    unsigned bits;
    /* Without this, the counter comes round onto the ID of an object that is still alive. */
    bool skips_live;
} far_counter_design;

hnd_status far_counter_open(far_counter_design design, void **pool);
/* Sets every call but open. */
void far_counter_calls(hnd_impl *impl);

#endif
