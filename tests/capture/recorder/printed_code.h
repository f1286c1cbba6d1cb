// Reads the barrier code that check and optimize print, as a user's compiler and engine would.
//
// An independent judge: it repeats the words of sync/dialects on purpose, and must not use them.
#pragma once

#include <functional>

#include "format/trace.h"

namespace barrier {

/// The buffer or image that a name in the code stands for.
using ResourceNamed = std::function<const Record&(const std::string& name)>;

/// One call, in any dialect but Vulkan's first. An engine's own dialect goes through the Recorder.
/// A state-only call names no source, and gets none.
Barrier compile_printed(const std::string& code, const ResourceNamed& resource_named);

} // namespace barrier
