#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace barrier {

/// A piece of a text trace, without comments, and the line on which it starts.
struct TextPiece {
    std::string text;
    std::uint64_t line = 1;
    /// The first line of each table in the record's own lists, such as its commands.
    std::vector<std::uint64_t> element_lines;
};

/// Cuts a text trace into its records, so that a parser needs one at a time in memory. It knows
/// brackets, strings and comments, and leaves all else to that parser.
class TextScanner {
public:
    explicit TextScanner(const std::filesystem::path& path);

    /// Up to and including the bracket that opens the records.
    TextPiece head();
    /// Nothing after the last one.
    std::optional<TextPiece> record();
    /// All that follows the bracket that closes the records.
    TextPiece tail();

    [[nodiscard]] std::uint64_t line() const { return line_; }

private:
    int get();
    /// The next character outside comments. A comment leaves a space or its line breaks.
    int get_code();
    int skip_space();
    void copy(int character, std::string& to);
    void copy_string(int quote, std::string& to);

    std::filebuf file_;
    std::uint64_t line_ = 1;
    std::uint64_t reported_line_ = 0;
    std::uint64_t size_ = 0;
    bool in_block_comment_ = false;
    bool first_record_ = true;
};

[[noreturn]] void throw_at_line(std::uint64_t line, std::string_view cause);

} // namespace barrier
