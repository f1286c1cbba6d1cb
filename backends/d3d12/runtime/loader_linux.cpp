// vkd3d, which runs Direct3D 12 on a Vulkan device, and its compiler as a program of its own.
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

#include <dlfcn.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/core.h>
#include <vulkan/vulkan_core.h>

#include "format/error.h"
#include "platform/paths.h"
#include "platform/system.h"

#include "backends/d3d12/runtime/loader.h"

namespace barrier::backends::d3d12 {
namespace {

namespace fs = std::filesystem;

constexpr rlim_t most_compiler_seconds = 120;

/// Older ones translate some right bytecode wrongly.
constexpr std::pair<unsigned, unsigned> least_version{2, 1};
constexpr const char* fetch_advice = "run ./dev build, or share/barrier-tool/fetch-hlsl-compiler";

/// How vkd3d's messages start or end where it goes on with a wrong result.
constexpr std::string_view signs_of_ignoring[] = {
    "ignoring draw",
    "ignoring dispatch",
    "Unhandled address mode",
    "Unhandled border colour",
    "Unhandled blend",
    "Unhandled primitive topology",
    "Unhandled view dimension",
    "Unhandled depth view",
    "reduction filtering is not supported by the device",
    "Instance divisor",
    "Count buffers not supported",
    "Ignoring unsupported vertex buffer",
    "ignoring extra",
    "Failed to create Vulkan"};

struct RuntimeLog {
    std::mutex mutex;
    bool is_shown = false;
    std::string ignored;
};

RuntimeLog& runtime_log() {
    static auto* const log = new RuntimeLog; // vkd3d's threads may outlive main
    return *log;
}

void take_message(const char* format, std::va_list arguments) {
    std::array<char, 1024> buffer{};
    std::vsnprintf(buffer.data(), buffer.size(), format, arguments);
    const std::string_view text = buffer.data();
    RuntimeLog& log = runtime_log();
    const std::scoped_lock lock(log.mutex);
    if (log.is_shown) {
        std::fputs(buffer.data(), stderr);
    }
    if (log.ignored.empty() && std::ranges::any_of(signs_of_ignoring, [&](std::string_view sign) {
            return text.find(sign) != std::string_view::npos;
        })) {
        log.ignored = text.substr(0, text.find('\n'));
    }
}

/// vkd3d tells of what it ignores only by warnings, so they are on, and shown only on request.
void listen_to(void* library) {
    using SetCallback = void (*)(void (*)(const char*, std::va_list));
    const auto set = reinterpret_cast<SetCallback>(dlsym(library, "vkd3d_utils_set_log_callback"));
    static const std::string wanted = platform::variable_or("VKD3D_DEBUG", "none");
    runtime_log().is_shown = wanted != "none";
    setenv("VKD3D_DEBUG", set == nullptr || wanted == "trace" ? wanted.c_str() : "warn", 1);
    setenv("VKD3D_SHADER_DEBUG", "none", 0);
    if (set != nullptr) {
        set(take_message);
    }
}

/// What setup/ has fetched, or empty.
fs::path fetched_vkd3d() {
    std::error_code ignored;
    const fs::path prefix = platform::own_path().parent_path().parent_path();
    for (const fs::path& root : {prefix, prefix.parent_path()}) {
        if (fs::path folder = root / "libexec/barrier-tool/vkd3d";
            fs::exists(folder / "vkd3d-compiler", ignored)) {
            return folder;
        }
    }
    return {};
}

void* open_library(const std::string& name, const char* advice) {
    void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_NODELETE);
    if (library == nullptr) {
        throw Unavailable(fmt::format("no Direct3D 12 runtime: {}; {}", dlerror(), advice));
    }
    return library;
}

/// The libraries that it needs are opened first, or the system's would be taken.
std::string choose_runtime() {
    if (const auto chosen = platform::variable("BARRIER_D3D12_RUNTIME")) {
        return *chosen;
    }
    const fs::path folder = fetched_vkd3d();
    if (!folder.empty()) {
        open_library(folder / "libvkd3d-shader.so.1", fetch_advice);
        open_library(folder / "libvkd3d.so.1", fetch_advice);
    }
    return folder / "libvkd3d-utils.so.1";
}

template <class F> F symbol(void* library, const char* name) {
    void* address = dlsym(library, name);
    if (address == nullptr) {
        throw Unavailable(fmt::format("no Direct3D 12 runtime: {}", dlerror()));
    }
    return reinterpret_cast<F>(address);
}

/// vkd3d has no adapters. It takes a Vulkan device by its index in this list.
std::vector<VkPhysicalDeviceProperties> vulkan_devices() {
    void* loader = open_library("libvulkan.so.1", "install libvulkan1");
    const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance = VK_NULL_HANDLE;
    if (symbol<PFN_vkCreateInstance>(loader, "vkCreateInstance")(&info, nullptr, &instance) < 0) {
        return {};
    }
    std::array<VkPhysicalDevice, 32> handles{};
    std::uint32_t count = handles.size();
    if (symbol<PFN_vkEnumeratePhysicalDevices>(loader, "vkEnumeratePhysicalDevices")(
            instance, &count, handles.data()) < 0) {
        count = 0;
    }
    std::vector<VkPhysicalDeviceProperties> devices(count);
    for (std::uint32_t index = 0; index < count; ++index) {
        symbol<PFN_vkGetPhysicalDeviceProperties>(loader, "vkGetPhysicalDeviceProperties")(
            handles.at(index), &devices[index]);
    }
    symbol<PFN_vkDestroyInstance>(loader, "vkDestroyInstance")(instance, nullptr);
    return devices;
}

bool is_lavapipe_26(const VkPhysicalDeviceProperties& device) {
    return device.vendorID == VK_VENDOR_ID_MESA && VK_API_VERSION_MAJOR(device.driverVersion) == 26;
}

std::string compiler_program() {
    const std::string chosen = platform::variable_or("BARRIER_HLSL_COMPILER", "");
    return !chosen.empty() ? chosen : (fetched_vkd3d() / "vkd3d-compiler").native();
}

using TemporaryFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

TemporaryFile temporary_file(const std::string& text = "") {
    TemporaryFile file(std::tmpfile(), std::fclose);
    if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
        std::fseek(file.get(), 0, SEEK_SET) != 0) {
        throw Unavailable(fmt::format("no temporary file for a shader: {}", std::strerror(errno)));
    }
    return file;
}

std::string contents(const TemporaryFile& file) {
    std::string text(std::max<off_t>(lseek(fileno(file.get()), 0, SEEK_END), 0), '\0');
    text.resize(std::max<ssize_t>(pread(fileno(file.get()), text.data(), text.size(), 0), 0));
    return text;
}

Compilation run_compiler(const std::vector<std::string>& arguments, const std::string& input) {
    std::vector<std::string> command{compiler_program()};
    command.insert(command.end(), arguments.begin(), arguments.end());
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    const std::array streams{temporary_file(input), temporary_file(), temporary_file()};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; ++stream) {
        posix_spawn_file_actions_adddup2(&actions, fileno(streams.at(stream).get()), stream);
    }
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw Unavailable(
            fmt::format("no HLSL compiler ({}: {}); {}, or set BARRIER_HLSL_COMPILER to the "
                        "vkd3d-compiler of vkd3d 2.1 or later",
                        command[0], std::strerror(error), fetch_advice));
    }
    const rlimit limit{most_compiler_seconds, most_compiler_seconds};
    prlimit(child, RLIMIT_CPU, &limit, nullptr);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (WIFSIGNALED(status)) {
        return {"", fmt::format("the compiler ended by a signal: {}", strsignal(WTERMSIG(status)))};
    }
    return {status == 0 ? contents(streams[1]) : "", contents(streams[2])};
}

} // namespace

Runtime load_runtime() {
    const std::string name = choose_runtime();
    void* library = open_library(name, fetch_advice);
    listen_to(library);
    const auto create_device = symbol<PFN_D3D12_CREATE_DEVICE>(library, "D3D12CreateDevice");
    Runtime runtime{
        {},
        symbol<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>(library, "D3D12SerializeRootSignature"),
        symbol<PFN_D3D12_GET_DEBUG_INTERFACE>(library, "D3D12GetDebugInterface"),
        dlsym(library, "vkd3d_create_event") != nullptr};
    const auto version = reinterpret_cast<const char* (*)(unsigned*, unsigned*)>(
        dlsym(library, "vkd3d_shader_get_version"));
    std::string driver = fs::path(name).filename();
    if (unsigned major = 0, minor = 0; version != nullptr && version(&major, &minor) != nullptr) {
        driver = fmt::format("vkd3d {}.{}", major, minor);
        if (runtime.is_wine_vkd3d && std::pair(major, minor) < least_version) {
            runtime.shader_fault =
                fmt::format("{}, which gets some wrong; {}", driver, fetch_advice);
        }
    }
    constexpr std::pair<VkPhysicalDeviceType, const char*> kinds[] = {
        {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "discrete"},
        {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "integrated"},
        {VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, "virtual"},
        {VK_PHYSICAL_DEVICE_TYPE_CPU, "software"},
        {VK_PHYSICAL_DEVICE_TYPE_OTHER, "other"}};
    const std::vector<VkPhysicalDeviceProperties> devices = vulkan_devices();
    for (const auto& [type, kind] : kinds) {
        for (std::size_t index = 0; index < devices.size(); ++index) {
            if (devices[index].deviceType == type) {
                runtime.adapters.push_back(
                    {{.name = devices[index].deviceName, .kind = kind, .driver = driver},
                     [=](REFIID iid, void** device) {
                         setenv("VKD3D_VULKAN_DEVICE", std::to_string(index).c_str(), 1);
                         return create_device(nullptr, D3D_FEATURE_LEVEL_11_0, iid, device);
                     },
                     is_lavapipe_26(devices[index])});
            }
        }
    }
    return runtime;
}

std::string take_ignored_call() {
    const std::scoped_lock lock(runtime_log().mutex);
    return std::exchange(runtime_log().ignored, {});
}

bool hlsl_compiler_is_vkd3d() { return true; }

std::string hlsl_compiler_identity() { return run_compiler({"--version"}, "").bytecode; }

Compilation compile_hlsl(const std::string& source, const char* profile) {
    return run_compiler({"-x", "hlsl", "-b", "dxbc-tpf", "-p", profile}, source);
}

} // namespace barrier::backends::d3d12
