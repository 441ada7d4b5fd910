/* The check of one implementation: directed programs, random ones, and the soak. */
#ifndef HND_DRIVER_SUITE_H
#define HND_DRIVER_SUITE_H

#include "driver/session.h"

void hnd_check_subject(hnd_session *session, size_t subject);

#endif
