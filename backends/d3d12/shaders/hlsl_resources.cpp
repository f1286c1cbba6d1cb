// The resource at register N is called rN. Blocks are arrays of words, which every layout fits, and
// sizes come from the system constants: vkd3d's compiler can neither load from a writable byte
// address buffer nor measure an unordered view.
#include "backends/d3d12/shaders/hlsl.h"

#include <algorithm>

#include <fmt/format.h>

#include "backends/d3d12/shaders/hlsl_text.h"
#include "format/error.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr std::size_t most_constant_vectors = 4096;

constexpr const char* atomics[] = {"Add", "And", "Or", "Xor", "Exchange"};

/// The words are unsigned, so a signed value takes a loop.
constexpr const char* atomic_extreme =
    "#define {0}_Interlocked{1}(at, value, old) "
    "if ((value) * 0 - 1 > 0) Interlocked{1}({0}[uint(at) / 4u], value, old); else {{ "
    "uint seen = 0u; [loop] for (;;) {{ uint found; InterlockedCompareExchange({0}[uint(at) / 4u], "
    "seen, asuint({2}(asint(seen), int(value))), found); if (found == seen) break; seen = found; "
    "}} "
    "old = seen; }}\n";

/// Each is added to the code that mentions its first part.
constexpr std::pair<const char*, const char*> stand_ins[] = {
    {"spvImageSize(", "#define spvImageSize(image, extra) image##_size(0u, extra)\n"},
    {"spvTextureSize(", "#define spvTextureSize(image, mip, extra) image##_size(mip, extra)\n"},
    {"isnan(", "#define isnan(x) ((asuint(x) & 0x7fffffffu) > 0x7f800000u)\n"},
    {"isinf(", "#define isinf(x) ((asuint(x) & 0x7fffffffu) == 0x7f800000u)\n"},
    {"reversebits(",
     "#define swap_bits(x, by, low) ((((x) >> by) & low) | (((x) & low) << by))\n"
     "#define reversebits(x) swap_bits(swap_bits(swap_bits(swap_bits(swap_bits(asuint(x), 1u, "
     "0x55555555u), 2u, 0x33333333u), 4u, 0x0f0f0f0fu), 8u, 0x00ff00ffu), 16u, 0xffffu)\n"},
    // The factor keeps a coordinate on the edge of a texel from rounding into the one before.
    {"normalized(", "float2 normalized(float2 at, uint4 image, uint4 state) {\n"
                    "    return state.w >> 31 != 0u ? at * 1.00000024 / float2(image.xy) : at;\n}\n"
                    "float normalized(float at, uint4 image, uint4 state) {\n"
                    "    return state.w >> 31 != 0u ? at * 1.00000024 / float(image.x) : at;\n}\n"},
};

std::string uint_type(std::uint32_t width) {
    return width == 1 ? "uint" : fmt::format("uint{}", width);
}

/// The methods of a byte address buffer that the code calls, as functions.
std::string block_methods(const std::string& name, std::uint32_t number, const std::string& code) {
    std::string text;
    for (std::uint32_t width = 1; width <= 4; ++width) {
        const std::string suffix = width == 1 ? "" : std::to_string(width);
        std::vector<std::string> loads;
        std::string stores;
        for (std::uint32_t word = 0; word < width; ++word) {
            loads.push_back(fmt::format("{}_word(at / 4u + {}u)", name, word));
            stores += fmt::format("{}[at / 4u + {}u] = value.{}; ", name, word, "xyzw"[word]);
        }
        if (mentions(code, fmt::format("{}_Load{}(", name, suffix))) {
            text += fmt::format("{0} {1}_Load{2}(uint at) {{ return {0}({3}); }}\n",
                                uint_type(width), name, suffix, fmt::join(loads, ", "));
        }
        if (mentions(code, fmt::format("{}_Store{}(", name, suffix))) {
            text += fmt::format("void {}_Store{}(uint at, {} value) {{ {}}}\n", name, suffix,
                                uint_type(width), stores);
        }
    }
    if (mentions(code, name + "_Interlocked")) {
        for (const char* atomic : atomics) {
            text += fmt::format("#define {0}_Interlocked{1}(at, value, old) "
                                "Interlocked{1}({0}[uint(at) / 4u], value, old)\n",
                                name, atomic);
        }
        text += fmt::format(atomic_extreme, name, "Min", "min") +
                fmt::format(atomic_extreme, name, "Max", "max");
        text +=
            fmt::format("#define {0}_InterlockedCompareExchange(at, expected, value, old) "
                        "InterlockedCompareExchange({0}[uint(at) / 4u], expected, value, old)\n",
                        name);
    }
    return text + fmt::format("#define {}_GetDimensions(size) size = sizes[{}].x\n", name, number);
}

std::string declare_constants(std::uint32_t number, std::size_t bytes) {
    return fmt::format("cbuffer block{0} : register(b{0}) {{ uint4 r{0}[{1}]; }};\n"
                       "uint r{0}_word(uint at) {{\n"
                       "    uint4 four = r{0}[at / 4u];\n"
                       "    uint2 two = (at & 2u) != 0u ? four.zw : four.xy;\n"
                       "    return (at & 1u) != 0u ? two.y : two.x;\n}}\n",
                       number,
                       std::clamp<std::size_t>((bytes + 15) / 16, 1, most_constant_vectors));
}

std::string declare_words(const Slot& slot, bool coherent) {
    return fmt::format("{1}StructuredBuffer<uint> r{0} : register({2}{0});\n"
                       "#define r{0}_word(at) r{0}[at]\n",
                       slot.shader_register,
                       !slot.unordered ? ""
                       : coherent      ? "globallycoherent RW"
                                       : "RW",
                       slot.unordered ? 'u' : 't');
}

/// The sizes are the width, the height, the depth or the layers, and the mips or the samples.
std::string size_function(std::uint32_t number, const std::string& type) {
    const bool layered = mentions(type, "Array");
    const bool line = mentions(type, "1D") || mentions(type, "Buffer");
    const std::uint32_t width = (line ? 1 : 2) + (layered || mentions(type, "3D") ? 1 : 0);
    return fmt::format("{1} r{0}_size(uint mip, out uint extra) {{\n"
                       "    uint3 size = max(sizes[{0}].xyz >> uint3(mip, mip, {2}), 1u);\n"
                       "    extra = sizes[{0}].w & 0xffu;\n"
                       "    return size.{3};\n}}\n",
                       number, uint_type(width), layered ? "0u" : "mip",
                       std::string(line ? "xz" : "xyz").substr(0, width));
}

/// Direct3D's samplers take no coordinates in texels, which Vulkan allows with an explicit level.
void normalize_coordinates(std::string& code, std::uint32_t number) {
    const std::string call = fmt::format("r{}.SampleLevel(r", number);
    for (std::size_t at = code.find(call); at != std::string::npos; at = code.find(call, at + 1)) {
        const std::size_t first = code.find(", ", at) + 2;
        std::size_t end = first;
        for (int depth = 0; code.at(end) != ',' || depth != 0; ++end) {
            depth += int{code[end] == '('} - int{code[end] == ')'};
        }
        code.insert(end, fmt::format(", sizes[{}], sizes[{}])", number,
                                     std::strtoul(&code[at + call.size()], nullptr, 10)));
        code.insert(first, "normalized(");
    }
}

/// Takes the declaration of a resource out of the code, and returns its type.
std::string cut_declaration(std::string& code, const std::string& name) {
    const std::size_t at = code.find(' ' + name + " : register(");
    if (at == std::string::npos) {
        return "";
    }
    const std::size_t first = code.rfind('\n', at) + 1;
    std::string type = code.substr(first, at - first);
    code.erase(first, code.find('\n', at) + 1 - first);
    return type;
}

void rename(std::string& code, const std::string& from, const std::string& to) {
    for (const char* after : {".", ",", "[", ")"}) {
        replace_all(code, from + after, to + after);
    }
}

/// What the variables that share a register have declared.
struct Declared {
    const Slot* slot = nullptr;
    std::string type;
    std::string sampler_type;
    std::size_t bytes = 0;
};

std::map<std::uint32_t, Declared> take_declarations(CrossShader& shader, const StageSlots& stage) {
    std::map<std::uint32_t, Declared> all;
    for (const CrossResource& resource : shader.resources) {
        const Slot* slot = find_slot(stage, resource);
        if (slot == nullptr && !resource.is_push_constants) {
            throw Unavailable(fmt::format("set {}, binding {} in code that never runs",
                                          resource.set, resource.binding));
        }
        const std::uint32_t number =
            slot != nullptr ? slot->shader_register : std::uint32_t{push_constants_register};
        const std::string name = fmt::format("r{}", number);
        Declared& declared = all[number];
        declared.slot = slot;
        declared.bytes = std::max(declared.bytes, resource.bytes);
        const std::string companion = '_' + resource.name + "_sampler";
        if (std::string type = cut_declaration(shader.code, companion); !type.empty()) {
            declared.sampler_type = std::move(type);
            rename(shader.code, companion, name + "_sampler");
        }
        std::string type = cut_declaration(shader.code, resource.name);
        if (type.starts_with("Sampler")) {
            declared.sampler_type = std::move(type);
            rename(shader.code, resource.name, name + "_sampler");
        } else if (mentions(type, "ByteAddressBuffer")) {
            declared.type = std::move(type);
            replace_all(shader.code, resource.name + '.', name + '_');
        } else if (declared.type.empty() || declared.type == type) {
            declared.type = std::move(type);
            rename(shader.code, resource.name, name);
        } else {
            throw Unavailable(fmt::format("images of two types at set {}, binding {}", resource.set,
                                          resource.binding));
        }
    }
    return all;
}

} // namespace

const Slot* find_slot(const StageSlots& stage, const CrossResource& resource) {
    const Slot* found = nullptr;
    for (const Slot& slot : stage.slots) {
        if (!resource.is_push_constants && slot.set == resource.set &&
            slot.binding == resource.binding &&
            (found == nullptr ||
             (found->element != resource.element && slot.element == resource.element))) {
            found = &slot;
        }
    }
    return found;
}

void bind_resources(CrossShader& shader, const StageSlots& stage) {
    std::string& code = shader.code;
    for (std::uint32_t width = 1; width <= 3; ++width) {
        for (const char* helper : {" spvImageSize(", " spvTextureSize("}) {
            while (!cut_definition(code, uint_type(width) + helper).empty()) {
            }
        }
    }
    std::string declarations;
    for (const auto& [number, declared] : take_declarations(shader, stage)) {
        const auto& [slot, type, sampler_type, bytes] = declared;
        const std::string name = fmt::format("r{}", number);
        if (!sampler_type.empty()) {
            declarations +=
                fmt::format("{} {}_sampler : register(s{});\n", sampler_type, name, number);
        }
        if (mentions(type, "ByteAddressBuffer")) {
            declarations += slot == nullptr || slot->kind == SlotKind::Constants
                                ? declare_constants(number, bytes)
                                : declare_words(*slot, mentions(type, "globallycoherent"));
            declarations += block_methods(name, number, code);
        } else if (!type.empty()) {
            declarations += fmt::format("{} {} : register({}{});\n", type, name,
                                        slot->unordered ? 'u' : 't', number);
            if (mentions(code, "Size(" + name + ',')) {
                declarations += size_function(number, type);
            }
            if (mentions(type, "Texture2D<") || mentions(type, "Texture1D<")) {
                normalize_coordinates(code, number);
            }
        }
    }
    std::string head =
        fmt::format("cbuffer System : register(b{}) {{ uint4 system; uint4 sizes[{}]; }};\n"
                    "cbuffer Arguments : register(b{}) {{ uint4 arguments; }};\n",
                    std::uint32_t{system_register}, register_count(stage.slots),
                    std::uint32_t{arguments_register});
    for (const auto& [use, definition] : stand_ins) {
        head += mentions(code, use) ? definition : "";
    }
    code = head + declarations + code;
}

} // namespace barrier::backends::d3d12
