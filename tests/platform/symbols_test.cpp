// Names from a module's table of symbols. This file is compiled without debug information.
#include "platform/symbols.h"

#include <gtest/gtest.h>

#include "platform/module.h"

// As rustc names <hal::Encoder<A> as hal::Barriers>::flush.
int from_rust(int value) __asm__(
    "_ZN55_$LT$hal..Encoder$LT$A$GT$$u20$as$u20$hal..Barriers$GT$5flush17h0123456789abcdefE");
int from_rust(int value) { return value * 3; }

namespace barrier::platform {
namespace {

int from_cpp(int value) { return value * 5; }

std::string function_at(int (*function)(int), std::uintptr_t bytes) {
    const ModuleOffset place = locate_in_module(reinterpret_cast<std::uintptr_t>(function) + bytes);
    return DebugInfo(place.module).look_up(place.offset).at(0).function;
}

TEST(SymbolTable, NamesAFunctionFromItsFirstByteOn) {
    for (const std::uintptr_t bytes : {0, 1}) {
        EXPECT_EQ(function_at(from_cpp, bytes),
                  "barrier::platform::(anonymous namespace)::from_cpp");
    }
}

TEST(SymbolTable, GivesRustsNamesWithoutTheirHashesAndEscapes) {
    EXPECT_EQ(function_at(from_rust, 1), "<hal::Encoder<A> as hal::Barriers>::flush");
}

} // namespace
} // namespace barrier::platform
