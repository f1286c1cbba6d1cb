#include <algorithm>
#include <cstdio>
#include <new>

#include "cli/subcommands.h"
#include "format/error.h"
#include "format/file/read_progress.h"
#include "platform/error.h"
#include "platform/system.h"
#include "platform/temporaries.h"
#include "report/common/terminal.h"
#include "report/common/text.h"

namespace {

int fail(int status, const char* message) {
    std::fflush(stdout);
    barrier::report::warn(message);
    return status;
}

} // namespace

int main(int argc, char** argv) {
    using namespace barrier;
    std::vector<std::string> words = platform::start_as_utf8(argc, argv);
    std::vector<char*> pointers(words.size());
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    platform::keep_freed_memory();
    platform::remove_temporaries_on_signals();
    on_read_progress = [](std::uint64_t done, std::uint64_t total) {
        report::show_progress("of this pass over the trace", done, total);
    };
    try {
        const int status =
            run_command_line(subcommands, static_cast<int>(words.size()), pointers.data());
        report::clear_progress();
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
            return fail(exit_bad_input, "can't write to standard output");
        }
        return status;
    } catch (const Unavailable& error) {
        return fail(exit_unavailable, error.what());
    } catch (const platform::SystemError& error) {
        return fail(exit_unavailable, error.what());
    } catch (const std::bad_alloc&) {
        return fail(exit_unavailable, "out of memory");
    } catch (const std::exception& error) {
        // BadInput, and the standard library's errors about files.
        return fail(exit_bad_input, error.what());
    }
}
