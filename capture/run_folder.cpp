#include "capture/run_folder.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include "capture/common/trace_names.h"
#include "capture/common/variables.h"
#include "format/error.h"
#include "format/file/atomic_file.h"
#include "format/file/chunk_file.h"
#include "format/file/written_files.h"
#include "format/frames.h"
#include "platform/files.h"
#include "platform/paths.h"

namespace barrier {
namespace {

namespace fs = std::filesystem;

/// How many records the first frames take, if the trace never presents and has more frames than
/// that. The layer can't tell that a program which enables swapchains will never present.
std::optional<std::uint64_t> records_of_frames(const fs::path& trace, std::uint64_t frames) {
    const auto source = open_chunk_file(trace);
    FrameCounters counters;
    std::uint64_t kept = 0;
    bool has_more = false;
    while (const std::optional<Record> record = source->next()) {
        counters.take(*record);
        if (counters.rule() == FrameRule::Presents) {
            return std::nullopt;
        }
        if (counters.under(FrameRule::HostWaits).frame() <= frames) {
            ++kept;
        } else {
            has_more = has_more || !std::holds_alternative<End>(*record);
        }
    }
    return has_more ? std::optional(kept) : std::nullopt;
}

/// Makes a whole trace of the first records.
void end_after(const fs::path& trace, std::uint64_t records) {
    AtomicFile whole(trace);
    {
        const auto source = open_chunk_file(trace);
        const auto sink = create_chunk_file(whole.temporary());
        std::optional<Record> record;
        for (std::uint64_t copied = 0; copied < records && (record = source->next()); ++copied) {
            if (std::holds_alternative<End>(*record)) {
                return;
            }
            sink->write(*record);
        }
        sink->write(End{});
    }
    whole.commit();
}

bool has_ended(fs::path trace) { return exists(trace += layer::ended_suffix); }

bool is_growing(const fs::path& trace) { return !has_ended(trace) && platform::is_in_use(trace); }

/// A browser's GPU process ends a moment after the browser.
void wait_for_writers(const std::vector<fs::path>& traces) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 5s;
    while (std::ranges::any_of(traces, is_growing) && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(10ms);
    }
}

void tidy_up(const fs::path& trace, std::uint64_t frames, bool lacks_nothing) {
    if (const auto records = frames > 0 ? records_of_frames(trace, frames) : std::nullopt) {
        end_after(trace, *records);
    } else if (lacks_nothing && !has_ended(trace)) {
        // A program that is told to stop, or calls _exit, runs none of the layer's code on its way
        // out. Nothing that it submitted is missing.
        end_after(trace, UINT64_MAX);
    }
}

} // namespace

RunFolder::RunFolder(const fs::path& trace) : trace_(trace) {
    path_ = absolute(AtomicFile(trace).temporary());
    create_directory(path_);
    if (const std::error_code error = platform::create_new_file(path_ / layer::intact_file)) {
        remove(path_);
        throw BadInput(platform::to_utf8(trace) + ": can't write: " + error.message());
    }
}

RunFolder::~RunFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
}

std::vector<fs::path> RunFolder::traces() const {
    std::vector<fs::path> found;
    for (int number = 1; exists(path_ / std::to_string(number)); ++number) {
        found.push_back(path_ / std::to_string(number));
    }
    return found;
}

void RunFolder::show_first_if_whole() {
    const fs::path first = path_ / "1";
    if (!has_ended(first) || !exists(path_ / layer::intact_file) ||
        std::exchange(has_tried_first_, true)) {
        return;
    }
    try {
        AtomicFile file(trace_);
        remove(file.temporary());
        std::error_code has_no_links;
        create_hard_link(first, file.temporary(), has_no_links);
        if (has_no_links) {
            copy_file(first, file.temporary());
        }
        file.commit();
        has_shown_first_ = true;
    } catch (const std::exception&) {
        // publish() tries again, and says what is wrong
    }
}

CapturedTraces RunFolder::publish(std::uint64_t frames, bool ended_orderly) {
    wait_for_writers(traces());
    CapturedTraces result{.files = traces(), .has_failed = !exists(path_ / layer::intact_file)};
    std::erase_if(result.files, [](const fs::path& trace) { return fs::is_empty(trace); });
    for (const fs::path& trace : result.files) {
        try {
            if (is_growing(trace)) {
                result.is_still_growing = true;
            } else {
                tidy_up(trace, frames, ended_orderly && !result.has_failed);
            }
        } catch (const BadInput&) {
            // It stays as the program left it.
            result.has_failed = true;
        }
    }
    if (!result.files.empty()) {
        fs::path aside = trace_;
        aside.replace_extension(".cut-off") += trace_.extension();
        move_into_place(result.has_failed && !has_shown_first_ && exists(trace_) ? aside : trace_,
                        result);
    }
    return result;
}

void RunFolder::move_into_place(const fs::path& first, CapturedTraces& result) const {
    fs::path list = first;
    list.replace_filename('.' + platform::to_utf8(first.filename()) + ".further");
    WrittenFiles further(list);
    int number = 0;
    for (fs::path& trace : result.files) {
        fs::path name = layer::numbered_trace(first, ++number);
        while (number > 1 && platform::create_new_file(name) == std::errc::file_exists) {
            name = layer::numbered_trace(first, ++number);
        }
        // A rename onto another link to the same file would do nothing.
        if (std::error_code is_missing; !equivalent(trace, name, is_missing)) {
            AtomicFile file(name);
            rename(trace, file.temporary());
            file.commit();
        }
        trace = name;
        if (number == 1) {
            further.remove_all();
        } else {
            further.add(platform::to_utf8(name.filename()));
        }
    }
}

} // namespace barrier
