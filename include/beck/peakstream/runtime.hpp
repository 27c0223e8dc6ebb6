/* Starting and stopping, and the context that each thread works in. */
#ifndef BECK_PEAKSTREAM_RUNTIME_HPP
#define BECK_PEAKSTREAM_RUNTIME_HPP

#include <atomic>
#include <fstream>
#include <mutex>
#include <optional>

#include "beck/peakstream/binding.hpp"

namespace beck::peakstream {

namespace impl {

/* Counts the calls of init and shutdown, after which each thread takes a new context. */
inline std::atomic<unsigned> epoch{0};

/* A thread's context. It lasts as long as its arrays, which other threads may use and destroy. */
struct Home {
    unsigned born = epoch;
    std::mutex mutex;
    Context context;
    std::optional<bk_device_info> opencl; /* once it has been chosen */
};

using HomePointer = std::shared_ptr<Home>;

inline thread_local HomePointer thread_home;

inline const HomePointer &current_home() {
    if (!thread_home || thread_home->born != epoch)
        thread_home = std::make_shared<Home>();
    return thread_home;
}

/* The OpenCL device that the context is set to, or else the best. Call it with the home's lock. */
inline const std::optional<bk_device_info> &opencl_device(Home &home) {
    if (home.opencl)
        return home.opencl;
    const std::string named = bk_device_of(home.context);
    auto merit = [&](const bk_device_info &device) {
        return std::tuple(device.id == named, device.settings.priority, device.is_gpu);
    };
    for (const bk_device_info &device : devices())
        if (device.enabled && device.backend == std::string("opencl") &&
            (!home.opencl || merit(device) > merit(*home.opencl)))
            home.opencl = device;
    return home.opencl;
}

inline const char *opencl_id(Home &home) {
    if (!opencl_device(home))
        throw Error(BK_ERROR_DEVICE, "there is no OpenCL device to use; `beck devices` says why");
    return home.opencl->id;
}

inline void use_device_file(const char *text, const char *name) {
    bk_error error;
    if (bk_configure_devices(text, name, &error) != BK_OK)
        throw Error(error);
    ++epoch;
    thread_home.reset();
}

/* An array that holds its context's lock for all it does. A copy goes to the copying thread's. */
class Value {
  public:
    Value() noexcept = default;
    Value(HomePointer home, Array array) noexcept
        : home_(std::move(home)), array_(std::move(array)) {}
    Value(const Value &other) : Value(other.home_ ? other.copy_to(current_home()) : Value()) {}
    Value(Value &&other) noexcept
        : home_(std::move(other.home_)), array_(std::move(other.array_)),
          binding_(other.take_binding()) {}
    ~Value() {
        reset();
    }

    Value &operator=(const Value &other) { // NOLINT(cert-oop54-cpp): assign allows it
        if (other.home_) {
            const HomePointer &home = current_home();
            assign(home, other.in(home));
        } else {
            reset();
        }
        return *this;
    }
    /* A binding goes with its value, as in a swap, unless this variable has its own. */
    Value &operator=(Value &&other) { // NOLINT(performance-noexcept-move-constructor): it may copy
        if (binding_ || !other.binding_)
            return *this = other;
        reset();
        home_ = other.home_;
        binding_ = other.take_binding();
        other.reset();
        return *this;
    }

    /*
     * The array in the given context, valid until the end of the caller's expression. Call it
     * without that context's lock.
     */
    const Array &in(const HomePointer &home,
                    std::unique_ptr<Value> &&spare = std::unique_ptr<Value>()) const {
        if (owner() == home && !binding_)
            return array_;
        spare = std::make_unique<Value>(copy_to(home));
        return spare->array_;
    }

    bool is_empty() const noexcept {
        return !home_;
    }

    /* Calls `function` with the array, wherever it lives. */
    template <typename Function> auto visit(const Function &function) const {
        const std::lock_guard lock(owner()->mutex);
        if (const Binding *binding = binding_)
            return function(binding->load(home_->context));
        return function(array_);
    }

    Value copy_to(const HomePointer &home) const {
        if (owner() == home)
            return visit([&](const Array &array) { return Value(home, array); });
        const std::scoped_lock lock(home->mutex, home_->mutex);
        const Binding *binding = binding_;
        return {home, binding ? binding->load(home->context) : share(home->context, array_)};
    }

    /* The cl_mem that holds the elements from here on. Several threads may ask at once. */
    void *bind() const {
        const std::lock_guard lock(owner()->mutex);
        if (!binding_)
            binding_ = new Binding(array_, opencl_id(*home_));
        if (home_ == thread_home) /* which may otherwise be using it, without the lock */
            array_.reset();
        return binding_.load()->data();
    }

  private:
    const HomePointer &owner() const {
        if (!home_)
            throw Error(BK_ERROR_HANDLE, "the array was never given a value");
        return home_;
    }

    void assign(const HomePointer &home, const Array &array) {
        if (home_ != home) {
            leave_home();
            home_ = home;
        }
        const std::lock_guard lock(home->mutex);
        Binding *binding = binding_;
        if (binding && binding->fits(array))
            return binding->store(array);
        delete take_binding();
        array_ = array;
    }

    Binding *take_binding() noexcept {
        return binding_ ? binding_.exchange(nullptr) : nullptr;
    }

    void reset() noexcept {
        delete take_binding();
        leave_home();
    }

    void leave_home() noexcept {
        if (const HomePointer home = std::move(home_)) {
            const std::lock_guard lock(home->mutex);
            array_.reset();
        }
    }

    HomePointer home_;
    mutable Array array_;
    mutable std::atomic<Binding *> binding_{nullptr}; /* owned; it overrides the array */
};

} // namespace impl

/* Selects the devices with a device file. Without it, the first array starts the default ones. */
inline void init(std::istream &file, const std::string &name = "the device file") {
    std::string text;
    std::getline(file, text, '\0');
    if (!file.eof())
        throw Error(BK_ERROR_INPUT, name + " cannot be read as text");
    impl::use_device_file(text.c_str(), name.c_str());
}

/* An empty path stands for no device file. */
inline void init(const std::string &path) {
    if (path.empty())
        return impl::use_device_file(nullptr, nullptr);
    std::ifstream file(path);
    init(file, path);
}

/* Forgets the device file. Each context closes with its last array, and those stay usable. */
inline void shutdown() {
    impl::use_device_file(nullptr, nullptr);
}

/* Beck's own: what this thread's context has done. */
inline bk_stats stats() {
    impl::Home &home = *impl::current_home();
    const std::lock_guard lock(home.mutex);
    return home.context.stats();
}

} // namespace beck::peakstream

#endif
