#include "capture/common/trace_file.h"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "capture/common/trace_names.h"
#include "capture/common/variables.h"
#include "format/error.h"
#include "format/file/chunk_file.h"
#include "format/reflect.h"
#include "platform/files.h"
#include "platform/paths.h"

namespace barrier::layer {
namespace {

/// Creates the file with the first number whose name is free.
template <class F> std::filesystem::path claim_free_name(F name_of) {
    for (int number = 1;; ++number) {
        std::filesystem::path path = name_of(number);
        const std::error_code error = platform::create_new_file(path);
        if (!error) {
            return path;
        }
        if (error != std::errc::file_exists) {
            throw BadInput(fmt::format("{}: {}", platform::to_utf8(path), error.message()));
        }
    }
}

} // namespace

TraceFile::TraceFile(Settings settings, FrameRule rule)
    : settings_(std::move(settings)), frames_(rule),
      last_frame_(settings_.frames != 0 ? settings_.frames : UINT64_MAX),
      size_is_limited_(platform::file_size_is_limited()) {
    if (settings_.starts_late()) {
        prelude_.emplace();
    }
}

TraceFile::~TraceFile() {
    const platform::SizeLimitGuard guard(size_is_limited_);
    file_.reset();
}

void TraceFile::abandon() const noexcept {
    if (!settings_.folder.empty()) {
        std::error_code ignored;
        remove(platform::from_utf8(settings_.folder) / intact_file, ignored);
    }
}

void TraceFile::write(const Record& record) {
    remember(record);
    if (has_ended_) {
        return;
    }
    has_work_ = has_work_ || std::holds_alternative<Submission>(record);
    if (prelude_) {
        wait(record);
    } else if (after_cut_ && !has_work_ && std::holds_alternative<End>(record)) {
        discard();
    } else if (frames_.frame_of(record) > last_frame_) {
        store(End{});
    } else if (after_cut_) {
        frames_.take(record);
        if (const auto* image = std::get_if<Image>(&record)) {
            cut_->state.twins.define(*image);
        }
        after_cut_->write(record, objects_);
    } else {
        frames_.take(record);
        store(record);
    }
}

void TraceFile::wait(const Record& record) {
    const bool is_work = std::holds_alternative<Submission>(record);
    is_between_frames_ = frames_.take(record) || (is_between_frames_ && !is_work);
    if (!std::holds_alternative<Retire>(record)) {
        prelude_->take(record, objects_);
    }
    has_ended_ = std::holds_alternative<End>(record);
    if (has_ended_ && has_work_) {
        say_that_no_frame_came();
    }
}

void TraceFile::say_that_no_frame_came() const {
    const std::uint64_t frames = frames_.whole_frames();
    const std::string message = fmt::format(
        "barrier-tool: the program's work ended after {} frame{}, before the recording began{}\n",
        frames, frames == 1 ? "" : "s",
        frames == 0 ? "; --frame-end says what else may end a frame" : "");
    std::fputs(message.c_str(), stderr);
}

/// A trace that started after the program's last frame would pass every check.
void TraceFile::discard() {
    say_that_no_frame_came();
    has_ended_ = true;
    file_.reset();
    std::error_code ignored;
    if (is_in_folder_) {
        // `capture` goes by the numbers of the files, and leaves out the empty ones.
        std::filesystem::resize_file(path_, 0, ignored);
    } else {
        std::filesystem::remove(path_, ignored);
    }
}

bool TraceFile::is_due() const {
    std::error_code unknown;
    return prelude_ && is_between_frames_ && frames_.whole_frames() + 1 >= settings_.first_frame &&
           (settings_.trigger.empty() ||
            std::filesystem::exists(platform::from_utf8(settings_.trigger), unknown));
}

void TraceFile::start(
    const std::function<void(const sync::CutPlan&, sync::CutWriter&)>& write_contents) {
    const std::uint64_t earlier = frames_.whole_frames();
    if (settings_.trigger.empty() && earlier + 1 != settings_.first_frame) {
        const std::string message = fmt::format("barrier-tool: work in flight was waiting for the "
                                                "program, so the trace starts only at frame {}\n",
                                                earlier + 1);
        std::fputs(message.c_str(), stderr);
    }
    last_frame_ += std::min(earlier, UINT64_MAX - last_frame_);
    cut_ = prelude_->into_plan(objects_, earlier + 1);
    prelude_.reset();
    has_work_ = false;
    after_cut_.emplace(*cut_, store_);
    write_contents(*cut_, *after_cut_);
    Retire retired;
    for (const Record& record : std::exchange(cut_->early, {})) {
        if (const ObjectId id = defined_id(record);
            id != ObjectId::None && !objects_.is_nameable(id)) {
            retired.objects.push_back(id);
        }
    }
    after_cut_->write(std::move(retired), objects_);
}

void TraceFile::store(const Record& record) {
    const platform::SizeLimitGuard guard(size_is_limited_);
    has_ended_ = std::holds_alternative<End>(record);
    if (!file_ &&
        (std::holds_alternative<Submission>(record) || std::holds_alternative<Blob>(record) ||
         std::holds_alternative<CommandList>(record))) {
        open();
    }
    if (file_) {
        file_->write(record);
    } else {
        early_records_.push_back(record);
    }
    if (has_ended_ && is_in_folder_) {
        // Without this mark, `capture` reads the trace to its end.
        static_cast<void>(platform::create_new_file(std::filesystem::path(path_) += ended_suffix));
    }
}

void TraceFile::flush() {
    const platform::SizeLimitGuard guard(size_is_limited_);
    if (file_) {
        file_->flush();
    }
}

void TraceFile::open() {
    // A process that outlives `capture` finds no folder.
    const std::filesystem::path folder = platform::from_utf8(settings_.folder);
    is_in_folder_ = is_directory(folder);
    path_ = claim_free_name([&](int number) {
        return is_in_folder_ ? folder / std::to_string(number)
                             : numbered_trace(platform::from_utf8(settings_.file), number);
    });
    in_use_.emplace(path_);
    file_ = create_chunk_file(path_);
    for (const Record& record : std::exchange(early_records_, {})) {
        file_->write(record);
    }
}

void TraceFile::remember(const Record& record) {
    if (const auto* retire = std::get_if<Retire>(&record)) {
        std::vector<ObjectId> known = retire->objects;
        std::erase_if(known, [&](ObjectId id) { return !objects_.is_nameable(id); });
        const Retire dead{objects_.retire(known)};
        use_finder_.take(dead);
        if (prelude_) {
            prelude_->take(dead, objects_);
        }
        objects_.erase(dead.objects);
    } else if (const auto* rename = std::get_if<Rename>(&record)) {
        objects_.rename(*rename);
    } else if (!std::holds_alternative<Blob>(record) &&
               (settings_.starts_late() || !std::holds_alternative<CommandList>(record)) &&
               defined_id(record) != ObjectId::None) {
        objects_.add(record, references(record));
    }
}

} // namespace barrier::layer
