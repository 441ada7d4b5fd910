/* The saving pool's designs as implementations, named like those of ../plugin.c. */
#ifndef HND_FAULTS_SAVING_DESIGNS_H
#define HND_FAULTS_SAVING_DESIGNS_H

#include <handlebench/impl.h>

#include <stdbool.h>

/* The honest designs or else the faults, by index, then NULL. */
const hnd_impl *hnd_saving_design(size_t index, bool honest);

#endif
