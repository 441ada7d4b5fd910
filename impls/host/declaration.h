/* What an implementation says about itself, and whether that makes sense. */
#ifndef HND_HOST_DECLARATION_H
#define HND_HOST_DECLARATION_H

#include <handlebench/impl.h>

enum { HND_MAX_NAME = 100 };

/* "checks-owner" for HND_CHECKS_OWNER, and so on. NULL for a bit that is no promise. */
const char *hnd_promise_name(uint32_t promise);

/* Why this cannot name an implementation, or NULL. */
const char *hnd_name_fault(const char *name);

/* Why a declaration of a known ABI cannot be used, or NULL. */
const char *hnd_declaration_fault(const hnd_impl *impl);

#endif
