#include "capture/layer/call_sites.h"

#include <climits>

#include <link.h>
#include <unistd.h>
#include <unwind.h>

namespace barrier::layer {
namespace {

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
    const auto [entry, is_new] = callers_.try_emplace(caller);
    if (is_new && !is_loader_or_layer(frame(caller))) {
        entry->second = define({caller});
    }
    return entry->second != CallSiteId::None ? entry->second : stack(caller);
}

CallSiteId CallSites::stack(const void* caller) {
    struct Walk {
        CallSites& sites;
        const void* caller;
        bool reached_caller = false;
        std::size_t depth = 0;
        Addresses addresses{};
    } walk{*this, caller};
    const auto step = [](_Unwind_Context* context, void* data) {
        Walk& state = *static_cast<Walk*>(data);
        const auto* address = reinterpret_cast<const void*>(_Unwind_GetIP(context));
        state.reached_caller = state.reached_caller || address == state.caller;
        if (state.depth > 0 ||
            (state.reached_caller && !is_loader_or_layer(state.sites.frame(address)))) {
            state.addresses[state.depth++] = address;
        }
        return state.depth < state.addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(step, &walk);
    return define(walk.depth > 0 ? walk.addresses : Addresses{caller});
}

} // namespace barrier::layer
