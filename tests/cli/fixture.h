// What the tests of this folder share.
#pragma once

#include <cstring>

#include <gmock/gmock.h>

#include "replay/outputs/files.h"
#include "tests/support/run.h"
#include "tests/support/sample_trace.h"
#include "tests/support/temp_folder.h"

namespace barrier {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class WithTrace : public testing::Test {
protected:
    TempFolder folder;
    std::string trace = sample::write(folder / "my trace.fbs", sample::trace());
};

inline void expect_one_error_line(const RunResult& result, int status, const std::string& cause) {
    EXPECT_EQ(result.status, status) << result.err;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(result.err.find('\n'), result.err.size() - 1) << result.err;
}

template <class T> std::vector<std::uint8_t> bytes_of(const std::vector<T>& values) {
    std::vector<std::uint8_t> bytes(values.size() * sizeof(T));
    std::memcpy(bytes.data(), values.data(), bytes.size());
    return bytes;
}

template <class T>
replay::OutputData image_output(Format format, std::uint32_t width, std::uint32_t height,
                                const std::vector<T>& values) {
    return {"image", format, {width, height, 1}, 1, bytes_of(values)};
}

} // namespace barrier
