#pragma once

#include <memory>
#include <optional>

#include "format/frames.h"
#include "format/objects.h"
#include "format/record_stream.h"
#include "platform/files.h"
#include "sync/uses/uses.h"

namespace barrier::layer {

struct Settings {
    static Settings from_environment();

    std::string file;
    std::string folder;
    std::uint64_t frames = 0; ///< 0: all
    bool contents = true;
    bool hide = true;
    bool hash_frames = false;
};

/// Where one device's records go. The file is made at the first submission, so that a device that
/// the program only probes doesn't take the trace's name. The objects stay available for analysis.
class TraceFile final : public RecordSink {
public:
    TraceFile(Settings settings, FrameRule rule);
    ~TraceFile() override;

    void write(const Record& record) override;
    void flush() override;

    /// Tells `capture` that the rest of the program's work is missing.
    void abandon() const noexcept;

    /// Once it has, records are dropped. It ends by itself at the first record past the last frame.
    [[nodiscard]] bool has_ended() const { return has_ended_; }
    [[nodiscard]] bool has_all_frames() const {
        return settings_.frames != 0 && frames_.whole_frames() >= settings_.frames;
    }

    [[nodiscard]] const Objects& objects() const { return objects_; }
    [[nodiscard]] sync::UseFinder& use_finder() { return use_finder_; }

private:
    void open();
    void store(const Record& record);
    void remember(const Record& record);

    Settings settings_;
    FrameCounter frames_;
    bool has_ended_ = false;
    std::string path_;
    std::vector<Record> early_records_;
    std::optional<platform::FileInUse> in_use_;
    bool is_in_folder_ = false;
    std::unique_ptr<RecordSink> file_;
    bool size_is_limited_;
    Objects objects_;
    sync::UseFinder use_finder_{objects_};
};

} // namespace barrier::layer
