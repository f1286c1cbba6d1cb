#include <bit>
#include <cmath>
#include <random>

#include "format/reflect.h"
#include "format/text/text_form.h"
#include "tests/format/reading.h"

namespace barrier {
namespace {

/// Gives every field of any type a value. The records make no sense, but they can be stored.
class Filler {
public:
    template <class... T> std::vector<std::variant<T...>> one_of_each(std::variant<T...> /*any*/) {
        std::vector<std::variant<T...>> values;
        (fill(std::get<T>(values.emplace_back(T{}))), ...);
        return values;
    }

private:
    template <class T> void fill(T& value) {
        if constexpr (std::is_same_v<T, bool>) {
            value = !value;
        } else if constexpr (std::is_same_v<T, float>) {
            // Without one bit of the exponent it is finite.
            value = std::bit_cast<float>(static_cast<std::uint32_t>(random_()) & ~(1U << 23U));
        } else if constexpr (std::is_arithmetic_v<T> || Id<T>) {
            value = static_cast<T>(random_());
        } else if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(pick(enum_names(value), Flags<T>));
        } else if constexpr (std::is_same_v<T, std::vector<Command>>) {
            for (Operation& op : one_of_each(Operation())) {
                value.push_back({std::move(op), CallSiteId{7}});
            }
        } else if constexpr (Aggregate<T>) {
            for_each_field(value, [&](std::string_view /*name*/, auto& field) { fill(field); });
        } else {
            value.resize(std::is_arithmetic_v<typename T::value_type> ? 1 + random_() % 70 : 2);
            for (auto& element : value) {
                fill(element);
            }
        }
    }

    std::uint64_t pick(std::span<const EnumName> names, bool flags) {
        const std::uint64_t first = names[random_() % names.size()].value;
        return flags ? first | names[random_() % names.size()].value : first;
    }

    std::mt19937_64 random_{1};
};

Records filled_records() {
    Filler filler;
    Records records;
    for (int round = 0; round < 8; ++round) {
        for (Record& record : filler.one_of_each(Record())) {
            if (!std::holds_alternative<End>(record)) {
                records.push_back(std::move(record));
            }
        }
    }
    records.emplace_back(End{});
    return records;
}

Records through_text(const Records& records) {
    const TempFolder folder;
    const std::unique_ptr<TextFormSink> sink = create_text_form(folder / "trace.json");
    for (const Record& record : records) {
        sink->write(record);
    }
    sink->finish();
    return stored_records(folder / "trace.json");
}

void expect_same_records(const Records& got, const Records& written) {
    ASSERT_EQ(got.size(), written.size());
    for (std::size_t index = 0; index < got.size(); ++index) {
        EXPECT_TRUE(got[index] == written[index]) << index << ": " << type_name(written[index]);
    }
}

TEST(RoundTrip, BinaryKeepsEveryFieldOfEveryRecordAndCommand) {
    const TempFolder folder;
    const Records records = filled_records();
    expect_same_records(stored_records(sample::write(folder / "trace.fbs", records)), records);
}

// The text goes through FlatBuffers' own parser, so this also holds our encoding to the schema.
TEST(RoundTrip, TextKeepsEveryFieldOfEveryRecordAndCommand) {
    const Records records = filled_records();
    expect_same_records(through_text(records), records);
}

TEST(RoundTrip, BothFormsKeepZeroWhereTheDefaultIsNotZero) {
    const TempFolder folder;
    const Records records = {RenderState{.topology = PrimitiveTopology::PointList,
                                         .depth_clip = false,
                                         .sample_mask = 0,
                                         .blends = {{.write_mask = ColorComponent::None}, {}}},
                             Submission{.waits = {{.stages = Stage::None}, {}}},
                             Sampler{.max_lod = 0}};
    expect_same_records(through_text(records), records);
    expect_same_records(stored_records(sample::write(folder / "trace.fbs", records)), records);
}

TEST(RoundTrip, TextKeepsInfinityNanAndTheSmallestFloat) {
    using Float = std::numeric_limits<float>;
    const Records records = {Sampler{.lod_bias = Float::quiet_NaN(),
                                     .max_anisotropy = Float::denorm_min(),
                                     .min_lod = -Float::infinity(),
                                     .max_lod = Float::max()}};
    const Sampler got = only<Sampler>(through_text(records)).at(0);
    EXPECT_TRUE(std::isnan(got.lod_bias));
    EXPECT_EQ(got.max_anisotropy, Float::denorm_min());
    EXPECT_EQ(got.min_lod, -Float::infinity());
    EXPECT_EQ(got.max_lod, Float::max());
}

TEST(RoundTrip, TextKeepsLongBlobsAndNamesInAnyScript) {
    Blob blob{BlobId{1}, std::vector<std::uint8_t>(100000)};
    for (std::size_t index = 0; index < blob.bytes.size(); ++index) {
        blob.bytes[index] = static_cast<std::uint8_t>(index * 7);
    }
    const Records records = {
        blob, Event{EventId{2}, "影 🙂 [\"Blob\"] // \\ /* \xed\xa0\x80 \xc0\xaf \xf0\x9f"},
        Shader{ShaderId{3}, "Blob", std::vector<std::uint32_t>(9000, 1)}};
    expect_same_records(through_text(records), records);
}

} // namespace
} // namespace barrier
