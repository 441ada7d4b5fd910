/* What was and was not shown about an implementation, as text and as JSON. */
#ifndef HND_DRIVER_VERDICTS_H
#define HND_DRIVER_VERDICTS_H

#include "driver/session.h"

void hnd_add_trial(hnd_verdict *verdict, const hnd_trial *trial);
void hnd_print_verdict(const hnd_session *session, size_t subject);
void hnd_write_verdicts(const hnd_session *session);

#endif
