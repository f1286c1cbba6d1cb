#include <cstdlib>
#include <iostream>
#include <map>
#include <string>

#include "tests/generated/player/player.h"

namespace generated {

void expect(bool condition, const std::string& what) {
    if (!condition) {
        std::cerr << "expected that " << what << '\n';
        std::exit(1);
    }
}

} // namespace generated

int main() {
    using generated::Player;
    const std::map<std::string, void (Player::*)()> verbs = {
        {"buffer", &Player::make_buffer},
        {"image", &Player::make_image},
        {"swapchain", &Player::make_swapchain},
        {"barrier", &Player::barrier},
        {"set", &Player::set_event},
        {"wait", &Player::wait_event},
        {"submit", &Player::submit},
        {"acquire", &Player::acquire},
        {"present", &Player::present},
        {"begin", &Player::begin_pass},
        {"next", &Player::next_subpass},
        {"end", &Player::end_pass},
        {"fill", &Player::fill},
        {"clear", &Player::clear},
        {"copy", &Player::copy},
        {"dispatch", &Player::dispatch},
        {"draw", &Player::draw},
    };
    Player player;
    for (std::string verb; std::cin >> verb;) {
        if (verb == "program") {
            player.program = generated::word();
        } else if (verb == "idle") {
            generated::must(vkDeviceWaitIdle(player.device));
        } else {
            generated::expect(verbs.contains(verb), verb + " is a verb");
            (player.*verbs.at(verb))();
        }
    }
    for (const auto& [name, swapchain] : player.swapchains) {
        vkDestroySwapchainKHR(player.device, swapchain, nullptr);
    }
}
