// Pictures as the bytes of PNG and EXR files. Errors are BadInput, without the file's name.
#pragma once

#include "replay/outputs/picture.h"

namespace barrier::replay {

/// A file that claims more pixel data than this is refused before it is unpacked.
inline constexpr std::uint64_t max_picture_bytes = std::uint64_t{1} << 31;

inline constexpr std::string_view png_signature = "\x89PNG";
inline constexpr std::string_view exr_signature = "\x76\x2f\x31\x01";

/// Takes Uint8 and Uint16 samples.
std::string encode_png(const Picture& picture);
Picture decode_png(std::span<const std::uint8_t> file);

/// Takes Uint32, Half and Float samples.
std::string encode_exr(const Picture& picture);
Picture decode_exr(std::span<const std::uint8_t> file);

} // namespace barrier::replay
