#include "sync/shaders/interface.h"

#include <gmock/gmock.h>

namespace barrier::sync {
namespace {

TEST(ShaderInterface, HasEachVariablesTypeAndCountAndTheSizeOfThePushConstants) {
    const Shader shader{.spirv = {
#include "constants.comp.inc"
                        }};
    const ShaderInterface declared =
        shader_interface(shader, {.stage = ShaderStage::Compute, .entry = "main"});
    std::vector<std::string> lines;
    lines.reserve(declared.bindings.size());
    for (const DeclaredBinding& each : declared.bindings) {
        lines.push_back(std::to_string(each.binding) + " " + to_string(each.type) + " x" +
                        std::to_string(each.count) +
                        (each.binding != 0 ? " " + to_string(each.view_type) : "") +
                        (each.is_used ? "" : " unused"));
    }
    EXPECT_THAT(lines, testing::UnorderedElementsAre("0 StorageBuffer x1",
                                                     "1 CombinedImageSampler x3 CubeArray",
                                                     "2 CombinedImageSampler x0 Type3D unused"));
    // Two vectors, a padded float, and three rows of two floats.
    EXPECT_EQ(declared.constant_bytes, 32U + 8 + 3 * 8);
    EXPECT_FALSE(declared.follows_addresses);
}

} // namespace
} // namespace barrier::sync
