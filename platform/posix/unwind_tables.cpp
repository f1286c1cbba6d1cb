// The part of DWARF's call frame information that compilers emit for x86-64. Anything else gives an
// unknown recipe.
#include "platform/posix/unwind_tables.h"

#include <cstring>
#include <string_view>
#include <vector>

namespace barrier::platform {

struct UnwindBases {
    void* text;
    void* data;
    void* function;
};
/// Of the C++ runtime, which declares it in no public header.
extern "C" const void* _Unwind_Find_FDE(void* address, UnwindBases* bases);

namespace {

constexpr std::uint64_t frame_register = 6;
constexpr std::uint64_t stack_register = 7;
constexpr std::uint64_t return_register = 16;

enum Instruction : std::uint8_t {
    Nop = 0,
    Advance1 = 2,
    Advance2 = 3,
    Advance4 = 4,
    OffsetExtended = 5,
    RestoreExtended = 6,
    Undefined = 7,
    SameValue = 8,
    InRegister = 9,
    RememberState = 10,
    RestoreState = 11,
    DefineBase = 12,
    DefineBaseRegister = 13,
    DefineBaseOffset = 14,
    DefineBaseExpression = 15,
    Expression = 16,
    SignedOffset = 17,
    ArgumentsSize = 0x2e,
    // These have an operand in their low six bits.
    Advance = 0x40,
    Offset = 0x80,
    Restore = 0xc0,
};
constexpr std::uint8_t frame_register_plus = 0x76;
constexpr std::uint8_t dereference = 0x06;

/// Gives zeros past its end.
struct TableBytes {
    std::span<const std::uint8_t> rest;

    /// Of an entry, which starts with its length.
    static TableBytes of_entry(const std::uint8_t* entry) {
        std::uint32_t length = 0;
        std::memcpy(&length, entry, sizeof length);
        return {{entry + sizeof length, length == UINT32_MAX ? 0 : length}};
    }

    TableBytes take(std::uint64_t count) {
        const auto taken = rest.first(count < rest.size() ? count : rest.size());
        rest = rest.subspan(taken.size());
        return {taken};
    }

    template <class T = std::uint8_t> T fixed() {
        T value = 0;
        if (const auto taken = take(sizeof value).rest; taken.size() == sizeof value) {
            std::memcpy(&value, taken.data(), sizeof value);
        }
        return value;
    }

    std::uint64_t number(bool is_signed = false) {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 56; shift += 7) {
            const std::uint8_t byte = fixed();
            value |= std::uint64_t{byte & 0x7fU} << shift;
            if ((byte & 0x80U) == 0) {
                return is_signed && (byte & 0x40U) != 0 ? value | ~0ULL << (shift + 7) : value;
            }
        }
        return 0;
    }

    void skip_pointer(std::uint8_t encoding) {
        constexpr std::uint8_t sizes[] = {8, 0, 2, 4, 8, 0, 0, 0};
        if (const std::uint8_t size = sizes[encoding & 7U]; size != 0) {
            take(size);
        } else {
            number();
        }
    }
};

class FrameProgram {
public:
    FrameProgram(std::uintptr_t function, std::uintptr_t call) : at_(function), call_(call) {}

    FrameRecipe run(const std::uint8_t* entry) {
        TableBytes own = TableBytes::of_entry(entry);
        const std::uint8_t* link = own.rest.data();
        TableBytes common = TableBytes::of_entry(link - own.fixed<std::uint32_t>());
        if (!read_head(common) || !follow(common)) {
            return {};
        }
        own.skip_pointer(pointer_encoding_);
        own.skip_pointer(pointer_encoding_);
        own.take(own.number());
        return follow(own) && row_.returns ? row_.recipe : FrameRecipe{};
    }

private:
    struct Row {
        FrameRecipe recipe;
        /// The return address lies right below the caller's stack pointer.
        bool returns = false;
    };

    bool read_head(TableBytes& common) {
        common.take(5);
        const auto* letters = reinterpret_cast<const char*>(common.rest.data());
        const std::string_view extras(letters, strnlen(letters, common.rest.size()));
        common.take(extras.size() + 1);
        code_unit_ = common.number();
        data_unit_ = common.number(true);
        if (common.fixed() != return_register || !extras.starts_with('z')) {
            return false;
        }
        TableBytes data = common.take(common.number());
        for (const char letter : extras.substr(1)) {
            if (letter == 'R') {
                pointer_encoding_ = data.fixed();
            } else if (letter == 'P') {
                data.skip_pointer(data.fixed());
            } else if (letter == 'L') {
                data.fixed();
            } else {
                return false;
            }
        }
        return true;
    }

    void save(std::uint64_t which, FrameRecipe::Saved how, std::uint64_t offset = 0) {
        if (which == frame_register) {
            row_.recipe.saved = how;
            row_.recipe.saved_offset = static_cast<std::int32_t>(offset);
        } else if (which == return_register) {
            row_.returns =
                how == FrameRecipe::BelowCaller && static_cast<std::int32_t>(offset) == -8;
        }
    }

    void set_base(std::uint64_t which) {
        row_.recipe.base = which == stack_register   ? FrameRecipe::AboveStackPointer
                           : which == frame_register ? FrameRecipe::AboveFramePointer
                                                     : FrameRecipe::Unknown;
    }

    /// Only those of a function that realigns its stack.
    void take_base_expression(TableBytes expression) {
        const bool from_frame = expression.fixed() == frame_register_plus;
        row_.recipe.base_offset = static_cast<std::int32_t>(expression.number(true));
        row_.recipe.base =
            from_frame && expression.fixed() == dereference && expression.rest.empty()
                ? FrameRecipe::StoredInFrame
                : FrameRecipe::Unknown;
    }

    void take_expression(std::uint64_t which, TableBytes expression) {
        const bool from_frame = expression.fixed() == frame_register_plus;
        const std::uint64_t offset = expression.number(true);
        save(which,
             from_frame && expression.rest.empty() ? FrameRecipe::InFrame : FrameRecipe::Lost,
             offset);
    }

    bool follow_register_rule(std::uint8_t code, TableBytes& bytes) {
        const std::uint64_t which = code >= Offset ? code & 0x3fU : bytes.number();
        switch (code >= Offset ? code & Restore : code) {
        case Offset:
        case OffsetExtended:
        case SignedOffset:
            save(which, FrameRecipe::BelowCaller, bytes.number(code == SignedOffset) * data_unit_);
            return true;
        case Restore:
        case RestoreExtended:
        case SameValue: save(which, FrameRecipe::Unchanged); return true;
        case InRegister: bytes.number(); [[fallthrough]];
        case Undefined: save(which, FrameRecipe::Lost); return true;
        case Expression: take_expression(which, bytes.take(bytes.number())); return true;
        default: return false;
        }
    }

    bool follow(TableBytes bytes) {
        while (!bytes.rest.empty() && at_ <= call_) {
            const std::uint8_t code = bytes.fixed();
            switch ((code & Restore) == Advance ? std::uint8_t{Advance} : code) {
            case Nop: break;
            case Advance: at_ += (code & 0x3fU) * code_unit_; break;
            case Advance1: at_ += bytes.fixed() * code_unit_; break;
            case Advance2: at_ += bytes.fixed<std::uint16_t>() * code_unit_; break;
            case Advance4: at_ += bytes.fixed<std::uint32_t>() * code_unit_; break;
            case ArgumentsSize: bytes.number(); break;
            case RememberState: remembered_.push_back(row_); break;
            case RestoreState:
                if (remembered_.empty()) {
                    return false;
                }
                row_ = remembered_.back();
                remembered_.pop_back();
                break;
            case DefineBaseRegister: set_base(bytes.number()); break;
            case DefineBase: set_base(bytes.number()); [[fallthrough]];
            case DefineBaseOffset:
                row_.recipe.base_offset = static_cast<std::int32_t>(bytes.number());
                break;
            case DefineBaseExpression: take_base_expression(bytes.take(bytes.number())); break;
            default:
                if (!follow_register_rule(code, bytes)) {
                    return false;
                }
            }
        }
        return true;
    }

    std::uintptr_t at_;
    std::uintptr_t call_;
    std::uint64_t code_unit_ = 1;
    std::uint64_t data_unit_ = 1; ///< negative, modulo 2^64
    std::uint8_t pointer_encoding_ = 0;
    Row row_;
    std::vector<Row> remembered_;
};

} // namespace

FrameRecipe find_frame_recipe(std::uintptr_t return_address) {
#ifdef __x86_64__
    constexpr bool is_known_processor = true;
#else
    constexpr bool is_known_processor = false;
#endif
    // A call that never returns may be the last instruction of its function.
    const std::uintptr_t call = return_address - 1;
    UnwindBases bases{};
    const void* entry =
        is_known_processor ? _Unwind_Find_FDE(reinterpret_cast<void*>(call), &bases) : nullptr;
    if (entry == nullptr) {
        return {};
    }
    return FrameProgram(reinterpret_cast<std::uintptr_t>(bases.function), call)
        .run(static_cast<const std::uint8_t*>(entry));
}

} // namespace barrier::platform
