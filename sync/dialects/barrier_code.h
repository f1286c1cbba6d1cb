// Barriers as source code, in the words of a dialect.
#pragma once

#include "format/objects.h"
#include "sync/dialects/traits.h"

namespace barrier::sync {

/// The call, or the structure, that writes this dependency.
std::string barrier_code(const Dependency& dependency, Dialect dialect, const Objects& objects);

NamedDependency with_name(const Dependency& dependency, const Objects& objects);

/// In quotes.
std::string name_in_code(const Dependency& dependency, const Objects& objects);

/// The lines of one barrier call. Stages are joined where a call has only one pair of them.
std::vector<std::string> call_code(std::span<const NamedDependency> call, Dialect dialect);

/// "mip 2", "layers 0-5".
std::string numbered(std::string_view noun, std::uint64_t first, std::uint64_t count);

/// "mips 0-1", "depth, layer 3"; empty for the whole image.
std::string part_text(const Image& image, const ImageRange& range);
/// "bytes 0-255"; empty for the whole buffer.
std::string part_text(const Buffer& buffer, const ByteRange& bytes);

} // namespace barrier::sync
