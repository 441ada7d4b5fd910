/* Reuse orders on their own, as bare pools with no generation. How fast an order wears its slots
   does not depend on the generation's width, so one run of each serves every width. */
#ifndef HND_WEAR_ORDERS_H
#define HND_WEAR_ORDERS_H

#include <handlebench/impl.h>

/* "newest-first", or "oldest-first" behind a backlog of free slots. Otherwise NULL. */
const hnd_impl *hnd_reuse_order(const char *name);

#endif
