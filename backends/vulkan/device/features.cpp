#include "backends/vulkan/device/features.h"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "backends/vulkan/device/instance.h"
#include "format/newer_spirv.h"
#include "format/spirv_words.h"

namespace barrier::backends::vulkan {
namespace {

struct FeatureRow {
    std::uint32_t type;
    std::string_view extension; ///< empty: core
    std::string_view names;
};
constexpr FeatureRow feature_rows[] = {
#include "backends/feature_rows.inc"
};

struct CapabilityRow {
    std::uint32_t number;
    std::string_view name;
    std::string_view given_by; ///< any one of these features and extensions
};
constexpr CapabilityRow capability_rows[] = {
#include "backends/capability_rows.inc"
};

/// Each with the Vulkan extensions that give it.
constexpr std::pair<std::string_view, std::string_view> spirv_extension_rows[] = {
#include "backends/spirv_extension_rows.inc"
};

/// Those that a trace's records or shaders can ask for.
constexpr const char* usable_extensions[] = {
    "VK_EXT_4444_formats",
    "VK_EXT_custom_border_color",
    "VK_EXT_depth_clip_control",
    "VK_EXT_depth_clip_enable",
    "VK_EXT_fragment_shader_interlock",
    "VK_EXT_image_2d_view_of_3d",
    "VK_EXT_index_type_uint8",
    "VK_EXT_line_rasterization",
    "VK_EXT_load_store_op_none",
    "VK_EXT_mesh_shader",
    "VK_EXT_non_seamless_cube_map",
    "VK_EXT_pipeline_robustness",
    "VK_EXT_post_depth_coverage",
    "VK_EXT_primitive_topology_list_restart",
    "VK_EXT_provoking_vertex",
    "VK_EXT_robustness2",
    "VK_EXT_shader_atomic_float",
    "VK_EXT_shader_atomic_float2",
    "VK_EXT_shader_image_atomic_int64",
    "VK_EXT_shader_stencil_export",
    "VK_EXT_shader_subgroup_ballot",
    "VK_EXT_shader_subgroup_vote",
    "VK_EXT_shader_viewport_index_layer",
    "VK_EXT_vertex_attribute_divisor",
    "VK_GOOGLE_decorate_string",
    "VK_GOOGLE_hlsl_functionality1",
    "VK_GOOGLE_user_type",
    "VK_KHR_fragment_shader_barycentric",
    "VK_KHR_shader_clock",
    "VK_KHR_shader_subgroup_uniform_control_flow",
    "VK_KHR_workgroup_memory_explicit_layout",
};

/// A driver may work otherwise with these, so a program that was captured without them goes
/// without.
constexpr const char* costly_extensions[] = {
    "VK_EXT_conditional_rendering",      "VK_EXT_mutable_descriptor_type",
    "VK_EXT_primitives_generated_query", "VK_EXT_transform_feedback",
    "VK_KHR_fragment_shading_rate",      "VK_EXT_depth_range_unrestricted",
};

/// These change what shaders or commands do just by being on. Replay has them as the program did.
constexpr const char* plain_extensions[] = {
#include "backends/plain_extension_rows.inc"
};

/// A driver may load much more for these, so a program that was captured without them goes without.
constexpr const char* ray_extensions[] = {
    "VK_KHR_acceleration_structure",   "VK_KHR_deferred_host_operations", "VK_KHR_ray_query",
    "VK_KHR_ray_tracing_maintenance1", "VK_KHR_ray_tracing_pipeline",
};

/// Features that change results or speed just by being on.
constexpr std::string_view opt_in_prefixes[] = {"robust", "sparse", "protected"};
/// Parts of the names of those that replay never uses.
constexpr std::string_view unused_parts[] = {"CaptureReplay", "MultiDevice",
                                             "ShadingRateMeshShader"};

/// The Recorder knows no device, and so lists no features.
bool may_use(const std::vector<std::string>& listed, std::string_view name,
             const TraceInfo& trace) {
    return (trace.features.empty() && trace.extensions.empty()) ||
           std::find(listed.begin(), listed.end(), name) != listed.end();
}

std::vector<std::string_view> words(std::string_view text) {
    std::vector<std::string_view> result;
    while (!text.empty()) {
        result.push_back(text.substr(0, text.find(' ')));
        text.remove_prefix(std::min(result.back().size() + 1, text.size()));
    }
    return result;
}

template <class Names> bool lists(const Names& names, std::string_view name) {
    return std::find(std::begin(names), std::end(names), name) != std::end(names);
}

/// Vulkan 1.4 has the features of some extensions without them.
bool program_had_extension(std::string_view extension, const TraceInfo& trace) {
    return lists(trace.extensions, extension) ||
           std::any_of(std::begin(feature_rows), std::end(feature_rows),
                       [&](const FeatureRow& row) {
                           return row.extension == extension &&
                                  lists(trace.features, words(row.names).front());
                       });
}

bool is_wanted(std::string_view feature, const TraceInfo& trace) {
    const auto program_had = [&](std::string_view name) { return lists(trace.features, name); };
    if (feature == "bufferDeviceAddress") {
        return may_use(trace.features, feature, trace);
    }
    if (std::any_of(std::begin(unused_parts), std::end(unused_parts), [&](std::string_view part) {
            return feature.find(part) != std::string_view::npos;
        })) {
        return false;
    }
    if (feature == "robustBufferAccess2" && !program_had("robustBufferAccess")) {
        return false;
    }
    return std::none_of(std::begin(opt_in_prefixes), std::end(opt_in_prefixes),
                        [&](std::string_view prefix) { return feature.starts_with(prefix); }) ||
           program_had(feature);
}

} // namespace

Features::Features(VkPhysicalDevice device, const TraceInfo& trace, bool with_rays) {
    for (const auto& each :
         enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, device, nullptr)) {
        offered_.insert(each.extensionName);
    }
    std::vector<const char*> wanted(std::begin(usable_extensions), std::end(usable_extensions));
    if (with_rays && may_use(trace.extensions, ray_extensions[0], trace)) {
        wanted.insert(wanted.end(), std::begin(ray_extensions), std::end(ray_extensions));
    }
    std::copy_if(std::begin(costly_extensions), std::end(costly_extensions),
                 std::back_inserter(wanted),
                 [&](const char* name) { return may_use(trace.extensions, name, trace); });
    if (lists(trace.extensions, "VK_VALVE_mutable_descriptor_type") &&
        !lists(wanted, VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME)) {
        wanted.push_back(VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME);
    }
    std::vector<const char*> as_recorded;
    std::copy_if(std::begin(plain_extensions), std::end(plain_extensions),
                 std::back_inserter(as_recorded), [&](const char* name) {
                     return !lists(wanted, name) && program_had_extension(name, trace);
                 });
    wanted.insert(wanted.end(), as_recorded.begin(), as_recorded.end());
    for (const char* name : wanted) {
        if (offered_.contains(name)) {
            extensions_.push_back(name);
            enabled_.insert(name);
        }
    }
    std::vector<const FeatureRow*> rows;
    // An extension and its successor share their structure, which may stand in a chain only once.
    std::set<std::uint32_t> types;
    for (const bool is_as_recorded : {false, true}) {
        for (const FeatureRow& row : feature_rows) {
            if ((row.extension.empty() || has(row.extension)) &&
                lists(as_recorded, row.extension) == is_as_recorded &&
                types.insert(row.type).second) {
                structs_.push_back({static_cast<VkStructureType>(row.type)});
                rows.push_back(&row);
            }
        }
    }
    for (std::size_t index = 1; index < structs_.size(); ++index) {
        structs_[index - 1].next = &structs_[index];
    }
    vkGetPhysicalDeviceFeatures2(device,
                                 reinterpret_cast<VkPhysicalDeviceFeatures2*>(structs_.data()));
    for (std::size_t index = 0; index < structs_.size(); ++index) {
        VkBool32* value = structs_[index].values;
        for (const std::string_view name : words(rows[index]->names)) {
            const bool is_on = lists(as_recorded, rows[index]->extension)
                                   ? lists(trace.features, name)
                                   : is_wanted(name, trace);
            *value = *value != VK_FALSE && is_on ? VK_TRUE : VK_FALSE;
            if (*value++ == VK_TRUE) {
                enabled_.insert(name);
            }
        }
    }
}

std::string Features::missing_for(const Shader& shader) const {
    constexpr std::uint32_t op_extension = 10;
    constexpr std::uint32_t op_capability = 17;
    std::string missing;
    const auto require = [&](std::string_view given_by, const std::string& what, auto is_there) {
        const auto ways = words(given_by);
        if (!ways.empty() && std::none_of(ways.begin(), ways.end(), is_there)) {
            missing += fmt::format("{}{} ({})", missing.empty() ? "" : ", ", ways.front(), what);
        }
    };
    for_each_instruction<std::uint32_t>(shader.spirv, [&](std::uint32_t op, auto operands) {
        if (op == op_capability && !operands.empty()) {
            for (const CapabilityRow& row : capability_rows) {
                if (row.number == operands[0]) {
                    require(row.given_by, fmt::format("capability {}", row.name),
                            [&](auto way) { return has(way); });
                }
            }
        } else if (op == op_extension && is_newer_extension(spirv_text(operands))) {
            // Their capabilities may be newer than the rows.
            for (const auto& [name, given_by] : spirv_extension_rows) {
                if (name == spirv_text(operands)) {
                    require(given_by, std::string(name),
                            [&](auto way) { return offered_.contains(way); });
                }
            }
        }
    });
    return missing;
}

} // namespace barrier::backends::vulkan
