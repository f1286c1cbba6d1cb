#include "sync/advice/advice.h"

namespace barrier::sync {

std::string_view action_name(EditAction action) {
    constexpr std::string_view names[] = {"delete", "replace", "insert-before", "move"};
    return names[raw(action)];
}

std::string_view kind_name(PatternKind kind) {
    constexpr std::string_view names[] = {"tracker", "loop",        "layout",
                                          "scratch", "idle-layout", "reorder"};
    return names[raw(kind)];
}

std::string_view reason_text(Pin why) {
    switch (why) {
    case Pin::InPass: return "it stands inside a pass";
    case Pin::Paired: return "it is half of a split barrier or of an ownership transfer";
    case Pin::Host: return "it serves the host, whose accesses a trace need not show";
    case Pin::Hazard: return "it stands between the two commands of a hazard; mend that first";
    case Pin::Unknown: return "a command near it is not analyzed, and may touch anything";
    case Pin::Events: return "it keeps two commands on an event in order, or follows one";
    case Pin::Required: return "its API requires it as it is, whatever the accesses are";
    case Pin::Chain: return "some access relies on a chain of it and another barrier";
    case Pin::TwoLayouts:
    case Pin::None: break;
    }
    return {};
}

} // namespace barrier::sync
