#include "capture/layer/state/call_sites.h"

#include <algorithm>

#include "platform/module.h"

namespace barrier::layer {
namespace {

constexpr std::size_t most_seen_stacks = 1 << 14;

bool is_loader_or_layer(const StackFrame& frame) {
    return frame.module.find("libvulkan.so") != std::string::npos ||
           frame.module.find("libVkLayer") != std::string::npos;
}

} // namespace

const StackFrame& CallSites::frame(const void* address) {
    const auto [entry, is_new] = frames_.try_emplace(address);
    if (is_new) {
        // One byte back is inside the call, and so on its source line.
        platform::ModuleOffset place =
            platform::locate_in_module(reinterpret_cast<std::uintptr_t>(address) - 1);
        entry->second.module = std::move(place.module);
        entry->second.offset = place.offset;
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
    return std::all_of(returns.begin(), returns.end(),
                       [](const platform::ReturnAddress& each) { return each.is_in_place(); });
}

CallSiteId CallSites::stack(const void* caller) {
    const std::pair<const void*, const void*> key{caller, BARRIER_FRAME_ADDRESS()};
    for (const SeenStack& seen : seen_stacks_[key]) {
        if (seen.is_current()) {
            return seen.id;
        }
    }
    std::size_t depth = 0;
    Addresses addresses{};
    SeenStack seen{};
    platform::walk_stack([&](const platform::ReturnAddress& found) {
        if (seen.returns.empty() && found.address != caller) {
            return true;
        }
        seen.returns.push_back(found);
        if (depth > 0 || !is_loader_or_layer(frame(found.address))) {
            addresses[depth++] = found.address;
        }
        return depth < addresses.size();
    });
    seen.id = define(depth > 0 ? addresses : Addresses{caller});
    if (++seen_count_ % most_seen_stacks == 0) {
        seen_stacks_.clear();
    }
    // Other processors than x86 keep their return addresses elsewhere.
    if (depth > 0 && seen.is_current()) {
        seen_stacks_[key].push_back(seen);
    }
    return seen.id;
}

} // namespace barrier::layer
