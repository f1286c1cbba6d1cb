// A points-to analysis. Each id gets the set of descriptors that it may stand for, as a pointer or
// as an image handle. The sets flow along copies, calls and local variables until nothing changes,
// and then each instruction that touches memory marks the descriptors of its operands.
#include "sync/shaders/uses.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include <spirv/unified1/GLSL.std.450.h>

#include "format/error.h"
#include "sync/shaders/values.h"

namespace barrier::sync {
namespace {

using spv::Op;
using spv::StorageClass;

/// Real shaders need a few steps for each instruction; a crafted one could need billions.
constexpr std::size_t step_limit = 20'000'000;

struct Root {
    enum class Kind : std::uint8_t {
        Local,     ///< a variable of the shader's own, which may hold handles and pointers
        Array,     ///< an array of descriptors, not yet indexed
        Element,   ///< one descriptor
        AnyElement ///< a descriptor that a run-time index picked
    };
    std::uint32_t variable = 0;
    Kind kind = Kind::Local;
    /// Of AnyElement: the id of the index, or 0.
    std::uint32_t element = 0;

    bool operator<(const Root& other) const {
        return std::tie(variable, kind, element) <
               std::tie(other.variable, other.kind, other.element);
    }
};

using Roots = std::set<Root>;

struct Touch {
    bool reads = false;
    bool writes = false;
    bool atomic = false;

    bool operator<(const Touch& other) const {
        return std::tie(reads, writes, atomic) < std::tie(other.reads, other.writes, other.atomic);
    }
};

constexpr Touch nothing{};
constexpr Touch reading{.reads = true};
constexpr Touch writing{.writes = true};

bool is_array(const SpirvInstruction& type) {
    return type.op == Op::OpTypeArray || type.op == Op::OpTypeRuntimeArray;
}

bool is_debug_info(const SpirvInstruction& instruction) {
    return instruction.op == Op::OpExtInst &&
           instruction.extended_set >= SPV_EXT_INST_TYPE_DEBUGINFO;
}

Root indexed(Root root, std::optional<std::uint32_t> index, std::uint32_t index_id = 0) {
    if (root.kind == Root::Kind::Array) {
        root.kind = index ? Root::Kind::Element : Root::Kind::AnyElement;
        root.element = index.value_or(index_id);
    }
    return root;
}

class DescriptorFlow {
public:
    explicit DescriptorFlow(const SpirvModule& module) : module_(module) {
        seed_variables();
        for (bool first = true; first || changed_; first = false) {
            changed_ = false;
            for (const SpirvInstruction* instruction : module_.code()) {
                spend(1 + instruction->ids.size());
                flow(*instruction);
            }
        }
    }

    void report(ShaderUses& uses) {
        using Key =
            std::tuple<std::uint32_t, std::uint32_t, std::optional<std::uint32_t>, std::size_t>;
        std::map<Key, Touch> touches;
        std::map<Touch, std::vector<std::uint32_t>> pointers;
        for (const SpirvInstruction* instruction : module_.code()) {
            for (std::size_t i = 0; i < instruction->ids.size() && !is_debug_info(*instruction);
                 ++i) {
                const std::uint32_t id = instruction->ids[i];
                // Most ids are plain numbers.
                if (module_.type_of(id).op != Op::OpTypePointer && !roots_.contains(id)) {
                    continue;
                }
                const Touch touch = instruction->runs ? touch_of(*instruction, i) : nothing;
                const bool accesses = touch.reads || touch.writes;
                if (accesses && points_into(id, StorageClass::PhysicalStorageBuffer)) {
                    pointers[touch].push_back(id);
                }
                for (const Root& root : roots(id)) {
                    if (root.kind == Root::Kind::Local ||
                        (root.kind == Root::Kind::Array && !accesses)) {
                        continue;
                    }
                    const auto element = root.kind == Root::Kind::Element
                                             ? std::optional(root.element)
                                             : std::nullopt;
                    add(touches[{decoration(root, spv::Decoration::DescriptorSet),
                                 decoration(root, spv::Decoration::Binding), element,
                                 formula_number(root)}],
                        touch);
                }
            }
        }
        for (const auto& [key, touch] : touches) {
            const auto& [set, binding, element, formula] = key;
            uses.bindings.push_back({set, binding, element, touch.reads, touch.writes, touch.atomic,
                                     formulas_[formula]});
        }
        for (const auto& [touch, ids] : pointers) {
            for (AddressSource& source : values().sources(ids)) {
                uses.addresses.push_back(
                    {std::move(source), touch.reads, touch.writes, touch.atomic});
            }
        }
    }

private:
    const ShaderValues& values() { return values_ ? *values_ : values_.emplace(module_); }

    /// Where the formula of a dynamic index is in `formulas_`.
    std::size_t formula_number(const Root& root) {
        if (root.kind != Root::Kind::AnyElement || root.element == 0) {
            return 0;
        }
        const Formula formula = values().formula(root.element);
        spend(formulas_.size() + formula.size());
        const std::size_t number =
            std::find(formulas_.begin(), formulas_.end(), formula) - formulas_.begin();
        if (number == formulas_.size()) {
            formulas_.push_back(formula);
        }
        return number;
    }

    static void add(Touch& sum, Touch touch) {
        if (touch.reads || touch.writes) {
            sum.atomic = touch.atomic && (sum.atomic || !(sum.reads || sum.writes));
            sum.reads |= touch.reads;
            sum.writes |= touch.writes;
        }
    }

    void spend(std::size_t steps) {
        steps_ += steps;
        if (steps_ > step_limit) {
            throw BadInput("a shader passes its descriptors around in too many ways to follow");
        }
    }

    [[nodiscard]] std::uint32_t decoration(const Root& root, spv::Decoration kind) const {
        return module_.decoration(root.variable, kind).value_or(0);
    }

    [[nodiscard]] bool points_into(std::uint32_t id, StorageClass storage) const {
        const SpirvInstruction& type = module_.type_of(id);
        return type.op == Op::OpTypePointer && type.literal(0) == raw(storage);
    }

    [[nodiscard]] const SpirvInstruction& pointee(std::uint32_t id) const {
        return module_.definition(module_.type_of(id).id(0));
    }

    const Roots& roots(std::uint32_t id) {
        static const Roots none;
        const auto found = roots_.find(id);
        const Roots& result = found == roots_.end() ? none : found->second;
        spend(result.size());
        return result;
    }

    void include(Roots& to, const Root& root) { changed_ |= to.insert(root).second; }

    void include(Roots& to, const Roots& from) {
        spend(from.size());
        for (const Root& root : from) {
            include(to, root);
        }
    }

    void copy(std::uint32_t to, std::uint32_t from) {
        if (const Roots& source = roots(from); !source.empty()) {
            include(roots_[to], source);
        }
    }

    void seed_variables() {
        for (const SpirvInstruction& variable : module_.instructions()) {
            if (variable.op != Op::OpVariable) {
                continue;
            }
            const std::uint32_t id = variable.result;
            switch (static_cast<StorageClass>(variable.literal(0))) {
            case StorageClass::UniformConstant:
            case StorageClass::Uniform:
            case StorageClass::StorageBuffer:
                roots_[id] = {
                    {id, is_array(pointee(id)) ? Root::Kind::Array : Root::Kind::Element}};
                break;
            case StorageClass::Function:
            case StorageClass::Private: roots_[id] = {{id, Root::Kind::Local}}; break;
            default: break;
            }
        }
        for (const SpirvInstruction& variable : module_.instructions()) {
            if (variable.op == Op::OpVariable && !variable.ids.empty()) {
                include(held_[variable.result], roots(variable.id(0)));
            }
        }
    }

    /// The handles and pointers that a load through `pointer` may give.
    Roots loaded(std::uint32_t pointer) {
        Roots result;
        for (const Root& root : roots(pointer)) {
            if (root.kind != Root::Kind::Local) {
                if (points_into(pointer, StorageClass::UniformConstant)) {
                    result.insert(root);
                }
            } else if (const auto found = held_.find(root.variable); found != held_.end()) {
                spend(found->second.size());
                result.insert(found->second.begin(), found->second.end());
            }
        }
        return result;
    }

    void store(std::uint32_t pointer, const Roots& values) {
        for (const Root& root : roots(pointer)) {
            if (root.kind == Root::Kind::Local && !values.empty()) {
                include(held_[root.variable], values);
            }
        }
    }

    void flow_into_call(const SpirvInstruction& call) {
        const SpirvInstruction& callee = module_.definition(call.id(0));
        if (callee.op != Op::OpFunction) {
            return;
        }
        const auto& all = module_.instructions();
        std::size_t argument = 1;
        for (std::size_t i = &callee - all.data();
             i < all.size() && all[i].op != Op::OpLabel && argument < call.ids.size(); ++i) {
            spend(1);
            if (all[i].op == Op::OpFunctionParameter) {
                copy(all[i].result, call.ids[argument++]);
            }
        }
        copy(call.result, callee.result);
    }

    /// A pointer to a whole block can step to its neighbours in an array of descriptors.
    void flow_through_pointer_step(const SpirvInstruction& chain) {
        const bool steps = module_.constant(chain.id(1)) != 0U;
        for (Root root : Roots(roots(chain.id(0)))) {
            const SpirvInstruction& array = pointee(root.variable);
            if (steps && root.kind == Root::Kind::Element && is_array(array) &&
                array.id(0) == pointee(chain.id(0)).result) {
                root = {root.variable, Root::Kind::AnyElement};
            }
            include(roots_[chain.result],
                    chain.ids.size() > 2 ? indexed(root, module_.constant(chain.id(2))) : root);
        }
    }

    void flow_through_index(const SpirvInstruction& instruction, std::optional<std::uint32_t> index,
                            std::uint32_t index_id = 0) {
        // Only the array itself is indexed here; a struct that holds it is not.
        const std::uint32_t base = instruction.id(0);
        const bool picks = is_array(pointee(base)) || is_array(module_.type_of(base));
        for (const Root& root : Roots(roots(base))) {
            include(roots_[instruction.result], picks ? indexed(root, index, index_id) : root);
        }
    }

    void flow(const SpirvInstruction& instruction) {
        switch (instruction.op) {
        case Op::OpAccessChain:
        case Op::OpInBoundsAccessChain:
            if (instruction.ids.size() > 1) {
                flow_through_index(instruction, module_.constant(instruction.id(1)),
                                   instruction.id(1));
            } else {
                copy(instruction.result, instruction.id(0));
            }
            break;
        case Op::OpCompositeExtract: flow_through_index(instruction, instruction.literal(0)); break;
        case Op::OpPtrAccessChain:
        case Op::OpInBoundsPtrAccessChain: flow_through_pointer_step(instruction); break;
        case Op::OpLoad:
        case Op::OpImageTexelPointer:
            if (const Roots values = loaded(instruction.id(0)); !values.empty()) {
                include(roots_[instruction.result], values);
            }
            break;
        case Op::OpStore: store(instruction.id(0), roots(instruction.id(1))); break;
        case Op::OpCopyMemory:
        case Op::OpCopyMemorySized: store(instruction.id(0), loaded(instruction.id(1))); break;
        case Op::OpFunctionCall: flow_into_call(instruction); break;
        case Op::OpReturnValue: copy(instruction.function, instruction.id(0)); break;
        case Op::OpSampledImage: copy(instruction.result, instruction.id(0)); break;
        case Op::OpSelect:
            if (const auto choice = module_.constant(instruction.id(0))) {
                copy(instruction.result, instruction.id(*choice != 0 ? 1 : 2));
                break;
            }
            [[fallthrough]];
        default:
            if (only_forwards(instruction.op)) {
                for (const std::uint32_t id : instruction.ids) {
                    copy(instruction.result, id);
                }
            }
        }
    }

    static bool only_forwards(Op op) {
        return op == Op::OpCopyObject || op == Op::OpCopyLogical || op == Op::OpBitcast ||
               op == Op::OpSelect || op == Op::OpPhi || op == Op::OpImage ||
               op == Op::OpCompositeConstruct || op == Op::OpCompositeInsert ||
               op == Op::OpConvertPtrToU || op == Op::OpConvertUToPtr;
    }

    /// What an instruction does to the memory behind one of its id operands.
    [[nodiscard]] Touch touch_of(const SpirvInstruction& instruction, std::size_t operand) const {
        const Op op = instruction.op;
        const std::uint32_t id = instruction.ids[operand];
        const Touch load = points_into(id, StorageClass::UniformConstant) ? nothing : reading;
        if (is_atomic_update(op)) {
            return {.reads = true, .writes = true, .atomic = true};
        }
        if (instruction.calls_back && points_into(id, StorageClass::StorageBuffer)) {
            return reading;
        }
        if (only_forwards(op) || (op >= Op::OpImageQueryFormat && op <= Op::OpImageQuerySamples)) {
            return nothing;
        }
        switch (op) {
        case Op::OpLoad:
        case Op::OpCooperativeMatrixLoadNV: return load;
        case Op::OpStore:
        case Op::OpImageWrite:
        case Op::OpCooperativeMatrixStoreNV: return operand == 0 ? writing : nothing;
        case Op::OpCopyMemory:
        case Op::OpCopyMemorySized: return operand == 0 ? writing : load;
        case Op::OpAtomicLoad: return {.reads = true, .atomic = true};
        case Op::OpAtomicStore: return {.writes = true, .atomic = true};
        case Op::OpAccessChain:
        case Op::OpInBoundsAccessChain:
        case Op::OpPtrAccessChain:
        case Op::OpInBoundsPtrAccessChain:
        case Op::OpCompositeExtract:
        case Op::OpImageTexelPointer:
        case Op::OpSampledImage:
        case Op::OpImageSampleFootprintNV:
        case Op::OpFunctionCall:
        case Op::OpReturnValue:
        case Op::OpVariable:
        case Op::OpArrayLength:
        case Op::OpPtrEqual:
        case Op::OpPtrNotEqual:
        case Op::OpPtrDiff: return nothing;
        default: break;
        }
        if (op == Op::OpExtInst && instruction.extended_set == SPV_EXT_INST_TYPE_GLSL_STD_450 &&
            (instruction.literal(0) == GLSLstd450Modf ||
             instruction.literal(0) == GLSLstd450Frexp)) {
            return writing;
        }
        // All other instructions read through a handle. One that takes a pointer may do anything.
        return {.reads = true, .writes = module_.type_of(id).op == Op::OpTypePointer};
    }

    const SpirvModule& module_;
    std::unordered_map<std::uint32_t, Roots> roots_; ///< a function's are those it returns
    std::unordered_map<std::uint32_t, Roots> held_;  ///< the contents of local variables
    std::optional<ShaderValues> values_;             ///< few shaders need it
    std::vector<Formula> formulas_{Formula()};
    bool changed_ = false;
    std::size_t steps_ = 0;
};

std::uint64_t input_locations(const SpirvModule& module) {
    constexpr std::uint64_t all = 64;
    std::unordered_map<std::uint32_t, std::uint64_t> widths;
    for (const SpirvInstruction& type : module.instructions()) {
        std::uint64_t width = 0;
        switch (type.op) {
        case Op::OpTypeInt:
        case Op::OpTypeFloat: width = 1; break;
        case Op::OpTypeVector:
            width = type.literal(0) > 2 && module.definition(type.id(0)).literal(0) == 64 ? 2 : 1;
            break;
        case Op::OpTypeMatrix: width = widths[type.id(0)] * type.literal(0); break;
        case Op::OpTypeArray:
            width = widths[type.id(0)] * module.constant(type.id(1)).value_or(all);
            break;
        case Op::OpTypeStruct:
        case Op::OpTypePointer:
            for (const std::uint32_t part : type.ids) {
                width += widths[part];
            }
            break;
        default: continue;
        }
        widths[type.result] = std::min(width, all);
    }

    std::uint64_t locations = 0;
    for (const std::uint32_t id : module.entry_point().ids) {
        const SpirvInstruction& variable = module.definition(id);
        const auto first = module.decoration(id, spv::Decoration::Location);
        if (first && variable.op == Op::OpVariable &&
            variable.literal(0) == raw(StorageClass::Input)) {
            for (std::uint64_t i = *first; i < std::min(*first + widths[variable.type], all); ++i) {
                locations |= std::uint64_t{1} << i;
            }
        }
    }
    return locations;
}

bool has_early_fragment_tests(const SpirvModule& module) {
    const auto& all = module.instructions();
    return std::any_of(all.begin(), all.end(), [&](const SpirvInstruction& mode) {
        return mode.op == Op::OpExecutionMode && mode.id(0) == module.entry_point().id(0) &&
               mode.literal(0) == raw(spv::ExecutionMode::EarlyFragmentTests);
    });
}

ShaderUses find_uses(const Shader& shader, const PipelineShader& stage) {
    const SpirvModule module(shader, stage);
    ShaderUses uses;
    DescriptorFlow(module).report(uses);
    uses.converts_structures =
        std::any_of(module.code().begin(), module.code().end(), [](const SpirvInstruction* each) {
            return each->runs && each->op == Op::OpConvertUToAccelerationStructureKHR;
        });
    uses.early_fragment_tests = has_early_fragment_tests(module);
    if (stage.stage == ShaderStage::Vertex) {
        uses.input_locations = input_locations(module);
    }
    return uses;
}

} // namespace

// Engines use one shader in many pipelines, and most commands read their trace more than once.
ShaderUses shader_uses(const Shader& shader, const PipelineShader& stage) {
    constexpr std::size_t most_bytes = 32 << 20;
    using Variants = std::vector<std::pair<PipelineShader, ShaderUses>>;
    struct Known {
        std::mutex mutex;
        std::unordered_map<std::string, Variants> shaders;
        std::size_t bytes = 0;
    };
    // Never destroyed: a captured program may still make pipelines while it exits.
    static Known& known = *new Known;
    const std::string code(reinterpret_cast<const char*>(shader.spirv.data()),
                           4 * shader.spirv.size());
    PipelineShader key = stage;
    key.shader = {};
    std::unique_lock lock(known.mutex);
    const Variants& variants = known.shaders[code];
    const auto found = std::ranges::find(variants, key, &Variants::value_type::first);
    if (found != variants.end()) {
        return found->second;
    }
    lock.unlock();
    ShaderUses uses = find_uses(shader, stage);
    lock.lock();
    if ((known.bytes += code.size()) > most_bytes) {
        known.shaders.clear();
        known.bytes = code.size();
    }
    known.shaders[code].emplace_back(std::move(key), uses);
    return uses;
}

} // namespace barrier::sync
