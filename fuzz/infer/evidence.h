/* Single programs under declarations other than the present one, and the shortest that fail. */
#ifndef HND_INFER_EVIDENCE_H
#define HND_INFER_EVIDENCE_H

#include "infer/inference.h"

bool hnd_passes_under(const hnd_inference *inference, const hnd_impl *declared,
                      const hnd_program *program);

/* What the last call of that saw. */
const hnd_monitor *hnd_last_attempt(void);

/* Shrinks a program that fails under `refuted` and passes under `weaker`, and keeps it as the
   evidence against `what`. `shrunk`, unless NULL, gets that program, for the caller to free. */
void hnd_keep_evidence(hnd_inference *inference, const char *what, const hnd_impl *refuted,
                       const hnd_impl *weaker, const hnd_program *program, hnd_program *shrunk);

/* Sets inference->finding. `known` stands in if the program does not fail again under `bare`. */
void hnd_keep_finding(hnd_inference *inference, const hnd_impl *bare, const hnd_program *program,
                      hnd_finding known);

#endif
