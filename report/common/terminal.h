// What only a person at a terminal gets: colour and progress.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace barrier::report {

enum class Tint { Good, Bad, Notice };

/// In colour if standard output is a terminal and NO_COLOR is unset or empty.
std::string tinted(std::string_view text, Tint tint);

/// Draws a bar on standard error, if that is a terminal and the program has run for a while. It
/// is cheap to call often.
void show_progress(std::string_view what, std::uint64_t done, std::uint64_t total);

/// Takes the bar away. print() and warn() do so by themselves.
void clear_progress();

} // namespace barrier::report
