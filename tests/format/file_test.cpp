#include <cstring>

#include <xxhash.h>

#include "tests/format/reading.h"

namespace barrier {
namespace {

/// Without shaders, whose validation would take most of these tests' time.
Records three_submissions() {
    constexpr CommandListId list{3};
    return {TraceInfo{},
            Queue{sample::queue},
            Buffer{sample::lights, "lights", 64},
            CommandList{list, "", {{FillBuffer{sample::lights, {0, 64}}}}},
            Submission{sample::queue, 1, {}, {list}},
            Submission{sample::queue, 2, {}, {list}},
            Submission{sample::queue, 3, {}, {list}},
            End{}};
}

class TraceFile : public testing::Test {
protected:
    TempFolder folder;
    std::filesystem::path file = sample::write(folder / "trace.fbs", three_submissions());
    std::string bytes = read_file(file);
};

TEST_F(TraceFile, CutAtAnyByteOpensUpToItsLastWholeSubmission) {
    std::vector<std::size_t> counts;
    for (std::size_t size = 0; size <= bytes.size(); ++size) {
        write_file(file, bytes.substr(0, size));
        if (const std::string error = refusal(file); !error.empty()) {
            ASSERT_TRUE(counts.empty()) << size << " bytes: " << error;
            EXPECT_THAT(error, HasSubstr(size == 0 ? "empty" : "cut off"));
            continue;
        }
        TraceReader reader(file);
        const std::size_t submissions = only<Submission>(read_all(reader)).size();
        EXPECT_EQ(reader.complete(), size == bytes.size());
        if (counts.empty() || counts.back() != submissions) {
            counts.push_back(submissions);
        }
    }
    EXPECT_THAT(counts, ElementsAre(1, 2, 3));
}

TEST_F(TraceFile, EveryFlippedBitIsDetected) {
    for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
        std::string damaged = bytes;
        damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
        write_file(file, damaged);
        ASSERT_THAT(refusal(file), HasSubstr(bit < 64 ? "not a trace" : "damaged")) << bit;
    }
}

TEST_F(TraceFile, ANewerVersionSaysSo) {
    ++bytes[8];
    const auto check = static_cast<std::uint32_t>(XXH3_64bits(bytes.data(), 12));
    std::memcpy(&bytes[12], &check, sizeof check);
    write_file(file, bytes);
    EXPECT_THAT(refusal(file),
                AllOf(StartsWith(file.string()), HasSubstr("use a newer"),
                      HasSubstr("format version " + std::to_string(format_version + 1))));
}

TEST_F(TraceFile, BytesAfterTheEndAreRefused) {
    write_file(file, bytes + bytes);
    EXPECT_THAT(refusal(file), HasSubstr("after its end"));
}

} // namespace
} // namespace barrier
