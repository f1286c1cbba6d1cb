#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "capture/common/prelude.h"
#include "capture/common/settings.h"
#include "format/frames.h"
#include "format/objects.h"
#include "format/record_stream.h"
#include "platform/files.h"
#include "sync/cut/writer.h"
#include "sync/uses/uses.h"

namespace barrier::layer {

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
        return !prelude_ && frames_.whole_frames() >= last_frame_;
    }

    /// Null unless the trace is to start late, and has not yet. Until then nothing is written.
    [[nodiscard]] Prelude* prelude() { return prelude_ ? &*prelude_ : nullptr; }
    /// Whether the trace should start here, between two frames.
    [[nodiscard]] bool is_due() const;
    /// Writes the live objects. `write_contents` must then give the writer what they hold.
    void start(const std::function<void(const sync::CutPlan&, sync::CutWriter&)>& write_contents);

    [[nodiscard]] const Objects& objects() const { return objects_; }
    [[nodiscard]] sync::UseFinder& use_finder() { return use_finder_; }

private:
    struct Store final : RecordSink {
        explicit Store(TraceFile& owner) : file(owner) {}
        void write(const Record& record) override { file.store(record); }
        void flush() override {}
        TraceFile& file;
    };

    void wait(const Record& record);
    void say_that_no_frame_came() const;
    void discard();
    void open();
    void store(const Record& record);
    void remember(const Record& record);

    Settings settings_;
    FrameCounter frames_;
    std::uint64_t last_frame_;
    bool has_work_ = false; ///< since the cut, if there is one
    bool is_between_frames_ = true;
    std::optional<Prelude> prelude_;
    std::optional<sync::CutPlan> cut_;
    Store store_{*this};
    std::optional<sync::CutWriter> after_cut_;
    bool has_ended_ = false;
    std::filesystem::path path_;
    std::vector<Record> early_records_;
    std::optional<platform::FileInUse> in_use_;
    bool is_in_folder_ = false;
    std::unique_ptr<RecordSink> file_;
    bool size_is_limited_;
    Objects objects_;
    sync::UseFinder use_finder_{objects_};
};

} // namespace barrier::layer
