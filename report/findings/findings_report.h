// The findings of check, as text and as JSON.
#pragma once

#include "report/findings/party_text.h"

namespace barrier::report {

/// A finding's lines. They go on from `lead`, such as its place.
std::string finding_text(const sync::Hazard& hazard, const std::string& lead = {});
std::string finding_text(const sync::Waste& waste, const std::string& lead = {});
std::string finding_text(const sync::Unanalyzed& entry, const std::string& lead = {});

/// Hazards first. Unless `all`, it fits a screen or two, and says how much it leaves out.
std::string findings_text(const sync::Findings& findings, bool all);
Json findings_json(const sync::Findings& findings);

} // namespace barrier::report
