/* Interrupts a real thread after a number of instructions, by single-stepping it. So a call can be
   held up at any point, even on one core. Where the processor is not x86-64 it does nothing. */
#ifndef HND_THREADS_INTERRUPT_H
#define HND_THREADS_INTERRUPT_H

#include <stdint.h>

/* `action` runs in a signal handler, on the interrupted thread. */
void hnd_on_interrupt(void (*action)(void));

/* Counts the calling thread's instructions from here, and stops short of a system call. */
void hnd_interrupt_after(uint32_t instructions);
void hnd_cancel_interrupt(void);

#endif
