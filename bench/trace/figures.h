#ifndef HND_TRACE_FIGURES_H
#define HND_TRACE_FIGURES_H

#include "host/answer.h"
#include "trace/trace.h"

/* Counts, lifetimes, what was skipped and what a replay adds. */
json_t *hnd_trace_figures(const hnd_trace *trace);

#endif
