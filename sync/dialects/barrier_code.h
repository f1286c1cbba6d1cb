// Barriers as source code, in the words of a dialect.
#pragma once

#include "format/objects.h"
#include "sync/dialects/traits.h"

namespace barrier::sync {

NamedDependency with_name(const Dependency& dependency, const Objects& objects);
NamedCall with_names(const Barrier& barrier, const Objects& objects);

/// Takes in another run of the same entry.
void note_variation(NamedDependency& named, const Dependency& other, const Objects& objects);

/// An identifier, such as bloom_chain_image, whatever the debug name holds.
std::string name_in_code(const NamedDependency& named);

/// The call as it is once it is written in its dialect.
NamedCall rounded(NamedCall call);

/// Statements that compile, given `commands` and a variable for each resource.
CodeLines call_code(const NamedCall& call);

/// The lines of `after` that differ from those of `before`, each after "- " or "+ ". `origins` has
/// for each entry of `after` its index in `before`, or -1.
CodeLines code_difference(const NamedCall& before, const NamedCall& after,
                          std::span<const int> origins);

/// "mip 2", "layers 0-5".
std::string numbered(std::string_view noun, std::uint64_t first, std::uint64_t count);

/// "mips 0-1", "depth, layer 3"; empty for the whole image.
std::string part_text(const Image& image, const ImageRange& range);
/// "bytes 0-255"; empty for the whole buffer.
std::string part_text(const Buffer& buffer, const ByteRange& bytes);

} // namespace barrier::sync
