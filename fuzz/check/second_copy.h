/* A plug-in loaded once more, as another process would have it: at other addresses, and with its
   globals as they start. Its handles show a seed that is chosen once for each process. */
#ifndef HND_CHECK_SECOND_COPY_H
#define HND_CHECK_SECOND_COPY_H

#include <handlebench/impl.h>

/* `impl` with the calls of the second copy; or as it is, if it is no module's or has no copy. */
hnd_impl hnd_second_copy(const hnd_impl *impl);

/* For the engines, which cannot take a module in once they have started. */
void hnd_load_no_second_copy(void);

#endif
