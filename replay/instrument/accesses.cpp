#include "replay/instrument/accesses.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

namespace barrier::replay {
namespace {

using spv::Op;
using spv::StorageClass;
using sync::Addressing;
using sync::SpirvInstruction;

struct Effect {
    bool reads = false;
    bool writes = false;
    bool atomic = false;
};

/// A sparse instruction takes the operands of its plain twin.
Op without_sparse(Op op) {
    if (op >= Op::OpImageSparseSampleImplicitLod && op <= Op::OpImageSparseDrefGather) {
        return static_cast<Op>(raw(op) - raw(Op::OpImageSparseSampleImplicitLod) +
                               raw(Op::OpImageSampleImplicitLod));
    }
    return op == Op::OpImageSparseRead ? Op::OpImageRead : op;
}

bool is_chain(Op op) { return op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain; }

class AccessFinder {
public:
    AccessFinder(const sync::SpirvModule& module, Stage stage)
        : module_(module), layout_(module), stage_(stage) {}

    ShaderAccesses run() {
        for (const SpirvInstruction& instruction : module_.instructions()) {
            follow_lines(instruction);
            if (instruction.runs) {
                current_ = &instruction;
                take(instruction);
            }
        }
        return std::move(found_);
    }

private:
    /// A pointer as the indices from one that no access chain made.
    struct Path {
        const SpirvInstruction* root = nullptr;
        std::vector<std::uint32_t> indices;
    };

    [[nodiscard]] std::string text_of(std::uint32_t id) const {
        const std::span<const std::uint32_t> words = module_.definition(id).literals;
        const auto* text = reinterpret_cast<const char*>(words.data());
        return words.empty()
                   ? ""
                   : std::string(text, strnlen(text, words.size() * sizeof(std::uint32_t)));
    }

    void follow_lines(const SpirvInstruction& instruction) {
        const bool is_debug =
            instruction.op == Op::OpExtInst &&
            instruction.extended_set == SPV_EXT_INST_TYPE_NONSEMANTIC_SHADER_DEBUGINFO_100;
        if (instruction.op == Op::OpLine) {
            file_ = instruction.id(0);
            line_ = instruction.literal(0);
        } else if (is_debug && instruction.literal(0) == NonSemanticShaderDebugInfo100DebugLine) {
            file_ = module_.definition(instruction.id(1)).id(1);
            line_ = module_.constant(instruction.id(2)).value_or(0);
        } else if (instruction.op == Op::OpNoLine || instruction.op == Op::OpLabel ||
                   (is_debug &&
                    instruction.literal(0) == NonSemanticShaderDebugInfo100DebugNoLine)) {
            file_ = line_ = 0;
        }
    }

    [[nodiscard]] StorageClass storage_of(std::uint32_t id) const {
        const SpirvInstruction& type = module_.type_of(id);
        return type.op == Op::OpTypePointer ? static_cast<StorageClass>(type.literal(0))
                                            : StorageClass::Max;
    }

    [[nodiscard]] bool points_into_buffer(std::uint32_t id) const {
        const StorageClass storage = storage_of(id);
        return storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer ||
               storage == StorageClass::PhysicalStorageBuffer;
    }

    [[nodiscard]] const SpirvInstruction& pointee(std::uint32_t id) const {
        return module_.definition(module_.type_of(id).id(0));
    }

    [[nodiscard]] Path path_of(std::uint32_t pointer) const {
        Path path{&module_.definition(pointer)};
        for (; is_chain(path.root->op) || path.root->op == Op::OpCopyObject;
             path.root = &module_.definition(path.root->id(0))) {
            path.indices.insert(path.indices.begin(), path.root->ids.begin() + 1,
                                path.root->ids.end());
        }
        return path;
    }

    [[nodiscard]] bool is_descriptor(const SpirvInstruction& root) const {
        return root.op == Op::OpVariable &&
               module_.decoration(root.result, spv::Decoration::Binding);
    }

    [[nodiscard]] bool is_array(const SpirvInstruction& variable) const {
        const Op op = pointee(variable.result).op;
        return op == Op::OpTypeArray || op == Op::OpTypeRuntimeArray;
    }

    [[nodiscard]] std::uint32_t decoration(const SpirvInstruction& variable,
                                           spv::Decoration kind) const {
        return module_.decoration(variable.result, kind).value_or(0);
    }

    [[nodiscard]] ShaderAccess plain_access(Effect effect) const {
        return {current_,
                {.stage = stage_,
                 .reads = effect.reads,
                 .writes = effect.writes,
                 .atomic = effect.atomic,
                 .file = text_of(file_),
                 .line = line_}};
    }

    /// Nothing unless the path starts at one descriptor.
    [[nodiscard]] std::optional<ShaderAccess> access_through(const Path& path,
                                                             Effect effect) const {
        if (!is_descriptor(*path.root) || (is_array(*path.root) && path.indices.empty())) {
            return std::nullopt;
        }
        ShaderAccess access = plain_access(effect);
        access.site.set = decoration(*path.root, spv::Decoration::DescriptorSet);
        access.site.binding = decoration(*path.root, spv::Decoration::Binding);
        access.is_in_array = is_array(*path.root);
        access.site.element = access.is_in_array ? module_.constant(path.indices.front()) : 0;
        access.element = access.site.element ? 0 : path.indices.front();
        return access;
    }

    void take(const SpirvInstruction& instruction) {
        const Op op = without_sparse(instruction.op);
        if (op == Op::OpLoad && storage_of(instruction.id(0)) == StorageClass::UniformConstant) {
            take_handle_load(instruction);
        } else if (op == Op::OpLoad || op == Op::OpAtomicLoad) {
            take_pointer(instruction.id(0), {.reads = true, .atomic = op == Op::OpAtomicLoad});
        } else if (op == Op::OpStore || op == Op::OpAtomicStore) {
            take_pointer(instruction.id(0), {.writes = true, .atomic = op == Op::OpAtomicStore});
        } else if (op == Op::OpCopyMemory) {
            take_pointer(instruction.id(0), {.writes = true});
            take_pointer(instruction.id(1), {.reads = true});
        } else if (sync::is_atomic_update(op)) {
            take_pointer(instruction.id(0), {true, true, true});
        } else if (op >= Op::OpImageSampleImplicitLod && op <= Op::OpImageWrite) {
            take_image(instruction, op);
        } else if (is_chain(op)) {
            take_chain(instruction);
        } else if (instruction.calls_back || goes_to_a_buffer_by_itself(instruction)) {
            throw Unobservable(
                "a cooperative matrix or a built-in function goes to a buffer by itself");
        }
    }

    [[nodiscard]] bool goes_to_a_buffer_by_itself(const SpirvInstruction& instruction) const {
        const Op op = instruction.op;
        return (op == Op::OpCooperativeMatrixLoadNV || op == Op::OpCooperativeMatrixStoreNV ||
                (op == Op::OpExtInst &&
                 instruction.extended_set == SPV_EXT_INST_TYPE_GLSL_STD_450)) &&
               std::ranges::any_of(instruction.ids,
                                   [&](std::uint32_t id) { return points_into_buffer(id); });
    }

    void take_chain(const SpirvInstruction& chain) {
        const Path base = path_of(chain.id(0));
        if (is_descriptor(*base.root) && is_array(*base.root) && base.indices.empty() &&
            chain.ids.size() > 1) {
            found_.picks.push_back({&chain, decoration(*base.root, spv::Decoration::DescriptorSet),
                                    decoration(*base.root, spv::Decoration::Binding),
                                    !module_.constant(chain.id(1))});
        }
    }

    /// A sampler or an acceleration structure touches nothing that is observed, but it must exist.
    void take_handle_load(const SpirvInstruction& load) {
        const Op type = module_.definition(load.type).op;
        if (type == Op::OpTypeSampler || type == Op::OpTypeAccelerationStructureKHR) {
            if (const auto access = access_through(path_of(load.id(0)), {});
                access && access->element != 0) {
                found_.accesses.push_back(*access);
            }
        }
    }

    void take_pointer(std::uint32_t pointer, Effect effect) {
        const StorageClass storage = storage_of(pointer);
        if (storage == StorageClass::Image) {
            const SpirvInstruction& texel = *path_of(pointer).root;
            auto access = texel.op == Op::OpImageTexelPointer
                              ? access_through(path_of(texel.id(0)), effect)
                              : std::nullopt;
            found_.loses_images |= !access;
            if (access) {
                add_image(*access, pointee(texel.id(0)), texel.id(1), Addressing::Texel);
            }
        } else if (storage == StorageClass::PhysicalStorageBuffer) {
            take_address(pointer, effect);
        } else if (points_into_buffer(pointer)) {
            take_buffer(path_of(pointer), effect);
        }
    }

    void take_address(std::uint32_t pointer, Effect effect) {
        const Path path = path_of(pointer);
        const ByteReach reach = layout_.reach(pointee(path.root->result).result, path.indices);
        ShaderAccess& access = found_.accesses.emplace_back(plain_access(effect));
        access.operand = pointer;
        access.site.addressing = Addressing::Address;
        access.site.unit = reach.smallest_scalar;
        for (const Span piece : reach.footprint) {
            access.site.footprint.push_back({piece.begin - reach.offset, piece.end - reach.offset});
        }
    }

    void take_buffer(const Path& path, Effect effect) {
        std::optional<ShaderAccess> access = access_through(path, effect);
        if (!access) {
            found_.loses_buffers = true;
            return;
        }
        const SpirvInstruction& type = pointee(path.root->result);
        ByteReach reach = access->is_in_array
                              ? layout_.reach(type.id(0), std::span(path.indices).subspan(1))
                              : layout_.reach(type.result, path.indices);
        sync::AccessSite& site = access->site;
        site.addressing = Addressing::Buffer;
        site.footprint = std::move(reach.footprint);
        for (const auto& term : reach.terms) {
            site.unit = std::gcd(site.unit, term.second);
        }
        for (const auto& [index, stride] : reach.terms) {
            access->terms.emplace_back(index, stride / site.unit);
        }
        access->is_of_buffer = true;
        if (!site.footprint.empty()) {
            found_.accesses.push_back(std::move(*access));
        }
    }

    /// The instruction that a handle is from, past copies and the joining with a sampler.
    [[nodiscard]] const SpirvInstruction& source_of(std::uint32_t handle,
                                                    std::uint32_t* sampler = nullptr) const {
        const SpirvInstruction* maker = &module_.definition(handle);
        for (; maker->op == Op::OpCopyObject || maker->op == Op::OpImage ||
               maker->op == Op::OpSampledImage;
             maker = &module_.definition(maker->id(0))) {
            if (maker->op == Op::OpSampledImage && sampler != nullptr && *sampler == 0) {
                *sampler = maker->id(1);
            }
        }
        return *maker;
    }

    [[nodiscard]] std::optional<ShaderAccess> access_by(const SpirvInstruction& source,
                                                        Effect effect) const {
        return source.op == Op::OpLoad ? access_through(path_of(source.id(0)), effect)
                                       : std::nullopt;
    }

    /// The id of the optional operand with this bit, or 0.
    static std::uint32_t image_operand(const SpirvInstruction& instruction, std::size_t first,
                                       spv::ImageOperandsMask bit) {
        const std::uint32_t given = instruction.literal(0);
        const std::uint32_t before = given & (raw(bit) - 1);
        const bool follows_gradients = (before & raw(spv::ImageOperandsMask::Grad)) != 0;
        return (given & raw(bit)) == 0
                   ? 0
                   : instruction.id(first + std::popcount(before) + (follows_gradients ? 1 : 0));
    }

    void take_image(const SpirvInstruction& instruction, Op op) {
        using enum spv::ImageOperandsMask;
        const bool writes = op == Op::OpImageWrite;
        std::uint32_t sampler = 0;
        auto access =
            access_by(source_of(instruction.id(0), &sampler), {.reads = !writes, .writes = writes});
        if (!access) {
            found_.loses_images = true;
            return;
        }
        const bool gathers = op == Op::OpImageGather || op == Op::OpImageDrefGather;
        const bool compares =
            op == Op::OpImageSampleDrefImplicitLod || op == Op::OpImageSampleDrefExplicitLod;
        const auto operand = [&](spv::ImageOperandsMask bit) {
            return image_operand(instruction, gathers || compares || writes ? 3 : 2, bit);
        };
        access->operand = instruction.id(0);
        access->level = operand(Lod);
        access->offset = operand(ConstOffset) | operand(Offset);
        const SpirvInstruction& type = module_.type_of(instruction.id(0));
        if (type.op == Op::OpTypeImage) {
            add_image(*access, type, instruction.id(1), Addressing::Texel);
            return;
        }
        sync::AccessSite& site = access->site;
        const bool is_implicit =
            op == Op::OpImageSampleImplicitLod || op == Op::OpImageSampleDrefImplicitLod;
        const bool is_moved = (operand(Bias) | operand(Grad) | operand(MinLod)) != 0;
        site.gathers = gathers;
        site.level = is_moved             ? sync::LevelSource::Unknown
                     : access->level != 0 ? sync::LevelSource::Explicit
                     : is_implicit        ? sync::LevelSource::Queried
                                          : sync::LevelSource::Base;
        const auto separate = sampler != 0 ? access_by(source_of(sampler), {}) : std::nullopt;
        if (const auto element = separate ? separate->site.element : std::nullopt;
            separate && element) {
            site.sampler = {separate->site.set, separate->site.binding, *element};
        }
        const SpirvInstruction& image = module_.definition(type.id(0));
        const bool is_followed =
            (is_implicit || compares || gathers || op == Op::OpImageSampleExplicitLod) &&
            (sampler == 0 || site.sampler) && access->offset == 0 && operand(ConstOffsets) == 0 &&
            image.literal(0) != raw(spv::Dim::Cube);
        add_image(*access, image, instruction.id(1),
                  is_followed ? Addressing::Sample : Addressing::Descriptor);
    }

    void add_image(ShaderAccess access, const SpirvInstruction& type, std::uint32_t coordinate,
                   Addressing addressing) {
        const auto dimension = static_cast<spv::Dim>(type.literal(0));
        if (dimension == spv::Dim::SubpassData) {
            return;
        }
        const bool is_cube = dimension == spv::Dim::Cube;
        const bool is_multisampled = type.literal(3) != 0;
        access.is_of_buffer = dimension == spv::Dim::Buffer;
        access.axes = dimension == spv::Dim::Dim3D                          ? 3
                      : dimension == spv::Dim::Dim1D || access.is_of_buffer ? 1
                                                                            : 2;
        access.has_layers = is_cube || type.literal(2) != 0;
        access.coordinate = coordinate;
        // Two commands may touch different samples of one texel.
        access.site.addressing = is_multisampled ? Addressing::Descriptor : addressing;
        found_.accesses.push_back(std::move(access));
    }

    const sync::SpirvModule& module_;
    ByteLayout layout_;
    Stage stage_;
    const SpirvInstruction* current_ = nullptr;
    std::uint32_t file_ = 0;
    std::uint32_t line_ = 0;
    ShaderAccesses found_;
};

} // namespace

ShaderAccesses find_accesses(const sync::SpirvModule& module, Stage stage) {
    return AccessFinder(module, stage).run();
}

} // namespace barrier::replay
