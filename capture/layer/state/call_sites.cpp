#include "capture/layer/state/call_sites.h"

#include <algorithm>
#include <climits>

#include <link.h>
#include <unistd.h>
#include <unwind.h>

namespace barrier::layer {
namespace {

constexpr std::size_t most_seen_stacks = 1 << 14;

std::string executable_path() {
    std::string path(PATH_MAX, '\0');
    path.resize(std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0));
    return path;
}

/// Turns the address in `offset` into one of its module's own, as addr2line takes them.
int locate_in_module(dl_phdr_info* module, std::size_t /*size*/, void* data) {
    auto& frame = *static_cast<StackFrame*>(data);
    const std::uint64_t offset = frame.offset - module->dlpi_addr;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
        if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) {
            frame.module = *module->dlpi_name != '\0' ? module->dlpi_name : executable_path();
            frame.offset = offset;
            return 1;
        }
    }
    return 0;
}

[[gnu::no_sanitize("address", "thread")]] const void* read_stack(const void* const* slot) {
    return *slot;
}

bool is_loader_or_layer(const StackFrame& frame) {
    return frame.module.find("libvulkan.so") != std::string::npos ||
           frame.module.find("libVkLayer") != std::string::npos;
}

} // namespace

const StackFrame& CallSites::frame(const void* address) {
    const auto [entry, is_new] = frames_.try_emplace(address);
    if (is_new) {
        // One byte back is inside the call, and so on its source line.
        entry->second.offset = reinterpret_cast<std::uintptr_t>(address) - 1;
        dl_iterate_phdr(locate_in_module, &entry->second);
    }
    return entry->second;
}

CallSiteId CallSites::define(const Addresses& addresses) {
    CallSiteId& id = stacks_[addresses];
    if (id == CallSiteId::None) {
        CallSite site;
        for (const void* address : addresses) {
            if (address != nullptr) {
                site.frames.push_back(frame(address));
            }
        }
        id = builder_.define(std::move(site));
    }
    return id;
}

CallSiteId CallSites::caller_only(const void* caller) {
    if (caller != last_caller_.first) {
        const auto [entry, is_new] = callers_.try_emplace(caller);
        if (is_new && !is_loader_or_layer(frame(caller))) {
            entry->second = define({caller});
        }
        last_caller_ = *entry;
    }
    return last_caller_.second != CallSiteId::None ? last_caller_.second : stack(caller);
}

// A slot is read only once all inner ones have matched, which puts it in a live frame.
bool CallSites::SeenStack::is_current() const {
    return std::all_of(slots.begin(), slots.end(),
                       [](const auto& slot) { return read_stack(slot.first) == slot.second; });
}

CallSiteId CallSites::stack(const void* caller) {
    const std::pair<const void*, const void*> key{caller, __builtin_frame_address(0)};
    for (const SeenStack& seen : seen_stacks_[key]) {
        if (seen.is_current()) {
            return seen.id;
        }
    }
    struct Walk {
        CallSites& sites;
        const void* caller;
        std::size_t depth = 0;
        Addresses addresses{};
        SeenStack seen{};
    } walk{*this, caller};
    const auto step = [](_Unwind_Context* context, void* data) {
        Walk& state = *static_cast<Walk*>(data);
        const auto* address = reinterpret_cast<const void*>(_Unwind_GetIP(context));
        if (address == nullptr || (state.seen.slots.empty() && address != state.caller)) {
            return _URC_NO_REASON;
        }
        state.seen.slots.emplace_back(
            reinterpret_cast<const void* const*>(_Unwind_GetCFA(context)) - 1, address);
        if (state.depth > 0 || !is_loader_or_layer(state.sites.frame(address))) {
            state.addresses[state.depth++] = address;
        }
        return state.depth < state.addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(step, &walk);
    walk.seen.id = define(walk.depth > 0 ? walk.addresses : Addresses{caller});
    if (++seen_count_ % most_seen_stacks == 0) {
        seen_stacks_.clear();
    }
    // Other processors than x86 keep their return addresses elsewhere.
    if (walk.depth > 0 && walk.seen.is_current()) {
        seen_stacks_[key].push_back(walk.seen);
    }
    return walk.seen.id;
}

} // namespace barrier::layer
