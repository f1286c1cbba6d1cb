#include "tests/printed_code/samples.h"

#include <regex>

#include "format/reflect.h"
#include "tests/support/advised.h"
#include "tests/support/weakened.h"
#include "traces/scenes.h"

namespace barrier::printed {
namespace {

class Samples {
public:
    void add_scene(const std::vector<Record>& records) {
        TraceReader trace(records);
        while (const Record* record = trace.next()) {
            const auto* list = std::get_if<CommandList>(record);
            for (const Command& command :
                 list != nullptr ? list->commands : std::vector<Command>()) {
                const auto* call = std::get_if<Barrier>(&command.op);
                if (call != nullptr && call->origin == BarrierOrigin::Call) {
                    add_forms(sync::with_names(*call, trace.objects()), records);
                }
            }
        }
        for_each_weakened(records, {Damage::Removed}, [&](const auto& weakened, const auto&) {
            TraceReader reader(weakened);
            for (const sync::Hazard& hazard : sync::find_hazards(reader).findings.hazards) {
                if (hazard.remedy) {
                    add_forms(hazard.remedy->added, records);
                }
            }
        });
    }

    void add_vulkan_kinds() {
        for (const Dialect dialect : {Dialect::Vulkan1, Dialect::Vulkan2}) {
            Dependency masks{};
            for (const EnumName& stage : enum_names(Stage{})) {
                masks.src_stages = masks.dst_stages = masks.src_stages | Stage{stage.value};
            }
            for (const EnumName& access : enum_names(Access{})) {
                masks.src_access = masks.dst_access = masks.src_access | Access{access.value};
            }
            add({{{masks}}, dialect}, {}, true);
            masks.src_subpass = masks.dst_subpass = 1;
            add({{{masks}}, dialect, DependencyFlags::ByRegion, true}, {}, false);
            masks.src_subpass = -1;
            add({{{masks}}, dialect}, {}, false);
        }
    }

    std::vector<Sample> all;

private:
    void add_forms(sync::NamedCall call, const std::vector<Record>& records) {
        const auto stays_on_its_queue = [](const sync::NamedDependency& entry) {
            return entry.dependency.src_family == entry.dependency.dst_family;
        };
        if (call.entries.empty() || call.entries.size() > 8 ||
            !std::ranges::all_of(call.entries, stays_on_its_queue)) {
            return;
        }
        for (const Dialect dialect : {call.dialect, Dialect::Vulkan1, Dialect::Vulkan2}) {
            call.dialect = dialect;
            add(call, records, true);
            sync::NamedCall varying = call;
            varying.entries.resize(1);
            sync::NamedDependency& entry = varying.entries.front();
            entry.resource_varies = entry.range_varies = entry.layouts_vary = true;
            add(varying, records, false);
        }
    }

    void add(const sync::NamedCall& call, const std::vector<Record>& records, bool can_run) {
        Sample sample{sync::rounded(call), {}, can_run};
        const std::string text = joined(sync::call_code(sample.call));
        if (!texts_.insert(text).second) {
            return;
        }
        sample.can_run &= std::ranges::none_of(call.entries, [](const sync::NamedDependency& each) {
            return each.range_varies || each.layouts_vary || each.resource_varies;
        });
        // Other resources and ranges make no other kind.
        static const std::regex particulars(R"(\b[a-z0-9_]*(image|buffer)\w*|\b\d+)");
        static const std::regex masks(
            R"([\w:]*(ACCESS|STAGE|SYNC|STATE|Access|Stage|State)[\w:]*|\|)");
        const std::string code = std::regex_replace(text, particulars, "");
        if (!seen_.insert(can_run ? code : std::regex_replace(code, masks, "")).second) {
            return;
        }
        for (const sync::NamedDependency& entry : call.entries) {
            const auto found = std::ranges::find_if(records, [&](const Record& record) {
                return defined_id(record) == resource_of(entry.dependency);
            });
            sample.resources.push_back(is_global(entry.dependency) ? Record() : *found);
        }
        all.push_back(std::move(sample));
    }

    std::set<std::string> texts_;
    std::set<std::string> seen_;
};

} // namespace

std::vector<Sample> samples() {
    Samples found;
    for (const scenes::Scene& scene : scenes::all()) {
        found.add_scene(scene_records(scene.name));
    }
    found.add_vulkan_kinds();
    return std::move(found.all);
}

} // namespace barrier::printed
