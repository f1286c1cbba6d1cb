// What the tests of trimming share.
#pragma once

#include <gmock/gmock.h>

#include "format/error.h"
#include "tests/support/advised.h"
#include "tests/support/sample_trace.h"
#include "tests/support/scenario/generator.h"
#include "tests/support/scenario/scenario.h"
#include "tests/support/temp_folder.h"

namespace barrier::replay {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Trimming : public testing::Test {
protected:
    static std::vector<sync::Hazard> hazards_of(const std::filesystem::path& file) {
        return findings_of(file).hazards;
    }

    template <class T> std::vector<T> kept() const {
        std::vector<T> found;
        TraceReader reader(trimmed);
        while (const Record* record = reader.next()) {
            if (const T* match = std::get_if<T>(record)) {
                found.push_back(*match);
            }
        }
        return found;
    }

    template <class T> std::vector<std::string> kept_names() const {
        std::vector<std::string> names;
        for (const T& object : kept<T>()) {
            names.push_back(object.name);
        }
        return names;
    }

    TempFolder folder;
    std::filesystem::path whole = folder / "whole.fbs";
    std::filesystem::path trimmed = folder / "trimmed.fbs";
};

} // namespace barrier::replay
