#include "capture/common/call_sites.h"

#include <algorithm>

#include "platform/module.h"

namespace barrier::layer {

std::size_t CallSites::AddressesHash::operator()(const Addresses& addresses) const {
    std::size_t hash = 0;
    for (const std::uintptr_t address : addresses) {
        hash = hash * 1'000'003 + address;
    }
    return hash;
}

const StackFrame& CallSites::frame(std::uintptr_t address) {
    const auto [entry, is_new] = frames_.try_emplace(address);
    if (is_new) {
        // One byte back is inside the call, and so on its source line.
        platform::ModuleOffset place = platform::locate_in_module(address - 1);
        entry->second.module = std::move(place.module);
        entry->second.offset = place.offset;
    }
    return entry->second;
}

bool CallSites::is_in_loader_or_layer(std::uintptr_t address) {
    const std::string& module = frame(address).module;
    return module.find("libvulkan.so") != std::string::npos || module.ends_with("/vulkan-1.dll") ||
           module.find("VkLayer") != std::string::npos;
}

CallSiteId CallSites::define(const Addresses& addresses) {
    const auto [entry, is_new] = stacks_.try_emplace(addresses);
    if (is_new && addresses[0] != 0 && !is_in_loader_or_layer(addresses[0])) {
        CallSite site;
        for (const std::uintptr_t address : addresses) {
            if (address != 0) {
                site.frames.push_back(frame(address));
            }
        }
        entry->second = builder_.define(std::move(site));
    }
    return entry->second;
}

CallSiteId CallSites::stack_above_layers(const platform::Caller& caller) {
    std::array<std::uintptr_t, 24> all{};
    const auto end = all.begin() + walker_.walk(caller, all);
    const auto first = std::find_if_not(
        all.begin(), end, [&](std::uintptr_t address) { return is_in_loader_or_layer(address); });
    Addresses addresses{};
    std::copy_n(first, std::min<std::size_t>(end - first, addresses.size()), addresses.begin());
    return define(addresses);
}

CallSiteId CallSites::stack(const platform::Caller& caller) {
    Addresses addresses{};
    walker_.walk(caller, addresses);
    if (addresses != last_.first) {
        last_ = {addresses, define(addresses)};
    }
    return last_.second != CallSiteId::None ? last_.second : stack_above_layers(caller);
}

} // namespace barrier::layer
