// Small Vulkan programs for the layer's tests: layer_scenarios NAME. Each checks its own results.
#include <csignal>
#include <cstdio>
#include <cstring>

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/layer/scenarios/gpu.h"

namespace scenarios {
namespace {

/// Each round uploads bytes that don't compress, and reads them back.
void rounds(const Gpu& gpu, int count) {
    const Buffer from = gpu.buffer();
    const Buffer to = gpu.buffer();
    std::uint32_t noise = 1;
    for (int round = 0; round < count; ++round) {
        for (std::size_t i = 0; i < buffer_bytes / 4; ++i) {
            from.words[i] = noise = noise * 1664525 + 1013904223;
        }
        gpu.run([&](VkCommandBuffer commands) { copy(commands, from, to); });
        expect(std::memcmp(from.words, to.words, buffer_bytes) == 0, "the copy arrived");
    }
}

/// Dies with an eleventh submission in the driver's hands.
template <int Signal> void die(const Gpu& gpu) {
    rounds(gpu, 10);
    gpu.submit(gpu.record(full_barrier));
    std::signal(Signal, SIG_DFL);
    std::raise(Signal);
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

void address_if_offered(const Gpu& gpu) {
    if (gpu.has_device_addresses) {
        const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                             gpu.buffer().handle};
        vkGetBufferDeviceAddress(gpu.device, &info);
    }
    rounds(gpu, 1);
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
        {"rounds", [](const Gpu& gpu) { rounds(gpu, 40); }},
        {"rounds-with-swapchains", [](const Gpu& /*plain*/) { rounds(Gpu(true), 10); }},
        {"killed", die<SIGKILL>},
        {"interrupted", die<SIGINT>},
        {"three-devices", three_devices},
        {"forks", forks},
        {"address-if-offered", address_if_offered},
        {"intercepted", intercepted},
    };
    all.merge(memory_scenarios());
    all.merge(ordering_scenarios());
    all.merge(pipeline_scenarios());
    all.merge(stress_scenarios());
    expect(argc == 2 && all.contains(argv[1]), "the argument names a scenario");
    all[argv[1]](Gpu());
}
