/* PeakStream programs that call OpenCL themselves, and that add array functions. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <thread>

#include "peakstream_support.hpp"

using namespace beck::peakstream;

/* The tests are built without OpenCL's library. */
#define CL(name) \
    reinterpret_cast<decltype(&cl##name)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "cl" #name))

static_assert(std::is_convertible_v<const Arrayf32 &, cl_mem>);
static_assert(!std::is_convertible_v<Arrayf32, cl_mem>, "it would outlive the temporary");
static_assert(!std::is_constructible_v<bool, Arrayf32 &>);

/* Enqueues y += x, and does not wait. */
static void add_into(cl_mem y, cl_mem x, std::size_t count, cl_command_queue queue = nullptr) {
    static std::map<cl_context, cl_program> programs;
    cl_program &program = programs[GetContext()];
    if (!program) {
        const char *source = "kernel void add(global float *y, global const float *x) {"
                             "    y[get_global_id(0)] += x[get_global_id(0)];"
                             "}";
        cl_device_id device = GetDevice();
        program = CL(CreateProgramWithSource)(GetContext(), 1, &source, nullptr, nullptr);
        assert_int_equal(CL(BuildProgram)(program, 1, &device, "", nullptr, nullptr), CL_SUCCESS);
    }
    cl_kernel kernel = CL(CreateKernel)(program, "add", nullptr);
    CL(SetKernelArg)(kernel, 0, sizeof(cl_mem), &y);
    CL(SetKernelArg)(kernel, 1, sizeof(cl_mem), &x);
    const std::size_t group = 1;
    assert_int_equal(CL(EnqueueNDRangeKernel)(queue ? queue : GetCommandQueue(), kernel, 1, nullptr,
                                              &count, &group, 0, nullptr, nullptr),
                     CL_SUCCESS);
    CL(ReleaseKernel)(kernel);
}

static void need_opencl() {
    if (std::string(current_config()->device).rfind("cuda", 0) == 0)
        skip_because("the other configurations cover work on another device");
    for (const bk_device_info &device : beck::devices())
        if (device.enabled && device.backend == std::string("opencl"))
            return;
    assert_throws(GetContext(), BK_ERROR_DEVICE, "no OpenCL device");
    skip_because("there is no OpenCL device");
}

static const float data[] = {1, 2, 3};

static void a_kernel_writes_one_variable_alone(bk_context) {
    need_opencl();
    const Arrayf32 x = make1(3, data);
    Arrayf32 y = x;
    const Arrayf32 pending = y * 2;
    cl_mem memory = y;

    /* Nothing may run, or wait, until all of this is in the queue. */
    cl_mem increments = x;
    cl_event gate = CL(CreateUserEvent)(GetContext(), nullptr);
    CL(EnqueueBarrierWithWaitList)(GetCommandQueue(), 1, &gate, nullptr);
    const Arrayf32 copy = y;
    add_into(memory, increments, 3);
    const Arrayf32 between = y * 2;
    add_into(y, x, 3);
    CL(SetUserEventStatus)(gate, CL_COMPLETE);
    CL(ReleaseEvent)(gate);

    assert_values(y, 3, 6, 9);
    add_into(memory, x, 3);
    assert_values(y, 4, 8, 12);
    assert_values(x, 1, 2, 3);
    assert_values(copy, 1, 2, 3);
    assert_values(pending, 2, 4, 6);
    assert_values(between, 4, 8, 12);
}

static void a_variable_keeps_its_cl_mem(bk_context) {
    need_opencl();
    Arrayf32 x = make1(3, data), y = x;
    cl_mem memory = y;
    y *= 2;
    add_into(memory, x, 3);
    assert_values(y, 3, 6, 9);

    std::swap(x, y);
    std::vector<Arrayf32> moved;
    moved.push_back(std::move(x));
    add_into(memory, y, 3);
    assert_values(moved[0], 4, 8, 12);
    assert_values(y, 1, 2, 3);

    std::vector<float> elsewhere(3);
    cl_mem seen = nullptr;
    cl_command_queue queue = nullptr;
    std::thread([&] {
        seen = moved[0];
        queue = GetCommandQueue();
        Arrayf32(moved[0]).read1(elsewhere.data(), 3 * sizeof(float));
    }).join();
    assert_true(seen == memory && queue == GetCommandQueue());
    assert_true((elsewhere == std::vector<float>{4, 8, 12}));

    y = Arrayf32(5);
    add_into(y, moved[0], 1);
    assert_values(y, 9);
    y = zeros_f32(0);
    assert_true(cl_mem(y) != nullptr);
    assert_values(y);
    y = Arrayf32();
    assert_throws(cl_mem(y), BK_ERROR_HANDLE, "never given a value");
}

static void a_program_may_have_its_own_queue(bk_context) {
    need_opencl();
    cl_command_queue queue = CL(CreateCommandQueue)(GetContext(), GetDevice(), 0, nullptr);
    Arrayf32 x = make1(3, data), y = x * 2;
    add_into(y, x, 3, queue);
    CL(Finish)(queue);
    y *= 2;
    ForceSchedule();
    add_into(y, x, 3, queue);
    CL(Finish)(queue);
    CL(ReleaseCommandQueue)(queue);
    assert_values(y, 7, 14, 21);
}

static void an_array_function_runs_where_it_can(bk_context) {
    int host_calls = 0;
    const ArrayFunction<double(float, std::int32_t)> mirrored_sum(
        [&](const float *a, const std::int32_t *b, double *out, size_t width, size_t height) {
            host_calls++;
            for (size_t i = 0; i < width * height; i++)
                out[i] = a[i / width * width + width - 1 - i % width] + double(b[i]);
        },
        "mirrored_sum", R"(
        kernel void mirrored_sum(global const float *a, global const int *b, global double *out) {
            size_t width = get_global_size(0), x = get_global_id(0), row = get_global_id(1) * width;
            out[row + x] = a[row + width - 1 - x] + (double)b[row + x];
        })");
    const Arrayf32 x = make1(3, data);
    const std::int32_t tens[] = {10, 20};
    assert_values(mirrored_sum(x, make2(1, 2, tens)), 13, 12, 11, 23, 22, 21);
    const std::vector<const float *> slots = {data, data + 1};
    assert_values(mirrored_sum(make2(1, 2, slots), make1(2, tens)), 11, 21, 12, 22, 12, 22, 13, 23);
    assert_int_equal(type_of(mirrored_sum(zeros_f32(0), 1)), BK_F64);
    assert_int_equal(host_calls, is_on_opencl() ? 0 : 3);
    assert_throws(mirrored_sum(x, make1(2, tens)), BK_ERROR_SHAPE, "broadcast");
}

int main() {
    const DeviceTest tests[] = {
        PEAKSTREAM_TEST(CONFIGS_REF | CONFIGS_DRIVERS, a_kernel_writes_one_variable_alone),
        PEAKSTREAM_TEST(CONFIGS_REF | CONFIGS_DRIVERS, a_variable_keeps_its_cl_mem),
        PEAKSTREAM_TEST(CONFIGS_DRIVERS, a_program_may_have_its_own_queue),
        PEAKSTREAM_TEST(CONFIGS_REF | CONFIGS_DRIVERS, an_array_function_runs_where_it_can),
    };
    return run_device_tests(tests);
}
