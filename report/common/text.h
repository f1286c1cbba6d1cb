// Text for a terminal. Whatever comes from a trace or a file name goes through printable().
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace barrier::report {

/// One line that can't steer a terminal: control characters, marks that reorder text and bytes
/// that are not UTF-8 become escapes like \x1b. Other text is unchanged.
std::string printable(std::string_view text);

/// printable(), in double quotes.
std::string in_quotes(std::string_view text);

/// "1 frame", "2 frames".
std::string counted(std::uint64_t count, std::string_view noun);

/// One line or more of at most 120 columns, broken at spaces. Those after the first start with
/// `indent` spaces.
std::string wrapped(std::string_view line, std::size_t indent);

/// Writes a result to standard output, as it is.
void print(std::string_view text);

/// Writes one line, made printable, to standard error.
void warn(std::string_view message);

} // namespace barrier::report
