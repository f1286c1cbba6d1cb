#include "format/file/chunk_codec.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "format/error.h"
#include "format/reflect.h"
#include "format/trace_generated.h"

namespace barrier {
namespace {

static_assert(FLATBUFFERS_LITTLEENDIAN, "structs and vectors are copied as bytes");

using Builder = flatbuffers::FlatBufferBuilder;
using Offset = flatbuffers::Offset<void>;
using Slot = flatbuffers::voffset_t;

constexpr Slot first_slot = 4;
constexpr Slot slot_size = sizeof(Slot);

template <class T> constexpr bool is_scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T> constexpr bool is_struct = Aggregate<T> && !Table<T>;

template <class T> auto wire_scalar(T value) {
    if constexpr (std::is_enum_v<T>) {
        return raw(value);
    } else if constexpr (std::is_same_v<T, bool>) {
        return static_cast<std::uint8_t>(value);
    } else {
        return value;
    }
}

template <class T> const T& defaults() {
    static const T value{};
    return value;
}

template <Table T> Offset encode_table(Builder& builder, const T& table);

/// Writes what a table refers to. A field that has its default is left out.
template <class T> Offset encode_child(Builder& builder, const T& value) {
    if constexpr (is_variant<T>) {
        return std::visit([&](const auto& member) { return encode_table(builder, member); }, value);
    } else if constexpr (Table<T>) {
        return value == defaults<T>() ? Offset() : encode_table(builder, value);
    } else if (value.empty()) {
        return {};
    } else if constexpr (std::is_same_v<T, std::string>) {
        return builder.CreateString(value).Union();
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
        return builder.CreateVectorOfStrings(value).Union();
    } else if constexpr (Table<typename T::value_type>) {
        std::vector<Offset> offsets;
        offsets.reserve(value.size());
        for (const auto& element : value) {
            offsets.push_back(encode_table(builder, element));
        }
        return builder.CreateVector(offsets).Union();
    } else {
        // Numbers and enums are laid out as structs of one field are.
        return builder.CreateVectorOfStructs(value.data(), value.size()).Union();
    }
}

template <Table T> Offset encode_table(Builder& builder, const T& table) {
    std::array<Offset, Members<T>::count> children;
    auto child = children.begin();
    for_each_field(table, [&]<class F>(std::string_view /*name*/, const F& field) {
        if constexpr (!is_scalar<F> && !is_struct<F>) {
            *child++ = encode_child(builder, field);
        }
    });

    const flatbuffers::uoffset_t start = builder.StartTable();
    const T& fallback = defaults<T>();
    child = children.begin();
    Slot slot = first_slot;
    Members<T>::each([&]<class F>(std::string_view /*name*/, F T::*member) {
        const F& field = table.*member;
        if constexpr (is_scalar<F>) {
            // The builder tests for defaults too, but behind a call, and most fields have theirs.
            if (field != fallback.*member) {
                builder.AddElement(slot, wire_scalar(field), wire_scalar(fallback.*member));
            }
        } else if constexpr (is_struct<F>) {
            builder.AddStruct(slot, field == F{} ? nullptr : &field);
        } else {
            if constexpr (is_variant<F>) {
                builder.AddElement<std::uint8_t>(slot, field.index() + 1, 0);
                slot += slot_size;
            }
            if (const Offset offset = *child++; !offset.IsNull()) {
                builder.AddOffset(slot, offset);
            }
        }
        slot += slot_size;
    });
    return Offset(builder.EndTable(start));
}

class Decoder {
public:
    /// Tables may share children, so a small buffer could otherwise unfold into any size.
    explicit Decoder(std::size_t buffer_bytes)
        : budget_(std::min<std::uint64_t>(buffer_bytes * 64 + 4096, std::uint64_t{2} << 30U)) {}

    template <Table T> void table(const flatbuffers::Table& from, T& to) {
        Slot slot = first_slot;
        for_each_field(to, [&]<class F>(std::string_view /*name*/, F& field) {
            if constexpr (is_scalar<F>) {
                field = static_cast<F>(from.GetField(slot, wire_scalar(field)));
            } else if constexpr (is_struct<F>) {
                if (const std::uint8_t* bytes = from.GetAddressOf(slot)) {
                    std::memcpy(&field, bytes, sizeof(F));
                }
            } else if constexpr (is_variant<F>) {
                const auto type = from.GetField<std::uint8_t>(slot, 0);
                slot += slot_size;
                member(type, from.GetPointer<const flatbuffers::Table*>(slot), field);
            } else if (const auto* pointer = from.GetPointer<const std::uint8_t*>(slot)) {
                child(pointer, field);
            }
            slot += slot_size;
        });
    }

private:
    template <class T> void child(const std::uint8_t* from, T& to) {
        if constexpr (Table<T>) {
            table(*reinterpret_cast<const flatbuffers::Table*>(from), to);
        } else {
            using Element = typename T::value_type;
            const auto& vector = *reinterpret_cast<
                const flatbuffers::Vector<flatbuffers::Offset<flatbuffers::Table>>*>(from);
            spend(vector.size() * sizeof(Element));
            if constexpr (std::is_same_v<Element, std::uint8_t>) {
                to.assign(vector.Data(), vector.Data() + vector.size());
            } else if constexpr (Table<Element> || std::is_same_v<Element, std::string>) {
                to.resize(vector.size());
                for (flatbuffers::uoffset_t index = 0; index < vector.size(); ++index) {
                    child(reinterpret_cast<const std::uint8_t*>(vector.Get(index)), to[index]);
                }
            } else if (vector.size() != 0) {
                to.resize(vector.size());
                std::memcpy(to.data(), vector.Data(), to.size() * sizeof(Element));
            }
        }
    }

    template <class... T>
    void member(std::uint8_t type, const flatbuffers::Table* from, std::variant<T...>& to) {
        using Decode = void (*)(Decoder&, const flatbuffers::Table&, std::variant<T...>&);
        static constexpr Decode decoders[] = {&Decoder::emplace<T, std::variant<T...>>...};
        if (type == 0 || type > sizeof...(T) || from == nullptr) {
            throw BadInput("a record or command is empty or of an unknown type");
        }
        decoders[type - 1](*this, *from, to);
    }

    template <class T, class Variant>
    static void emplace(Decoder& decoder, const flatbuffers::Table& from, Variant& to) {
        decoder.table(from, to.template emplace<T>());
    }

    void spend(std::size_t bytes) {
        if (bytes > budget_) {
            throw BadInput("a chunk unfolds past the limit of 64 times its size, or of 2 GiB");
        }
        budget_ -= bytes;
    }

    std::size_t budget_;
};

} // namespace

struct ChunkEncoder::State {
    Builder builder;
    std::vector<flatbuffers::Offset<wire::Entry>> entries;
};

ChunkEncoder::ChunkEncoder() : state_(std::make_unique<State>()) {}
ChunkEncoder::~ChunkEncoder() = default;

void ChunkEncoder::add(const Record& record) {
    if (empty()) {
        state_->builder.Clear();
    }
    const Offset table = encode_child(state_->builder, record);
    const auto type = static_cast<wire::Record>(record.index() + 1);
    state_->entries.push_back(wire::CreateEntry(state_->builder, type, table));
}

bool ChunkEncoder::empty() const { return state_->entries.empty(); }

std::size_t ChunkEncoder::size() const { return empty() ? 0 : state_->builder.GetSize(); }

std::span<const std::uint8_t> ChunkEncoder::finish(std::uint32_t version) {
    Builder& builder = state_->builder;
    if (empty()) {
        builder.Clear();
    }
    builder.Finish(wire::CreateChunkDirect(builder, version, &state_->entries));
    state_->entries.clear();
    return {builder.GetBufferPointer(), builder.GetSize()};
}

Chunk decode_chunk(std::span<const std::uint8_t> bytes) {
    constexpr flatbuffers::uoffset_t max_depth = 16;
    // A table takes four bytes at the least, and so does the offset that leads to it.
    const auto max_tables = static_cast<flatbuffers::uoffset_t>(bytes.size() / 8 + 1);
    flatbuffers::Verifier verifier(bytes.data(), bytes.size(), max_depth, max_tables);
    if (!wire::VerifyChunkBuffer(verifier)) {
        throw BadInput("a chunk is not a valid FlatBuffer");
    }
    Chunk chunk;
    Decoder(bytes.size()).table(*flatbuffers::GetRoot<flatbuffers::Table>(bytes.data()), chunk);
    return chunk;
}

} // namespace barrier
