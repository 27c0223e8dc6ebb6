/* For programs that call OpenCL themselves. Those that do not need neither its header nor its
 * library. */
#ifndef BECK_PEAKSTREAM_OPENCL_HPP
#define BECK_PEAKSTREAM_OPENCL_HPP

#include "beck/peakstream/runtime.hpp"

struct _cl_context;
struct _cl_device_id;
struct _cl_command_queue;

namespace beck::peakstream {

namespace impl {

inline bk_native opencl_objects() {
    Home &home = *current_home();
    const std::lock_guard lock(home.mutex);
    bk_native native;
    bk_get_native(home.context, opencl_id(home), &native);
    check(home.context);
    return native;
}

} // namespace impl

/* Those that Beck uses, in every thread. They last as long as the process. */
inline _cl_context *GetContext() {
    return static_cast<_cl_context *>(impl::opencl_objects().context);
}
inline _cl_device_id *GetDevice() {
    return static_cast<_cl_device_id *>(impl::opencl_objects().device);
}
inline _cl_command_queue *GetCommandQueue() {
    return static_cast<_cl_command_queue *>(impl::opencl_objects().queue);
}

/* Waits for the work that this thread has started. Only a program with another queue needs it. */
inline void ForceSchedule() {
    impl::Home &home = *impl::current_home();
    const std::lock_guard lock(home.mutex);
    home.context.sync();
}

} // namespace beck::peakstream

#endif
