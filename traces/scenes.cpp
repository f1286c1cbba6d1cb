#include "traces/scenes.h"

namespace barrier::scenes {

std::span<const Scene> all() {
    static constexpr Scene scenes[] = {
        {"aliasing", aliasing},
        {"async", async},
        {"bloom", bloom},
        {"chains-cautious", chains_cautious},
        {"chains-tuned", chains_tuned},
        {"compute-present", compute_present},
        {"cubemap", cubemap},
        {"deferred", deferred},
        {"frame-cautious", frame_cautious},
        {"frame-tuned", frame_tuned},
        {"particles", particles},
        {"shadows", shadows},
        {"stencil", stencil},
    };
    return scenes;
}

std::span<const Scene> modern() {
    static constexpr Scene scenes[] = {
        {"addresses", addresses},
        {"bindless", bindless},
        {"meshlets", meshlets},
        {"ray-shadows", ray_shadows},
    };
    return scenes;
}

} // namespace barrier::scenes
