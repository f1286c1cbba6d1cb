// Small Vulkan programs for the layer's tests: layer_scenarios NAME. Each checks its own results.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/capture/layer/scenarios/gpu.h"

namespace scenarios {
namespace {

/// Each round uploads bytes that don't compress, and reads them back.
void rounds(const Gpu& gpu, int count) {
    const Buffer from = gpu.buffer();
    const Buffer to = gpu.buffer();
    // Not sooner, as some drivers keep their memory in a file.
    if (const char* bytes = std::getenv("MOST_FILE_BYTES")) {
        const rlim_t most = std::strtoul(bytes, nullptr, 10);
        const rlimit limit{most, most};
        expect(setrlimit(RLIMIT_FSIZE, &limit) == 0, "the size of files is limited");
    }
    std::uint32_t noise = 1;
    for (int round = 0; round < count; ++round) {
        for (std::size_t i = 0; i < buffer_bytes / 4; ++i) {
            from.words[i] = noise = noise * 1664525 + 1013904223;
        }
        gpu.run([&](VkCommandBuffer commands) { copy(commands, from, to); });
        expect(std::memcmp(from.words, to.words, buffer_bytes) == 0, "the copy arrived");
    }
}

void forty_rounds(const Gpu& gpu) { rounds(gpu, 40); }

/// Dies with an eleventh submission in the driver's hands.
template <int Signal> void die(const Gpu& gpu) {
    rounds(gpu, 10);
    gpu.submit(gpu.record(full_barrier));
    std::signal(Signal, SIG_DFL);
    std::raise(Signal);
}

/// Both of a round's submissions are in flight before it waits for either.
void rounds_of_two(const Gpu& gpu) {
    const Buffer from = gpu.buffer();
    const Buffer targets[] = {gpu.buffer(), gpu.buffer()};
    for (std::uint32_t round = 1; round <= 10; ++round) {
        from.words[0] = round;
        std::vector<VkFence> fences;
        for (const Buffer& to : targets) {
            fences.push_back(gpu.submit(gpu.record([&](VkCommandBuffer commands) {
                copy(commands, from, to);
                full_barrier(commands);
            })));
        }
        for (VkFence fence : fences) {
            gpu.wait(fence);
        }
        expect(targets[0].words[0] == round && targets[1].words[0] == round, "the copies arrived");
    }
}

void start_kill_timer() {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGKILL;
    timer_t timer{};
    const itimerspec once{.it_value = {0, 1000 * std::atol(std::getenv("KILL_AFTER")) + 1}};
    expect(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
               timer_settime(timer, 0, &once, nullptr) == 0,
           "the timer starts");
}

/// Uploads and reads back until it is killed, KILL_AFTER microseconds after its first submission.
/// It prints a dot for each submission that the driver has taken.
void killed_by_timer(const Gpu& gpu) {
    constexpr VkDeviceSize size = 300'000;
    const Buffer from = gpu.buffer_in(gpu.allocate(size), 0, size);
    const Buffer to = gpu.buffer_in(gpu.allocate(size), 0, size);
    std::uint32_t* words = gpu.map(from.memory);
    std::ignore = gpu.map(to.memory);
    for (std::uint32_t round = 0, noise = 1;; ++round) {
        std::generate_n(words, size / 4, [&] { return noise = noise * 1664525 + 1013904223; });
        VkFence fence = gpu.submit(gpu.record([&](VkCommandBuffer commands) {
            const VkBufferCopy whole{0, 0, size};
            vkCmdCopyBuffer(commands, from.handle, to.handle, 1, &whole);
            full_barrier(commands);
        }));
        expect(write(STDOUT_FILENO, ".", 1) == 1, "the dot is printed");
        if (round == 0) {
            start_kill_timer();
        }
        gpu.wait(fence);
    }
}

void three_devices(const Gpu& /*probed*/) {
    rounds(Gpu(), 1);
    rounds(Gpu(), 2);
}

void forks(const Gpu& gpu) {
    rounds(gpu, 1);
    const pid_t child = fork();
    if (child == 0) {
        std::exit(0);
    }
    waitpid(child, nullptr, 0);
    rounds(gpu, 1);
}

constexpr const char* hidden_extension =
    VK_EXT_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_EXTENSION_NAME;

bool offers_hidden_extension(const Gpu& gpu) {
    std::uint32_t count = 512;
    std::vector<VkExtensionProperties> offered(count);
    must(vkEnumerateDeviceExtensionProperties(gpu.physical, nullptr, &count, offered.data()));
    return std::any_of(offered.begin(), offered.end(), [](const auto& it) {
        return std::strcmp(hidden_extension, it.extensionName) == 0;
    });
}

void needs_what_is_hidden(const Gpu& gpu) {
    expect(offers_hidden_extension(gpu), "the extension is there");
}

template <bool Uses> void hidden_if_offered(const Gpu& gpu) {
    if (!offers_hidden_extension(gpu)) {
        return rounds(gpu, 1);
    }
    Gpu({hidden_extension}).run([&](VkCommandBuffer commands) {
        const VkMultisampledRenderToSingleSampledInfoEXT hidden{
            VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT, nullptr, VK_FALSE,
            VK_SAMPLE_COUNT_1_BIT};
        const VkRenderingInfo info{
            VK_STRUCTURE_TYPE_RENDERING_INFO, Uses ? &hidden : nullptr, 0, {{}, {1, 1}}, 1};
        vkCmdBeginRendering(commands, &info);
        vkCmdEndRendering(commands);
    });
}

void prints_alignments(const Gpu& gpu) {
    VkPhysicalDeviceVulkan13Properties newest{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &newest};
    vkGetPhysicalDeviceProperties2(gpu.physical, &all);
    const VkPhysicalDeviceLimits& limits = all.properties.limits;
    std::printf("%lu %lu %lu %lu", limits.minUniformBufferOffsetAlignment,
                limits.minStorageBufferOffsetAlignment, limits.minTexelBufferOffsetAlignment,
                newest.storageTexelBufferOffsetAlignmentBytes);
}

/// Prints those of the commands on standard input that lead into the layer.
void intercepted(const Gpu& gpu) {
    for (char name[100]; std::scanf("%99s", name) == 1;) {
        Dl_info place{};
        dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(gpu.device, name)), &place);
        if (place.dli_fname != nullptr &&
            std::strstr(place.dli_fname, "barrier_capture") != nullptr) {
            std::puts(name);
        }
    }
}

} // namespace
} // namespace scenarios

int main(int argc, char** argv) {
    using namespace scenarios;
    Scenarios all = {
        {"rounds", {forty_rounds}},
        {"rounds-with-swapchains", {forty_rounds, {VK_KHR_SWAPCHAIN_EXTENSION_NAME}}},
        {"rounds-of-two", {rounds_of_two}},
        {"rounds-of-two-with-swapchains", {rounds_of_two, {VK_KHR_SWAPCHAIN_EXTENSION_NAME}}},
        {"killed", {die<SIGKILL>}},
        {"interrupted", {die<SIGINT>}},
        {"killed-by-timer", {killed_by_timer}},
        {"segfaults", {die<SIGSEGV>}},
        {"aborts", {die<SIGABRT>}},
        {"prints-alignments", {prints_alignments}},
        {"three-devices", {three_devices}},
        {"forks", {forks}},
        {"enables-if-offered", {hidden_if_offered<false>}},
        {"uses-if-offered", {hidden_if_offered<true>}},
        {"needs-what-is-hidden", {needs_what_is_hidden}},
        {"intercepted", {intercepted}},
    };
    all.merge(attachment_scenarios());
    all.merge(frame_scenarios());
    all.merge(indirection_scenarios());
    all.merge(memory_scenarios());
    all.merge(newer_scenarios());
    all.merge(ordering_scenarios());
    all.merge(other_device_scenarios());
    all.merge(outsider_scenarios());
    all.merge(pipeline_scenarios());
    all.merge(ray_scenarios());
    all.merge(stress_scenarios());
    expect(argc == 2 && all.contains(argv[1]), "the argument names a scenario");
    const Scenario& chosen = all[argv[1]];
    chosen.run(Gpu(chosen.extensions));
}
