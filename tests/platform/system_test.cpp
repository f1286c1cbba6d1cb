#include <algorithm>

#include <gmock/gmock.h>

#include "platform/module.h"
#include "platform/paths.h"
#include "platform/stack.h"
#include "platform/symbols.h"
#include "platform/system.h"
#include "tests/support/temp_folder.h"

namespace barrier::platform {
namespace {

TEST(PlatformSystem, AnEmptyVariableIsSetButGivesWayToADefault) {
    const char* const name = "BARRIER_TEST_VARIABLE";
    set_variable(name, "value");
    EXPECT_EQ(variable_or(name, "default"), "value");
    set_variable(name, "");
    EXPECT_EQ(variable(name), "");
    EXPECT_EQ(variable_or(name, "default"), "default");
    set_variable(name, std::nullopt);
    EXPECT_EQ(variable(name), std::nullopt);
}

TEST(PlatformSystem, KnowsItsOwnProcess) { EXPECT_EQ(own_path().filename(), "platform_tests"); }

TEST(PlatformSystem, ZeroesExactlyTheBytesAskedFor) {
    for (const std::size_t size : {0, 100, 300'001}) {
        std::vector<std::uint8_t> bytes(size + 14, 1);
        zero_lazily(std::span(bytes).subspan(7, size));
        std::vector<std::uint8_t> expected(size + 14, 1);
        std::fill_n(expected.begin() + 7, size, 0);
        EXPECT_TRUE(bytes == expected) << size;
    }
}

[[gnu::noinline]] const void* address_after_this_call() { return BARRIER_RETURN_ADDRESS(); }

[[gnu::noinline]] bool walk_stops_at_the_caller() {
    const void* const caller = BARRIER_RETURN_ADDRESS();
    const void* last = nullptr;
    walk_stack([&](const ReturnAddress& found) { return (last = found.address) != caller; });
    return last == caller;
}

TEST(PlatformStack, AWalkPassesTheCallerAndStopsWhenToldTo) {
    EXPECT_TRUE(walk_stops_at_the_caller());
}

TEST(PlatformSymbols, AReturnAddressLeadsToTheLineOfItsCall) {
    const auto [address, line] = std::pair(address_after_this_call(), __LINE__);
    const ModuleOffset place = locate_in_module(reinterpret_cast<std::uintptr_t>(address) - 1);
    EXPECT_EQ(place.module, to_utf8(own_path()));
    const SourcePlace source = DebugInfo(place.module).look_up(place.offset).at(0);
    EXPECT_THAT(source.file, testing::EndsWith("system_test.cpp"));
    EXPECT_EQ(source.line, line);
}

TEST(PlatformSymbols, WhatIsInNoModuleStaysUnknown) {
    EXPECT_EQ(locate_in_module(16).module, "");
    EXPECT_EQ(locate_in_module(16).offset, 16U);
    const TempFolder folder;
    write_file(folder / "text", "no module");
    EXPECT_THAT(DebugInfo(folder / "text").look_up(16),
                testing::ElementsAre(testing::Field(&SourcePlace::function, "")));
}

} // namespace
} // namespace barrier::platform
