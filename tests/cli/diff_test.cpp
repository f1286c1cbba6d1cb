#include "tests/cli/fixture.h"

namespace barrier {
namespace {

class Diff : public WithTrace {
protected:
    std::string write_frame(const char* subfolder, const char* name, std::uint32_t pixel) {
        replay::OutputData output =
            image_output(Format::R8G8B8A8Unorm, 2, 1, std::vector{0U, pixel});
        output.name = name;
        return replay::write_output(folder / subfolder, output);
    }
};

TEST_F(Diff, ComparesTwoImagesWhateverTheirNames) {
    const std::string a = write_frame("a", "before", 1);
    EXPECT_EQ(run_tool({"diff", a, write_frame("a", "same", 1)}).status, 0);
    const std::string b = write_frame("a", "after", 3);
    const RunResult result = run_tool({"diff", a, b, "-o", folder / "maps"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, HasSubstr("1 of 2 pixels differ, the first at 1,0; largest error 2"));
    EXPECT_TRUE(exists(folder / "maps" / "before.diff.png"));
    EXPECT_EQ(run_tool({"diff", a, b, "--tolerance", "2"}).status, 0);
    EXPECT_EQ(run_tool({"diff", a, b, "--pixels", "49"}).status, 1);
    EXPECT_EQ(run_tool({"diff", a, b, "--pixels", "50"}).status, 0);
}

TEST_F(Diff, AnOutputMissingFromEitherFolderIsADifference) {
    write_frame("a", "frame-0001", 1);
    write_frame("b", "frame-0001", 1);
    write_file(folder / "b" / "notes.txt", "no output");
    EXPECT_EQ(run_tool({"diff", folder / "a", folder / "b"}).out, "equal: 1 output\n");
    write_frame("b", "frame-0002", 1);
    const RunResult result = run_tool({"diff", folder / "a", folder / "b", "--json"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, AllOf(HasSubstr("{\n  \"equal\": false"), HasSubstr("only-in-b")));
    EXPECT_EQ(run_tool({"diff", folder / "b", folder / "a"}).status, 1);
}

TEST_F(Diff, ATraceEqualsItselfItsTextAndItsOutputs) {
    EXPECT_EQ(run_tool({"diff", trace, trace}).out, "equal: 4 outputs\n");
    ASSERT_EQ(run_tool({"convert", trace, "-o", folder / "trace.json"}).status, 0);
    ASSERT_EQ(run_tool({"replay", folder / "trace.json", "-o", folder / "out"}).status, 0);
    EXPECT_EQ(run_tool({"diff", folder / "out", trace}).out, "equal: 4 outputs\n");
}

TEST_F(Diff, NamesOnlyTheOutputsOfTwoTracesThatDiffer) {
    const RunResult result =
        run_tool({"diff", trace, sample::write(folder / "darker.fbs", sample::trace(0.2F))});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out,
                AllOf(HasSubstr("128 of 128 pixels differ"), HasSubstr("error 204"),
                      HasSubstr("different: 2 of 4 outputs"), Not(HasSubstr("lights"))));
}

TEST_F(Diff, TwoFoldersWithoutOutputsAreNoPass) {
    expect_one_error_line(run_tool({"diff", folder.path(), folder.path()}), 2, "holds no");
}

TEST_F(Diff, ADamagedImageIsBadInput) {
    const std::string image = write_frame("a", "frame", 1);
    write_file(image, read_file(image).substr(0, 40));
    expect_one_error_line(run_tool({"diff", image, image}), 2, image + ": not a valid PNG");
}

} // namespace
} // namespace barrier
