#include "platform/module.h"

#include <span>

#include <link.h>

#include "platform/paths.h"
#include "platform/system.h"

namespace barrier::platform {
namespace {

int try_module(dl_phdr_info* module, std::size_t /*size*/, void* data) {
    auto& place = *static_cast<ModuleOffset*>(data);
    const std::uint64_t offset = place.offset - module->dlpi_addr;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
        if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) {
            place = {*module->dlpi_name != '\0' ? module->dlpi_name : to_utf8(own_path()), offset};
            return 1;
        }
    }
    return 0;
}

} // namespace

ModuleOffset locate_in_module(std::uintptr_t address) {
    ModuleOffset place{.offset = address};
    dl_iterate_phdr(try_module, &place);
    return place;
}

} // namespace barrier::platform
