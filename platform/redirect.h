// For a library that `interpose` has put into a program on Windows.
#pragma once

namespace barrier::platform {

/// From now on, whoever calls that function of a loaded library calls the replacement: the modules
/// that have imported it already, those that will, and those that look it up.
bool redirect_function(void* library, void* function, void* replacement);

} // namespace barrier::platform
