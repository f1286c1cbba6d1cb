#pragma once

#include <gmock/gmock.h>

#include "format/trace_reader.h"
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

/// One scenario, run under `capture`.
struct Captured {
    explicit Captured(const std::string& scenario, std::vector<std::string> options = {}) {
        options.insert(options.begin(), {"capture", "-o", path});
        options.insert(options.end(), {"--", SCENARIOS, scenario});
        run = run_tool(options);
    }

    [[nodiscard]] Records read() const { return Records(path); }

    TempFolder folder;
    std::string path = folder / "trace.fbs";
    RunResult run;
};

} // namespace barrier
