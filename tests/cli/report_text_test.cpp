#include <cmath>

#include "report/common/json.h"
#include "report/common/text.h"
#include "tests/cli/fixture.h"

namespace barrier {
namespace {

TEST(Printable, KeepsTextInAnyScript) {
    EXPECT_EQ(report::printable("a <b> é 影 🙂"), "a <b> é 影 🙂");
}

TEST(Printable, EscapesWhatCouldSteerATerminal) {
    EXPECT_EQ(report::printable("\x1b[2J\r\n\x7f"), R"(\x1b[2J\x0d\x0a\x7f)");
    EXPECT_EQ(report::printable("\xc2\x9b"), R"(\xc2\x9b)");
    EXPECT_EQ(report::printable(std::string{'\xe2', '\x80', '\xae'}), R"(\xe2\x80\xae)");
    EXPECT_EQ(report::printable(std::string("a\0z", 3)), R"(a\x00z)");
}

TEST(Printable, EscapesBrokenUtf8) {
    EXPECT_EQ(report::printable("\xff!\x9b\xe5\xbd"), R"(\xff!\x9b\xe5\xbd)");
    EXPECT_EQ(report::printable("\xc0\x9b"), R"(\xc0\x9b)");
}

TEST(JsonReport, SurvivesBrokenUtf8AndNumbersThatJsonLacks) {
    const report::Json json =
        report::Json::object({{"z", "\xff\x1b"}, {"a", std::nan("")}, {"n", UINT64_MAX}});
    EXPECT_EQ(
        json.text(),
        "{\n  \"z\": \"\\ufffd\\u001b\",\n  \"a\": null,\n  \"n\": 18446744073709551615\n}\n");
}

} // namespace
} // namespace barrier
