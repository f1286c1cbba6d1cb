// Barriers as source code, in the words of a dialect.
#pragma once

#include "format/objects.h"

namespace barrier {

/// The call, or the structure, that writes this dependency.
std::string barrier_code(const Dependency& dependency, Dialect dialect, const Objects& objects);

/// "mips 0-1", "depth, layer 3"; empty for the whole image.
std::string part_text(const Image& image, const ImageRange& range);
/// "bytes 0-255"; empty for the whole buffer.
std::string part_text(const Buffer& buffer, const ByteRange& bytes);

} // namespace barrier
