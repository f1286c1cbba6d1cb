// The environment through which the layer is set up. docs/capturing.md describes it.
#pragma once

namespace barrier::layer {

inline constexpr const char* layer_name = "VK_LAYER_BARRIER_capture";

inline constexpr const char* file_variable = "BARRIER_CAPTURE_FILE";
inline constexpr const char* frames_variable = "BARRIER_CAPTURE_FRAMES";
inline constexpr const char* contents_variable = "BARRIER_CAPTURE_CONTENTS";
inline constexpr const char* hide_variable = "BARRIER_CAPTURE_HIDE";
inline constexpr const char* hash_frames_variable = "BARRIER_CAPTURE_HASH_FRAMES";

/// Private to `capture`: a file that lists the traces of one run. Each entry is a mark, a process
/// id, a space, a path and a zero byte. The first trace of a run may replace an existing file.
inline constexpr const char* journal_variable = "BARRIER_CAPTURE_JOURNAL";
inline constexpr char journal_opened = '+';
inline constexpr char journal_closed = '-';

} // namespace barrier::layer
