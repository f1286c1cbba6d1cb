#include "backends/d3d12/spirv/passes.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <spirv_cross/GLSL.std.450.h>

#include "backends/d3d12/spirv/image_call.h"

namespace barrier::backends::d3d12::spirv {
namespace {

/// The operands of OpTypeImage.
enum ImageField : std::uint8_t { TexelField, DimField, DepthField, ArrayedField, SampledField = 5 };

/// It keeps a coordinate on the edge of a texel from rounding into the one before.
constexpr float just_over_one = 1.00000024F;

constexpr std::pair<float, float> gathered_centres[] = {
    {0.5, 1.5}, {1.5, 1.5}, {1.5, 0.5}, {0.5, 0.5}};

class ImageLowering {
public:
    ImageLowering(Module& module, const StageSlots& stage) : m_(module), stage_(stage) {}

    std::vector<Sampling> run() {
        for (const Instruction& each : m_.globals) {
            if (each.op == OpVariable && each.operands.at(0) == spv::StorageClassUniformConstant) {
                add_variable(each.id);
            }
        }
        m_.rewrite([&](Instruction& each) { return replace(each); });
        for (const auto& [twin, first] : twins_) {
            m_.remove_variable(twin);
        }
        // Whether an image is compared follows from its use.
        for (Instruction& each : m_.globals) {
            if (each.op == OpTypeImage) {
                each.operands.at(DepthField) = 0;
                if (each.operands[DimField] == spv::DimSubpassData) {
                    each.operands[DimField] = spv::Dim2D;
                    each.operands.at(SampledField) = 1;
                }
            }
        }
        return std::move(samplings_);
    }

private:
    /// A register can be declared only once.
    void add_variable(Id variable) {
        const std::uint32_t number = m_.decoration(variable, spv::DecorationBinding).value_or(0);
        const Instruction& type = m_[m_.pointee(variable)];
        const Id first =
            variables_.emplace(std::pair(number, type.op == OpTypeSampler), variable).first->second;
        if (first != variable) {
            if (m_.pointee(first) != type.id) {
                reject("images of two types at one binding");
            }
            twins_[variable] = first;
        } else if (type.op == OpTypeImage && slot_at(stage_, number).unordered) {
            m_.undecorate_if([&](Id id, spv::Decoration kind) {
                return id == variable && kind == spv::DecorationNonWritable;
            });
        } else if (type.op == OpTypeImage && type.operands.at(SampledField) == 2) {
            m_.decorate(variable, spv::DecorationNonWritable);
        }
    }

    Id sizes_of(Id image) { return load_sizes(m_, stage_, image_register(m_, image)); }

    Id size(const Instruction& query) {
        const Id image = query.operands.at(0);
        const Id sizes = sizes_of(image);
        const std::uint32_t count = m_.part_count(query.type);
        const bool layered = image_type_of(m_, image).operands.at(ArrayedField) != 0;
        Words parts;
        for (std::uint32_t axis = 0; axis < count - std::uint32_t{layered}; ++axis) {
            Id length = m_.part(sizes, axis);
            if (query.op == OpImageQuerySizeLod) {
                const Id mip = m_.cast(m_.uints(), query.operands.at(1));
                length = m_.standard(GLSLstd450UMax, m_.uints(),
                                     {m_.apply(OpShiftRightLogical, length, mip), m_.number(1)});
            }
            parts.push_back(length);
        }
        if (layered) {
            parts.push_back(m_.part(sizes, 2));
        }
        return m_.cast(query.type, m_.join(parts));
    }

    void note(Sampling sampling) {
        if (std::ranges::count(samplings_, sampling) == 0) {
            samplings_.push_back(sampling);
        }
    }

    Id read_attachment(ImageCall call) {
        const Id position = m_.variable(spv::StorageClassInput, m_.floats(4), "fragment_position");
        m_.decorate(position, spv::DecorationBuiltIn, {spv::BuiltInFragCoord});
        call.op = OpImageFetch;
        call.coordinate = m_.emit(OpConvertFToS, m_.ints(2), {m_.slice(m_.load(position), 0, 2)});
        note({image_register(m_, call.image)});
        return call.emit(m_);
    }

    Id fetch(ImageCall call) {
        for (const auto option :
             {spv::ImageOperandsConstOffsetShift, spv::ImageOperandsOffsetShift}) {
            if (const Id offset = call.take(option)) {
                shift_coordinate(m_, call, offset);
            }
        }
        return call.emit(m_);
    }

    void divide_by_last(ImageCall& call) {
        const Id last = m_.part(call.coordinate, call.axes);
        Words parts;
        for (std::uint32_t axis = 0; axis < call.axes; ++axis) {
            parts.push_back(m_.apply(OpFDiv, m_.part(call.coordinate, axis), last));
        }
        call.coordinate = m_.join(parts);
        call.extra = call.extra != 0 ? m_.apply(OpFDiv, call.extra, last) : 0;
        call.op =
            static_cast<spv::Op>(call.op - OpImageSampleProjImplicitLod + OpImageSampleImplicitLod);
    }

    /// Direct3D's samplers take no coordinates in texels, which Vulkan allows with a given level.
    void normalize(ImageCall& call) {
        const Id state = m_.part(load_sizes(m_, stage_, sampler_register(m_, call.image)), 3);
        const Id in_texels = m_.compare(OpUGreaterThanEqual, state, m_.number(unnormalized_bit));
        const Id type = m_.floats(call.axes);
        const Id at = m_.slice(call.coordinate, 0, call.axes);
        const Id size =
            m_.emit(OpConvertUToF, type, {m_.slice(sizes_of(call.image), 0, call.axes)});
        const Id nudged =
            m_.apply(OpFMul, at, m_.splat(type, std::bit_cast<std::uint32_t>(just_over_one)));
        call.coordinate =
            m_.select(m_.join(Words(call.axes, in_texels)), m_.apply(OpFDiv, nudged, size), at);
    }

    /// SPIRV-Cross has no GatherCmp, so each of the four texels is compared at its centre.
    Id gather_comparisons(ImageCall call) {
        if (call.axes != 2) {
            reject("gathering comparisons from a cube map");
        }
        const auto real = [&](float value) {
            return m_.splat(m_.floats(), std::bit_cast<std::uint32_t>(value));
        };
        const Id pair = m_.floats(2);
        const Id size = m_.emit(OpConvertUToF, pair, {m_.slice(sizes_of(call.image), 0, 2)});
        const Id at = m_.apply(OpFMul, m_.slice(call.coordinate, 0, 2), size);
        Id first = m_.standard(GLSLstd450Floor, pair,
                               {m_.apply(OpFSub, at, m_.join({real(0.5F), real(0.5F)}))});
        for (const auto& [option, offset] : std::exchange(call.options, {})) {
            first = m_.apply(OpFAdd, first, m_.emit(OpConvertSToF, pair, offset));
        }
        const Words layer = call.layered ? Words{m_.part(call.coordinate, 2)} : Words{};
        call.op = OpImageSampleDrefExplicitLod;
        call.type = m_.floats();
        call.options[spv::ImageOperandsLodShift] = {real(0)};
        Words results;
        for (const auto& [x, y] : gathered_centres) {
            const Id centre =
                m_.apply(OpFDiv, m_.apply(OpFAdd, first, m_.join({real(x), real(y)})), size);
            Words parts{m_.part(centre, 0), m_.part(centre, 1)};
            parts.insert(parts.end(), layer.begin(), layer.end());
            call.coordinate = m_.join(parts);
            results.push_back(call.emit(m_));
        }
        return m_.join(results);
    }

    Id finish(const ImageCall& call) {
        return call.op == OpImageDrefGather ? gather_comparisons(call) : call.emit(m_);
    }

    /// Each offset gives the texel that a gather puts last.
    Id gather_apart(ImageCall call, Id offsets) {
        Words texels;
        for (std::uint32_t index = 0; index < 4; ++index) {
            call.options[spv::ImageOperandsOffsetShift] = {m_.part(offsets, index)};
            texels.push_back(m_.part(finish(call), 3));
        }
        return m_.join(texels);
    }

    Id sample(ImageCall call) {
        if (m_[m_.scalar_type(call.type)].op != OpTypeFloat) {
            reject("sampling an integer image");
        }
        if (call.op >= OpImageSampleProjImplicitLod &&
            call.op <= OpImageSampleProjDrefExplicitLod) {
            divide_by_last(call);
        }
        Sampling sampling{image_register(m_, call.image), sampler_register(m_, call.image)};
        if (call.op == OpImageSampleDrefImplicitLod || call.op == OpImageSampleDrefExplicitLod) {
            // A comparison is made at the implicit level, or else at the first.
            const Id level = call.take(spv::ImageOperandsLodShift);
            sampling.ignores_level = level != 0 ? m_.known(level) != 0U
                                                : call.take(spv::ImageOperandsBiasShift) != 0 ||
                                                      call.take(spv::ImageOperandsGradShift) != 0;
            if (call.op == OpImageSampleDrefExplicitLod) {
                call.options[spv::ImageOperandsLodShift] = {m_.splat(m_.floats(), 0)};
            }
        } else if (call.options.contains(spv::ImageOperandsLodShift) && !call.layered &&
                   call.axes < 3) {
            normalize(call);
        }
        note(sampling);
        const Id offsets = call.take(spv::ImageOperandsConstOffsetsShift);
        return offsets != 0 ? gather_apart(call, offsets) : finish(call);
    }

    Id replace(Instruction& each) {
        if ((each.op == OpLoad || each.op == OpImageTexelPointer || each.op == OpCopyObject) &&
            twins_.contains(each.operands.at(0))) {
            each.operands[0] = twins_[each.operands[0]];
        }
        switch (each.op) {
        case OpImageQuerySize:
        case OpImageQuerySizeLod: return size(each);
        case OpImageQueryLevels:
        case OpImageQuerySamples:
            return m_.cast(each.type,
                           m_.apply(OpBitwiseAnd, m_.part(sizes_of(each.operands.at(0)), 3),
                                    m_.number(~unnormalized_bit)));
        case OpImageFetch: return fetch({m_, each});
        case OpImageRead:
            return image_type_of(m_, each.operands.at(0)).operands.at(DimField) ==
                           spv::DimSubpassData
                       ? read_attachment({m_, each})
                       : Module::kept;
        default:
            return each.op >= OpImageSampleImplicitLod && each.op <= OpImageDrefGather
                       ? sample({m_, each})
                       : Module::kept;
        }
    }

    Module& m_;
    const StageSlots& stage_;
    /// By register, and whether it is a sampler's.
    std::map<std::pair<std::uint32_t, bool>, Id> variables_;
    std::map<Id, Id> twins_;
    std::vector<Sampling> samplings_;
};

} // namespace

std::vector<Sampling> lower_images(Module& module, const StageSlots& stage) {
    return ImageLowering(module, stage).run();
}

} // namespace barrier::backends::d3d12::spirv
