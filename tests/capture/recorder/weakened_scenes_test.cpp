// Each barrier of each scene is removed or weakened in turn.
#include <gmock/gmock.h>

#include "sync/tracker/memory_state.h"
#include "tests/capture/recorder/edited_scene.h"
#include "tests/support/model/reference_model.h"
#include "traces/scenes.h"

namespace barrier::weakened_scenes_test {

enum class Damage { Removed, NoSource, NoFlush, NoDestination, NoVisibility };

/// False if the call's dialect can't be written that way.
bool damage(std::vector<Command>& commands, std::size_t index, Damage kind) {
    auto& call = std::get<Barrier>(commands[index].op);
    if (kind == Damage::Removed) {
        commands.erase(commands.begin() + static_cast<std::ptrdiff_t>(index));
        return true;
    }
    for (Dependency& entry : call.dependencies) {
        const bool source = kind == Damage::NoSource || kind == Damage::NoFlush;
        (source ? entry.src_access : entry.dst_access) = Access::None;
        if (kind == Damage::NoSource || kind == Damage::NoDestination) {
            (source ? entry.src_stages : entry.dst_stages) = Stage::None;
        }
    }
    return call.dialect != Dialect::StateOnly && call.dialect != Dialect::D3d12Legacy;
}

/// Where a programmer can put a call for a command: before its pass, and what the engine adds to
/// it.
std::size_t place_before(const std::vector<Command>& commands, std::size_t index) {
    for (std::size_t at = index + 1; at-- > 0;) {
        if (std::holds_alternative<BeginPass>(commands[at].op)) {
            index = at;
            break;
        }
        if (at != index && std::holds_alternative<EndPass>(commands[at].op)) {
            break;
        }
    }
    const auto is_engines = [&](std::size_t at) {
        const auto* barrier = std::get_if<Barrier>(&commands[at].op);
        return barrier != nullptr && barrier->origin == BarrierOrigin::Engine;
    };
    const bool is_pass = std::holds_alternative<BeginPass>(commands[index].op);
    return is_pass && index > 0 && is_engines(index - 1) ? index - 1 : index;
}

/// False if the fix is advice in words.
bool apply_fix(EditedScene& scene, const sync::Hazard& hazard, CommandListId damaged) {
    if (hazard.fix.find_first_of("({") == std::string::npos) {
        return false;
    }
    const std::size_t end = hazard.fix.find_last_of(")}") + 1;
    Barrier call = scene.compile(hazard.fix.substr(0, end));
    for (Dependency& entry : call.dependencies) {
        if (call.dialect == Dialect::StateOnly) {
            // The engine knows the state that the resource is in.
            entry.src_stages = hazard.missing.src_stages;
            entry.src_access = hazard.missing.src_access;
            entry.old_layout = hazard.missing.old_layout;
        }
    }
    if (hazard.later.what == "present") {
        scene.list(damaged).push_back({std::move(call)});
        return true;
    }
    const auto [commands, index] = scene.locate(hazard.later.place);
    auto* written = std::get_if<Barrier>(&(*commands)[index].op);
    if (written != nullptr && end == hazard.fix.size()) {
        for (Dependency& entry : written->dependencies) {
            const Dependency& mended = call.dependencies.front();
            if (entry.image == mended.image && sync::overlap(entry.range, mended.range)) {
                entry = mended;
            }
        }
    } else {
        const auto at = static_cast<std::ptrdiff_t>(place_before(*commands, index));
        commands->insert(commands->begin() + at, {std::move(call)});
    }
    return true;
}

void expect_reported_and_mended(EditedScene scene, CommandListId damaged, int& reported) {
    const sync::Findings found = scene.findings();
    std::set<std::string> named;
    for (const sync::Hazard& hazard : found.hazards) {
        named.insert(hazard.resource);
    }
    for (const sync::Unanalyzed& entry : found.unanalyzed) {
        named.insert(entry.resource);
    }
    EXPECT_THAT(judge(scene.records).endangered(), testing::IsSubsetOf(named));
    if (found.hazards.empty()) {
        return;
    }
    ++reported;
    const sync::Hazard& first = found.hazards.front();
    if (!apply_fix(scene, first, damaged)) {
        return;
    }
    for (const sync::Hazard& left : scene.findings().hazards) {
        const bool same =
            left.kind == first.kind && left.resource == first.resource && left.part == first.part &&
            left.earlier.stack == first.earlier.stack && left.earlier.what == first.earlier.what &&
            left.later.stack == first.later.stack && left.later.label == first.later.label &&
            left.later.stage == first.later.stage;
        const bool fix_is_invalid = left.kind == sync::HazardKind::InvalidBarrier &&
                                    left.later.stack.empty() && left.earlier.stack.empty();
        EXPECT_FALSE(same || fix_is_invalid)
            << sync::kind_name(left.kind) << " on " << left.resource << ": " << left.cause
            << "\nis left by " << first.fix;
    }
}

struct WeakenedScene : testing::TestWithParam<scenes::Scene> {};

TEST_P(WeakenedScene, HasTheModelsHazardsAndThePrintedFixMendsTheFirst) {
    const EditedScene whole(GetParam().name);
    ASSERT_THAT(judge(whole.records).endangered(), testing::IsEmpty());
    int calls = 0;
    int reported = 0;
    for (const Record& record : whole.records) {
        const auto* list = std::get_if<CommandList>(&record);
        for (std::size_t index = 0; list != nullptr && index < list->commands.size(); ++index) {
            const auto* call = std::get_if<Barrier>(&list->commands[index].op);
            if (call == nullptr || call->origin != BarrierOrigin::Call) {
                continue;
            }
            ++calls;
            for (const Damage kind : {Damage::Removed, Damage::NoSource, Damage::NoFlush,
                                      Damage::NoDestination, Damage::NoVisibility}) {
                SCOPED_TRACE(testing::Message() << "command " << index << " of " << list->name
                                                << ", damage " << static_cast<int>(kind));
                if (EditedScene scene = whole; damage(scene.list(list->id), index, kind)) {
                    expect_reported_and_mended(std::move(scene), list->id, reported);
                }
            }
        }
    }
    EXPECT_EQ(reported == 0, calls == 0);
}

INSTANTIATE_TEST_SUITE_P(Suite, WeakenedScene,
                         testing::ValuesIn(scenes::all().begin(), scenes::all().end()),
                         [](const auto& scene) {
                             std::string name = scene.param.name;
                             std::replace(name.begin(), name.end(), '-', '_');
                             return name;
                         });

} // namespace barrier::weakened_scenes_test
