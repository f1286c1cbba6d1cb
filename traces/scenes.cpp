#include "traces/scenes.h"

namespace barrier::scenes {

std::span<const Scene> all() {
    static constexpr Scene scenes[] = {
        {"bloom", bloom},
    };
    return scenes;
}

} // namespace barrier::scenes
