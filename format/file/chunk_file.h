// The binary form: a header, then checksummed chunks of one zstd stream. See docs/trace-format.md.
#pragma once

#include <filesystem>
#include <memory>

#include "format/record_stream.h"

namespace barrier {

enum class Compression {
    Fast, ///< while a program waits
    Small ///< for a file that is kept
};

/// Creates or replaces the file. Every failure to write throws BadInput that names the file; what
/// was flushed before stays readable. The sink flushes by itself at End.
std::unique_ptr<RecordSink> create_chunk_file(const std::filesystem::path& path,
                                              Compression compression = Compression::Fast);

/// Whether a file that starts with these bytes is a binary trace, or the cut-off start of one.
bool starts_like_chunk_file(std::string_view first_bytes);

std::unique_ptr<RecordSource> open_chunk_file(const std::filesystem::path& path);

} // namespace barrier
