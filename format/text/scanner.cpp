#include "format/text/scanner.h"

#include <cctype>
#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "format/error.h"
#include "format/file/read_progress.h"
#include "format/limits.h"

namespace barrier {
namespace {

constexpr int end_of_file = std::filebuf::traits_type::eof();
constexpr std::size_t longest_frame = 1 << 20;

/// Tools that know only floats write 64 as 64.0, which the parser refuses for an integer.
void drop_zero_fraction(std::string& text) {
    if (!text.ends_with('0')) {
        return;
    }
    const std::size_t point = text.find_last_not_of('0');
    if (point != std::string::npos && point != 0 && text[point] == '.' &&
        std::isdigit(static_cast<unsigned char>(text[point - 1])) != 0) {
        text.resize(point);
    }
}

} // namespace

void throw_at_line(std::uint64_t line, std::string_view cause) {
    throw BadInput(fmt::format("line {}: {}", line, cause));
}

TextScanner::TextScanner(const std::filesystem::path& path) {
    if (file_.open(path, std::ios::in | std::ios::binary) == nullptr) {
        throw BadInput(std::strerror(errno));
    }
    std::error_code unknown;
    size_ = std::filesystem::file_size(path, unknown);
    char start[3] = {};
    if (std::string_view(start, file_.sgetn(start, sizeof start)) != "\xef\xbb\xbf") {
        file_.pubseekpos(0);
    }
}

int TextScanner::get() {
    int character = file_.sbumpc();
    if (character == '\r') {
        character = file_.sgetc() == '\n' ? file_.sbumpc() : '\n';
    }
    if (character == 0) {
        throw_at_line(line_, "text can't hold a NUL byte");
    }
    line_ += character == '\n' ? 1 : 0;
    return character;
}

int TextScanner::get_code() {
    int character = get();
    if (!in_block_comment_ && character == '/' && file_.sgetc() == '/') {
        while (character != '\n' && character != end_of_file) {
            character = get();
        }
    } else if (!in_block_comment_ && character == '/' && file_.sgetc() == '*') {
        get();
        character = get();
        in_block_comment_ = true;
    }
    for (; in_block_comment_ && character != '\n'; character = get()) {
        if (character == end_of_file) {
            throw_at_line(line_, "the file ends inside a comment");
        }
        if (character == '*' && file_.sgetc() == '/') {
            get();
            in_block_comment_ = false;
            return ' ';
        }
    }
    return character;
}

int TextScanner::skip_space() {
    int character = get_code();
    while (character == ' ' || character == '\t' || character == '\n') {
        character = get_code();
    }
    return character;
}

void TextScanner::copy(int character, std::string& to) {
    if (to.size() >= limits::record_text_bytes) {
        throw_at_line(line_, "a record's text is past the limit of 1 GiB");
    }
    if (character == ',' || character == '}' || character == ']' || character <= ' ') {
        drop_zero_fraction(to);
    }
    to += static_cast<char>(character);
    if (character == '"' || character == '\'') {
        copy_string(character, to);
    }
}

void TextScanner::copy_string(int quote, std::string& to) {
    const std::uint64_t start = line_;
    for (bool escaped = false;;) {
        const int character = get();
        if (character == '\n' || character == end_of_file ||
            to.size() >= limits::record_text_bytes) {
            throw_at_line(start, "a string has no closing quote");
        }
        to += static_cast<char>(character);
        if (character == quote && !escaped) {
            return;
        }
        escaped = character == '\\' && !escaped;
    }
}

TextPiece TextScanner::head() {
    int character = skip_space();
    if (character != '{') {
        throw BadInput("not a trace");
    }
    TextPiece piece{.line = line_};
    for (; character != '['; character = get_code()) {
        if (character == end_of_file || piece.text.size() > longest_frame) {
            throw BadInput("not a trace: it has no list of records");
        }
        copy(character, piece.text);
    }
    piece.text += '[';
    return piece;
}

std::optional<TextPiece> TextScanner::record() {
    constexpr std::uint64_t lines_between_reports = 10000;
    if (on_read_progress != nullptr && line_ > reported_line_ + lines_between_reports) {
        reported_line_ = line_;
        on_read_progress(file_.pubseekoff(0, std::ios::cur), size_);
    }
    int character = skip_space();
    if (!std::exchange(first_record_, false) && character != ']' && character != end_of_file) {
        if (character != ',') {
            throw_at_line(line_, "a record must be followed by ',' or ']'");
        }
        character = skip_space();
    }
    if (character == ']') {
        return std::nullopt;
    }
    if (character != '{') {
        throw_at_line(line_, character == end_of_file ? "the file ends inside the list of records"
                                                      : "a record must start with '{'");
    }
    TextPiece piece{.line = line_};
    std::string closers;
    for (; character != end_of_file; character = get_code()) {
        copy(character, piece.text);
        if (character == '{' || character == '[') {
            closers += character == '{' ? '}' : ']';
            if (closers == "}}]}") {
                piece.element_lines.push_back(line_);
            }
        } else if (character == '}' || character == ']') {
            const bool matches = character == closers.back();
            closers.pop_back();
            // After a mismatch the parser can tell better where the mistake is.
            if (closers.empty() || !matches) {
                return piece;
            }
        }
        if (closers.size() > limits::text_nesting) {
            throw_at_line(line_, fmt::format("brackets nest deeper than the limit of {}",
                                             limits::text_nesting));
        }
    }
    throw_at_line(line_, fmt::format("the file ends inside the record of line {}", piece.line));
}

TextPiece TextScanner::tail() {
    TextPiece piece{.line = line_};
    for (int character = get_code(); character != end_of_file; character = get_code()) {
        if (piece.text.size() > longest_frame) {
            throw_at_line(piece.line, "more text follows the list of records");
        }
        copy(character, piece.text);
    }
    return piece;
}

} // namespace barrier
