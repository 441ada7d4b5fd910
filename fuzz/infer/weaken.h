/* Gives up as little of a declaration as a failing program demands. */
#ifndef HND_INFER_WEAKEN_H
#define HND_INFER_WEAKEN_H

#include "infer/inference.h"

/* `trial` is the program's failure under the present declaration. Afterwards either the program
   passes, or inference->finding says that no declaration would let it. */
void hnd_weaken(hnd_inference *inference, const hnd_program *program, const hnd_trial *trial);

/* Shrinks a program that fails under `refuted`, and keeps it as the evidence against `what`. */
void hnd_keep_evidence(hnd_inference *inference, const char *what, const hnd_impl *refuted,
                       const hnd_program *program);

/* With only what shapes a pool: its limits, and whether it is fixed or takes a limit. */
hnd_impl hnd_bare_declaration(const hnd_impl *impl);

#endif
