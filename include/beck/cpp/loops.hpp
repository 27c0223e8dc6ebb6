/* The loop of loops.h. */
#ifndef BECK_CPP_LOOPS_HPP
#define BECK_CPP_LOOPS_HPP

#include <functional>

#include "beck/cpp/array.hpp"

namespace beck {

/*
 * Runs `body(state)` while `condition(state)`, at most `most` times, and returns the number of
 * trips. Each is called once, only to record its operations, so it may read no array. To record
 * `outputs` arrays on each trip, the body appends them to the state, where they end up stacked.
 */
inline std::int64_t while_loop(std::vector<Array> &state,
                               const std::function<Array(const std::vector<Array> &)> &condition,
                               const std::function<void(std::vector<Array> &)> &body,
                               std::int64_t most, int outputs = 0) {
    if (state.empty())
        throw Error(BK_ERROR_ARGUMENT, "a loop needs an array of state");
    struct Loop {
        bk_context cx;
        std::size_t count, places;
        decltype(condition) test;
        decltype(body) step;
    } loop = {state[0].context(), state.size(),
              state.size() + static_cast<std::size_t>(std::clamp(outputs, 0, +BK_MAX_LOOP_STATE)),
              condition, body};

    auto test = [](const bk_array *handles, void *user) {
        const Loop &own = *static_cast<const Loop *>(user);
        return detail::guard(own.cx, [&] {
            return detail::to_scope(own.test(detail::hold_all(handles, own.count)));
        });
    };
    auto step = [](bk_array *handles, void *user) {
        const Loop &own = *static_cast<const Loop *>(user);
        detail::guard(own.cx, [&] {
            std::vector<Array> arrays = detail::hold_all(handles, own.count);
            own.step(arrays);
            if (arrays.size() != own.places)
                throw Error(
                    BK_ERROR_ARGUMENT,
                    "the body changed the number of arrays of state, or did not add each output");
            std::transform(arrays.begin(), arrays.end(), handles, detail::to_scope);
            return true;
        });
    };
    std::vector<bk_array> handles = detail::handles_of(state);
    const int count = detail::count_of(handles);
    handles.resize(loop.places);
    const std::int64_t trips =
        bk_while_recording_at(nullptr, test, step, &loop, count, outputs, handles.data(), most);
    check(loop.cx);
    state.resize(loop.places);
    std::transform(handles.begin(), handles.end(), state.begin(), Array::adopt);
    return trips;
}

} // namespace beck

#endif
