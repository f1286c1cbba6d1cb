// Inputs and outputs become private variables, which a new entry point copies from and to ports.
#include "backends/d3d12/spirv/passes.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include <fmt/core.h>
#include <spirv_cross/GLSL.std.450.h>

namespace barrier::backends::d3d12::spirv {
namespace {

constexpr auto inwards = spv::StorageClassInput;
constexpr auto outwards = spv::StorageClassOutput;
constexpr auto private_storage = spv::StorageClassPrivate;
constexpr std::uint32_t most_port_locations = 32;

constexpr spv::BuiltIn vertex_builtins[] = {spv::BuiltInMax, spv::BuiltInPosition,
                                            spv::BuiltInPointSize, spv::BuiltInClipDistance,
                                            spv::BuiltInCullDistance};

/// What the system constants add to a built-in input, since Direct3D counts from 0 in every call.
struct StartRow {
    spv::BuiltIn builtin;
    bool has_port;
    std::uint32_t shader_register;
    std::uint32_t component;
};

constexpr StartRow start_rows[] = {
    {spv::BuiltInVertexIndex, true, arguments_register, 0},
    {spv::BuiltInInstanceIndex, true, arguments_register, 1},
    {spv::BuiltInBaseVertex, false, arguments_register, 0},
    {spv::BuiltInBaseInstance, false, arguments_register, 1},
    {spv::BuiltInDrawIndex, false, system_register, 3},
    {spv::BuiltInNumWorkgroups, false, arguments_register, 0},
    {spv::BuiltInWorkgroupId, true, system_register, 0},
    {spv::BuiltInGlobalInvocationId, true, system_register, 0},
};

/// A scalar or a vector within a variable.
struct PortPiece {
    Id variable = 0;
    /// Without the index of the vertex.
    Words path;
    Id type = 0;
    PortId id;
    std::uint32_t component = 0;
    Port port;
};

class PortLowering {
public:
    PortLowering(Module& module, const StageSlots& stage, StagePosition position)
        : m_(module), stage_(stage), kind_(stage.shader.stage), position_(position),
          modes_(execution_modes(module)) {}

    Connections run() {
        find_uses();
        for (const Instruction& each : std::vector(m_.globals)) {
            if (used_.contains(each.id)) {
                add_variable(each);
            }
        }
        if (kind_ == ShaderStage::Geometry) {
            lower_emission();
        } else if (kind_ == ShaderStage::TessellationControl) {
            lower_barrier();
        }
        wrap_entry_point();
        return std::move(result_);
    }

private:
    [[nodiscard]] spv::StorageClass storage_of(Id pointer) const {
        return static_cast<spv::StorageClass>(m_[m_.type_of(pointer)].operands.at(0));
    }

    [[nodiscard]] spv::BuiltIn builtin_of(Id id, std::uint32_t member = Module::whole) const {
        return static_cast<spv::BuiltIn>(
            m_.decoration(id, spv::DecorationBuiltIn, member).value_or(spv::BuiltInMax));
    }

    /// The variable that a pointer leads into, and the built-in value if it leads into one.
    [[nodiscard]] std::pair<Id, spv::BuiltIn> origin_of(Id pointer) const {
        const Instruction& made = m_[pointer];
        if (!is_access_chain(made.op) && made.op != OpCopyObject) {
            return {pointer, builtin_of(pointer)};
        }
        auto origin = origin_of(made.operands.at(0));
        Id type = m_.pointee(made.operands[0]);
        for (std::size_t at = 1; at < made.operands.size(); ++at) {
            const std::uint32_t index = m_.known(made.operands[at]).value_or(0);
            origin.second = std::min(origin.second, builtin_of(type, index));
            type = m_.part_type(type, index);
        }
        return origin;
    }

    /// A block declares built-in values that its shader never touches.
    void find_uses() {
        for (const Instruction& each : m_.code) {
            takes_derivatives_ |= (each.op >= OpDPdx && each.op <= OpFwidthCoarse) ||
                                  each.op == OpImageSampleImplicitLod ||
                                  each.op == OpImageSampleDrefImplicitLod;
            const Id pointer = each.op == OpLoad || each.op == OpStore ? each.operands.at(0)
                               : each.op == OpExtInst                  ? each.operands.back()
                                                                       : 0;
            if (pointer == 0 || m_[m_.type_of(pointer)].op != OpTypePointer ||
                (storage_of(pointer) != inwards && storage_of(pointer) != outwards)) {
                continue;
            }
            const auto [variable, builtin] = origin_of(pointer);
            used_[variable].insert(builtin);
            if (each.op == OpStore && builtin == spv::BuiltInPointSize) {
                result_.sizes_points |=
                    m_.known(each.operands.at(1)) != std::bit_cast<std::uint32_t>(1.0F);
            }
        }
        for (const Instruction& each : m_.globals) {
            if (each.op == OpVariable && each.operands.size() > 1 && each.operands[0] == outwards &&
                (builtin_of(each.id) != spv::BuiltInMax ||
                 m_.decoration(each.id, spv::DecorationLocation))) {
                used_[each.id].insert(builtin_of(each.id));
            }
        }
    }

    void apply_decorations(PortPiece& piece, Id id, std::uint32_t member, std::uint32_t& location) {
        const auto given = [&](spv::Decoration kind) { return m_.decoration(id, kind, member); };
        location = given(spv::DecorationLocation).value_or(location);
        location += given(spv::DecorationIndex).value_or(0);
        piece.id.builtin = std::min(piece.id.builtin, builtin_of(id, member));
        piece.component = given(spv::DecorationComponent).value_or(piece.component);
        piece.port.flat |= given(spv::DecorationFlat).has_value();
        piece.port.linear_on_screen |= given(spv::DecorationNoPerspective).has_value();
        piece.port.centroid |= given(spv::DecorationCentroid).has_value();
        piece.port.per_sample |= given(spv::DecorationSample).has_value();
        if (given(spv::DecorationPerVertexKHR) || given(spv::DecorationStream).value_or(0) != 0) {
            reject("an input that is not interpolated, or an output to a second stream");
        }
    }

    [[nodiscard]] bool is_of_patch(Id variable) const {
        Id type = m_.pointee(variable);
        while (m_[type].op == OpTypeArray) {
            type = m_.part_type(type);
        }
        return m_.decoration(variable, spv::DecorationPatch) ||
               m_.decoration(type, spv::DecorationPatch, 0);
    }

    void add_variable(const Instruction& variable) {
        PortPiece piece{.variable = variable.id, .type = m_.pointee(variable.id)};
        std::uint32_t location = 0;
        apply_decorations(piece, variable.id, Module::whole, location);
        const bool has_vertices = storage_of(variable.id) == inwards
                                      ? position_.input_vertices != 0
                                      : kind_ == ShaderStage::TessellationControl;
        if (has_vertices && !is_of_patch(variable.id) &&
            std::ranges::count(vertex_builtins, piece.id.builtin) != 0) {
            piece.port.per_vertex = true;
            piece.type = m_.part_type(piece.type);
        }
        add_pieces(piece, location);
    }

    void add_pieces(const PortPiece& outer, std::uint32_t& location) {
        const spv::Op op = m_[outer.type].op;
        if (op != OpTypeStruct && op != OpTypeArray && op != OpTypeMatrix) {
            add_piece(outer, location);
            return;
        }
        for (std::uint32_t index = 0; index < m_.part_count(outer.type); ++index) {
            PortPiece piece = outer;
            piece.path.push_back(m_.number(index));
            piece.type = m_.part_type(outer.type, index);
            if (op == OpTypeStruct) {
                apply_decorations(piece, outer.type, index, location);
            } else if (!piece.id.is_location()) {
                piece.id.index = index / 4;
                piece.component = index % 4;
            }
            add_pieces(piece, location);
        }
    }

    void add_piece(PortPiece piece, std::uint32_t& location) {
        const std::set<spv::BuiltIn>& used = used_[piece.variable];
        const spv::BuiltIn builtin = piece.id.builtin;
        const bool is_input = storage_of(piece.variable) == inwards;
        if (piece.id.is_location()) {
            piece.id.index = location++;
        } else if (!used.contains(builtin) && !used.contains(spv::BuiltInMax)) {
            return;
        }
        piece.port.width = piece.component + m_.part_count(piece.type);
        if (piece.id.index >= most_port_locations || piece.port.width > 4) {
            reject("an input or an output past the 32nd location");
        }
        // A helper has no effects of its own, so only its neighbours can tell what it thinks.
        if (builtin == spv::BuiltInHelperInvocation && takes_derivatives_) {
            reject("a test for helper invocations, together with derivatives");
        }
        result_.sizes_points |=
            builtin == spv::BuiltInPointCoord ||
            (builtin == spv::BuiltInPointSize && !is_input && used.contains(spv::BuiltInMax));
        const Instruction& scalar = m_[m_.scalar_type(piece.type)];
        piece.port.scalar = scalar.op == OpTypeFloat                               ? Port::Float
                            : scalar.op == OpTypeInt && scalar.operands.at(1) != 0 ? Port::Int
                                                                                   : Port::Uint;
        const auto* start = std::ranges::find(start_rows, builtin, &StartRow::builtin);
        if (start == std::end(start_rows) || start->has_port) {
            Port& port = (is_input ? result_.inputs : result_.outputs)[piece.id];
            piece.port.width = std::max(piece.port.width, port.width);
            port = piece.port;
        }
        (is_input ? inputs_ : outputs_).push_back(std::move(piece));
    }

    std::uint32_t output_vertices() { return modes_[spv::ExecutionModeOutputVertices].at(0); }

    /// An array if `length` is not 0.
    Id port_variable(spv::StorageClass direction, PortId id, std::uint32_t length) {
        const std::string name = port_name(direction, id);
        const Id existing = m_.find_variable(name);
        return existing != 0
                   ? existing
                   : m_.variable(private_storage,
                                 length != 0 ? m_.array(m_.uints(4), length) : m_.uints(4), name);
    }

    Id reach_piece(const PortPiece& piece, const Words& vertex) {
        Words path = vertex;
        path.insert(path.end(), piece.path.begin(), piece.path.end());
        return m_.reach(piece.variable, path);
    }

    Id read_port(const PortPiece& piece, const Words& vertex) {
        const std::uint32_t width = m_.part_count(piece.type);
        const spv::BuiltIn builtin = piece.id.builtin;
        const auto* start = std::ranges::find(start_rows, builtin, &StartRow::builtin);
        Id value = 0;
        if (start == std::end(start_rows) || start->has_port) {
            const Id port =
                port_variable(inwards, piece.id, vertex.empty() ? 0 : position_.input_vertices);
            value = m_.slice(m_.load(m_.reach(port, vertex)), piece.component, width);
        }
        if (start != std::end(start_rows)) {
            Id first = m_.slice(start->shader_register == system_register
                                    ? load_sizes(m_, stage_, system_register)
                                    : load_constants(m_, arguments_register, 1, m_.number(0)),
                                start->component, width);
            if (builtin == spv::BuiltInGlobalInvocationId) {
                const Words& size = modes_[spv::ExecutionModeLocalSize];
                first = m_.apply(
                    OpIMul, first,
                    m_.join({m_.number(size.at(0)), m_.number(size.at(1)), m_.number(size.at(2))}));
            }
            value = value != 0 ? m_.apply(OpIAdd, value, first) : first;
        }
        if (m_[piece.type].op == OpTypeBool) {
            return m_.compare(OpINotEqual, value, m_.number(0));
        }
        value = m_.cast(piece.type, value);
        if (builtin == spv::BuiltInFragCoord) {
            const Id inverse = m_.apply(OpFDiv, real(1), m_.part(value, 3));
            return m_.emit(OpCompositeInsert, piece.type, {inverse, value, 3});
        }
        return value;
    }

    Id real(float value) { return m_.splat(m_.floats(), std::bit_cast<std::uint32_t>(value)); }

    void copy_inputs() {
        for (const PortPiece& piece : inputs_) {
            const std::uint32_t count =
                piece.port.per_vertex
                    ? std::min(position_.input_vertices, m_.part_count(m_.pointee(piece.variable)))
                    : 1;
            for (std::uint32_t index = 0; index < count; ++index) {
                const Words vertex = piece.port.per_vertex ? Words{m_.number(index)} : Words{};
                const Id value = read_port(piece, vertex);
                m_.store(reach_piece(piece, vertex), value);
            }
        }
    }

    /// The system constants say whether y is turned over, and whether depth runs from -1.
    Id to_clip_space(Id position) {
        const Id system = load_sizes(m_, stage_, system_register);
        const auto asks = [&](std::uint32_t component) {
            return m_.compare(OpINotEqual, m_.part(system, component), m_.number(0));
        };
        const Id y = m_.part(position, 1);
        const Id z = m_.part(position, 2);
        const Id w = m_.part(position, 3);
        return m_.join(
            {m_.part(position, 0), m_.select(asks(0), m_.emit(OpFNegate, m_.floats(), {y}), y),
             m_.select(asks(1), m_.apply(OpFMul, m_.apply(OpFAdd, z, w), real(0.5F)), z), w});
    }

    /// Those of one vertex, or with none the others. They go to element `to` of their ports.
    void copy_outputs(const Words& vertex, const Words& to, std::uint32_t length) {
        std::map<PortId, Words> ports;
        for (const PortPiece& piece : outputs_) {
            if (piece.port.per_vertex == vertex.empty()) {
                continue;
            }
            Id value = m_.load(reach_piece(piece, vertex));
            if (piece.id.builtin == spv::BuiltInPosition && position_.feeds_rasterizer) {
                value = to_clip_space(value);
            }
            const std::uint32_t width = m_.part_count(piece.type);
            value = m_.cast(m_.uints(width), value);
            Words& words = ports.emplace(piece.id, Words(4, m_.number(0))).first->second;
            for (std::uint32_t index = 0; index < width; ++index) {
                words[piece.component + index] = m_.part(value, index);
            }
        }
        for (const auto& [id, words] : ports) {
            m_.store(m_.reach(port_variable(outwards, id, length), to), m_.join(words));
        }
    }

    /// The arrays have a last element for the vertices that are too many.
    void lower_emission() {
        const std::uint32_t most = output_vertices();
        const Id emitted = m_.variable(private_storage, m_.uints(), emitted_name);
        const Id restarts =
            m_.variable(private_storage, m_.array(m_.uints(), most + 1), restarts_name);
        for (auto& [id, port] : result_.outputs) {
            port_variable(outwards, id, most + 1);
            port.per_vertex = true;
        }
        m_.rewrite([&](const Instruction& each) {
            if (each.op == OpEndPrimitive) {
                m_.store(m_.reach(restarts, {m_.load(emitted)}), m_.number(1));
            } else if (each.op == OpEmitVertex) {
                const Id count = m_.load(emitted);
                copy_outputs({}, {count}, most + 1);
                m_.store(emitted,
                         m_.standard(GLSLstd450UMin, m_.uints(),
                                     {m_.apply(OpIAdd, count, m_.number(1)), m_.number(most)}));
            } else {
                return Module::kept;
            }
            return Module::dropped;
        });
    }

    /// The invocations run one after the other: all up to the barrier, and then all from the start.
    void lower_barrier() {
        demote_phis(m_, [](Id /*block*/) { return true; });
        std::set<Id> written_before;
        m_.rewrite([&](const Instruction& each) {
            if (each.op == OpStore && storage_of(each.operands.at(0)) == outwards) {
                const Id variable = origin_of(each.operands[0]).first;
                if (!result_.has_barrier) {
                    written_before.insert(variable);
                } else if (is_of_patch(variable) && written_before.contains(variable)) {
                    reject("an output of the patch that is written before and after a barrier");
                }
            }
            if (each.op != OpControlBarrier) {
                return each.op == OpMemoryBarrier ? Module::dropped : Module::kept;
            }
            if (std::exchange(result_.has_barrier, true) || is_in_loop()) {
                reject("more than one barrier in a tessellation control shader");
            }
            const Id stops = m_.load(m_.variable(private_storage, m_.uints(), stops_name));
            const Id does_stop = m_.compare(OpINotEqual, stops, m_.number(0));
            const Id stop = m_.new_id();
            const Id onwards = m_.new_id();
            m_.emit(OpSelectionMerge, {onwards, 0});
            m_.emit(OpBranchConditional, {does_stop, stop, onwards});
            m_.label(stop);
            m_.emit(OpReturn, {});
            m_.label(onwards);
            return Module::dropped;
        });
    }

    /// Whether the code so far has opened a loop, and not closed it.
    [[nodiscard]] bool is_in_loop() const {
        std::set<Id> ends;
        for (const Instruction& each : m_.code) {
            ends.erase(each.id);
            if (each.op == OpLoopMerge) {
                ends.insert(each.operands.at(0));
            }
        }
        return !ends.empty();
    }

    /// The code may run more than once, and each run starts anew.
    void initialize_variables() {
        for (const Instruction& each : std::vector(m_.globals)) {
            if (each.op == OpVariable && each.operands.size() > 1 &&
                each.operands[0] == private_storage &&
                any(kind_ & (ShaderStage::Geometry | ShaderStage::TessellationControl))) {
                m_.store(each.id, each.operands[1]);
            }
        }
    }

    void wrap_entry_point() {
        const Id inner = std::ranges::find(m_.head, OpEntryPoint, &Instruction::op)->operands.at(1);
        const Id nothing = m_.shared(OpTypeVoid, 0, {});
        const Id outer = m_.function(nothing, {}, [&](const Words& /*none*/) {
            initialize_variables();
            copy_inputs();
            m_.emit(OpFunctionCall, nothing, {inner});
            if (kind_ != ShaderStage::Geometry) {
                copy_outputs({}, {}, 0);
            }
            for (std::uint32_t index = 0;
                 kind_ == ShaderStage::TessellationControl && index < output_vertices(); ++index) {
                copy_outputs({m_.number(index)}, {m_.number(index)}, output_vertices());
            }
            m_.emit(OpReturn, {});
        });
        std::erase_if(m_.head, [](const Instruction& each) {
            return each.op == OpEntryPoint || each.op == OpExecutionMode ||
                   each.op == OpExecutionModeId;
        });
        Words entry = encode_text("main");
        entry.insert(entry.begin(), {spv::ExecutionModelVertex, outer});
        m_.head.push_back({OpEntryPoint, 0, 0, entry});
        for (Instruction& each : m_.globals) {
            if ((each.op == OpTypePointer || each.op == OpVariable) &&
                (each.operands.at(0) == inwards || each.operands[0] == outwards)) {
                each.operands[0] = private_storage;
            }
        }
        m_.undecorate_if([&](Id id, spv::Decoration kind) {
            const bool is_of_resource =
                kind == spv::DecorationBinding || kind == spv::DecorationNonWritable ||
                kind == spv::DecorationCoherent || kind == spv::DecorationBlock ||
                kind == spv::DecorationOffset || kind == spv::DecorationArrayStride;
            return used_.contains(id) || (!is_of_resource && kind != spv::DecorationNoContraction);
        });
    }

    Module& m_;
    const StageSlots& stage_;
    ShaderStage kind_;
    StagePosition position_;
    Modes modes_;
    /// By variable. BuiltInMax is a use of all of it, or of a part that is no built-in value.
    std::map<Id, std::set<spv::BuiltIn>> used_;
    bool takes_derivatives_ = false;
    std::vector<PortPiece> inputs_;
    std::vector<PortPiece> outputs_;
    Connections result_;
};

} // namespace

std::string port_name(spv::StorageClass direction, PortId port) {
    const char* side = direction == inwards ? "input" : "output";
    return port.is_location() ? fmt::format("{}_{}", side, port.index)
                              : fmt::format("{}_builtin{}_{}", side,
                                            static_cast<std::uint32_t>(port.builtin), port.index);
}

Connections lower_ports(Module& module, const StageSlots& stage, StagePosition position) {
    return PortLowering(module, stage, position).run();
}

} // namespace barrier::backends::d3d12::spirv
