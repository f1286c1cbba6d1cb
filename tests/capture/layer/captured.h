#pragma once

#include <gmock/gmock.h>

#include "format/io/trace_reader.h"
#include "tests/support/run.h"
#include "tests/support/temp_folder.h"

namespace barrier {

/// The records of a trace, validated.
struct Records {
    explicit Records(const std::filesystem::path& path) {
        TraceReader reader(path);
        while (const Record* record = reader.next()) {
            records.push_back(*record);
        }
        info = reader.info();
        complete = reader.complete();
    }

    template <class T> [[nodiscard]] std::vector<T> all() const {
        std::vector<T> found;
        for (const Record& record : records) {
            if (const T* wanted = std::get_if<T>(&record)) {
                found.push_back(*wanted);
            }
        }
        return found;
    }

    template <class T> [[nodiscard]] std::vector<T> commands() const {
        std::vector<T> found;
        for (const CommandList& list : all<CommandList>()) {
            for (const Command& command : list.commands) {
                if (const T* wanted = std::get_if<T>(&command.op)) {
                    found.push_back(*wanted);
                }
            }
        }
        return found;
    }

    std::vector<Record> records;
    TraceInfo info;
    bool complete;
};

/// Puts imitation/ between the layer and the driver.
inline const std::vector<std::string> imitation = {"VK_ADD_LAYER_PATH=" IMITATION,
                                                   "VK_INSTANCE_LAYERS=VK_LAYER_BARRIER_imitation"};

/// One scenario, run under `capture`.
struct Captured {
    explicit Captured(const std::string& scenario, std::vector<std::string> options = {},
                      const std::vector<std::string>& environment = {}) {
        options.insert(options.begin(), {"capture", "-o", path});
        options.insert(options.end(), {"--", SCENARIOS, scenario});
        run = run_tool(options, environment);
    }

    [[nodiscard]] Records read() const { return Records(path); }

    /// Expects no hazard, and that a replay gets the bytes that the program got.
    void expect_faithful(int readbacks) const {
        const RunResult replay = run_tool({"replay", path});
        const std::string count = std::to_string(readbacks);
        EXPECT_EQ(replay.status, 0) << replay.err;
        EXPECT_THAT(replay.out, testing::HasSubstr("\n" + count + " of " + count + " readback"));
        const RunResult check = run_tool({"check", path});
        EXPECT_EQ(check.status, read().complete ? 0 : 1) << check.out << check.err;
        EXPECT_THAT(check.out, testing::HasSubstr("0 hazards"));
    }

    TempFolder folder;
    std::string path = folder / "trace.fbs";
    RunResult run;
};

} // namespace barrier
