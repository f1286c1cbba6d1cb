// The scenes of the trace suite. Each records itself from start to finish.
#pragma once

#include "capture/recorder/recorder.h"

namespace barrier::scenes {

struct Scene {
    /// The trace is NAME.fbs.
    const char* name;
    void (*record)(const Destination& destination);
};

/// Those that any Vulkan 1.3 device and Direct3D 12 can replay.
std::span<const Scene> all();
/// Those that need descriptor tables, device addresses, mesh shaders or ray tracing.
std::span<const Scene> modern();

void addresses(const Destination& destination);
void aliasing(const Destination& destination);
void async(const Destination& destination);
void bindless(const Destination& destination);
void bloom(const Destination& destination);
void chains_cautious(const Destination& destination);
void chains_tuned(const Destination& destination);
void compute_present(const Destination& destination);
void cubemap(const Destination& destination);
void deferred(const Destination& destination);
void frame_cautious(const Destination& destination);
void frame_tuned(const Destination& destination);
void meshlets(const Destination& destination);
void particles(const Destination& destination);
void ray_shadows(const Destination& destination);
void shadows(const Destination& destination);
void stencil(const Destination& destination);

} // namespace barrier::scenes
