#pragma once

#include <string>

namespace barrier::backends::d3d12 {

/// Compiles HLSL whose entry point is main, or finds the result in the user's cache folder. Throws
/// Unavailable with the compiler's first error, which it blames on `what`.
std::string compile_cached(const std::string& source, const char* profile, const std::string& what);

} // namespace barrier::backends::d3d12
