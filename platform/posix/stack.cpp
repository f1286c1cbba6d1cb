#include "platform/stack.h"

#include <unwind.h>

namespace barrier::platform {

void walk_stack(std::function<bool(const ReturnAddress&)> visit) {
    const auto step = [](_Unwind_Context* context, void* data) {
        const ReturnAddress found{reinterpret_cast<const void*>(_Unwind_GetIP(context)),
                                  reinterpret_cast<const void* const*>(_Unwind_GetCFA(context)) -
                                      1};
        const bool goes_on =
            found.address == nullptr || (*static_cast<decltype(visit)*>(data))(found);
        return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(step, &visit);
}

} // namespace barrier::platform
