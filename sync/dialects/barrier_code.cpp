#include "sync/dialects/barrier_code.h"

#include <algorithm>
#include <cctype>
#include <climits>
#include <tuple>

#include <fmt/core.h>

#include "format/formats.h"

namespace barrier::sync {
namespace {

CodeLines lines_of(const Code& code, int entry) {
    CodeLines lines;
    for (const CodeLine& line : code) {
        if (line.entry == entry) {
            lines.push_back(line.text.substr(line.text.find_first_not_of(' ')));
        }
    }
    return lines;
}

std::string subject_of(const NamedDependency& named) {
    const ImageRange& range = named.dependency.range;
    if (is_global(named.dependency)) {
        return "all memory";
    }
    const bool names_mips = range.mips != named.whole.mips && !named.range_varies;
    const bool names_layers = range.layers != named.whole.layers && !named.range_varies;
    return name_in_code(named) +
           (names_mips ? ", " + numbered("mip", range.first_mip, range.mips) : "") +
           (names_layers ? ", " + numbered("layer", range.first_layer, range.layers) : "");
}

} // namespace

std::string numbered(std::string_view noun, std::uint64_t first, std::uint64_t count) {
    return count == 1 ? fmt::format("{} {}", noun, first)
                      : fmt::format("{}s {}-{}", noun, first, first + count - 1);
}

NamedDependency with_name(const Dependency& dependency, const Objects& objects) {
    NamedDependency named{dependency};
    if (const Image* image = objects.find(dependency.image)) {
        named.whole = whole_range(*image);
        named.is_disjoint = any(image->flags & ImageCreate::Disjoint);
    }
    named.resource = is_global(dependency) ? "" : objects.name(resource_of(dependency));
    return named;
}

NamedCall with_names(const Barrier& barrier, const Objects& objects) {
    NamedCall call{.dialect = barrier.dialect, .flags = barrier.flags};
    for (const Dependency& dependency : barrier.dependencies) {
        call.entries.push_back(with_name(dependency, objects));
    }
    return call;
}

void note_variation(NamedDependency& named, const Dependency& other, const Objects& objects) {
    const Dependency& first = named.dependency;
    named.resource_varies =
        named.resource_varies || (resource_of(first) != resource_of(other) &&
                                  named.resource != objects.name(resource_of(other)));
    named.range_varies |= first.range != other.range || first.bytes != other.bytes;
    named.layouts_vary |= first.old_layout != other.old_layout ||
                          first.new_layout != other.new_layout ||
                          first.native_old_layout != other.native_old_layout ||
                          first.native_new_layout != other.native_new_layout;
}

std::string name_in_code(const NamedDependency& named) {
    constexpr std::size_t longest = 40;
    if (is_global(named.dependency)) {
        return "nullptr";
    }
    std::string kind = named.dependency.image != ImageId::None ? "image" : "buffer";
    if (named.resource_varies) {
        return kind;
    }
    std::string name;
    for (const char letter : named.resource.substr(0, longest)) {
        if (letter > 0 && std::isalnum(letter) != 0) {
            name += letter;
        } else if (!name.empty() && name.back() != '_') {
            name += '_';
        }
    }
    name.erase(name.find_last_not_of('_') + 1);
    // With its kind in it, no name is a keyword or a number.
    if (name.empty() || std::isdigit(name.front()) != 0) {
        return kind + '_' + name;
    }
    return name.find(kind) != std::string::npos ? name : name + '_' + kind;
}

NamedCall rounded(NamedCall call) {
    if (const auto round = traits(call.dialect).round) {
        Barrier barrier{.dialect = call.dialect};
        for (const NamedDependency& named : call.entries) {
            barrier.dependencies.push_back(named.dependency);
        }
        round(barrier);
        for (std::size_t index = 0; index < call.entries.size(); ++index) {
            call.entries[index].dependency = barrier.dependencies[index];
        }
    }
    return call;
}

CodeLines call_code(const NamedCall& call) {
    CodeLines lines;
    for (CodeLine& line : traits(call.dialect).call_code(call)) {
        lines.push_back(std::move(line.text));
    }
    return lines;
}

CodeLines code_difference(const NamedCall& before, const NamedCall& after,
                          std::span<const int> origins) {
    const Code old_code = traits(before.dialect).call_code(before);
    const Code new_code = traits(after.dialect).call_code(after);
    CodeLines shown;
    const auto compare = [&](int old_entry, int new_entry, const std::string& heading) {
        const CodeLines old_lines = lines_of(old_code, old_entry);
        const CodeLines new_lines = lines_of(new_code, new_entry);
        if (old_lines != new_lines && !heading.empty()) {
            shown.push_back(heading);
        }
        for (const auto& [mark, lines, others] :
             {std::tie("- ", old_lines, new_lines), std::tie("+ ", new_lines, old_lines)}) {
            for (const std::string& line : lines) {
                if (std::ranges::count(others, line) == 0) {
                    shown.push_back(mark + line);
                }
            }
        }
    };
    compare(CodeLine::shared, CodeLine::shared, "");
    const bool has_several = before.entries.size() > 1 || after.entries.size() > 1;
    for (int index = 0; index < std::ssize(before.entries); ++index) {
        const std::string subject = subject_of(before.entries[index]);
        if (const auto kept = std::ranges::find(origins, index); kept == origins.end()) {
            shown.push_back("- its entry for " + subject);
        } else {
            compare(index, static_cast<int>(kept - origins.begin()),
                    has_several ? "in its entry for " + subject + ':' : "");
        }
    }
    for (int index = 0; index < std::ssize(origins); ++index) {
        if (origins[index] < 0) {
            compare(INT_MAX, index, "a new entry:");
        }
    }
    return shown;
}

std::string part_text(const Image& image, const ImageRange& range) {
    std::string text;
    const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
    if (range.aspects != aspects_of(image.format)) {
        add(to_string(range.aspects));
    }
    if (range.mips != image.mips) {
        add(numbered("mip", range.first_mip, range.mips));
    }
    if (range.layers != image.layers) {
        add(numbered("layer", range.first_layer, range.layers));
    }
    return text;
}

std::string part_text(const Buffer& buffer, const ByteRange& bytes) {
    return bytes.size == buffer.size ? "" : numbered("byte", bytes.offset, bytes.size);
}

} // namespace barrier::sync
