// Where a shader's indices and device addresses come from.
#pragma once

#include <map>

#include "sync/shaders/spirv_module.h"
#include "sync/shaders/uses.h"

namespace barrier::sync {

class ShaderValues {
public:
    /// The module must outlive this object.
    explicit ShaderValues(const SpirvModule& module);

    /// Empty unless constants and push constants alone decide the value.
    [[nodiscard]] Formula formula(std::uint32_t id) const;

    /// The places from which these pointers may have been loaded, whatever was added to them since.
    /// There is none for a pointer that the device makes into a bound buffer, to decode a matrix.
    [[nodiscard]] std::vector<AddressSource>
    sources(const std::vector<std::uint32_t>& pointers) const;

private:
    /// A fixed number of bytes past a pointer that is no access chain.
    struct Place {
        std::uint32_t root = 0;
        std::uint64_t offset = 0;
        std::uint32_t element = 0; ///< in an array of descriptors
    };

    void note(const SpirvInstruction& instruction);
    [[nodiscard]] std::uint32_t root_of(std::uint32_t pointer) const;
    [[nodiscard]] std::optional<spv::StorageClass> storage_of(std::uint32_t pointer) const;
    [[nodiscard]] bool is_local(std::uint32_t pointer) const;
    [[nodiscard]] const SpirvInstruction& maker_of(std::uint32_t id) const;
    [[nodiscard]] std::optional<Place> place_of(std::uint32_t pointer) const;
    [[nodiscard]] bool is_offset(std::uint32_t id) const;
    [[nodiscard]] AddressSource source_of(const SpirvInstruction& load) const;
    [[nodiscard]] std::vector<std::uint32_t> feeds(const SpirvInstruction& instruction) const;

    const SpirvModule& module_;
    /// By struct and member.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> member_offsets_;
    /// What is stored in each local variable, passed to each parameter or returned by each
    /// function. A pointer stands for what it points to, and 0 for anything.
    std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> given_;
};

} // namespace barrier::sync
