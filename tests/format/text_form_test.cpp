#include "format/io/convert.h"
#include "tests/format/reading.h"

namespace barrier {
namespace {

constexpr std::string_view typed_trace = R"({
  "version": 1,
  "records": [
    {"record_type": "TraceInfo", "record": {}},
    {"record_type": "Buffer",
     "record": {"id": 1, "name": "lights", "size": 64, "usage": "TransferDst StorageBuffer"}},
    {"record_type": "HostWrite", "record": {"buffer": 1, "ranges": [{"offset": 0, "size": 8}]}},
    {"record_type": "End", "record": {}}
  ]
}
)";

std::string replaced(std::string_view original, std::string_view from, std::string_view to) {
    std::string text(original);
    for (std::size_t at = text.find(from); at != std::string::npos;
         at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

class TextForm : public testing::Test {
protected:
    const std::filesystem::path& saved(std::string_view text) {
        write_file(file, text);
        return file;
    }

    std::string refusal_with(std::string_view from, std::string_view to) {
        return refusal(saved(replaced(typed_trace, from, to)));
    }

    TempFolder folder;
    std::filesystem::path file = folder / "trace.json";
    const Records meant = {
        TraceInfo{},
        Buffer{BufferId{1}, "lights", 64, BufferUsage::TransferDst | BufferUsage::StorageBuffer},
        HostWrite{BufferId{1}, {{0, 8}}}, End{}};
};

TEST_F(TextForm, ReadsTheSameHoweverItWasSaved) {
    EXPECT_TRUE(stored_records(saved(typed_trace)) == meant);
    EXPECT_TRUE(stored_records(saved("\xef\xbb\xbf" + replaced(typed_trace, "\n", "\r\n"))) ==
                meant);
    EXPECT_TRUE(stored_records(saved(replaced(typed_trace, "\n", ""))) == meant);
    EXPECT_TRUE(stored_records(saved(replaced(typed_trace, "\n", " // it's ] }\n"))) == meant);
    EXPECT_TRUE(stored_records(saved(replaced(typed_trace, "\n", "/* \" [\n **/"))) == meant);
}

TEST_F(TextForm, ReadsWholeNumbersWithAPointButNoFractions) {
    EXPECT_TRUE(stored_records(
                    saved(replaced(replaced(typed_trace, "1,", "1.0,"), "8}", "8.00}"))) == meant);
    EXPECT_THAT(refusal_with("64", "64.50"), HasSubstr("line 6: this field takes a whole number"));
    EXPECT_THAT(refusal_with("64", "null"), HasSubstr("line 6: a number can't be null"));
}

TEST_F(TextForm, NamesAMarkdownFenceAroundIt) {
    EXPECT_THAT(refusal(saved("```json\n" + std::string(typed_trace) + "```\n")),
                HasSubstr("Markdown fence"));
}

TEST_F(TextForm, ReadsSortedKeys) {
    const std::string_view sorted =
        R"({"records": [{"record": {}, "record_type": "TraceInfo"}], "version": 1})";
    EXPECT_TRUE(stored_records(saved(sorted)) == Records{TraceInfo{}});
}

TEST_F(TextForm, AMistakeGetsItsLineAndCause) {
    EXPECT_THAT(refusal_with("\"name\"", "\"nmae\""),
                AllOf(StartsWith(file.generic_string() + ": line 6: "), HasSubstr("nmae")));
    EXPECT_THAT(refusal_with("TransferDst", "Transfer"),
                AllOf(HasSubstr("line 6: "), HasSubstr("Transfer")));
    EXPECT_THAT(refusal_with("\"id\": 1", "\"id\": 4294967296"), HasSubstr("line 6: "));
    EXPECT_THAT(refusal_with("64", "-64"), HasSubstr("line 6: "));
    EXPECT_THAT(refusal_with("lights\"", "lights"), HasSubstr("line 6: "));
    EXPECT_THAT(refusal_with("8}]}},", "8}]}}"), HasSubstr("line 8: a record must be followed"));
    EXPECT_THAT(refusal_with("8}]}},", "8}}},"), HasSubstr("line 7: "));
    EXPECT_THAT(refusal_with("\"End\", \"record\": {}", "\"End\""), HasSubstr("line 8: "));
    EXPECT_THAT(refusal_with("  ]\n}", "  ]\n}\n{}"), HasSubstr("line 11: "));
}

TEST_F(TextForm, AnInvalidRecordGetsItsLine) {
    EXPECT_THAT(refusal_with("\"size\": 8", "\"size\": 80"),
                HasSubstr("line 7: a host write: it writes bytes 0-79 of buffer \"lights\""));
    EXPECT_THAT(refusal_with("\"buffer\": 1", "\"buffer\": 2"), HasSubstr("line 7: "));
}

TEST_F(TextForm, AnInvalidCommandGetsItsOwnLine) {
    const auto after_a_label = [&](const std::string& fill) {
        const std::string end = R"({"record_type": "End")";
        return refusal_with(end, R"({"record_type": "CommandList", "record": {"id": 2, "commands": [
            {"op_type": "InsertLabel", "op": {"name": "[{"}},
            {"op_type": "FillBuffer", "op": )" +
                                     fill + "}]}}," + end);
    };
    EXPECT_THAT(after_a_label(R"({"buffer": 1, "bytes": {"offset": 0, "size": 68}})"),
                HasSubstr("line 10: command list 2, command 2: the fill writes"));
    EXPECT_THAT(after_a_label(R"({"buffer": 9})"),
                HasSubstr("line 10: record 4 (CommandList), command 2: 'buffer' is 9"));
}

TEST_F(TextForm, ReadsFlagsHoweverTheyAreJoinedButOneNameForAnEnum) {
    for (const char* joint : {"Dst|Storage", "Dst | Storage", "Dst, Storage", "Dst  Storage"}) {
        EXPECT_TRUE(stored_records(saved(replaced(typed_trace, "Dst Storage", joint))) == meant);
    }
    EXPECT_THAT(refusal_with("\"Buffer\"", "\"Queue Heap\""),
                HasSubstr("line 5: \"record_type\" takes one name"));
    const std::string name = R"(a \"usage\": \"b|c\")";
    EXPECT_EQ(only<Buffer>(stored_records(saved(replaced(typed_trace, "lights", name))))[0].name,
              R"(a "usage": "b|c")");
}

TEST_F(TextForm, NeedsAVersionThatItKnows) {
    EXPECT_THAT(refusal_with("\"version\": 1", "\"version\": 99"), HasSubstr("format version 99"));
    EXPECT_THAT(refusal_with("\"version\": 1,", ""), HasSubstr("\"version\" is missing"));
}

TEST_F(TextForm, RefusesEveryPrefixAndDeepNesting) {
    for (std::size_t size = 0; size + 1 < typed_trace.size(); ++size) {
        EXPECT_NE(refusal(saved(typed_trace.substr(0, size))), "") << size;
    }
    EXPECT_THAT(refusal_with("64", std::string(100000, '[')), HasSubstr("nest deeper"));
}

TEST_F(TextForm, AMistakeInALongBlobGetsItsLine) {
    std::string blob = R"({"record_type": "Blob", "record": {"id": 2, "bytes": [)";
    for (int line = 0; line < 3000; ++line) {
        blob += "1,\n";
    }
    const std::string_view end = R"({"record_type": "End")";
    EXPECT_THAT(refusal_with(end, blob + "256]}}," + std::string(end)), HasSubstr("line 3008: "));
    EXPECT_THAT(refusal_with(end, blob + "1], x: 1}}," + std::string(end)),
                HasSubstr("line 3008: "));
}

TEST_F(TextForm, IsWrittenWithNamesAndAFieldOnEachLine) {
    convert_trace(sample::write(folder / "trace.fbs", sample::trace()), file);
    EXPECT_THAT(read_file(file),
                AllOf(HasSubstr("  \"dst_access\": \"ShaderRead ShaderWrite\",\n"),
                      HasSubstr("  \"extent\": {\"width\": 16, \"height\": 8, \"depth\": 1},\n")));
}

TEST_F(TextForm, ConvertsOntoItsOwnInput) {
    convert_trace(sample::write(file, sample::trace()), file);
    EXPECT_EQ(read_file(file).front(), '{');
    EXPECT_TRUE(stored_records(file) == sample::trace());
}

TEST_F(TextForm, AFailedConversionLeavesTheOutputAlone) {
    write_file(folder / "old.fbs", "precious");
    EXPECT_THROW(convert_trace(saved(replaced(typed_trace, "64", "4")), folder / "old.fbs"),
                 BadInput);
    EXPECT_EQ(read_file(folder / "old.fbs"), "precious");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
}

} // namespace
} // namespace barrier
