// What we call of vkd3d-shader, whose binary interface is stable. It is loaded at run time, so that
// only those who have DXBC or DXIL need it, and no build needs its headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace barrier::sync::vkd3d {

enum class Structure : std::uint32_t {
    Compilation = 0,
    Interface = 1,
    ScannedDescriptors = 2,
    SpirvTarget = 4,
    HlslSource = 6,
    ScannedSignatures = 9
};
enum class Source : std::uint32_t { Dxbc = 1, Hlsl = 2, Dxil = 4 };
enum class Target : std::uint32_t { Spirv = 1, Dxbc = 5 };
enum class DescriptorKind : std::uint32_t { Resource, Unordered, Constants, Sampler };

struct Code {
    const void* bytes = nullptr;
    std::size_t size = 0;
};

struct Option {
    enum Name : std::uint32_t { ApiVersion = 4, TypedUav = 5, PointSize = 6, Features = 10 } name;
    unsigned value;
};

struct Compilation {
    Structure type = Structure::Compilation;
    const void* next = nullptr;
    Code source;
    Source source_type{};
    Target target_type{};
    const Option* options = nullptr;
    unsigned option_count = 0;
    unsigned log_level = 1; ///< errors
    const char* source_name = nullptr;
};

struct Place {
    unsigned set;
    unsigned binding;
    unsigned count;
};

struct ResourceBinding {
    DescriptorKind kind;
    unsigned space;
    unsigned index;
    unsigned visibility;
    unsigned serves; ///< 1: buffers, 2: images
    Place place;
};

struct CounterBinding {
    unsigned space;
    unsigned index;
    unsigned visibility;
    Place place;
    unsigned offset;
};

struct Interface {
    Structure type = Structure::Interface;
    const void* next = nullptr;
    const ResourceBinding* bindings = nullptr;
    unsigned binding_count = 0;
    const void* push_constants = nullptr;
    unsigned push_constant_count = 0;
    const void* combined_samplers = nullptr;
    unsigned combined_sampler_count = 0;
    const CounterBinding* counters = nullptr;
    unsigned counter_count = 0;
};

struct SpirvTarget {
    Structure type = Structure::SpirvTarget;
    const void* next = nullptr;
    const char* entry_point = "main";
    unsigned environment = 3; ///< Vulkan 1.1
    const unsigned* extensions = nullptr;
    unsigned extension_count = 0;
    const void* parameters = nullptr;
    unsigned parameter_count = 0;
    bool dual_source_blending = false;
    const unsigned* output_swizzles = nullptr;
    unsigned output_swizzle_count = 0;
};

struct HlslSource {
    Structure type = Structure::HlslSource;
    const void* next = nullptr;
    const char* entry_point = "main";
    Code secondary_code;
    const char* profile = nullptr;
};

struct ScannedDescriptor {
    enum Flag : unsigned { HasCounter = 1, IsRaw = 0x10 };
    DescriptorKind kind;
    unsigned space;
    unsigned index;
    unsigned resource_type;
    unsigned data_type;
    unsigned flags;
    unsigned count;
};

struct ScannedDescriptors {
    Structure type = Structure::ScannedDescriptors;
    const void* next = nullptr;
    ScannedDescriptor* descriptors = nullptr;
    unsigned count = 0;
};

struct SignatureElement {
    const char* semantic;
    unsigned semantic_index;
    unsigned stream;
    unsigned system_value;
    unsigned component_type;
    unsigned register_index;
    unsigned mask;
    unsigned used_mask;
    unsigned precision;
};

struct Signature {
    SignatureElement* elements = nullptr;
    unsigned count = 0;
};

struct ScannedSignatures {
    Structure type = Structure::ScannedSignatures;
    const void* next = nullptr;
    Signature input;
    Signature output;
    Signature patch;
};

struct Section {
    char tag[4];
    Code data;
};

struct Container {
    std::uint32_t tag = 0;
    std::uint32_t checksum[4]{};
    unsigned version = 0;
    std::size_t size = 0;
    std::size_t section_count = 0;
    Section* sections = nullptr;
};

/// Those that return a number fail with a negative one.
struct Library {
    const char* (*get_version)(unsigned* major, unsigned* minor);
    int (*compile)(const Compilation*, Code* out, char** messages);
    int (*scan)(const Compilation*, char** messages);
    int (*parse_dxbc)(const Code*, std::uint32_t flags, Container*, char** messages);
    /// These take a D3D12_VERSIONED_ROOT_SIGNATURE_DESC.
    int (*parse_root_signature)(const Code*, void* out, char** messages);
    int (*convert_root_signature)(void* out, unsigned version, const void* from);
    void (*free_root_signature)(void*);
    void (*free_dxbc)(Container*);
    void (*free_messages)(char*);
    void (*free_shader_code)(Code*);
    void (*free_scan_descriptor_info)(ScannedDescriptors*);
    void (*free_scan_signature_info)(ScannedSignatures*);
};

/// Throws Unavailable, and says how to get it.
const Library& library();

} // namespace barrier::sync::vkd3d
