/* Finds which calls may overlap, whatever an implementation declares. */
#ifndef HND_THREADS_INFER_H
#define HND_THREADS_INFER_H

#include "threads/driver/report.h"

/* `search` has the budget for one trial. Returns overlaps, cached_slots, race_free and refuted, as
   in docs/infer.md; or only `unseen`, the reason why the scheduler cannot follow this code. */
json_t *hnd_infer_overlaps(const hnd_search *search, const hnd_reporting *how);

#endif
