#include "replay/instrument/probes.h"

#include <algorithm>
#include <bit>

#include <spirv/unified1/GLSL.std.450.h>

#include "replay/instrument/marker.h"

namespace barrier::replay {
namespace {

using spv::Op;
using sync::Addressing;
using sync::SiteMarks;
using sync::SpirvInstruction;

/// Beyond any image's side, and short of the bits that a level takes.
constexpr std::uint32_t furthest_texel = (1U << SiteMarks::y_bits) - 1;
constexpr std::uint32_t furthest_layer = (UINT32_MAX >> SiteMarks::y_bits) - 1;
constexpr std::uint32_t last_mip = 15;

/// After these an invocation may write nothing more.
bool may_end_invocation(Op op) {
    return op == Op::OpKill || op == Op::OpTerminateInvocation ||
           op == Op::OpDemoteToHelperInvocation || op == Op::OpEmitMeshTasksEXT ||
           op == Op::OpIgnoreIntersectionKHR || op == Op::OpTerminateRayKHR ||
           op == Op::OpReportIntersectionKHR;
}

/// A mark is much code, so a site that always touches the same only sets a flag, and one that is
/// only held to its bounds notes where it left them. Both are marked when the invocation ends.
class Prober {
public:
    Prober(const SpirvWords& source, const sync::SpirvModule& module,
           std::span<const ProbedSlot> slots, std::uint32_t set,
           std::vector<sync::AccessSite>& sites)
        : module_(module), slots_(slots), sites_(sites), writer_(source, module),
          code_(writer_, module, set), at_exit_(writer_.fresh()) {}

    std::optional<SpirvWords> run(const ShaderAccesses& found) {
        const std::size_t sites_before = sites_.size();
        auto access = found.accesses.begin();
        auto pick = found.picks.begin();
        bool in_functions = false;
        for (const SpirvInstruction& instruction : module_.instructions()) {
            in_functions = in_functions || instruction.op == Op::OpFunction;
            if (!in_functions) {
                continue;
            }
            SpirvWords words = writer_.words_of(instruction);
            for (; access != found.accesses.end() && access->instruction == &instruction;
                 ++access) {
                probe(*access);
            }
            if (pick != found.picks.end() && pick->chain == &instruction) {
                guard(*pick++, words);
            }
            if (instruction.runs && (may_end_invocation(instruction.op) ||
                                     (instruction.op == Op::OpReturn &&
                                      instruction.function == module_.entry_point().id(0)))) {
                writer_.value(Op::OpFunctionCall, code_.nothing, {at_exit_});
            }
            writer_.copy(words);
        }
        if (sites_.size() == sites_before) {
            return std::nullopt;
        }
        define_exit();
        code_.define_functions();
        return writer_.finish();
    }

private:
    [[nodiscard]] std::optional<std::uint32_t> slot_of(std::uint32_t set,
                                                       std::uint32_t binding) const {
        const auto slot = std::ranges::find_if(slots_, [&](const ProbedSlot& each) {
            return each.set == set && each.binding == binding;
        });
        return slot != slots_.end() ? std::optional<std::uint32_t>(slot - slots_.begin())
                                    : std::nullopt;
    }

    std::uint32_t number(std::uint64_t value) {
        return code_.number(static_cast<std::uint32_t>(value));
    }
    std::uint32_t real_type() { return writer_.type(Op::OpTypeFloat, {32}); }
    std::uint32_t real(float value) {
        return writer_.constant(real_type(), std::bit_cast<std::uint32_t>(value));
    }

    std::uint32_t converted(std::uint32_t id, const SpirvInstruction& type) {
        if (type.op == Op::OpTypeFloat) {
            return type.literal(0) == 32 ? id : writer_.value(Op::OpFConvert, real_type(), {id});
        }
        return type.result == code_.integer
                   ? id
                   : writer_.value(type.literal(0) == 32 ? Op::OpBitcast : Op::OpSConvert,
                                   code_.integer, {id});
    }

    /// One of the module's scalars, or a component of one of its vectors, in 32 bits.
    std::uint32_t scalar(std::uint32_t id, std::uint32_t component = 0) {
        const SpirvInstruction& type = module_.type_of(id);
        if (type.op != Op::OpTypeVector) {
            return converted(id, type);
        }
        return converted(writer_.value(Op::OpCompositeExtract, type.id(0), {id, component}),
                         module_.definition(type.id(0)));
    }

    void keep_nonuniform(std::uint32_t made, std::initializer_list<std::uint32_t> from) {
        if (std::ranges::any_of(from, [&](std::uint32_t id) {
                return module_.decoration(id, spv::Decoration::NonUniform).has_value();
            })) {
            writer_.annotate(Op::OpDecorate, {made, raw(spv::Decoration::NonUniform)});
        }
    }

    std::uint32_t state() {
        return writer_.variable(spv::StorageClass::Private, code_.integer, number(0));
    }
    std::uint32_t load(std::uint32_t variable) {
        return writer_.value(Op::OpLoad, code_.integer, {variable});
    }

    void guard(const DescriptorPick& pick, SpirvWords& chain) {
        constexpr std::size_t first_index_word = 4;
        const std::optional<std::uint32_t> slot = slot_of(pick.set, pick.binding);
        if (!slot || (!pick.is_computed && !slots_[*slot].is_exact)) {
            return;
        }
        const std::uint32_t given = chain[first_index_word];
        const std::uint32_t element =
            code_.at_most(scalar(given), code_.fact(*slot, command_facts::Elements));
        const std::uint32_t bits =
            code_.fact_at(code_.apply(Op::OpIAdd, code_.fact(*slot, command_facts::PresentBits),
                                      code_.apply(Op::OpShiftRightLogical, element, number(5))));
        const std::uint32_t bit = code_.apply(Op::OpShiftLeftLogical, number(1),
                                              code_.apply(Op::OpBitwiseAnd, element, number(31)));
        const std::uint32_t is_present =
            code_.test(Op::OpINotEqual, code_.apply(Op::OpBitwiseAnd, bits, bit), number(0));
        chain[first_index_word] =
            code_.select(is_present, element, code_.fact(*slot, command_facts::Substitute));
        keep_nonuniform(chain[first_index_word], {given, pick.chain->result});
    }

    void probe(const ShaderAccess& access) {
        sync::AccessSite site = access.site;
        const std::optional<std::uint32_t> slot = slot_of(site.set, site.binding);
        const bool is_address = site.addressing == Addressing::Address;
        if (!slot && !is_address) {
            return;
        }
        // Each element has bounds of its own, which the facts don't hold.
        const bool is_exact = is_address || slots_[slot.value_or(0)].is_exact ||
                              (access.is_in_array && access.is_of_buffer);
        if (!is_exact && site.element && access.terms.empty()) {
            return;
        }
        if (!is_exact && !access.is_of_buffer) {
            site.addressing = Addressing::Descriptor;
        }
        const std::size_t index = sites_.size();
        sites_.push_back(site);
        const std::uint32_t ticket = number(mark_table::first_site_ticket + index);
        const bool has_one_position =
            site.addressing == Addressing::Descriptor ||
            (site.addressing == Addressing::Buffer && access.terms.empty());
        if (site.element && has_one_position) {
            set_flag(index);
        } else if (!is_exact && access.is_of_buffer) {
            hold_to_bounds(access, slot.value_or(0), ticket);
        } else {
            const std::uint32_t element =
                access.element != 0 ? scalar(access.element) : number(site.element.value_or(0));
            Marker::Mark mark{ticket, element, number(0), number(0), number(0), number(1)};
            switch (site.addressing) {
            case Addressing::Descriptor: break;
            case Addressing::Buffer: mark.position = position_in_buffer(access); break;
            case Addressing::Address: locate_address(access, mark); break;
            case Addressing::Texel: locate_texel(access, mark); break;
            case Addressing::Sample: locate_sample(access, mark); break;
            }
            code_.mark(mark);
            marks_in_place_ = true;
        }
    }

    void set_flag(std::size_t site) {
        std::uint32_t& flags = flags_[site / 32 * 32];
        flags = flags != 0 ? flags : state();
        writer_.statement(Op::OpStore, {flags, code_.apply(Op::OpBitwiseOr, load(flags),
                                                           number(1U << site % 32))});
    }

    std::uint32_t position_in_buffer(const ShaderAccess& access) {
        std::uint32_t sum = number(0);
        for (const auto& [index, factor] : access.terms) {
            sum = code_.apply(Op::OpIAdd, sum,
                              code_.apply(Op::OpIMul, scalar(index), number(factor)));
        }
        return sum;
    }

    /// The range holds the footprint at position 0, or else the slot would be exact.
    void hold_to_bounds(const ShaderAccess& access, std::uint32_t slot, std::uint32_t ticket) {
        if (stray_ticket_ == 0) {
            stray_ticket_ = state();
            stray_position_ = state();
        }
        const std::uint32_t position = position_in_buffer(access);
        const std::uint32_t room =
            code_.apply(Op::OpISub, code_.fact(slot, command_facts::RangeBytes),
                        number(access.site.footprint.back().end));
        const std::uint32_t is_outside = code_.test(
            Op::OpUGreaterThan, position, code_.apply(Op::OpUDiv, room, number(access.site.unit)));
        writer_.statement(Op::OpStore,
                          {stray_ticket_, code_.select(is_outside, ticket, load(stray_ticket_))});
        writer_.statement(Op::OpStore, {stray_position_,
                                        code_.select(is_outside, position, load(stray_position_))});
    }

    void locate_address(const ShaderAccess& access, Marker::Mark& mark) {
        writer_.require(spv::Capability::Int64);
        const std::uint32_t wide = writer_.type(Op::OpTypeInt, {64, 0});
        const std::uint32_t address = writer_.value(Op::OpConvertPtrToU, wide, {access.operand});
        const std::uint32_t high =
            writer_.value(Op::OpShiftRightLogical, wide, {address, number(32)});
        mark.element = writer_.value(Op::OpUConvert, code_.integer, {high});
        mark.position =
            code_.apply(Op::OpUDiv, writer_.value(Op::OpUConvert, code_.integer, {address}),
                        number(access.site.unit));
    }

    /// `axes` has 0 for a y or a z that the image lacks.
    void place_in_image(const std::array<std::uint32_t, 3>& axes, Marker::Mark& mark) {
        const auto bounded = [&](std::uint32_t id, std::uint32_t limit) {
            return id == 0 ? number(0) : code_.at_most(id, number(limit));
        };
        mark.position = bounded(axes[0], furthest_texel);
        mark.row = code_.apply(Op::OpBitwiseOr, bounded(axes[1], furthest_texel),
                               code_.apply(Op::OpShiftLeftLogical, bounded(axes[2], furthest_layer),
                                           number(SiteMarks::y_bits)));
    }

    void locate_texel(const ShaderAccess& access, Marker::Mark& mark) {
        std::array<std::uint32_t, 3> axes{};
        for (std::uint32_t axis = 0; axis < access.axes; ++axis) {
            axes[axis] = scalar(access.coordinate, axis);
            if (access.offset != 0) {
                axes[axis] = code_.apply(Op::OpIAdd, axes[axis], scalar(access.offset, axis));
            }
        }
        if (access.is_of_buffer) {
            mark.position = axes[0];
            return;
        }
        axes[2] = access.has_layers ? scalar(access.coordinate, access.axes) : axes[2];
        place_in_image(axes, mark);
        if (access.level != 0) {
            mark.level =
                code_.apply(Op::OpIMul, code_.at_most(scalar(access.level), number(last_mip)),
                            number(SiteMarks::levels_per_mip));
        }
    }

    std::uint32_t real_apply(Op op, std::uint32_t a, std::uint32_t b) {
        return writer_.value(op, real_type(), {a, b});
    }
    std::uint32_t floor_of(std::uint32_t id) {
        return writer_.standard(GLSLstd450Floor, real_type(), {id});
    }
    std::uint32_t clamped(std::uint32_t id, float least, float most) {
        return writer_.standard(GLSLstd450NClamp, real_type(), {id, real(least), real(most)});
    }
    std::uint32_t truncated(std::uint32_t id) {
        return writer_.value(Op::OpConvertFToU, code_.integer, {id});
    }

    void locate_sample(const ShaderAccess& access, Marker::Mark& mark) {
        writer_.require(spv::Capability::ImageQuery);
        const std::uint32_t image =
            writer_.value(Op::OpImage, module_.type_of(access.operand).id(0), {access.operand});
        keep_nonuniform(image, {access.operand});
        const std::uint32_t components = access.axes + (access.has_layers ? 1 : 0);
        const std::uint32_t size = writer_.value(
            Op::OpImageQuerySizeLod,
            components == 1 ? code_.integer
                            : writer_.type(Op::OpTypeVector, {code_.integer, components}),
            {image, number(0)});
        std::array<std::uint32_t, 3> axes{};
        SpirvWords coordinates;
        for (std::uint32_t axis = 0; axis < access.axes; ++axis) {
            const std::uint32_t length =
                components == 1
                    ? size
                    : writer_.value(Op::OpCompositeExtract, code_.integer, {size, axis});
            const std::uint32_t at = coordinates.emplace_back(scalar(access.coordinate, axis));
            const std::uint32_t whole = floor_of(at);
            const std::uint32_t texel =
                truncated(real_apply(Op::OpFMul, clamped(real_apply(Op::OpFSub, at, whole), 0, 1),
                                     writer_.value(Op::OpConvertUToF, real_type(), {length})));
            const std::uint32_t zone =
                truncated(real_apply(Op::OpFAdd, clamped(whole, -1, 1), real(1)));
            axes[axis] =
                code_.apply(Op::OpIAdd, code_.apply(Op::OpIMul, zone, length),
                            code_.at_most(texel, code_.apply(Op::OpISub, length, number(1))));
        }
        if (access.has_layers) {
            const std::uint32_t layer = writer_.standard(GLSLstd450RoundEven, real_type(),
                                                         {scalar(access.coordinate, access.axes)});
            axes[2] = truncated(clamped(layer, 0, furthest_layer));
        }
        place_in_image(axes, mark);
        if (access.site.level == sync::LevelSource::Explicit) {
            mark.level = level_code(scalar(access.level));
        } else if (access.site.level == sync::LevelSource::Queried) {
            const std::uint32_t where =
                access.axes == 1
                    ? coordinates.front()
                    : writer_.value(Op::OpCompositeConstruct,
                                    writer_.type(Op::OpTypeVector, {real_type(), access.axes}),
                                    coordinates);
            const std::uint32_t levels =
                writer_.value(Op::OpImageQueryLod, writer_.type(Op::OpTypeVector, {real_type(), 2}),
                              {access.operand, where});
            mark.level =
                level_code(writer_.value(Op::OpCompositeExtract, real_type(), {levels, 0}));
        }
    }

    /// See SiteMarks::levels_per_mip.
    std::uint32_t level_code(std::uint32_t level) {
        const std::uint32_t halves = real_apply(Op::OpFMul, clamped(level, 0, last_mip), real(2));
        const std::uint32_t is_between = code_.test(Op::OpFOrdNotEqual, halves, floor_of(halves));
        return code_.apply(Op::OpIAdd, code_.apply(Op::OpIMul, truncated(halves), number(2)),
                           code_.select(is_between, number(1), number(0)));
    }

    void define_exit() {
        writer_.statement(Op::OpFunction, {code_.nothing, at_exit_, 0,
                                           writer_.type(Op::OpTypeFunction, {code_.nothing})});
        writer_.statement(Op::OpLabel, {writer_.fresh()});
        const std::uint32_t zero = number(0);
        for (const auto& [first_site, flags] : flags_) {
            code_.mark({zero, zero, number(first_site), zero, zero, load(flags)});
        }
        if (stray_ticket_ != 0) {
            const std::uint32_t ticket = load(stray_ticket_);
            code_.mark({ticket, zero, load(stray_position_), zero, zero,
                        code_.at_most(ticket, number(1))});
        }
        const auto is_loop = [](const SpirvInstruction* each) {
            return each->op == Op::OpLoopMerge;
        };
        if (marks_in_place_ && std::ranges::any_of(module_.code(), is_loop)) {
            code_.mark({zero, number(mark_table::cut_loops_element), zero, zero, zero,
                        code_.are_loops_cut()});
        }
        writer_.statement(Op::OpReturn);
        writer_.statement(Op::OpFunctionEnd);
    }

    const sync::SpirvModule& module_;
    std::span<const ProbedSlot> slots_;
    std::vector<sync::AccessSite>& sites_;
    SpirvWriter writer_;
    Marker code_;
    std::uint32_t at_exit_;
    /// By the number of the site that their first bit stands for.
    std::map<std::size_t, std::uint32_t> flags_;
    bool marks_in_place_ = false;
    std::uint32_t stray_ticket_ = 0;
    std::uint32_t stray_position_ = 0;
};

} // namespace

std::optional<SpirvWords> add_probes(const SpirvWords& source, const sync::SpirvModule& module,
                                     const ShaderAccesses& found, std::span<const ProbedSlot> slots,
                                     std::uint32_t set, std::vector<sync::AccessSite>& sites) {
    return Prober(source, module, slots, set, sites).run(found);
}

} // namespace barrier::replay
