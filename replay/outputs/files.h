#pragma once

#include <filesystem>

#include "replay/outputs/picture.h"

namespace barrier::replay {

/// Writes an output into a folder, which is made if need be, and returns the file's path. Images
/// of 8 or 16 bits a channel become .png, floats and wider channels .exr, and all else .bin. The
/// file appears whole or not at all.
std::filesystem::path write_output(const std::filesystem::path& folder, const OutputData& output);

/// What an output's file holds: a picture, or plain bytes.
using OutputContent = std::variant<Picture, std::vector<std::uint8_t>>;

/// What read_output() would find in the file that write_output() writes.
OutputContent content_of(OutputData output);

/// Reads a .bin file as bytes, and any other as a PNG or EXR image.
OutputContent read_output(const std::filesystem::path& file);

bool has_output_extension(const std::filesystem::path& file);

/// Whether the file starts like a PNG or EXR image, or is named like an output and is no
/// binary trace.
bool is_output_file(const std::filesystem::path& file);

} // namespace barrier::replay
