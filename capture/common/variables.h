// The environment through which the layer is set up. docs/capturing.md describes it.
#pragma once

namespace barrier::layer {

inline constexpr const char* layer_name = "VK_LAYER_BARRIER_capture";

inline constexpr const char* file_variable = "BARRIER_CAPTURE_FILE";
inline constexpr const char* frames_variable = "BARRIER_CAPTURE_FRAMES";
inline constexpr const char* contents_variable = "BARRIER_CAPTURE_CONTENTS";
inline constexpr const char* hide_variable = "BARRIER_CAPTURE_HIDE";
inline constexpr const char* hash_frames_variable = "BARRIER_CAPTURE_HASH_FRAMES";
inline constexpr const char* keep_overlap_variable = "BARRIER_CAPTURE_KEEP_OVERLAP";
inline constexpr const char* frame_end_variable = "BARRIER_CAPTURE_FRAME_END";
inline constexpr const char* trigger_variable = "BARRIER_CAPTURE_TRIGGER";
inline constexpr const char* exit_variable = "BARRIER_CAPTURE_EXIT";

/// Private to `capture`: a folder in which the traces of one run grow, named 1, 2 and so on. Beside
/// one that has ended, the layer puts an empty file with a suffix. If it can't record something, it
/// removes the file `intact`, which works on a full disk too.
inline constexpr const char* folder_variable = "BARRIER_CAPTURE_FOLDER";
inline constexpr const char* ended_suffix = ".ended";
inline constexpr const char* intact_file = "intact";
/// Has a line for each part of Vulkan that a device had, and a process was not shown.
inline constexpr const char* hidden_file = "hidden";
/// Made when a trace has all the frames that were asked for.
inline constexpr const char* all_frames_file = "all-frames";

} // namespace barrier::layer
