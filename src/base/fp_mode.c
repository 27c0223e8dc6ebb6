#include "base/fp_mode.h"

#if defined(__x86_64__)

#include <xmmintrin.h>

enum { DEFAULT_CONTROL = 0x1f80, STATUS_FLAGS = 0x3f };

static uint64_t get_control(void) {
    return _mm_getcsr() & ~(unsigned)STATUS_FLAGS;
}

static void set_control(uint64_t control) {
    _mm_setcsr((unsigned)control);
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
