#include "capture/launch.h"

#include <fstream>
#include <optional>

#include <fmt/core.h>

#include "capture/layer/state/variables.h"
#include "format/error.h"
#include "format/file/atomic_file.h"
#include "format/file/chunk_file.h"
#include "format/frames.h"
#include "platform/error.h"
#include "platform/foreground.h"
#include "platform/paths.h"
#include "platform/system.h"

namespace barrier {
namespace {

namespace fs = std::filesystem;

fs::path manifest_folder() {
    const fs::path prefix = platform::own_path().parent_path().parent_path();
    fs::path folder = prefix / "share/vulkan/explicit_layer.d";
    for (const fs::path& part :
         {folder / "VkLayer_barrier_capture.json", prefix / "lib/libVkLayer_barrier_capture.so"}) {
        if (!fs::exists(part)) {
            throw Unavailable(
                fmt::format("the capture layer is missing: {}", platform::to_utf8(part)));
        }
    }
    return folder;
}

void prepend_to_variable(const char* name, const std::string& value) {
    const std::string old = platform::variable_or(name, "");
    platform::set_variable(name, old.empty() ? value : value + platform::list_separator + old);
}

void set_up_environment(const LaunchOptions& options, const fs::path& journal) {
    using platform::set_variable;
    // The loader ignores the additional path when the other one is set.
    prepend_to_variable(platform::variable("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                        platform::to_utf8(manifest_folder()));
    prepend_to_variable("VK_INSTANCE_LAYERS", layer::layer_name);
    set_variable(layer::file_variable, platform::to_utf8(fs::absolute(options.trace)));
    set_variable(layer::journal_variable, platform::to_utf8(journal));
    set_variable(layer::frames_variable, std::to_string(options.frames));
    set_variable(layer::contents_variable, options.contents ? "1" : "0");
    set_variable(layer::hide_variable, options.hide ? "1" : "0");
    set_variable(layer::hash_frames_variable, options.hash_frames ? "1" : "0");
}

platform::ForegroundEnding run_program(const std::vector<std::string>& command) {
    try {
        return platform::run_in_foreground(command);
    } catch (const platform::SystemError& error) {
        throw BadInput(error.what());
    }
}

struct JournalEntry {
    fs::path trace;
    platform::ProcessId writer;
    bool closed;
};

std::vector<JournalEntry> read_journal(const fs::path& path) {
    std::vector<JournalEntry> entries;
    std::ifstream file(path);
    char mark = 0;
    std::int64_t writer = 0;
    for (std::string trace; file >> mark >> writer && std::getline(file.ignore(), trace, '\0');) {
        if (mark == layer::journal_opened) {
            entries.push_back({trace, platform::ProcessId{writer}, false});
        }
        for (JournalEntry& entry : entries) {
            entry.closed |= mark == layer::journal_closed && entry.trace == trace;
        }
    }
    return entries;
}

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
        std::uint64_t copied = 0;
        for (std::optional<Record> record; copied < records && (record = source->next());
             ++copied) {
            if (std::holds_alternative<End>(*record)) {
                return;
            }
            sink->write(*record);
        }
        if (copied == 0) {
            return;
        }
        sink->write(End{});
    }
    whole.commit();
}

void tidy_up(const JournalEntry& entry, std::uint64_t frames, bool ended_orderly) {
    if (!entry.closed && platform::is_running(entry.writer)) {
        return;
    }
    try {
        if (const auto records =
                frames > 0 ? records_of_frames(entry.trace, frames) : std::nullopt) {
            end_after(entry.trace, *records);
        } else if (ended_orderly && !entry.closed) {
            // A program that is told to stop, or calls _exit, runs none of the layer's code on its
            // way out. Nothing that it submitted is missing.
            end_after(entry.trace, UINT64_MAX);
        }
    } catch (const BadInput&) {
        // The trace stays as the program left it.
    }
}

} // namespace

LaunchResult launch_under_capture(const LaunchOptions& options) {
    // Beside the trace, which also shows that the trace can be written before the program starts.
    const AtomicFile journal(options.trace);
    set_up_environment(options, fs::absolute(journal.temporary()));
    const platform::ForegroundEnding ending = run_program(options.command);

    LaunchResult result{ending.status, ending.signal};
    const bool orderly = ending.was_stopped || (ending.signal == 0 && ending.status == 0);
    for (const JournalEntry& entry : read_journal(journal.temporary())) {
        result.traces.push_back(entry.trace);
        tidy_up(entry, options.frames, orderly);
    }
    return result;
}

} // namespace barrier
