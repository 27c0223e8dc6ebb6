#include "runtime/placement.h"

#include "base/numbers.h"

bool device_suits(const Device *device, const Session *session, bk_error *error) {
    const Target *target = &device->info.target;
    unsigned types = session->outline.types;
    if ((types >> BK_F64 & 1U) && !target->has_f64)
        return FAIL(error, BK_ERROR_DEVICE, "%s has no f64 arithmetic", device->info.id);
    if ((types >> BK_F32 & 1U) && !target->has_exact_f32 && !session->settings.fast_math)
        return FAIL(error, BK_ERROR_DEVICE,
                    "%s has no exact f32 arithmetic; BECK_FAST_MATH=1 accepts what it has",
                    device->info.id);
    return true;
}

Device *place_outline(Session *session, DeviceSet excluded) {
    static const struct {
        const Backend *backend;
        bool is_gpu;
    } ranks[] = {{&cuda_backend, true},
                 {&opencl_backend, true},
                 {&cpu_backend, false},
                 {&opencl_backend, false}};
    for (int rank = 0; rank < COUNT_OF(ranks); rank++) {
        Device *device;
        bk_error ignored;
        for (int i = 0; (device = device_of_backend(ranks[rank].backend, i)); i++)
            if (device->info.usable && device->info.is_gpu == ranks[rank].is_gpu &&
                !(excluded & device_bit(device)) && device_suits(device, session, &ignored))
                return device;
    }
    return device_interpreter();
}
