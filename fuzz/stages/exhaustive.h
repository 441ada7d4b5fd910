/* Every program within small bounds, with every handle ever issued resolved after each step. */
#ifndef HND_STAGES_EXHAUSTIVE_H
#define HND_STAGES_EXHAUSTIVE_H

#include "stages/stage.h"

/* How many sets of bounds there are, smallest first. */
extern const size_t hnd_exhaustive_searches;

/* The stage's origin names the bounds. `completed` says how many programs there were, and stays
   empty if the search did not end or the implementation lacks its calls. */
hnd_stage hnd_search_exhaustively(const hnd_subject *subject, size_t search, hnd_trial *trial,
                                  hnd_phrase *completed);

#endif
