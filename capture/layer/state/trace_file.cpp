#include "capture/layer/state/trace_file.h"

#include <cstdlib>

#include <fmt/core.h>

#include "capture/layer/state/trace_names.h"
#include "capture/layer/state/variables.h"
#include "format/error.h"
#include "format/file/chunk_file.h"
#include "format/reflect.h"
#include "platform/files.h"
#include "platform/paths.h"
#include "platform/system.h"

namespace barrier::layer {
namespace {

/// Creates the file with the first number whose name is free.
template <class F> std::string claim_free_name(F name_of) {
    for (int number = 1;; ++number) {
        const std::filesystem::path path = name_of(number);
        const std::error_code error = platform::create_new_file(path);
        if (!error) {
            return platform::to_utf8(path);
        }
        if (error != std::errc::file_exists) {
            throw BadInput(fmt::format("{}: {}", platform::to_utf8(path), error.message()));
        }
    }
}

} // namespace

Settings Settings::from_environment() {
    using platform::variable_or;
    const std::string file = variable_or(file_variable, "capture.fbs");
    // The program may change its directory before it submits anything.
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(file, error);
    return {
        .file = error ? file : platform::to_utf8(absolute),
        .folder = variable_or(folder_variable, ""),
        .frames = std::strtoull(variable_or(frames_variable, "0").c_str(), nullptr, 10),
        .contents = variable_or(contents_variable, "1") != "0",
        .hide = variable_or(hide_variable, "1") != "0",
        .hash_frames = variable_or(hash_frames_variable, "0") != "0",
    };
}

TraceFile::TraceFile(Settings settings, FrameRule rule)
    : settings_(std::move(settings)), frames_(rule),
      size_is_limited_(platform::file_size_is_limited()) {}

TraceFile::~TraceFile() {
    const platform::SizeLimitGuard guard(size_is_limited_);
    file_.reset();
}

void TraceFile::abandon() const noexcept {
    if (!settings_.folder.empty()) {
        std::error_code ignored;
        remove(std::filesystem::path(settings_.folder) / intact_file, ignored);
    }
}

void TraceFile::write(const Record& record) {
    remember(record);
    if (has_ended_) {
        return;
    }
    if (settings_.frames != 0 && frames_.frame_of(record) > settings_.frames) {
        store(End{});
    } else {
        frames_.take(record);
        store(record);
    }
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
        static_cast<void>(platform::create_new_file(path_ + ended_suffix));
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
    const std::filesystem::path folder = settings_.folder;
    is_in_folder_ = is_directory(folder);
    path_ = claim_free_name([&](int number) {
        return is_in_folder_ ? folder / std::to_string(number)
                             : numbered_trace(settings_.file, number);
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
        objects_.erase(dead.objects);
    } else if (!std::holds_alternative<Blob>(record) &&
               !std::holds_alternative<CommandList>(record) &&
               defined_id(record) != ObjectId::None) {
        objects_.add(record, references(record));
    }
}

} // namespace barrier::layer
