#include "backends/d3d12/shaders/cross.h"

#include <memory>

#include <fmt/core.h>
#include <spirv_cross/spirv_cross_c.h>

namespace barrier::backends::d3d12 {

std::string cross_compile(const spirv::Module& module) {
    spvc_context context = nullptr;
    spvc_context_create(&context);
    const std::unique_ptr<spvc_context_s, void (*)(spvc_context)> owner(context,
                                                                        spvc_context_destroy);
    const auto require = [&](spvc_result result) {
        if (result != SPVC_SUCCESS) {
            spirv::reject(spvc_context_get_last_error_string(context));
        }
    };
    const spirv::Words words = module.words();
    spvc_parsed_ir parsed = nullptr;
    spvc_compiler compiler = nullptr;
    spvc_compiler_options options = nullptr;
    require(spvc_context_parse_spirv(context, words.data(), words.size(), &parsed));
    require(spvc_context_create_compiler(context, SPVC_BACKEND_HLSL, parsed,
                                         SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler));
    require(spvc_compiler_create_compiler_options(compiler, &options));
    spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, 51);
    for (const auto option : {SPVC_COMPILER_OPTION_HLSL_NONWRITABLE_UAV_TEXTURE_AS_SRV,
                              SPVC_COMPILER_OPTION_FORCE_ZERO_INITIALIZED_VARIABLES}) {
        spvc_compiler_options_set_bool(options, option, SPVC_TRUE);
    }
    require(spvc_compiler_install_compiler_options(compiler, options));
    const char* code = nullptr;
    require(spvc_compiler_compile(compiler, &code));
    return fmt::format("#define main run_shader\n{}#undef main\n", code);
}

} // namespace barrier::backends::d3d12
