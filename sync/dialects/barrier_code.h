// Barriers as source code, in the words of a dialect.
#pragma once

#include "format/objects.h"

namespace barrier::sync {

/// The call, or the structure, that writes this dependency.
std::string barrier_code(const Dependency& dependency, Dialect dialect, const Objects& objects);

/// A dependency that can be written after its resource is gone.
struct NamedDependency {
    Dependency dependency;
    std::string name; ///< the resource, as the code shall have it
    ImageRange whole; ///< all of its image
};

NamedDependency with_name(const Dependency& dependency, const Objects& objects);

/// In quotes.
std::string name_in_code(const Dependency& dependency, const Objects& objects);

/// The lines of one barrier call. Stages are joined where a call has only one pair of them.
std::vector<std::string> call_code(std::span<const NamedDependency> call, Dialect dialect);

std::string layout_code(Layout layout, Dialect dialect);

/// "mips 0-1", "depth, layer 3"; empty for the whole image.
std::string part_text(const Image& image, const ImageRange& range);
/// "bytes 0-255"; empty for the whole buffer.
std::string part_text(const Buffer& buffer, const ByteRange& bytes);

} // namespace barrier::sync
