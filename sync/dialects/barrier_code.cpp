#include "sync/dialects/barrier_code.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/formats.h"

namespace barrier::sync {

std::string numbered(std::string_view noun, std::uint64_t first, std::uint64_t count) {
    return count == 1 ? fmt::format("{} {}", noun, first)
                      : fmt::format("{}s {}-{}", noun, first, first + count - 1);
}

std::string name_in_code(const Dependency& dependency, const Objects& objects) {
    if (dependency.image != ImageId::None) {
        return '"' + objects.name(dependency.image) + '"';
    }
    return dependency.buffer != BufferId::None ? '"' + objects.name(dependency.buffer) + '"'
                                               : "nullptr";
}

NamedDependency with_name(const Dependency& dependency, const Objects& objects) {
    return {dependency, name_in_code(dependency, objects),
            dependency.image != ImageId::None ? whole_range(objects.get(dependency.image))
                                              : ImageRange{}};
}

std::vector<std::string> call_code(std::span<const NamedDependency> call, Dialect dialect) {
    std::vector<std::string> lines;
    Stage sources{};
    Stage destinations{};
    for (const NamedDependency& named : call) {
        sources |= named.dependency.src_stages;
        destinations |= named.dependency.dst_stages;
        if (std::string line = traits(dialect).dependency_code(named);
            std::find(lines.begin(), lines.end(), line) == lines.end()) {
            lines.push_back(std::move(line));
        }
    }
    if (lines.empty() || traits(dialect).start_call == nullptr) {
        return lines;
    }
    std::string start = traits(dialect).start_call(sources, destinations, lines);
    if (lines.size() == 1) {
        return {start + lines.front()};
    }
    lines.insert(lines.begin(), std::move(start));
    return lines;
}

std::string barrier_code(const Dependency& dependency, Dialect dialect, const Objects& objects) {
    const NamedDependency named = with_name(dependency, objects);
    return call_code({&named, 1}, dialect).front();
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
