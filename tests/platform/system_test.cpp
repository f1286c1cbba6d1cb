#include <algorithm>
#include <random>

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

using Addresses = std::vector<std::uintptr_t>;

/// Each level adds where it returns to, and the innermost walks. Odd ones have a frame of varying
/// size, on a stack that they align anew.
template <int Depth> [[gnu::noinline]] Addresses walk_from_depth(Addresses& returns) {
    returns.insert(returns.begin(), reinterpret_cast<std::uintptr_t>(BARRIER_RETURN_ADDRESS()));
    Addresses found(returns.size());
    if constexpr (Depth == 0) {
        found.resize(StackWalker().walk(BARRIER_CALLER(), found));
    } else if constexpr (Depth % 2 == 0) {
        found = walk_from_depth<Depth - 1>(returns);
    } else {
        alignas(128) volatile char aligned = 0;
        auto* varying = static_cast<volatile char*>(__builtin_alloca(returns.size() * 100));
        *varying = aligned;
        found = walk_from_depth<Depth - 1>(returns);
        aligned = *varying;
    }
    return found;
}

TEST(PlatformStack, AWalkFindsEachReturnAddress) {
    Addresses returns;
    const Addresses found = walk_from_depth<5>(returns);
    EXPECT_EQ(found, returns);
}

TEST(PlatformStack, AWalkSurvivesWhateverIsOnTheStackAndInItsRegisters) {
    Addresses code;
    walk_from_depth<5>(code);
    Addresses on_heap(512);
    std::array<std::uintptr_t, 512> on_stack{};
    std::mt19937_64 dice(1);
    StackWalker walker;
    std::size_t longest = 0;
    for (int round = 0; round < 2000; ++round) {
        const auto stack =
            round % 2 == 0 ? std::span(on_heap) : std::span<std::uintptr_t>(on_stack);
        const auto any_word = [&] {
            const std::uintptr_t kinds[] = {
                code[dice() % code.size()], dice(), dice() >> 20U << 3U, dice() % 8192,
                reinterpret_cast<std::uintptr_t>(&stack[dice() % stack.size()])};
            return kinds[dice() % std::size(kinds)];
        };
        std::generate(stack.begin(), stack.end(), any_word);
        std::array<std::uintptr_t, 8> found{};
        const Caller caller{code[round % code.size()],
                            reinterpret_cast<std::uintptr_t>(stack.data()), any_word()};
        longest = std::max(longest, walker.walk(caller, found));
    }
    EXPECT_GT(longest, 2U);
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
