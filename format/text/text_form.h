// The text form: one Chunk as FlatBuffers' JSON. See docs/text-form.md.
#pragma once

#include <filesystem>
#include <memory>

#include "format/record_stream.h"

namespace barrier {

/// What a checkout has in place of a file that Git LFS has not fetched.
inline constexpr std::string_view lfs_pointer_start = "version https://git-lfs.";

bool starts_like_text_form(std::string_view first_bytes);

/// Reads one record at a time. A mistake throws BadInput that starts with its line.
std::unique_ptr<RecordSource> open_text_form(const std::filesystem::path& path);

/// "line 12: " for the record that a text source gave last, or for one of its commands, counted
/// from 0. Empty for other sources.
std::string line_prefix(const RecordSource& source, std::optional<std::size_t> command = {});

class TextFormSink : public RecordSink {
public:
    /// Closes the JSON. It need not follow an End: a trace that was cut off stays so.
    virtual void finish() = 0;
};

/// Creates or replaces the file. A failure to write throws BadInput.
std::unique_ptr<TextFormSink> create_text_form(const std::filesystem::path& path);

} // namespace barrier
