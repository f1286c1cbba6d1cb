#include "capture/layer/state/trace_file.h"

#include <cstdlib>

#include <fmt/core.h>

#include "capture/layer/state/variables.h"
#include "format/error.h"
#include "format/file/chunk_file.h"
#include "format/reflect.h"
#include "platform/files.h"
#include "platform/paths.h"
#include "platform/system.h"

namespace barrier::layer {
namespace {

void add_to_journal(const platform::LockedFile& journal, char mark, const std::string& trace) {
    const auto process = static_cast<std::int64_t>(platform::own_process());
    journal.append(fmt::format("{}{} {}", mark, process, trace) + '\0');
}

/// Creates the first of t.fbs, t-2.fbs, t-3.fbs... that doesn't exist.
std::string claim_free_name(const std::filesystem::path& wanted) {
    for (int number = 1;; ++number) {
        std::filesystem::path path = wanted;
        if (number > 1) {
            path.replace_filename(fmt::format("{}-{}{}", platform::to_utf8(wanted.stem()), number,
                                              platform::to_utf8(wanted.extension())));
        }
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
        .journal = variable_or(journal_variable, ""),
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
    if (!path_.empty()) {
        add_to_journal(platform::LockedFile(settings_.journal), journal_closed, path_);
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
}

void TraceFile::flush() {
    const platform::SizeLimitGuard guard(size_is_limited_);
    if (file_) {
        file_->flush();
    }
}

void TraceFile::open() {
    {
        const platform::LockedFile journal(settings_.journal);
        path_ = journal.exists_and_is_empty() ? settings_.file : claim_free_name(settings_.file);
        add_to_journal(journal, journal_opened, path_);
        file_ = create_chunk_file(path_);
    }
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
