/* Places the copies of the inline loops. Where a loop lies in its cache line can be worth a quarter
   of its speed, so each copy starts 8 bytes further into a line. They get pages of their own,
   which lets measures/inlining.c see a call that leaves them. */
SECTIONS {
    .hnd_loops ALIGN(65536) : SUBALIGN(8) {
        HIDDEN(hnd_inline_start = .);
        . = ALIGN(64) + 0; KEEP(*(.hnd_loops.0))
        . = ALIGN(64) + 8; KEEP(*(.hnd_loops.1))
        . = ALIGN(64) + 16; KEEP(*(.hnd_loops.2))
        . = ALIGN(64) + 24; KEEP(*(.hnd_loops.3))
        . = ALIGN(64) + 32; KEEP(*(.hnd_loops.4))
        . = ALIGN(64) + 40; KEEP(*(.hnd_loops.5))
        . = ALIGN(64) + 48; KEEP(*(.hnd_loops.6))
        . = ALIGN(64) + 56; KEEP(*(.hnd_loops.7))
        /* The compiler's own helpers, such as a count of bits, are no call of the plug-in's. */
        *libgcc.a:*(.text .text.*)
        . = ALIGN(65536);
        HIDDEN(hnd_inline_end = .);
    }
} INSERT AFTER .text;
