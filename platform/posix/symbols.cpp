#include "platform/symbols.h"
#include "platform/paths.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

namespace barrier::platform {

namespace {

/// A stretch of code that belongs to a unit, a function or an inlined call.
struct DebugRange {
    Dwarf_Addr begin;
    Dwarf_Addr end;
    Dwarf_Die die;
};

// Separate debug files are found by build id, on this machine only: the standard callback would
// also ask the servers in DEBUGINFOD_URLS.
const Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_build_id_find_debuginfo,
                               .section_address = dwfl_offline_section_address};

void add_ranges(std::vector<DebugRange>& code, Dwarf_Die die) {
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &begin, &end)) > 0;) {
        // The linker leaves what it discards at address 0.
        if (begin != 0) {
            code.push_back({begin, end, die});
        }
    }
}

/// Each function comes after the calls inlined into it. dwarf_getscopes() would miss lambdas,
/// whose entries lie inside a function that doesn't hold their code.
std::vector<DebugRange> functions_of(Dwarf_Die unit) {
    std::vector<DebugRange> code;
    std::vector<Dwarf_Die> waiting{unit};
    while (!waiting.empty()) {
        Dwarf_Die die = waiting.back();
        waiting.pop_back();
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            add_ranges(code, die);
        }
        Dwarf_Die next;
        if (die.addr != unit.addr && dwarf_siblingof(&die, &next) == 0) {
            waiting.push_back(next);
        }
        if (dwarf_child(&die, &next) == 0) {
            waiting.push_back(next);
        }
    }
    std::reverse(code.begin(), code.end());
    return code;
}

struct ElfSymbol {
    GElf_Addr begin;
    GElf_Xword size;
    int rank;
    const char* name;
};

/// By address. dwfl_module_addrinfo() would read the whole table for each address. Of several names
/// for one function it takes the most public one, and so does this.
std::vector<ElfSymbol> symbols_of(Dwfl_Module* module) {
    std::vector<ElfSymbol> symbols;
    for (int index = 1, count = dwfl_module_getsymtab(module); index < count; ++index) {
        GElf_Sym symbol;
        GElf_Addr begin = 0;
        const char* name =
            dwfl_module_getsym_info(module, index, &symbol, &begin, nullptr, nullptr, nullptr);
        if (name != nullptr && *name != 0 && symbol.st_size != 0 && symbol.st_shndx != SHN_UNDEF &&
            GELF_ST_TYPE(symbol.st_info) != STT_TLS) {
            const int binding = GELF_ST_BIND(symbol.st_info);
            const int rank = binding == STB_GLOBAL ? 0 : binding == STB_WEAK ? 1 : 2;
            symbols.push_back({begin, symbol.st_size, rank, name});
        }
    }
    std::ranges::stable_sort(
        symbols, {}, [](const ElfSymbol& each) { return std::pair(each.begin, each.rank); });
    const auto is_alias = [](const ElfSymbol& a, const ElfSymbol& b) { return a.begin == b.begin; };
    symbols.erase(std::unique(symbols.begin(), symbols.end(), is_alias), symbols.end());
    return symbols;
}

/// Rust's default scheme is C++'s, with a hash at the end and escapes for punctuation.
std::string rust_name(std::string name) {
    name.erase(name.rfind("::h"));
    constexpr std::pair<std::string_view, std::string_view> escapes[] = {
        {"_$", "$"},    {"..", "::"},   {"$LT$", "<"},  {"$GT$", ">"},  {"$RF$", "&"},
        {"$BP$", "*"},  {"$LP$", "("},  {"$RP$", ")"},  {"$C$", ","},   {"$u20$", " "},
        {"$u27$", "'"}, {"$u2b$", "+"}, {"$u3b$", ";"}, {"$u5b$", "["}, {"$u5d$", "]"},
        {"$u7b$", "{"}, {"$u7d$", "}"}};
    for (const auto& [escape, plain] : escapes) {
        for (std::size_t at = 0; (at = name.find(escape, at)) != std::string::npos; ++at) {
            if (escape != "_$" || at == 0 || name[at - 1] == ':') {
                name.replace(at, escape.size(), plain);
            }
        }
    }
    return name;
}

/// "Renderer::draw": without parameters, and without a suffix such as ".cold" or "@@V1".
std::string plain_name(std::string symbol) {
    constexpr std::size_t hash_length = 19; // "17h" and sixteen digits
    const std::size_t hash = symbol.rfind("17h");
    const bool is_rust =
        symbol.starts_with("_ZN") && hash != std::string::npos &&
        symbol.find_first_not_of("0123456789abcdef", hash + 3) == hash + hash_length &&
        symbol[hash + hash_length] == 'E';
    symbol = symbol.substr(0, is_rust ? hash + hash_length + 1 : symbol.find_first_of(".@"));
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                                 : nullptr,
        std::free);
    if (!demangled) {
        return symbol;
    }
    const std::string name = demangled.get();
    if (is_rust) {
        return rust_name(name);
    }
    int depth = 0;
    for (std::size_t at = name.rfind(')') + 1; at-- > 0;) {
        depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
        if (depth == 0) {
            return name.substr(0, at);
        }
    }
    return demangled.get();
}

std::string text_of(Dwarf_Die die, unsigned name) {
    Dwarf_Attribute attribute;
    const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
    return text != nullptr ? text : "";
}

Dwarf_Word number_of(Dwarf_Die die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(&die, name, &attribute), &number) == 0 ? number : 0;
}

std::string function_name(Dwarf_Die die) {
    const std::string linkage = text_of(die, DW_AT_linkage_name);
    return linkage.empty() ? text_of(die, DW_AT_name) : plain_name(linkage);
}

void set_position(SourcePlace& place, Dwarf_Die unit, const char* file, Dwarf_Word line) {
    const bool known = file != nullptr && line != 0;
    const std::filesystem::path folder = text_of(unit, DW_AT_comp_dir);
    place.file = known ? to_utf8((folder / file).lexically_normal()) : "";
    place.line = known ? static_cast<std::uint32_t>(line) : 0;
}

} // namespace

struct DebugInfo::State {
    std::vector<SourcePlace> look_up_in(Dwarf_Die unit, Dwarf_Addr address);

    std::unique_ptr<Dwfl, decltype(&dwfl_end)> session{dwfl_begin(&callbacks), dwfl_end};
    Dwfl_Module* module = nullptr;
    Dwarf_Addr bias = 0;
    /// From the units themselves, since clang writes no table of their addresses.
    std::vector<DebugRange> units;
    std::map<const void*, std::vector<DebugRange>> functions; ///< by unit
    std::optional<std::vector<ElfSymbol>> symbols;
};

DebugInfo::DebugInfo(const std::filesystem::path& module) : state_(std::make_unique<State>()) {
    State& state = *state_;
    if (!state.session || !is_local_file(module)) {
        return;
    }
    state.module = dwfl_report_elf(state.session.get(), "", module.c_str(), -1, 0, true);
    dwfl_report_end(state.session.get(), nullptr, nullptr);
    if (state.module == nullptr) {
        return;
    }
    Dwarf* dwarf = dwfl_module_getdwarf(state.module, &state.bias);
    Dwarf_CU* unit = nullptr;
    Dwarf_Die die;
    while (dwarf != nullptr &&
           dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
        add_ranges(state.units, die);
    }
}

DebugInfo::~DebugInfo() = default;

std::vector<SourcePlace> DebugInfo::look_up(std::uint64_t offset) {
    State& state = *state_;
    const Dwarf_Addr address = offset - state.bias;
    const auto unit =
        std::find_if(state.units.begin(), state.units.end(), [&](const DebugRange& code) {
            return address >= code.begin && address < code.end;
        });
    std::vector<SourcePlace> places = unit != state.units.end()
                                          ? state.look_up_in(unit->die, address)
                                          : std::vector<SourcePlace>(1);
    if (state.module != nullptr && places.back().function.empty()) {
        const std::vector<ElfSymbol>& symbols =
            state.symbols ? *state.symbols : state.symbols.emplace(symbols_of(state.module));
        const auto after = std::ranges::upper_bound(symbols, offset, {}, &ElfSymbol::begin);
        // In a stripped module the nearest symbol is mostly another function's.
        if (after != symbols.begin() && offset - after[-1].begin < after[-1].size) {
            places.back().function = plain_name(after[-1].name);
        }
    }
    return places;
}

std::vector<SourcePlace> DebugInfo::State::look_up_in(Dwarf_Die unit, Dwarf_Addr address) {
    SourcePlace place;
    int number = 0;
    Dwarf_Line* line = dwarf_getsrc_die(&unit, address);
    if (line != nullptr && dwarf_lineno(line, &number) == 0) {
        set_position(place, unit, dwarf_linesrc(line, nullptr, nullptr), number);
    }
    const auto [entry, is_new] = functions.try_emplace(unit.addr);
    if (is_new) {
        entry->second = functions_of(unit);
    }
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&unit, &files, nullptr);
    std::vector<SourcePlace> places;
    for (DebugRange& code : entry->second) {
        if (address < code.begin || address >= code.end) {
            continue;
        }
        place.function = function_name(code.die);
        if (dwarf_tag(&code.die) == DW_TAG_subprogram) {
            break;
        }
        places.push_back(place);
        place.function.clear();
        set_position(place, unit,
                     dwarf_filesrc(files, number_of(code.die, DW_AT_call_file), nullptr, nullptr),
                     number_of(code.die, DW_AT_call_line));
    }
    places.push_back(std::move(place));
    return places;
}

} // namespace barrier::platform
