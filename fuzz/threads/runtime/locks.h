/* Mutexes, read-write locks, spin locks, one-time initialisation and futexes. */
#ifndef HND_THREADS_LOCKS_H
#define HND_THREADS_LOCKS_H

void hnd_reset_locks(void);

#endif
