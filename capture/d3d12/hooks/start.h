// Where the capture of a Direct3D 12 device begins and ends.
#pragma once

#include <cstddef>

#include "capture/common/settings.h"

namespace barrier::interposer {

/// Takes any interface of a device that has made nothing yet. Does nothing if it is being captured.
/// Throws Unavailable.
void start_capture(void* device, const layer::Settings& settings, std::size_t name_unit_bytes = 2);

/// For the interposed libraries: takes the settings from the environment, and reports a failure on
/// standard error and to `capture`.
void start_capture_of_program(void* device, std::size_t name_unit_bytes = 2) noexcept;

/// It also ends with the device, and with the process. False if not all could be recorded.
bool finish_capture(void* device);

} // namespace barrier::interposer
