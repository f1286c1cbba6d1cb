// Where the traces of one capture grow, and how they get their names when it is over.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace barrier {

struct CapturedTraces {
    /// One for each device that was given work, in the order of their first submissions.
    std::vector<std::filesystem::path> files;
    /// The layer could not record all that the program did.
    bool has_failed = false;
    /// A process is still writing one of them.
    bool is_still_growing = false;
};

/// A hidden folder beside the trace, so that no file of the user's is touched while the program
/// runs, and two captures onto one name don't meet.
class RunFolder {
public:
    /// Throws BadInput if the trace can't be written.
    explicit RunFolder(const std::filesystem::path& trace);
    RunFolder(const RunFolder&) = delete;
    RunFolder& operator=(const RunFolder&) = delete;
    ~RunFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// Call it now and then. Once the first trace is whole, it gets its name, though the program
    /// may run on for ever.
    void show_first_if_whole();

    /// Moves the traces into place, cut down to `frames` if that is above 0. They replace those of
    /// the last capture onto that name, unless there is none or the layer has failed.
    CapturedTraces publish(std::uint64_t frames, bool ended_orderly);

private:
    [[nodiscard]] std::vector<std::filesystem::path> traces() const;
    void move_into_place(const std::filesystem::path& first, CapturedTraces& result) const;

    std::filesystem::path trace_;
    std::filesystem::path path_;
    bool has_tried_first_ = false;
    bool has_shown_first_ = false;
};

} // namespace barrier
