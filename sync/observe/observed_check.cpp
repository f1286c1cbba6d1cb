#include "sync/observe/observed_check.h"

#include "sync/observe/observed_refiner.h"

namespace barrier::sync {
namespace {

bool is_same_party(const Party& one, const Party& other) {
    return std::tie(one.what, one.label, one.pipeline, one.queue, one.stack) ==
           std::tie(other.what, other.label, other.pipeline, other.queue, other.stack);
}

bool is_on(const Hazard& hazard, const std::string& resource) {
    return hazard.resource == resource || std::ranges::count(hazard.also_on, resource) != 0;
}

bool is_same_cause(const Hazard& plain, const Hazard& observed) {
    return plain.kind == observed.kind && is_same_party(plain.later, observed.later) &&
           is_same_party(plain.earlier, observed.earlier) &&
           (is_on(plain, observed.resource) || is_on(observed, plain.resource));
}

Hazard as_unconfirmed(Hazard hazard) {
    const bool is_race = hazard.kind <= HazardKind::WriteAfterWrite;
    hazard.is_warning = true;
    hazard.rests_on_binding = false;
    hazard.cause += is_race ? "; in this run the two were not seen to touch the same data"
                            : "; in this run the command was not seen to touch it";
    return hazard;
}

} // namespace

void apply_observations(const OpenInput& trace, CheckOptions options, const Suspects& suspects,
                        const Observations& observations, Findings& plain) {
    options.hazards_only = true;
    options.refiner = observed_refiner(trace().info(), suspects, observations);
    Findings observed = check(trace, options).findings;
    for (Hazard& hazard : plain.hazards) {
        const auto confirms = [&](const Hazard& other) { return is_same_cause(hazard, other); };
        if (std::ranges::any_of(observed.hazards, confirms)) {
            continue;
        }
        const auto warning = std::ranges::find_if(observed.warnings, confirms);
        if (warning != observed.warnings.end() && hazard.kind == HazardKind::UndefinedContents) {
            warning->is_warning = false;
            observed.hazards.push_back(std::move(*warning));
            observed.warnings.erase(warning);
        } else if (!hazard.rests_on_binding) {
            observed.hazards.push_back(std::move(hazard));
        } else if (warning == observed.warnings.end()) {
            observed.warnings.push_back(as_unconfirmed(std::move(hazard)));
        }
    }
    // The border of a filter adds nothing to the hazard of the texels within it.
    std::erase_if(observed.unanalyzed, [&](const Unanalyzed& entry) {
        return entry.rests_on_data &&
               std::ranges::any_of(observed.hazards, [&](const Hazard& hazard) {
                   return is_same_party(hazard.later, entry.where) && is_on(hazard, entry.resource);
               });
    });
    observed.waste = std::move(plain.waste);
    observed.is_observed = true;
    plain = std::move(observed);
}

} // namespace barrier::sync
