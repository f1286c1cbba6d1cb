// Where the parts of a type lie in a buffer, by the decorations of a shader.
#pragma once

#include <map>

#include "format/ranges.h"
#include "sync/shaders/spirv_module.h"

namespace barrier::replay {

/// A shader does what can't be observed. The message says what, as the end of a sentence.
class Unobservable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The bytes behind a pointer.
struct ByteReach {
    /// With each computed index at 0. Sorted.
    std::vector<Span> footprint;
    /// The ids of the computed indices, with their strides.
    std::vector<std::pair<std::uint32_t, std::uint64_t>> terms;
    /// From the offset of the pointer itself.
    std::uint64_t offset = 0;
    std::uint64_t smallest_scalar = sizeof(std::uint32_t);
};

class ByteLayout {
public:
    explicit ByteLayout(const sync::SpirvModule& module);

    /// Follows an access chain into a value of this type. Throws Unobservable.
    [[nodiscard]] ByteReach reach(std::uint32_t type, std::span<const std::uint32_t> indices) const;

private:
    /// A type, with what the member that holds it says about its matrices.
    struct Placed {
        std::uint32_t type = 0;
        std::uint64_t matrix_stride = 0;
        bool is_row_major = false;
        bool is_in_matrix = false;
    };
    struct Member {
        std::uint64_t offset = 0;
        Placed placed;
    };

    [[nodiscard]] Member member(const sync::SpirvInstruction& structure, std::uint32_t index) const;
    /// The element of an array, a matrix or a vector; the offset is its stride.
    [[nodiscard]] Member element(const Placed& whole) const;
    [[nodiscard]] std::uint64_t scalar_bytes(std::uint32_t type) const;
    void add_bytes(const Placed& placed, std::uint64_t offset, ByteReach& reach, std::size_t& steps,
                   int depth) const;

    const sync::SpirvModule& module_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Member> members_;
};

} // namespace barrier::replay
