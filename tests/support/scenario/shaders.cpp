#include "tests/support/scenario/shaders.h"

#include <map>
#include <set>
#include <stdexcept>

#include <fmt/format.h>
#include <spirv-tools/libspirv.hpp>

namespace barrier {
namespace {

constexpr std::uint64_t touch_stride = 256;

constexpr const char* common_types = R"(
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%uint2 = OpTypeVector %uint 2
%uint3 = OpTypeVector %uint 3
%uint4 = OpTypeVector %uint 4
%float4 = OpTypeVector %float 4
%sampled_uint = OpTypeImage %uint 2D 0 1 0 1 Unknown
%sampled_float = OpTypeImage %float 2D 0 1 0 1 Unknown
%storage_image = OpTypeImage %uint 2D 0 1 0 2 R32ui
%Uniform_uint = OpTypePointer Uniform %uint
%StorageBuffer_uint = OpTypePointer StorageBuffer %uint
%Input_uint = OpTypePointer Input %uint
%Output_uint = OpTypePointer Output %uint
%salt_block = OpTypeStruct %uint
%salt_pointer = OpTypePointer PushConstant %salt_block
%salt = OpVariable %salt_pointer PushConstant
)";

constexpr const char* vertex_globals = R"(
%position_pointer = OpTypePointer Output %float4
%position = OpVariable %position_pointer Output
%index = OpVariable %Input_uint Input
%out = OpVariable %Output_uint Output
%one = OpConstant %float 1
%half = OpConstant %float 0.5
)";

/// The corners (-1, -1), (3, -1) and (-1, 3).
constexpr const char* vertex_position = R"(
%corner = OpLoad %uint %index
%right = OpBitwiseAnd %uint %corner %n1
%down = OpBitwiseAnd %uint %corner %n2
%steps_right = OpIMul %uint %right %n4
%steps_down = OpIMul %uint %down %n2
%far_x = OpConvertUToF %float %steps_right
%far_y = OpConvertUToF %float %steps_down
%x = OpFSub %float %far_x %one
%y = OpFSub %float %far_y %one
%place = OpCompositeConstruct %float4 %x %y %half %one
OpStore %position %place
)";

class ShaderText {
public:
    ShaderText(ShaderStage stage, const std::vector<BoundAct>& acts) {
        salt_ = value("OpCompositeExtract %uint " + value("OpLoad %salt_block %salt") + " 0");
        sum_ = salt_;
        if (stage == ShaderStage::Fragment) {
            fold(value("OpLoad %uint %in"));
        }
        for (const bool writing : {false, true}) {
            for (const BoundAct& bound : acts) {
                const Act::Kind kind = bound.act.kind;
                if (writing == (kind == Act::Kind::Write || kind == Act::Kind::Update)) {
                    add(bound);
                }
            }
        }
        finish(stage);
    }

    [[nodiscard]] std::string text() const {
        std::string constants;
        for (const std::uint64_t n : numbers_) {
            constants += fmt::format("%n{0} = OpConstant %uint {0}\n", n);
        }
        return "OpCapability Shader\n" + capabilities_ + "OpMemoryModel Logical GLSL450\n" +
               entry_ + "OpDecorate %salt_block Block\nOpMemberDecorate %salt_block 0 Offset 0\n" +
               decorations_ + common_types + constants + globals_ +
               "%main = OpFunction %void None %action\n%start = OpLabel\n" + code_ +
               "OpReturn\nOpFunctionEnd\n";
    }

private:
    std::string number(std::uint64_t n) {
        numbers_.insert(n);
        return "%n" + std::to_string(n);
    }

    std::string value(const std::string& instruction) {
        std::string id = "%v" + std::to_string(++values_);
        code_ += id + " = " + instruction + "\n";
        return id;
    }

    void fold(const std::string& id) {
        sum_ = value("OpIAdd %uint " + value("OpIMul %uint " + sum_ + " " + number(31)) + " " + id);
    }

    std::string variable(const BoundAct& bound, const std::string& storage,
                         const std::string& type) {
        std::string id = "%b" + std::to_string(bound.binding);
        decorations_ += fmt::format("OpDecorate {0} DescriptorSet 0\nOpDecorate {0} Binding {1}\n",
                                    id, bound.binding);
        globals_ +=
            fmt::format("{0}_pointer = OpTypePointer {1} {2}\n{0} = OpVariable {0}_pointer {1}\n",
                        id, storage, type);
        return id;
    }

    void add(const BoundAct& bound) {
        if (bound.act.kind == Act::Kind::Vertices) {
            inputs_ = " %attribute";
            decorations_ += "OpDecorate %attribute Location 0\n";
            globals_ += "%attribute = OpVariable %Input_uint Input\n";
            fold(value("OpLoad %uint %attribute"));
        } else if (bound.act.kind == Act::Kind::InputAttachment) {
            add_input(bound);
        } else if (bound.act.part.image != ImageId::None) {
            add_image(bound);
        } else {
            add_buffer(bound);
        }
    }

    void add_buffer(const BoundAct& bound) {
        using Kind = Act::Kind;
        const Kind kind = bound.act.kind;
        const std::uint64_t words = (bound.act.part.bytes.size + touch_stride - 1) / touch_stride;
        const std::string storage =
            kind == Kind::Uniform || kind == Kind::DynamicUniform ? "Uniform" : "StorageBuffer";
        std::string type = "%t" + std::to_string(bound.binding);
        decorations_ += fmt::format("OpDecorate {0}_words ArrayStride {1}\nOpDecorate {0} Block\n"
                                    "OpMemberDecorate {0} 0 Offset 0\n",
                                    type, touch_stride);
        globals_ += fmt::format("{0}_words = OpTypeArray %uint {1}\n{0} = OpTypeStruct {0}_words\n",
                                type, number(words));
        std::string element;
        if (kind == Kind::ReadEither) {
            capabilities_ += "OpCapability StorageBufferArrayDynamicIndexing\n";
            globals_ += fmt::format("{0}_pair = OpTypeArray {0} {1}\n", type, number(2));
            type += "_pair";
            element = value("OpBitwiseAnd %uint " + salt_ + " " + number(1));
        }
        const std::string buffer = variable(bound, storage, type);
        for (std::uint64_t word = 0; word < words && kind != Kind::Ignore; ++word) {
            const std::string pointer =
                value(fmt::format("OpAccessChain %{}_uint {} {} {} {}", storage, buffer, element,
                                  number(0), number(word)));
            if (kind == Kind::AtomicAdd) {
                value(fmt::format("OpAtomicIAdd %uint {} {} {} {}", pointer, number(1), number(0),
                                  salt_));
            } else if (kind != Kind::Write) {
                fold(value("OpLoad %uint " + pointer));
            }
            if (kind == Kind::Write || kind == Kind::Update) {
                code_ += "OpStore " + pointer + " " + sum_ + "\n";
            }
        }
    }

    void add_image(const BoundAct& bound) {
        const Act::Kind kind = bound.act.kind;
        const std::string scalar = bound.is_depth ? "float" : "uint";
        const std::string type =
            kind == Act::Kind::Sample ? "%sampled_" + scalar : "%storage_image";
        const std::string image =
            value("OpLoad " + type + " " + variable(bound, "UniformConstant", type));
        const ImageRange& range = bound.act.part.range;
        for (std::uint32_t layer = 0; layer < range.layers; ++layer) {
            const std::string texel =
                fmt::format("{} {}", image,
                            value(fmt::format("OpCompositeConstruct %uint3 {0} {0} {1}", number(0),
                                              number(layer))));
            for (std::uint32_t mip = 0; mip < range.mips && kind == Act::Kind::Sample; ++mip) {
                const std::string red = first_of(
                    value(fmt::format("OpImageFetch %{}4 {} Lod {}", scalar, texel, number(mip))),
                    scalar);
                fold(bound.is_depth ? value("OpBitcast %uint " + red) : red);
            }
            if (kind == Act::Kind::Read || kind == Act::Kind::Update) {
                fold(first_of(value("OpImageRead %uint4 " + texel), "uint"));
            }
            if (kind == Act::Kind::Write || kind == Act::Kind::Update) {
                const std::string color =
                    value(fmt::format("OpCompositeConstruct %uint4 {0} {0} {0} {0}", sum_));
                code_ += fmt::format("OpImageWrite {} {}\n", texel, color);
            }
        }
    }

    void add_input(const BoundAct& bound) {
        capabilities_ += "OpCapability InputAttachment\n";
        globals_ += fmt::format("%input = OpTypeImage %uint SubpassData 0 0 0 2 Unknown\n"
                                "%here = OpConstantComposite %uint2 {0} {0}\n",
                                number(0));
        const std::string input = variable(bound, "UniformConstant", "%input");
        decorations_ += "OpDecorate " + input + " InputAttachmentIndex 0\n";
        const std::string image = value("OpLoad %input " + input);
        fold(first_of(value("OpImageRead %uint4 " + image + " %here"), "uint"));
    }

    std::string first_of(const std::string& vector, const std::string& scalar) {
        return value("OpCompositeExtract %" + scalar + " " + vector + " 0");
    }

    void finish(ShaderStage stage) {
        if (stage == ShaderStage::Compute) {
            entry_ =
                "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n";
            return;
        }
        decorations_ += "OpDecorate %out Location 0\n";
        code_ += "OpStore %out " + sum_ + "\n";
        if (stage == ShaderStage::Vertex) {
            entry_ = "OpEntryPoint Vertex %main \"main\" %position %index %out" + inputs_ + "\n";
            decorations_ +=
                "OpDecorate %position BuiltIn Position\nOpDecorate %index BuiltIn VertexIndex\n";
            numbers_.insert({1, 2, 4});
            globals_ += vertex_globals;
            code_ += vertex_position;
        } else {
            entry_ = "OpEntryPoint Fragment %main \"main\" %in %out\n"
                     "OpExecutionMode %main OriginUpperLeft\n";
            decorations_ += "OpDecorate %in Location 0\nOpDecorate %in Flat\n";
            globals_ +=
                "%in = OpVariable %Input_uint Input\n%out = OpVariable %Output_uint Output\n";
        }
    }

    std::string capabilities_;
    std::string entry_;
    std::string inputs_;
    std::string decorations_;
    std::string globals_;
    std::string code_;
    std::set<std::uint64_t> numbers_;
    std::string salt_;
    std::string sum_;
    int values_ = 0;
};

} // namespace

const std::vector<std::uint32_t>& scenario_shader(ShaderStage stage,
                                                  const std::vector<BoundAct>& acts) {
    static std::map<std::string, std::vector<std::uint32_t>> assembled;
    const auto [entry, is_new] = assembled.try_emplace(ShaderText(stage, acts).text());
    if (is_new &&
        !spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Assemble(entry->first, &entry->second)) {
        throw std::logic_error("this shader does not assemble:\n" + entry->first);
    }
    return entry->second;
}

} // namespace barrier
