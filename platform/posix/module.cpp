#include "platform/module.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <span>

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "platform/paths.h"
#include "platform/system.h"

namespace barrier::platform {
namespace {

/// The file that is mapped at an address.
std::string mapped_file(std::uintptr_t address) {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        char* rest = nullptr;
        const std::uintptr_t begin = std::strtoull(line.c_str(), &rest, 16);
        const std::size_t path = line.find('/');
        if (begin <= address && address < std::strtoull(rest + 1, nullptr, 16) &&
            path != std::string::npos) {
            return line.substr(path);
        }
    }
    return to_utf8(own_path());
}

/// Where ld.so was run with the program as its argument, the process is ld.so's.
const std::string& program_file(std::uintptr_t address_in_it) {
    static const auto& file = *new std::string(mapped_file(address_in_it));
    return file;
}

int try_module(dl_phdr_info* module, std::size_t /*size*/, void* data) {
    auto& place = *static_cast<ModuleOffset*>(data);
    const std::uint64_t offset = place.offset - module->dlpi_addr;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
        if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) {
            place = {*module->dlpi_name != '\0' ? module->dlpi_name : program_file(place.offset),
                     offset};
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

void* load_library(const std::filesystem::path& file) {
    // The sanitizers refuse to bind deeply.
    const bool is_sanitized = dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr;
    return dlopen(file.c_str(), RTLD_NOW | RTLD_NODELETE | (is_sanitized ? 0 : RTLD_DEEPBIND));
}

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

std::string library_name(const std::string& stem, int version) {
    return "lib" + stem + ".so." + std::to_string(version);
}

bool patch_pointer(void** place, void* value) {
    // The page stays writable: it may have been so before, and nothing tells.
    const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    void* const start =
        reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(place) / page * page);
    if (mprotect(start, page, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    __atomic_store_n(place, value, __ATOMIC_RELEASE);
    return true;
}

std::string program_name() { return program_invocation_short_name; }

} // namespace barrier::platform
