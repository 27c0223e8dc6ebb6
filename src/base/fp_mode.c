#include "base/fp_mode.h"

#if defined(__x86_64__)

#include <xmmintrin.h>

/* The x87 control word, from which strtod and printf take their rounding, lies above MXCSR. */
enum { X87_SHIFT = 16, DEFAULT_CONTROL = 0x037f << X87_SHIFT | 0x1f80, STATUS_FLAGS = 0x3f };

static uint64_t get_control(void) {
    uint16_t x87;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (uint64_t)x87 << X87_SHIFT | (_mm_getcsr() & ~(unsigned)STATUS_FLAGS);
}

static void set_control(uint64_t control) {
    uint16_t x87 = (uint16_t)(control >> X87_SHIFT);
    /* A flag raised meanwhile would trap as soon as its exception was unmasked. */
    __asm__ volatile("fnclex; fldcw %0" : : "m"(x87));
    _mm_setcsr((uint16_t)control);
}

#elif defined(__aarch64__)

enum { DEFAULT_CONTROL = 0 };

static uint64_t get_control(void) {
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
}

static void set_control(uint64_t control) {
    __asm__ volatile("msr fpcr, %0" : : "r"(control));
}

#else
#error "Beck runs on x86-64 and 64-bit Arm"
#endif

FpMode fp_mode_enter(void) {
    FpMode saved = {get_control()};
    if (saved.control != DEFAULT_CONTROL)
        set_control(DEFAULT_CONTROL);
    return saved;
}

void fp_mode_leave(FpMode saved) {
    if (get_control() != saved.control)
        set_control(saved.control);
}
