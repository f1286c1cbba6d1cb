#include <gmock/gmock.h>

#include "tests/support/run.h"
#include "tests/support/sample_trace.h"
#include "tests/support/temp_folder.h"

namespace barrier {
namespace {

void expect_exit_3(const std::string& mode, const std::string& cause) {
    const TempFolder folder;
    write_file(folder / "layer.json", R"({"file_format_version": "1.1.2", "layer": {
        "name": "VK_LAYER_TEST_failing_device", "type": "GLOBAL", "api_version": "1.3.239",
        "implementation_version": "1", "description": "", "library_path": ")" FAILING_DEVICE
                                      "\"}}");
    const std::string trace = sample::write(folder / "trace.fbs", sample::trace());
    const std::string before = read_file(trace);
    const std::vector<std::string> environment = {"VK_LAYER_PATH=" + folder.path().string(),
                                                  "VK_INSTANCE_LAYERS=VK_LAYER_TEST_failing_device",
                                                  "FAILING_DEVICE=" + mode};
    for (const RunResult& result :
         {run_tool({"replay", trace}, environment), run_tool({"diff", trace, trace}, environment),
          run_tool({"trim", trace, "--frames", "2", "-o", trace}, environment)}) {
        EXPECT_EQ(result.status, 3) << result.err;
        EXPECT_THAT(result.err, testing::HasSubstr(cause));
    }
    EXPECT_TRUE(read_file(trace) == before);
}

TEST(FailingDevice, AHangEndsInExit3) { expect_exit_3("hangs", "hangs"); }

TEST(FailingDevice, ALossEndsInExit3) { expect_exit_3("lost", "DEVICE_LOST"); }

} // namespace
} // namespace barrier
