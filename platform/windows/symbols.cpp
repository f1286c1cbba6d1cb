#include "platform/symbols.h"

#include <mutex>

#include "platform/module.h"
#include "platform/paths.h"
#include "platform/windows/api.h"

#include <dbghelp.h>

namespace barrier::platform {
namespace {

/// DbgHelp serves one thread at a time.
std::mutex dbghelp_mutex;

constexpr DWORD64 module_base = 0x10000000;

struct NamedSymbol {
    NamedSymbol() {
        info.SizeOfStruct = sizeof info;
        info.MaxNameLen = MAX_SYM_NAME;
    }

    /// In a module without symbols, the nearest export is mostly another function.
    [[nodiscard]] std::string name() const {
        return (info.Flags & SYMFLAG_EXPORT) != 0 ? "" : narrow(&info.Name[0]);
    }

    SYMBOL_INFOW info{};
    wchar_t rest_of_name[MAX_SYM_NAME]{};
};

SourcePlace place_of(const NamedSymbol& symbol, const IMAGEHLP_LINEW64& line) {
    return {symbol.name(), line.FileName != nullptr ? to_utf8(line.FileName) : "", line.LineNumber};
}

/// mingw-w64 declares these, but has no import library for them.
template <class F> F newer_function(const char* name) {
    return reinterpret_cast<F>(find_symbol(GetModuleHandleW(L"dbghelp.dll"), name));
}

std::vector<SourcePlace> inlined_at(HANDLE session, DWORD64 address) {
    const auto count = newer_function<DWORD(WINAPI*)(HANDLE, DWORD64)>("SymAddrIncludeInlineTrace");
    const auto start =
        newer_function<BOOL(WINAPI*)(HANDLE, DWORD64, DWORD, DWORD64, DWORD64, DWORD*, DWORD*)>(
            "SymQueryInlineTrace");
    const auto symbol_in =
        newer_function<BOOL(WINAPI*)(HANDLE, DWORD64, ULONG, DWORD64*, SYMBOL_INFOW*)>(
            "SymFromInlineContextW");
    const auto line_in =
        newer_function<BOOL(WINAPI*)(HANDLE, DWORD64, ULONG, DWORD64, DWORD*, IMAGEHLP_LINEW64*)>(
            "SymGetLineFromInlineContextW");
    DWORD context = 0;
    DWORD index = 0;
    if (count == nullptr || start == nullptr || symbol_in == nullptr || line_in == nullptr ||
        count(session, address) == 0 ||
        start(session, address, 0, address, address, &context, &index) == 0) {
        return {};
    }
    std::vector<SourcePlace> places(count(session, address));
    for (SourcePlace& place : places) {
        NamedSymbol symbol;
        IMAGEHLP_LINEW64 line{sizeof line};
        DWORD64 into_symbol = 0;
        DWORD into_line = 0;
        symbol_in(session, address, context, &into_symbol, &symbol.info);
        line_in(session, address, context++, 0, &into_line, &line);
        place = place_of(symbol, line);
    }
    return places;
}

} // namespace

/// Its address names a session, in which DbgHelp looks at no live process.
struct DebugInfo::State {
    bool is_open = false;
};

DebugInfo::DebugInfo(const std::filesystem::path& module) : state_(std::make_unique<State>()) {
    if (!is_local_file(module)) {
        return;
    }
    const std::scoped_lock lock(dbghelp_mutex);
    // Only beside the module: a symbol server, or a path that the module names, may be anywhere.
    SymSetOptions(SYMOPT_LOAD_LINES | SYMOPT_UNDNAME | SYMOPT_NO_PROMPTS | SYMOPT_IGNORE_CVREC |
                  SYMOPT_IGNORE_NT_SYMPATH | SYMOPT_FAIL_CRITICAL_ERRORS);
    const std::filesystem::path file = absolute(module).make_preferred();
    state_->is_open = SymInitializeW(state_.get(), file.parent_path().c_str(), FALSE) != 0;
    if (state_->is_open) {
        SymLoadModuleExW(state_.get(), nullptr, file.c_str(), nullptr, module_base, 0, nullptr, 0);
    }
}

DebugInfo::~DebugInfo() {
    const std::scoped_lock lock(dbghelp_mutex);
    if (state_->is_open) {
        SymCleanup(state_.get());
    }
}

std::vector<SourcePlace> DebugInfo::look_up(std::uint64_t offset) {
    if (!state_->is_open) {
        return {{}};
    }
    const std::scoped_lock lock(dbghelp_mutex);
    const DWORD64 address = module_base + offset;
    std::vector<SourcePlace> places = inlined_at(state_.get(), address);
    NamedSymbol symbol;
    IMAGEHLP_LINEW64 line{sizeof line};
    DWORD64 into_symbol = 0;
    DWORD into_line = 0;
    SymFromAddrW(state_.get(), address, &into_symbol, &symbol.info);
    SymGetLineFromAddrW64(state_.get(), address, &into_line, &line);
    places.push_back(place_of(symbol, line));
    return places;
}

} // namespace barrier::platform
