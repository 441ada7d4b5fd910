#include "threads/driver/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

static _Thread_local volatile uint32_t instructions_left;

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100 };

static void (*on_interrupt)(void);
static _Thread_local volatile bool starting;

static void on_trap(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (starting) {
        registers[REG_EFL] |= TRAP_FLAG;
        return;
    }
    /* Any other trap is the pool's own. */
    if (info->si_code != TRAP_TRACE) {
        signal(number, SIG_DFL);
        raise(number);
    }
    /* A system call might block this signal, and the next step would then end the process. */
    const unsigned char *next = (void *)registers[REG_RIP]; // NOLINT(performance-no-int-to-ptr)
    if (instructions_left > 1 && !(next[0] == 0x0f && next[1] == 0x05)) {
        instructions_left = instructions_left - 1;
        return;
    }
    registers[REG_EFL] &= ~TRAP_FLAG;
    int saved_errno = errno;
    if (instructions_left)
        on_interrupt();
    errno = saved_errno;
}

void hnd_on_interrupt(void (*action)(void)) {
    on_interrupt = action;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
}

void hnd_interrupt_after(uint32_t instructions) {
    instructions_left = instructions;
    starting = true;
    raise(SIGTRAP);
    starting = false;
}
#else
void hnd_on_interrupt(void (*action)(void)) {
    (void)action;
}

void hnd_interrupt_after(uint32_t instructions) {
    (void)instructions;
}
#endif

void hnd_cancel_interrupt(void) {
    instructions_left = 0;
}
